#include <cstring>

#include "core/io/interleave.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/io/deinterleave_hwy.cpp"
// Memory bounds this loop, so the widest targets would only add build time.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSE4 | HWY_SSSE3)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::io::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void deinterleave_as(const std::byte* bytes, std::int64_t count, std::span<std::byte* const> planes) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  const auto stride = static_cast<std::int64_t>(planes.size());
  const auto* pixels = reinterpret_cast<const T*>(bytes);
  const auto plane = [&](std::int64_t index) { return reinterpret_cast<T*>(planes[index]); };
  std::int64_t done = 0;
  if (stride == 3 || stride == 4) {
    T* const red = plane(0);
    T* const green = plane(1);
    T* const blue = plane(2);
    T* const last = plane(stride - 1);
    for (; done + lanes <= count; done += lanes) {
      hn::Vec<decltype(d)> r, g, b, a;
      if (stride == 3) {
        hn::LoadInterleaved3(d, pixels + done * 3, r, g, b);
      } else {
        hn::LoadInterleaved4(d, pixels + done * 4, r, g, b, a);
        hn::StoreU(a, d, last + done);
      }
      hn::StoreU(r, d, red + done);
      hn::StoreU(g, d, green + done);
      hn::StoreU(b, d, blue + done);
    }
  }
  for (std::int64_t index = 0; index < stride; ++index) {
    T* const out = plane(index);
    for (std::int64_t x = done; x < count; ++x) out[x] = pixels[x * stride + index];
  }
}

void deinterleave_any(const std::byte* pixels, std::int64_t count, SampleType type,
                      std::span<std::byte* const> planes) {
  if (type == SampleType::u8) return deinterleave_as<std::uint8_t>(pixels, count, planes);
  if (type == SampleType::u16) return deinterleave_as<std::uint16_t>(pixels, count, planes);
  deinterleave_as<float>(pixels, count, planes);
}

}  // namespace cairn::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::io {

HWY_EXPORT(deinterleave_any);

void deinterleave(const std::byte* pixels, std::int64_t count, SampleType type,
                  std::span<std::byte* const> planes) {
  if (planes.size() == 1) {
    std::memcpy(planes[0], pixels, byte_count(count, type));
  } else {
    HWY_DYNAMIC_DISPATCH(deinterleave_any)(pixels, count, type, planes);
  }
}

}  // namespace cairn::io
#endif
