#pragma once

#include <optional>
#include <span>
#include <vector>

namespace cairn {

/// One brightness, as a frame and the reference show it. Either may be NaN.
struct Contrast {
  double own = 0;
  /// Above 0.
  double wanted = 0;
};

/// The gain that takes a frame's contrasts to the reference's.
struct CommonRatio {
  double gain = 1;
  /// Its standard error, as a share of it.
  double error = 0;
  /// The places of the contrasts that agree on it.
  std::vector<std::size_t> agreeing = {};
};

/// Starts from the densest run of ratios, as Rousseeuw's shortest half does, but takes a third, since most of
/// a scene may have changed. `noise` is that of one contrast. Nothing if the frame's are lost in it.
std::optional<CommonRatio> find_common_ratio(std::span<const Contrast> contrasts, const Contrast& noise);

}  // namespace cairn
