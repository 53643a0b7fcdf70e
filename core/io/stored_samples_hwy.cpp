#include <cmath>
#include <cstring>
#include <limits>

#include "core/io/stored_frame.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/io/stored_samples_hwy.cpp"
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSE4 | HWY_SSSE3)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops, which the compiler vectorises once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace cairn::io::HWY_NAMESPACE {

void decode_samples(const std::byte* HWY_RESTRICT codes, std::int64_t count, SampleType type,
                    const SampleLayout& layout, std::byte* HWY_RESTRICT samples) {
  if (type == SampleType::u16 && layout.big_endian) {
    const auto* from = reinterpret_cast<const std::uint16_t*>(codes);
    auto* to = reinterpret_cast<std::uint16_t*>(samples);
    const std::uint16_t sign = layout.signed_codes ? 0x8000 : 0;
    for (std::int64_t i = 0; i < count; ++i) to[i] = __builtin_bswap16(from[i]) ^ sign;
    return;
  }
  if (type != SampleType::f32) {
    std::memcpy(samples, codes, byte_count(count, type));
    return;
  }
  constexpr std::uint32_t kSign = 0x80000000U;
  constexpr std::uint32_t kInfinity = 0x7F800000U;
  constexpr std::uint32_t kSettledNan = 0x7FC00000U;
  const auto* from = reinterpret_cast<const std::uint32_t*>(codes);
  auto* to = reinterpret_cast<std::uint32_t*>(samples);
  const bool swaps = layout.big_endian;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::uint32_t bits = swaps ? __builtin_bswap32(from[i]) : from[i];
    to[i] = (bits & ~kSign) > kInfinity ? kSettledNan : bits == kSign ? 0 : bits;
  }
}

}  // namespace cairn::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::io {

HWY_EXPORT(decode_samples);

void decode_plain_samples(const std::byte* codes, std::int64_t count, SampleType type,
                          const SampleLayout& layout, std::byte* samples) {
  HWY_DYNAMIC_DISPATCH(decode_samples)(codes, count, type, layout, samples);
}

}  // namespace cairn::io
#endif
