#pragma once

#include "core/scene/overlay.hpp"

namespace cairn::scene {

/// The mean square of the finest detail that the sketch holds, on a coarse grid. A large frame's working
/// level is too small to show a short step of the focus.
align::Level finest_detail(const align::Sketch& sketch);

/// What taking the sharpest frame in each place comes to, over the places where frames show the same thing.
struct FocusTrial {
  /// The share of the merged detail that even the best single frame lacks. It is near 0 unless the focus
  /// moves.
  double gain = 0;
  /// The share of the merged detail that an average lacks.
  double average_loss = 0;
  /// Where sharpness changes, the share in which it rises to one peak and falls again, as a sweep of the
  /// focus makes it and shake or unsteady air do not. Fewer than four frames cannot tell.
  std::optional<double> order = {};
  /// The headers record a distance of focus that moves one way.
  bool tagged = false;

  /// Above 1 if merging is the better choice.
  double evidence() const;
  bool wins() const { return evidence() > 1; }
  bool is_close() const;
};

FocusTrial try_focus(const Sample& sample, const Overlay& laid);

}  // namespace cairn::scene
