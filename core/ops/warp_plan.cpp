#include "core/ops/warp_plan.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/image/error.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

/// Across more of the frame than this, a cell's corners no longer bound its floats to a pixel.
constexpr int kLongestReach = 1 << 16;
/// Nor do they once perspective shrinks the divisor this far.
constexpr float kSmallestDivisor = 0.25F;

}  // namespace

WarpPlan::WarpPlan(const Shape& frame, const Transform& to_result, const Shape& result)
    : frame_(bounds(frame)), result_(bounds(result)), to_frame_(to_result.inverse()) {
  if (result.type != SampleType::f32 || result.channels != frame.channels)
    throw std::logic_error("a warp's result must be float, with the frame's channels");
  const auto [a, b, c, d, e, f, g, h, i] = to_result.matrix;
  const double determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g);
  if (!std::isnormal(determinant))
    throw Error("A frame's transform cannot be undone", "Align the frames again.");
}

Rect WarpPlan::cells() const {
  return {0, 0, divide_up(result_.width, kCellWidth), divide_up(result_.height, kCellHeight)};
}

WarpCell WarpPlan::cell(int column, int row) const {
  const int middle_x = column * kCellWidth + kCellWidth / 2;
  const int middle_y = row * kCellHeight + kCellHeight / 2;
  const auto [x, y] = to_frame_({static_cast<double>(middle_x), static_cast<double>(middle_y)});
  if (!(std::abs(x) < WarpCell::kFar && std::abs(y) < WarpCell::kFar))
    return {-kLongestReach, -kLongestReach};

  const auto [a, b, c, d, e, f, g, h, i] = to_frame_.matrix;
  const double divisor = g * middle_x + h * middle_y + i;
  const auto step = [&](double change) { return static_cast<float>(change / divisor); };
  return {static_cast<int>(std::floor(x)),
          static_cast<int>(std::floor(y)),
          static_cast<float>(x - std::floor(x)),
          static_cast<float>(y - std::floor(y)),
          {step(a - x * g), step(b - x * h)},
          {step(d - y * g), step(e - y * h)},
          {step(g), step(h)}};
}

Rect WarpPlan::pixels(const Rect& some_cells) const {
  return Rect{some_cells.x * kCellWidth, some_cells.y * kCellHeight, some_cells.width * kCellWidth,
              some_cells.height * kCellHeight}
      .clipped(result_);
}

Rect WarpPlan::taps(const WarpCell& one) const {
  const Rect all = frame_.grown(kWarpLead + 1);
  const float tilt = (std::abs(one.w_steps[0]) * kCellWidth + std::abs(one.w_steps[1]) * kCellHeight) / 2;
  if (!(1 - tilt > kSmallestDivisor)) return all;

  const WarpPosition corners[] = {one.locate(0, 0), one.locate(kCellWidth - 1, 0),
                                  one.locate(0, kCellHeight - 1),
                                  one.locate(kCellWidth - 1, kCellHeight - 1)};
  const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x, corners[3].x});
  const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y, corners[3].y});
  if (right - left > kLongestReach || bottom - top > kLongestReach) return all;
  // One more on each side allows for rounding.
  const Rect reach =
      Rect{left - kWarpLead, top - kWarpLead, right - left + kWarpTaps, bottom - top + kWarpTaps}.grown(1);
  return reach.clipped(frame_).empty() ? Rect() : reach.clipped(all);
}

WarpSource warp_source(const Image& frame, int channel) {
  return {channel_plane(frame, channel), alpha_plane(frame), static_cast<int>(frame.width()),
          static_cast<int>(frame.height())};
}

}  // namespace cairn
