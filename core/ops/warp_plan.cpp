#include "core/ops/warp_plan.hpp"

#include <algorithm>

#include "core/image/error.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

/// Across more of the frame than this, a cell's corners no longer bound its floats to a pixel.
constexpr int kLongestReach = 1 << 16;
/// Nor do they once perspective shrinks the divisor this far.
constexpr float kSmallestDivisor = 0.25F;

/// Grows the taps by as far as the mesh may move those of these pixels.
Rect with_bends(const Rect& taps, const MeshView& mesh, const Rect& part) {
  const Rect nodes = mesh.lattice.nodes_under(part);
  const Lattice& lattice = mesh.lattice;
  Shift low = mesh.shift_at(part.x, part.y);
  Shift high = low;
  // It is bilinear, so its extremes lie on nodes, or where their lines meet the part's edge.
  for (int row = nodes.y; row < nodes.bottom(); ++row) {
    const int y = std::clamp(lattice.y + row * lattice.spacing, part.y, part.bottom() - 1);
    for (int column = nodes.x; column < nodes.right(); ++column) {
      const Shift shift =
          mesh.shift_at(std::clamp(lattice.x + column * lattice.spacing, part.x, part.right() - 1), y);
      low = {std::min(low.x, shift.x), std::min(low.y, shift.y)};
      high = {std::max(high.x, shift.x), std::max(high.y, shift.y)};
    }
  }
  const auto down = [](float pixels) { return static_cast<int>(std::floor(pixels)); };
  return {taps.x + down(low.x), taps.y + down(low.y), taps.width + down(high.x) - down(low.x) + 1,
          taps.height + down(high.y) - down(low.y) + 1};
}

}  // namespace

WarpPlan::WarpPlan(const Shape& frame, const Transform& to_result, Bending bending)
    : frame_(bounds(frame)), to_frame_(to_result.inverse()), bending_(std::move(bending)) {
  const auto [a, b, c, d, e, f, g, h, i] = to_result.matrix;
  const double determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g);
  if (!std::isnormal(determinant))
    throw Error("A frame's transform cannot be undone", "Align the frames again.");
}

Point WarpPlan::in_frame(const Point& place) const {
  const Point plain = to_frame_(place);
  if (!bending_.mesh) return plain;
  const auto nearest = [](double at) { return static_cast<int>(std::clamp<double>(at + 0.5, 0, kMaxSide)); };
  const Shift bend = bending_.mesh->view().shift_at(nearest(place.x), nearest(place.y));
  return {plain.x + bend.x, plain.y + bend.y};
}

Rect WarpPlan::cells_under(const Rect& area) {
  const int left = area.x / kCellWidth;
  const int top = area.y / kCellHeight;
  return {left, top, divide_up(area.right(), kCellWidth) - left, divide_up(area.bottom(), kCellHeight) - top};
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

Rect WarpPlan::taps(const WarpCell& one, const Rect& part) const {
  const Rect all = frame_.grown(kWarpLead + 1);
  const float tilt = (std::abs(one.w_steps[0]) * kCellWidth + std::abs(one.w_steps[1]) * kCellHeight) / 2;
  if (!(1 - tilt > kSmallestDivisor) && part.pixels() > 1) return all;

  const Rect own{part.x % kCellWidth, part.y % kCellHeight, part.width, part.height};
  const WarpPosition corners[] = {one.locate(own.x, own.y), one.locate(own.right() - 1, own.y),
                                  one.locate(own.x, own.bottom() - 1),
                                  one.locate(own.right() - 1, own.bottom() - 1)};
  const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x, corners[3].x});
  const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y, corners[3].y});
  if (right - left > kLongestReach || bottom - top > kLongestReach) return all;
  // One more on each side allows for rounding.
  Rect reach =
      Rect{left - kWarpLead, top - kWarpLead, right - left + kWarpTaps, bottom - top + kWarpTaps}.grown(1);
  if (bending_.mesh) reach = with_bends(reach, bending_.mesh->view(), part);
  return reach.clipped(frame_).empty() ? Rect() : reach.clipped(all);
}

Rect WarpPlan::taps(const Rect& area) const {
  const Rect within = area.clipped({0, 0, area.right(), area.bottom()});
  const Rect cells = cells_under(within);
  Rect all;
  for (int row = cells.y; row < cells.bottom(); ++row) {
    for (int column = cells.x; column < cells.right(); ++column)
      all = joined(all, taps(cell(column, row), pixels_of(column, row).clipped(within)));
  }
  return all;
}

Rect joined(const Rect& one, const Rect& other) {
  if (one.empty() || other.empty()) return one.empty() ? other : one;
  const int left = std::min(one.x, other.x);
  const int top = std::min(one.y, other.y);
  return {left, top, std::max(one.right(), other.right()) - left,
          std::max(one.bottom(), other.bottom()) - top};
}

std::array<Rect, 2> halves_of(const Rect& area) {
  const auto first_length = [](int start, int length, int cell) {
    const int at_edge = (start + length / 2) / cell * cell - start;
    return 4 * at_edge > length ? at_edge : length / 2;
  };
  if (area.width > area.height) {
    const int width = first_length(area.x, area.width, kCellWidth);
    return {
        {{area.x, area.y, width, area.height}, {area.x + width, area.y, area.width - width, area.height}}};
  }
  const int height = first_length(area.y, area.height, kCellHeight);
  return {
      {{area.x, area.y, area.width, height}, {area.x, area.y + height, area.width, area.height - height}}};
}

}  // namespace cairn
