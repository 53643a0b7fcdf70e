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
constexpr float kNoPeak = std::numeric_limits<float>::lowest();

int cell_size_for(const Shape& shape) {
  std::int64_t size = kSmallestSquare;
  // An even size gives each square the same share of a Bayer filter's colours.
  while (shape.width / size * (shape.height / size) > kMostCells) size += 2;
  return static_cast<int>(std::min({size, shape.width, shape.height}));
}

/// One channel of a row of squares.
class StripTotals {
 public:
  explicit StripTotals(int width) : sums_(width), counts_(width), peaks_(width) {}

  void add_up(const float* samples, int rows, bool zeros_are_missing) {
    std::ranges::fill(sums_, 0.0F);
    std::ranges::fill(counts_, 0.0F);
    std::ranges::fill(peaks_, kNoPeak);
    const float least = zeros_are_missing ? std::numeric_limits<float>::min() : 0;
    const std::size_t width = sums_.size();
    for (int row = 0; row < rows; ++row, samples += width) {
      for (std::size_t x = 0; x < width; ++x) {
        const float sample = samples[x];
        // The upper limit keeps sums finite.
        const bool counts =
            (static_cast<int>(std::abs(sample) >= least) & static_cast<int>(std::abs(sample) < 1e30F)) != 0;
        sums_[x] += counts ? sample : 0;
        counts_[x] += counts ? 1.0F : 0;
        peaks_[x] = larger(peaks_[x], counts ? sample : kNoPeak);
      }
    }
  }

  float mean(int first, int size) const {
    double sum = 0;
    double count = 0;
    for (int x = first; x < first + size; ++x) {
      sum += sums_[x];
      count += counts_[x];
    }
    return 3 * count > 2 * size * size ? static_cast<float>(sum / count) : missing_float();
  }
  float peak(int first, int size) const { return std::ranges::max(std::span(peaks_).subspan(first, size)); }

 private:
  std::vector<float> sums_;
  std::vector<float> counts_;
  std::vector<float> peaks_;
};

void add_bends(std::span<const float> row, std::size_t reach, std::size_t stride, std::vector<float>& bends) {
  for (std::size_t x = reach; x + reach < row.size(); x += stride) {
    const float bend = row[x - reach] - 2 * row[x] + row[x + reach];
    if (std::isfinite(bend)) bends.push_back(bend);
  }
}

/// The differences between squares also hold a photograph's detail. Those between pixels hold less of it,
/// but miss the noise that demosaicing and compression share between them.
double noise_of_means(const Cells& cells, const std::vector<float>& means, double pixel_noise) {
  constexpr double kMostShared = 2.5;
  std::vector<float> bends;
  for (int row = 0; row < cells.rows; row += 1 + cells.count() / static_cast<int>(kMostBends))
    add_bends(std::span(means).subspan(std::size_t{1} * row * cells.columns, cells.columns), 1, 1, bends);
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
      rows(static_cast<int>(held.store.shape().height / size)),
      peaks(count(), kNoPeak) {
  const Shape shape = held.store.shape();
  const auto width = static_cast<int>(shape.width);
  const bool padded = held.has_black_borders(slot);
  layers.assign(shape.channels == 1 ? 1 : shape.channels + 1, {std::vector<float>(count())});
  std::vector<std::vector<float>> bends(shape.channels);
  std::vector<float> samples(shape.width * size * shape.channels);
  StripTotals totals(width);
  for (int row = 0; row < rows; ++row) {
    throw_if_cancelled(stop);
    const Rect strip{0, row * size, width, size};
    held.store.read_floats(slot, strip, samples.data(), strip.pixels(), false);
    for (int channel = 0; channel < shape.channels; ++channel) {
      const float* const plane = &samples[channel * strip.pixels()];
      add_bends({plane, static_cast<std::size_t>(width)}, 2, 1 + shape.width * rows / kMostBends,
                bends[channel]);
      totals.add_up(plane, size, padded);
      for (int column = 0, cell = row * columns; column < columns; ++column, ++cell) {
        const float mean = layers[channel].means[cell] = totals.mean(column * size, size);
        if (shape.channels > 1) layers.back().means[cell] += mean / static_cast<float>(shape.channels);
        peaks[cell] = std::max(peaks[cell], totals.peak(column * size, size));
      }
    }
  }
  double mean_noise = 0;
  for (int channel = 0; channel < shape.channels; ++channel) {
    const double pixel_noise = robust_spread(bends[channel]) / std::sqrt(6.0);
    layers[channel].noise = noise_of_means(*this, layers[channel].means, pixel_noise);
    mean_noise += pixel_noise / shape.channels;
  }
  if (shape.channels > 1) layers.back().noise = noise_of_means(*this, grey().means, mean_noise);
  ceiling = find_ceiling(held, slot, *this);
}

Point Cells::centre(int cell) const {
  const int row = cell / columns;
  const double middle = (size - 1) / 2.0;
  return {cell % columns * size + middle, row * size + middle};
}

}  // namespace cairn
