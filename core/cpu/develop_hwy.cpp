#include "core/cpu/develop_hwy.hpp"

#ifndef CAIRN_DEVELOP_TAPS
#define CAIRN_DEVELOP_TAPS
namespace cairn::cpu {

/// Not a lambda, which would be compiled for one instruction set, and could then not be inlined into
/// malvar().
struct Taps {
  const float* centre;
  std::ptrdiff_t pitch;

  float operator()(int across, int down) const { return centre[down * pitch + across]; }
};

}  // namespace cairn::cpu
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/develop_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops, which the compiler vectorises once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {

#include "core/cpu/blocks_inl.hpp"

template <class T>
HWY_INLINE void calibrate_typed(const SensorRow& row, float* HWY_RESTRICT out) {
  const T* HWY_RESTRICT samples = reinterpret_cast<const T*>(row.samples);
  const float* HWY_RESTRICT dark = row.dark;
  const float* HWY_RESTRICT flat = row.flat;
  const float gain = row.dark_gain;
  if (dark != nullptr && flat != nullptr) {
    in_whole_vectors(row.count,
                     [&](int x) { out[x] = calibrated_sample(samples[x], dark[x], gain, flat[x]); });
  } else if (dark != nullptr) {
    in_whole_vectors(row.count, [&](int x) { out[x] = calibrated_sample(samples[x], dark[x], gain, 1); });
  } else if (flat != nullptr) {
    in_whole_vectors(row.count, [&](int x) { out[x] = calibrated_sample(samples[x], 0, 1, flat[x]); });
  } else {
    in_whole_vectors(row.count, [&](int x) { out[x] = samples[x]; });
  }
}

HWY_FLATTEN void calibrate_any(const SensorRow& row, float* HWY_RESTRICT out) {
  if (row.type == SampleType::u8) calibrate_typed<std::uint8_t>(row, out);
  if (row.type == SampleType::u16) calibrate_typed<std::uint16_t>(row, out);
  if (row.type == SampleType::f32) calibrate_typed<float>(row, out);
}

HWY_FLATTEN bool balance_any(const ColourSteps& steps, int first, int y, int count,
                             float* HWY_RESTRICT samples) {
  int holes = 0;
  in_whole_vectors(count, [&](int x) { holes |= static_cast<int>(is_nan(samples[x])); });
  if (!steps.converts) return holes != 0;
  if (steps.period != 2) {
    for (int x = 0; x < count; ++x) samples[x] = steps.balanced(samples[x], steps.colour_at(first + x, y));
    return holes != 0;
  }
  const float even = steps.gains[steps.colour_at(first, y)];
  const float odd = steps.gains[steps.colour_at(first + 1, y)];
  const float ceiling = steps.ceiling;
  for (int x = 0; x < count; ++x) samples[x] = smaller(samples[x] * ((x & 1) == 0 ? even : odd), ceiling);
  return holes != 0;
}

HWY_FLATTEN void bayer_any(const float* HWY_RESTRICT row, std::ptrdiff_t pitch, int first_green, int count,
                           float* HWY_RESTRICT same, float* HWY_RESTRICT green, float* HWY_RESTRICT other) {
  in_whole_vectors(count, [&](int x) {
    const BayerColours colours = malvar(Taps{row + x, pitch}, (x & 1) == first_green);
    same[x] = settled(colours.same);
    green[x] = settled(colours.green);
    other[x] = settled(colours.other);
  });
}

HWY_FLATTEN void finish_any(const ColourSteps steps, int count, float* HWY_RESTRICT red,
                            float* HWY_RESTRICT green, float* HWY_RESTRICT blue) {
  for (float* HWY_RESTRICT channel : {red, green, blue}) {
    for (int x = 0; steps.top > 0 && x < count; ++x) channel[x] = steps.rounded(channel[x]);
  }
  if (!steps.converts) return;
  for (int x = 0; x < count; ++x) {
    const Rgb pixel = steps.converted({red[x], green[x], blue[x]});
    red[x] = pixel.red;
    green[x] = pixel.green;
    blue[x] = pixel.blue;
  }
}

HWY_FLATTEN void level_any(const Adjustment adjustment, const FieldCubic* field, int first, int count,
                           float* HWY_RESTRICT samples) {
  if (field == nullptr) {
    for (int x = 0; x < count; ++x) samples[x] = adjustment(samples[x]);
    return;
  }
  const FieldCubic cubic = *field;
  for (int x = 0; x < count; ++x) samples[x] = adjustment(samples[x]) + cubic(first + x);
}

bool reaches_any(const float* HWY_RESTRICT samples, int count, float ceiling) {
  int any = 0;
  for (int x = 0; x < count; ++x) any |= static_cast<int>(samples[x] >= ceiling);
  return any != 0;
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(calibrate_any);
HWY_EXPORT(balance_any);
HWY_EXPORT(bayer_any);
HWY_EXPORT(finish_any);
HWY_EXPORT(level_any);
HWY_EXPORT(reaches_any);

void calibrate_row(const SensorRow& row, float* calibrated) {
  HWY_DYNAMIC_DISPATCH(calibrate_any)(row, calibrated);
}

bool balance_row(const ColourSteps& steps, int x, int y, int count, float* samples) {
  return HWY_DYNAMIC_DISPATCH(balance_any)(steps, x, y, count, samples);
}

void demosaic_bayer_row(const ColourSteps& steps, const float* balanced, std::ptrdiff_t pitch, int x, int y,
                        int count, const std::array<float*, 3>& rgb) {
  const int first_green = steps.colour_at(x, y) == 1 ? 0 : 1;
  const int same = steps.colour_at(x + 1 - first_green, y);
  HWY_DYNAMIC_DISPATCH(bayer_any)(balanced, pitch, first_green, count, rgb[same], rgb[1], rgb[2 - same]);
}

void finish_colours(const ColourSteps& steps, int count, const std::array<float*, 3>& rgb) {
  if (steps.converts || steps.top > 0) HWY_DYNAMIC_DISPATCH(finish_any)(steps, count, rgb[0], rgb[1], rgb[2]);
}

void level_row(const Adjustment& adjustment, const FieldCubic* field, int x, int count, float* samples) {
  HWY_DYNAMIC_DISPATCH(level_any)(adjustment, field, x, count, samples);
}

bool reaches(const float* samples, int count, float ceiling) {
  return HWY_DYNAMIC_DISPATCH(reaches_any)(samples, count, ceiling);
}

}  // namespace cairn::cpu
#endif
