#include <cmath>
#include <utility>

#include "core/align/filters.hpp"
#include "core/compose/composers.hpp"
#include "core/compose/sway.hpp"

namespace cairn {
namespace {

using align::Raster;

/// For each cell, how far its sky's level is in doubt: 1 beside the ground, and less as more frames show it.
Raster doubt_in_cells(const Composition& frames, const Raster& open, int cell) {
  Raster doubt(divide_up(open.width, cell), divide_up(open.height, cell));
  for (int y = 0; y < open.height; ++y) {
    for (int x = 0; x < open.width; ++x) {
      if (open.at(x, y) < 1) doubt.row(y / cell)[x / cell] = 1;
    }
  }
  const StencilView sky = frames.work.plan.sky->view();
  const float each = 3.0F / static_cast<float>(frames.frames().size());
  for (std::size_t frame = 0; frame < frames.frames().size(); ++frame) {
    const std::optional<WarpPlan>& warp = frames.preparation(frame).warp;
    for (int row = 0; warp && row < doubt.height; ++row) {
      for (int column = 0; column < doubt.width; ++column) {
        const Point at =
            warp->in_frame({frames.area().x + (column + 0.5) * cell, frames.area().y + (row + 0.5) * cell});
        const bool hidden = std::abs(at.x) + std::abs(at.y) < 2 * kMaxSide &&
                            !sky.is_open(static_cast<int>(at.x), static_cast<int>(at.y));
        doubt.row(row)[column] = std::min(1.0F, doubt.at(column, row) + (hidden ? each : 0));
      }
    }
  }
  return align::gaussian_blur(align::dilated(doubt, 1), 0.8);
}

/// The sky's stack does not reach the last pixels beside the ground, so their stars come from the reference.
void add_stars_beside_the_ground(const Composition& frames, const Raster& sky, const Raster& covered,
                                 const Raster& swaying, Image& result) {
  const std::optional<std::size_t> reference = frames.reference();
  if (!reference) return;
  const Image own = frames.read(*reference, frames.area());
  Raster excess = luminance_of(own, 0);
  std::ranges::transform(excess.values, luminance_of(result, 0).values, excess.values.begin(), std::minus());
  const Raster near_sky = align::dilated(sky, 2);
  align::soften(excess);
  const float faintest = 4 * align::lower_spread(excess);
  for (float& value : excess.values) value -= faintest;
  // Anything larger than a star is a branch that has swayed, or light on the ground.
  const align::Regions spots(excess);
  std::vector<int> areas(spots.count + 1);
  for (const int number : spots.numbers) ++areas[number];
  const int largest_star = largest_star_area(frames.area());
  for (int channel = 0; channel < result.channels(); ++channel) {
    const std::span<float> plane = result.plane<float>(channel);
    const std::span<const float> single = own.plane<float>(channel);
    for (std::size_t i = 0; i < plane.size(); ++i) {
      if (covered.values[i] < 1 && near_sky.values[i] > 0 && excess.values[i] > 0 &&
          areas[spots.numbers[i]] <= largest_star && (swaying.values.empty() || swaying.values[i] == 0) &&
          single[i] - plane[i] > faintest)
        plane[i] = single[i];
    }
  }
}

}  // namespace

void add_the_ground(const Composition& frames, Image& sky) {
  const Rect& area = frames.area();
  const Store still = frames.restacked([](std::size_t /*frame*/, Preparation& own) { own = {own.frame}; });
  // The rim of sky that goes with the ground would otherwise show each star's path.
  const Image ground = frames.combined(
      still, still, frames.recipe.method == StackMethod::mean ? StackMethod::robust : frames.recipe.method);

  Raster open(area.width, area.height);
  const StencilView mask = frames.work.plan.sky->view();
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) open.row(y)[x] = mask.at(area.x + x, area.y + y) > 0 ? 1 : 0;
  }
  const Raster all_sky = std::exchange(open, align::eroded(open, kWarpTaps / 2));
  Raster share = open;
  align::soften(share);

  // Near the horizon a place is seen only in the frames in which it stands higher, where the sky is darker.
  // That would leave a halo, so the sky takes its level there from the frames as they lie.
  const int cell = std::max(24, std::max(area.width, area.height) / 64);
  const Raster doubt = doubt_in_cells(frames, open, cell);
  for (int channel = 0; channel < sky.channels(); ++channel) {
    throw_if_cancelled(frames.stop());
    const std::span<float> own = sky.plane<float>(channel);
    const std::span<const float> standing = ground.plane<float>(channel);
    Raster lift(area.width, area.height);
    for (std::size_t i = 0; i < own.size(); ++i)
      lift.values[i] = open.values[i] > 0 ? standing[i] - own[i] : NAN;
    Raster cells = align::cell_medians(lift, cell);
    align::fill_all_holes(cells);
    std::ranges::transform(cells.values, doubt.values, cells.values.begin(), std::multiplies());
    lift = align::from_cells(cells, cell, area.width, area.height);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const float weight = std::isnan(own[i]) ? 0 : open.values[i] * share.values[i];
      own[i] = weight == 0 ? standing[i]
               : weight == 1 || std::isnan(standing[i])
                   ? own[i] + lift.values[i]
                   : standing[i] + weight * (own[i] + lift.values[i] - standing[i]);
    }
  }
  const Sway sway(frames, still, ground, all_sky);
  add_stars_beside_the_ground(frames, all_sky, share, sway.in_reference(), sky);
  sway.freeze(sky);
  // The ground is whole to the edge.
  sky.metadata.covered.reset();
}

}  // namespace cairn
