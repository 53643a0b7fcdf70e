#include <cmath>
#include <numeric>

#include "core/align/filters.hpp"
#include "core/align/fit.hpp"
#include "core/compose/composers.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

using align::Raster;

/// Less is not worth the interpolation, and more is no dispersion.
constexpr double kLeastDispersion = 0.15;
constexpr double kMostDispersion = 24;

/// Edges alone, at one strength, since the colours differ in brightness from place to place.
Raster edges_of(const Image& image, int channel, double sigma) {
  Raster raster = channel_of(image, channel);
  align::fill_all_holes(raster);
  raster = align::gaussian_blur(raster, sigma);
  const Raster broad = align::gaussian_blur(raster, 2 * sigma);
  std::ranges::transform(raster.values, broad.values, raster.values.begin(), std::minus());
  const double strength =
      std::sqrt(std::inner_product(raster.values.begin(), raster.values.end(), raster.values.begin(), 0.0));
  for (float& value : raster.values) value = strength > 0 ? static_cast<float>(value / strength) : 0;
  return raster;
}

/// Lucas and Kanade's steps, for one shift of all. Returns how alike the two then are, up to 1.
double improve_shift(const Raster& green, const Raster& other, Point& shift) {
  double likeness = 0;
  for (int round = 0; round < 6; ++round) {
    std::array<double, 5> sums{};
    likeness = 0;
    for (int y = 1; y + 1 < green.height; ++y) {
      for (int x = 1; x + 1 < green.width; ++x) {
        const double across = (green.at(x + 1, y) - green.at(x - 1, y)) / 2;
        const double down = (green.at(x, y + 1) - green.at(x, y - 1)) / 2;
        const double sample =
            align::sample_of(other, static_cast<float>(x + shift.x), static_cast<float>(y + shift.y));
        const double rest = green.at(x, y) - sample;
        sums = {sums[0] + across * across, sums[1] + across * down, sums[2] + down * down,
                sums[3] + across * rest, sums[4] + down * rest};
        likeness += sample * green.at(x, y);
      }
    }
    const auto [xx, xy, yy, along_x, along_y] = sums;
    const double determinant = xx * yy - xy * xy;
    if (!(determinant > 0)) return 0;
    const Point step{(yy * along_x - xy * along_y) / determinant,
                     (xx * along_y - xy * along_x) / determinant};
    shift = {shift.x + step.x, shift.y + step.y};
    if (!(align::distance(shift, {}) < kMostDispersion)) return 0;
    if (align::distance(step, {}) < 0.02) break;
  }
  return likeness;
}

}  // namespace

void line_up_colours(const Composition& frames, Image& stack) {
  const std::array greens{edges_of(stack, 1, 4), edges_of(stack, 1, 1.5)};
  frames.work.runtime.workers.in_parallel(2, [&](std::size_t side) {
    const int channel = 2 * static_cast<int>(side);
    Point shift;
    if (improve_shift(greens[0], edges_of(stack, channel, 4), shift) < 0.5 ||
        improve_shift(greens[1], edges_of(stack, channel, 1.5), shift) < 0.5 ||
        align::distance(shift, {}) < kLeastDispersion)
      return;
    Image own({stack.width(), stack.height(), 1, SampleType::f32});
    Image moved(own.shape());
    const std::span<float> plane = stack.plane<float>(channel);
    std::ranges::copy(plane, own.samples<float>().begin());
    frames.work.runtime.device.pool.cpu().warp(own, translation(-shift.x, -shift.y), moved, frames.stop());
    // The strip that it leaves bare keeps what it had.
    std::ranges::transform(moved.samples<float>(), plane, plane.begin(), [](float now, float before) {
      return std::isnan(now) || std::isnan(before) ? before : now;
    });
  });
}

}  // namespace cairn
