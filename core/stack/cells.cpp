#include "core/stack/cells.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/calibrate/saturation.hpp"
#include "core/stack/levels.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kMostCells = 100'000;
/// Five of these take in nearly all of a star that is 7 pixels wide at half its height.
constexpr std::int64_t kSmallestSquare = 4;
constexpr std::int64_t kMostBends = 20'000;

int cell_size_for(const Shape& shape) {
  std::int64_t size = kSmallestSquare;
  // An even size gives each square the same share of a Bayer filter's colours.
  while (shape.width / size * (shape.height / size) > kMostCells) size += 2;
  return static_cast<int>(std::min({size, shape.width, shape.height}));
}

void add_bends(std::span<const float> row, std::vector<float>& bends) {
  for (std::size_t x = 1; x + 1 < row.size(); ++x) {
    const float bend = row[x - 1] - 2 * row[x] + row[x + 1];
    if (std::isfinite(bend)) bends.push_back(bend);
  }
}

/// The differences between squares also hold a photograph's detail. Those between pixels hold less of it,
/// but miss the noise that demosaicing and compression share between them.
double noise_of_means(const Cells& cells, const std::vector<float>& means, double pixel_noise) {
  constexpr double kMostShared = 2.5;
  std::vector<float> bends;
  for (int row = 0; row < cells.rows; row += 1 + cells.count() / static_cast<int>(kMostBends))
    add_bends(std::span(means).subspan(std::size_t{1} * row * cells.columns, cells.columns), bends);
  float largest = 0;
  for (const float mean : means) largest = larger(largest, std::abs(mean));
  // Frames without noise still have their rounding errors.
  return std::max(1e-5 * largest,
                  std::min(robust_spread(bends) / std::sqrt(6.0), kMostShared * pixel_noise / cells.size));
}

double find_ceiling(const HeldFrames& held, int slot, const Cells& cells) {
  if (const std::optional<double> noted = held.traits_of(slot).metadata->saturation) return *noted;
  const Shape shape = held.store.shape();
  SaturationSurvey survey(std::ranges::max(cells.peaks), held.full_scale_of(slot));
  std::vector<float> samples(shape.width * cells.size * shape.channels);
  for (int row = 0; row < cells.rows; ++row) {
    const auto peaks = std::span(cells.peaks).subspan(std::size_t{1} * row * cells.columns, cells.columns);
    if (std::ranges::max(peaks) < survey.lowest_of_interest()) continue;
    const Rect strip{0, row * cells.size, static_cast<int>(shape.width), cells.size};
    held.store.read_floats(slot, strip, samples.data(), strip.pixels(), false);
    survey.add<float>(samples);
  }
  return survey.level();
}

}  // namespace

Cells::Cells(const HeldFrames& held, int slot, const std::stop_token& stop)
    : size(cell_size_for(held.store.shape())),
      columns(static_cast<int>(held.store.shape().width / size)),
      rows(static_cast<int>(held.store.shape().height / size)) {
  const Shape shape = held.store.shape();
  Preparation frame = held.store.frame(slot).unlevelled();
  frame.nearest = true;
  std::vector<float> totals(std::size_t{1} * count() * (shape.channels + 1));
  const float least = held.has_black_borders(slot) ? std::numeric_limits<float>::min() : 0;
  held.developer->measure(
      frame, {size, least, Planes::packed(totals.data(), {0, 0, columns, rows}, shape.channels + 1)}, stop);
  peaks.assign(totals.end() - count(), totals.end());

  const std::vector<double> pixel_noises = held.glance(slot).noises;
  std::vector<float> grey_means(count());
  double mean_noise = 0;
  for (std::int64_t channel = 0; channel < shape.channels; ++channel) {
    Layer& layer = layers.emplace_back();
    layer.means.assign(totals.begin() + channel * count(), totals.begin() + (channel + 1) * count());
    layer.noise = noise_of_means(*this, layer.means, pixel_noises[channel]);
    for (int cell = 0; cell < count(); ++cell)
      grey_means[cell] += layer.means[cell] / static_cast<float>(shape.channels);
    mean_noise += pixel_noises[channel] / shape.channels;
  }
  if (shape.channels > 1) layers.push_back({std::move(grey_means)});
  if (shape.channels > 1) layers.back().noise = noise_of_means(*this, grey().means, mean_noise);
  ceiling = find_ceiling(held, slot, *this);
}

Point Cells::centre(int cell) const {
  const int row = cell / columns;
  const double middle = (size - 1) / 2.0;
  return {cell % columns * size + middle, row * size + middle};
}

}  // namespace cairn
