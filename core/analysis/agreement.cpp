#include "core/analysis/agreement.hpp"

#include <cmath>

#include "core/align/filters.hpp"
#include "core/align/interruptible.hpp"
#include "core/cpu/tile_preparer.hpp"
#include "core/image/error.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

using align::Raster;

/// How many times its usual value a difference may be: that of the cells' means, and that within the cells.
/// Noise alone passes either in about one place in 300, and what stays under both errs by less than one
/// frame's noise.
constexpr float kMostBetweenCells = 3.2F;
constexpr float kMostWithinCells = 2.2F;

struct CellComparison {
  /// For each channel.
  std::vector<Raster> own;
  std::vector<Raster> other;
  /// The variance of the difference.
  Raster within;
};

CellComparison compare_in_cells(const Preparation& reference, const Preparation& frame, float gain, int cell,
                                const std::stop_token& stop) {
  const Shape shape = reference.frame->shape();
  const Rect whole = bounds(shape);
  const Raster blank(whole.width / cell, whole.height / cell);
  CellComparison cells{std::vector(shape.channels, blank), std::vector(shape.channels, blank), blank};
  std::array<cpu::TilePreparer, 2> preparers;
  std::array<cpu::Scratchpad, 2> pads;
  const auto area = static_cast<float>(cell * cell);
  for (int top = 0; top < blank.height * cell; top += kCellHeight) {
    throw_if_cancelled(stop);
    const Rect band =
        Rect{0, top, whole.width, kCellHeight}.clipped({0, 0, whole.width, blank.height * cell});
    const Planes own = pads[0].over(band, shape.channels);
    const Planes other = pads[1].over(band, shape.channels);
    preparers[0].prepare(reference, own);
    preparers[1].prepare(frame, other);
    for (int channel = 0; channel < shape.channels; ++channel) {
      for (int y = band.y; y < band.bottom(); y += cell) {
        for (int column = 0; column < blank.width; ++column) {
          std::array<float, 3> sums{};
          for (int i = 0; i < cell * cell; ++i) {
            const float one = *own.at(column * cell + i % cell, y + i / cell, channel);
            const float two = gain * *other.at(column * cell + i % cell, y + i / cell, channel);
            sums = {sums[0] + one, sums[1] + two, sums[2] + (one - two) * (one - two)};
          }
          cells.own[channel].row(y / cell)[column] = sums[0] / area;
          cells.other[channel].row(y / cell)[column] = sums[1] / area;
          cells.within.row(y / cell)[column] +=
              (sums[2] - (sums[0] - sums[1]) * (sums[0] - sums[1]) / area) / area;
        }
      }
    }
  }
  return cells;
}

/// Each channel is matched by a gain of its own, since a camera may change its white balance.
Raster between_cells(const CellComparison& cells) {
  Raster squares(cells.within.width, cells.within.height);
  for (std::size_t channel = 0; channel < cells.own.size(); ++channel) {
    const auto& own = cells.own[channel].values;
    const auto& other = cells.other[channel].values;
    std::vector<float> ratios;
    for (std::size_t i = 0; i < own.size(); i += own.size() / 20'000 | 1) {
      if (own[i] > 0 && other[i] > 0 && std::isfinite(own[i] / other[i])) ratios.push_back(own[i] / other[i]);
    }
    const float gain = ratios.empty() ? 1 : align::quantile(ratios, 0.5);
    for (std::size_t i = 0; i < own.size(); ++i)
      squares.values[i] += (own[i] - gain * other[i]) * (own[i] - gain * other[i]);
  }
  return squares;
}

/// Divides the differences by what is usual at each brightness, after pooling a few cells.
void scale_to_noise(Raster& differences, const Raster& brightness) {
  constexpr int kShades = 12;
  std::vector<bool> covered(differences.values.size());
  for (std::size_t i = 0; i < covered.size(); ++i) {
    covered[i] = std::isfinite(differences.values[i]) && std::isfinite(brightness.values[i]);
    if (!covered[i]) differences.values[i] = 0;
  }
  differences = align::gaussian_blur(differences, 1.1);
  std::vector<float> all;
  std::vector<float> lights;
  for (std::size_t i = 0; i < covered.size(); i += covered.size() / 100'000 | 1) {
    if (!covered[i]) continue;
    all.push_back(differences.values[i]);
    lights.push_back(brightness.values[i]);
  }
  std::vector<float> sorted = lights;
  const float darkest = align::quantile(sorted, 0.001);
  const float range = std::max(align::quantile(sorted, 0.999) - darkest, std::numeric_limits<float>::min());
  const auto shade_of = [&](float light) {
    return static_cast<int>(std::clamp((light - darkest) / range * kShades, 0.0F, kShades - 1.0F));
  };
  std::array<std::vector<float>, kShades> shades;
  for (std::size_t i = 0; i < all.size(); ++i) shades.at(shade_of(lights[i])).push_back(all[i]);
  // Where a mover fills most of one shade, the others say how much of that can be noise, which grows with
  // light.
  const float rounding = 1e-6F * range * range;
  const float overall = std::max(align::quantile(all, 0.25), rounding);
  const auto usual_shade = static_cast<float>(shade_of(align::quantile(sorted, 0.5)) + 1);
  std::array<float, kShades> usual{};
  for (int shade = 0; shade < kShades; ++shade) {
    usual.at(shade) =
        std::clamp(shades.at(shade).size() > 30 ? align::quantile(shades.at(shade), 0.3) : overall,
                   overall / 2, 2.5F * overall * std::max(1.0F, static_cast<float>(shade + 1) / usual_shade));
  }
  for (std::size_t i = 0; i < covered.size(); ++i)
    differences.values[i] = covered[i] ? differences.values[i] / usual.at(shade_of(brightness.values[i])) : 0;
}

}  // namespace

Stencil where_it_agrees(const Preparation& reference, const Preparation& frame, float gain,
                        const std::stop_token& stop) {
  constexpr std::int64_t kMostCells = 1'500'000;
  const Shape shape = reference.frame->shape();
  int cell = 2;
  while (cell < kCellHeight && shape.pixels() / cell / cell > kMostCells) cell *= 2;
  if (std::min(shape.width, shape.height) < cell) return {{}, {255}};
  const align::Interruptible interruptible(stop);
  CellComparison cells = compare_in_cells(reference, frame, gain, cell, stop);
  Raster between = between_cells(cells);
  const Raster& brightness = cells.own[cells.own.size() / 2];
  scale_to_noise(between, brightness);
  scale_to_noise(cells.within, brightness);
  std::ranges::transform(between.values, cells.within.values, between.values.begin(),
                         [](float means, float within) {
                           return means > kMostBetweenCells || within > kMostWithinCells ? 1.0F : 0.0F;
                         });
  // Gaps within a mover are where it happens to look like the background.
  const Raster differs = align::eroded(align::dilated(between, 2), 1);
  Stencil stencil{{cell / 2, cell / 2, cell, differs.width, differs.height}};
  std::ranges::transform(differs.values, stencil.nodes.begin(),
                         [](float shut) { return shut > 0 ? 0 : 255; });
  return stencil;
}

}  // namespace cairn
