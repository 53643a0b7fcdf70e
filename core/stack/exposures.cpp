#include "core/stack/exposures.hpp"

#include <algorithm>
#include <utility>

namespace cairn {
namespace {

/// Of the full scale: JPEG leaves saturated areas a little below it.
constexpr double kSaturated = 0.98;
/// A frame that needs less than this gain has lost highlights that the others kept.
constexpr float kOverexposed = 0.9F;

}  // namespace

void Exposures::set_full_scale(double full_scale) {
  ceiling_ = static_cast<float>(kSaturated * full_scale);
}

void Exposures::measure(const Shape& frame, const LightGrid::Rows& rows) {
  const LightGrid light(frame, rows, ceiling_);
  if (!first_) first_ = light;
  frames_.push_back({light.gains_to(*first_), light.has_saturated_samples(), light.channel_means()});
}

bool Exposures::settle(bool may_be_a_specimen) {
  const std::vector<bool> assumed = overexposed_frames();
  const bool gains_changed = may_be_a_specimen && drop_gains_of_a_specimen();
  find_typical_gains();
  return gains_changed || assumed != overexposed_frames();
}

bool Exposures::is_overexposed(std::size_t frame) const {
  const auto well_above = [](float gain, float typical) { return gain < kOverexposed * typical; };
  return frames_[frame].saturated && std::ranges::equal(gains(frame), typical_gains_, well_above);
}

/// A fluorescent specimen brightens and fades through its slices, and that is the measurement. Returns
/// whether any of it had been taken for flicker.
bool Exposures::drop_gains_of_a_specimen() {
  bool dropped = false;
  std::vector<double> means(frames_.size());
  for (std::size_t channel = 0; channel < typical_gains_.size(); ++channel) {
    std::ranges::transform(frames_, means.begin(), [&](const Measured& one) { return one.means[channel]; });
    if (!changes_smoothly(means)) continue;
    for (Measured& frame : frames_) dropped |= std::exchange(frame.gains[channel], 1.0F) != 1;
  }
  return dropped;
}

/// The median; of two in the middle, the one nearer to the first frame's.
void Exposures::find_typical_gains() {
  std::vector<float> sorted(frames_.size());
  for (std::size_t channel = 0; channel < typical_gains_.size(); ++channel) {
    std::ranges::transform(frames_, sorted.begin(), [&](const Measured& one) { return one.gains[channel]; });
    std::ranges::sort(sorted);
    typical_gains_[channel] = std::clamp(1.0F, sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
  }
}

std::vector<bool> Exposures::overexposed_frames() const {
  std::vector<bool> flags(frames_.size());
  for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = is_overexposed(i);
  return flags;
}

}  // namespace cairn
