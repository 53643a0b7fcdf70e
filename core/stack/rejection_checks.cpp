#include "core/stack/rejection_checks.hpp"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

/// With one outlier among equal samples, its distance is n ÷ √(n − 1) deviations, and none is ever larger.
bool sigma_can_reject(std::size_t frames, const Rejection& rejection) {
  const auto count = static_cast<double>(frames);
  return frames > 2 && count / std::sqrt(count - 1) > std::min(rejection.low, rejection.high);
}

}  // namespace

void check_rejection(const Rejection& rejection) {
  const auto valid = [](double threshold) { return threshold > 0 && threshold <= kMaxThreshold; };
  if (!valid(rejection.low) || !valid(rejection.high))
    throw UsageError("A threshold is out of range", "Use a number above 0, up to 100.");
  if (rejection.grow < 0 || rejection.grow > kMaxGrow)
    throw UsageError("Rejected areas cannot grow by " + std::to_string(rejection.grow),
                     "Use 0 to 100 pixels.");
}

void warn_of_weak_rejection(const Combination& combination, bool under_one_step, Diagnostics& diagnostics) {
  const Warn warn = diagnostics.warner(Concern::result);
  const std::size_t count = combination.frames.size();
  if (count == 0) return;
  const std::string frames = std::to_string(count) + (count == 1 ? " frame" : " frames");
  const std::string instead = count < 3 ? "" : " The method robust can, from 3 frames up.";
  const StackMethod method = combination.method;
  if (method == StackMethod::sigma && !sigma_can_reject(count, combination.rejection)) {
    warn("At this threshold sigma clipping can reject nothing from " + frames +
         ", so the result is their mean." + instead);
  } else if ((method == StackMethod::winsor && count < 4) || (method == StackMethod::robust && count < 3)) {
    warn("This method can reject nothing from " + frames + ", so the result is their mean." + instead);
  } else if (method == StackMethod::winsor && under_one_step) {
    warn(
        "The frames' noise is under one level, where the spread of winsor collapses and good samples are "
        "rejected. The method robust allows for this.");
  }
}

}  // namespace cairn
