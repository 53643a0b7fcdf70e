#pragma once

#include <vector>

#include "core/ops/footprint.hpp"
#include "core/ops/steps.hpp"

namespace cairn {

/// A footprint, exactly, as far fewer look-ups than it has pixels. docs/architecture.md has the reasoning.
struct FootprintPlan {
  /// If not 0, first take the extreme over a square of this radius.
  int box = 0;
  /// Then gather these taps, each pass from the result of the one before.
  std::vector<std::vector<Tap>> passes;
  /// The last pass also takes these from the original samples.
  std::vector<Tap> tips;
};

FootprintPlan plan_footprint(Footprint footprint, int radius);

/// The largest offset along either axis.
int tap_reach(const Tap* taps, int count);

}  // namespace cairn
