#include "core/ops/preparation.hpp"

#include <algorithm>

#include "core/ops/host_planes.hpp"

namespace cairn {

Undeveloped Undeveloped::plain(std::shared_ptr<const StoredSamples> samples) {
  Undeveloped frame{std::move(samples)};
  const SampleType type = frame.samples->shape().type;
  frame.colour.top = type == SampleType::f32 ? 0 : static_cast<float>(opaque_value(type));
  return frame;
}

Undeveloped Undeveloped::plain(const std::shared_ptr<const Image>& image) {
  Undeveloped frame = plain(hold_in_memory(image, false));
  if (image->has_alpha() && has_missing_samples(*image))
    frame.samples = hold_in_memory(std::make_shared<const Image>(transparent_as_nan(*image)), false);
  return frame;
}

SensorLayout Undeveloped::layout() const {
  const Rect size = bounds(samples->shape());
  return {size.width, size.height, orientation};
}

Shape Undeveloped::shape() const {
  const Rect size = layout().upright();
  return {size.width, size.height, colour.period > 0 ? 3 : samples->shape().channels,
          colour.top == 0    ? SampleType::f32
          : colour.top > 255 ? SampleType::u16
                             : SampleType::u8};
}

Rect Undeveloped::stored_for(const Rect& area) const {
  const int reach = colour.period == 0 ? 0 : colour.reach() + (colour.period == 2 ? 1 : 2) * kStandInReach;
  return area.empty() ? Rect() : layout().stored_area(area).grown(reach).clipped(layout().stored());
}

std::span<const Repair> Undeveloped::repairs_in_rows(const Rect& stored) const {
  return {std::ranges::lower_bound(repairs, stored.y, {}, &Repair::y),
          std::ranges::lower_bound(repairs, stored.bottom(), {}, &Repair::y)};
}

SampleSpan Undeveloped::possible_samples() const {
  return colour.top > 0 ? SampleSpan{0, colour.top}
                        : SampleSpan{neutral<float>(Extreme::max), neutral<float>(Extreme::min)};
}

Rect Preparation::developed_for(const Rect& area) const {
  const Rect whole = frame->layout().upright();
  if (warp) return warp->taps(evens_noise ? area.grown(kEveningReach) : area).clipped(whole);
  return area.grown(witnesses.empty() ? 0 : 1).clipped(whole);
}

Rect Preparation::stored_for(const Rect& area) const {
  return frame->stored_for(developed_for(area));
}

int widest_piece(std::span<const Preparation* const> frames, std::int64_t pixels) {
  double steepest = 0;
  for (const Preparation* one : frames) {
    if (one == nullptr) continue;
    // How many stored rows a step along a row of the piece crosses.
    const WarpCell cell = one->warp ? one->warp->cell(0, 0) : WarpCell{.x_steps = {1, 0}};
    steepest = std::max<double>(steepest,
                                std::abs((one->frame->layout().sideways() ? cell.x_steps : cell.y_steps)[0]));
  }
  const double widest = std::sqrt(static_cast<double>(pixels) / std::min(steepest, 0.5) / 2);
  return widest < kMaxSide ? std::max(kCellWidth, static_cast<int>(widest)) : static_cast<int>(kMaxSide);
}

}  // namespace cairn
