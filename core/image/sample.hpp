#pragma once

#include <cstdint>

// Marks maths that the CPU back end and the GPU kernels share. Such headers stay C++17, for nvcc.
#ifdef __CUDACC__
#define CAIRN_SHARED __host__ __device__ __forceinline__
#define CAIRN_SHARED_APART __host__ __device__ __noinline__
#else
#define CAIRN_SHARED inline
#define CAIRN_SHARED_APART
#endif

namespace cairn {

enum class SampleType : std::uint8_t { u8, u16, f32 };

CAIRN_SHARED constexpr int sample_bytes(SampleType type) {
  return type == SampleType::u8 ? 1 : type == SampleType::u16 ? 2 : 4;
}

/// The one place where a count of samples becomes a count of bytes.
CAIRN_SHARED constexpr std::int64_t byte_count(std::int64_t samples, SampleType type) {
  return samples * sample_bytes(type);
}

/// The value of opaque alpha, and the full scale of an integer type.
CAIRN_SHARED constexpr double opaque_value(SampleType type) {
  return type == SampleType::u8 ? 255 : type == SampleType::u16 ? 65535 : 1;
}

template <class T>
inline constexpr SampleType kSampleTypeOf = sizeof(T) == 1   ? SampleType::u8
                                            : sizeof(T) == 2 ? SampleType::u16
                                                             : SampleType::f32;

/// Calls `visit(T{})` with the C++ type of `type`.
template <class Visit>
decltype(auto) with_sample_type(SampleType type, Visit&& visit) {
  if (type == SampleType::u8) return visit(std::uint8_t{});
  if (type == SampleType::u16) return visit(std::uint16_t{});
  return visit(float{});
}

}  // namespace cairn
