#pragma once

#include "core/image/error.hpp"
#include "core/image/image.hpp"
#include "core/ops/pixel_maths.hpp"
#include "core/ops/tone.hpp"

namespace cairn {

/// A change of sample type and units.
struct DepthChange {
  SampleType type = SampleType::u8;
  Rescale rescale;
  /// What a float result records.
  std::optional<double> full_scale;
};

/// From samples with this full scale. A sum keeps its numbers at an integer depth.
DepthChange depth_change(double full_scale, SampleType to, bool unit_range, bool is_sum = false);

struct Converted {
  Image image;
  std::int64_t clipped = 0;
};

// Each rounds once, and keeps alpha and metadata. NaN becomes alpha 0 at an integer depth.

Converted convert_depth(const Image& image, const DepthChange& change, const std::stop_token& stop = {});
/// An RGB image's grey.
Converted convert_to_grey(const Image& image, const DepthChange& change, const std::stop_token& stop = {});
/// The curve's 0 to 1 become 0 to the new full scale.
Converted convert_through(const ToneCurve& curve, const Image& image, const DepthChange& change,
                          const std::stop_token& stop = {});

/// The value that becomes white at that depth. A 12-bit sensor's numbers stay as they are in 16 bits.
inline double white_at(SampleType depth, const Metadata& metadata, double full_scale) {
  return depth == SampleType::u16 ? full_scale : metadata.sensor_white.value_or(full_scale);
}

}  // namespace cairn
