#pragma once

#include <array>

#include "core/ops/level_maths.hpp"

// The loops along a row that developing and levelling take, with the same bits on every instruction set.

namespace cairn::cpu {

struct SensorRow {
  const std::byte* samples = nullptr;
  SampleType type = SampleType::u16;
  /// Either may be null.
  const float* dark = nullptr;
  const float* flat = nullptr;
  float dark_gain = 1;
  int count = 0;
};

void calibrate_row(const SensorRow& row, float* calibrated);
/// For the samples of a mosaic from (x, y) on. Returns whether any is missing.
bool balance_row(const ColourSteps& steps, int x, int y, int count, float* samples);
/// From balanced samples without holes, which reach kBayerReach beyond the row on all sides.
void demosaic_bayer_row(const ColourSteps& steps, const float* balanced, std::ptrdiff_t pitch, int x, int y,
                        int count, const std::array<float*, 3>& rgb);
/// Rounds a demosaiced row and converts its colours, as far as the steps say.
void finish_colours(const ColourSteps& steps, int count, const std::array<float*, 3>& rgb);

/// `field` may be null; else it is added, for the pixels from x on.
void level_row(const Adjustment& adjustment, const FieldCubic* field, int x, int count, float* samples);
bool reaches(const float* samples, int count, float ceiling);

}  // namespace cairn::cpu
