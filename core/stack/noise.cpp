#include "core/stack/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ops/sorted_samples.hpp"
#include "core/stack/levels.hpp"

namespace cairn {
namespace {

constexpr std::size_t kMostFrames = 32;
constexpr std::int64_t kRows = 16;
constexpr std::int64_t kPixels = 3072;
constexpr std::size_t kFewestInBin = 24;

/// One pixel's finite samples, in rising order.
using Column = std::vector<float>;

/// The columns of each channel that have two samples or more.
std::vector<std::vector<Column>> scatter(const Store& store, const Combination& combination,
                                         const Workers& workers) {
  const int channels = store.shape().channels;
  const std::vector<Rect> rows =
      spread_rows(combination.area, std::max(kRows, kPixels / combination.area.width));
  const std::int64_t width = combination.area.width;
  const std::int64_t across = std::min(width, kPixels / std::ssize(rows));
  const std::size_t frames = std::min(kMostFrames, combination.frames.size());
  std::vector<std::vector<Column>> columns(channels, std::vector<Column>(rows.size() * across));
  workers.in_parallel(rows.size(), [&](std::int64_t row) {
    std::vector<float> samples(width * channels);
    for (std::size_t i = 0; i < frames; ++i) {
      store.read_floats(combination.frames[i * combination.frames.size() / frames], rows[row], samples.data(),
                        width, true);
      for (std::int64_t index = 0; index < across * channels; ++index) {
        const float sample =
            samples[index / across * width + (index % across * width / across + row) % width];
        Column& column = columns[index / across][row * across + index % across];
        column.reserve(frames);
        if (std::isfinite(sample)) column.push_back(sample);
      }
    }
  });
  for (std::vector<Column>& channel : columns) {
    std::erase_if(channel, [](const Column& column) { return column.size() < 2; });
    for (Column& column : channel) std::ranges::sort(column);
  }
  return columns;
}

/// The root of the mean variance, without those that stars, edges and outliers have raised far above the
/// median.
float pooled_spread(std::vector<double> variances, double step) {
  constexpr double kFar = 10;
  if (variances.empty()) return 0;
  const auto middle = variances.begin() + std::ssize(variances) / 2;
  std::vector<double> in_order = variances;
  std::ranges::nth_element(variances, middle);
  const double limit = kFar * std::max(*middle, step * step);
  std::erase_if(in_order, [&](double variance) { return variance > limit; });
  const double total = std::accumulate(in_order.begin(), in_order.end(), 0.0);
  return static_cast<float>(std::sqrt(total / static_cast<double>(in_order.size())));
}

double median_of(const Column& column) {
  return twice_median(SortedSamples{column.data()}, 0, static_cast<int>(column.size())) / 2;
}

/// Sets each bin's spread from `variance` of its columns, and returns that of them all.
template <class Variance>
float fit_spreads(const std::vector<Column>& columns, float step, const Variance& variance,
                  NoiseFloor& floor) {
  std::array<std::vector<double>, NoiseFloor::kBins> bins;
  std::vector<double> all;
  for (const Column& column : columns) {
    all.push_back(variance(Window<SortedSamples>{{column.data()}, 0, static_cast<int>(column.size())}));
    bins.at(floor.bin(static_cast<float>(median_of(column)))).push_back(all.back());
  }
  const float overall = pooled_spread(std::move(all), step);
  float spread = overall;
  for (int bin = 0; bin < NoiseFloor::kBins; ++bin) {
    if (bins.at(bin).size() >= kFewestInBin) spread = pooled_spread(std::move(bins.at(bin)), step);
    floor.spreads[bin] = std::max(spread, step);
  }
  return overall;
}

/// A first guess, the shortest span that holds most of a pixel's samples, is refined from what `robust`
/// keeps.
float fit_floor(const std::vector<Column>& columns, float step, NoiseFloor& floor) {
  if (!columns.empty()) {
    const auto [darkest, brightest] = std::ranges::minmax_element(columns, {}, median_of);
    const double range = median_of(*brightest) - median_of(*darkest);
    floor.lowest = static_cast<float>(median_of(*darkest));
    floor.gain = range > 1e-30 ? static_cast<float>(NoiseFloor::kBins * NoiseFloor::kBins / range) : 0;
  }
  const auto from_majority = [](const Window<SortedSamples>& window) {
    const int more = window.end / 2;
    double span = window.sorted[more] - window.sorted[0];
    for (int i = 1; i + more < window.end; ++i)
      span = std::min(span, window.sorted[i + more] - window.sorted[i]);
    return span * span;
  };
  float noise = fit_spreads(columns, step, from_majority, floor);
  for (int round = 0; round < 3; ++round) {
    const auto of_kept = [before = floor](Window<SortedSamples> window) {
      const Verdict verdict = clip_robustly(window, {3.5, 3.5}, before);
      window.first = verdict.first;
      window.end = verdict.end;
      window.add_up(verdict.centre);
      return window.scaled_variance() / (window.size() * (window.size() - 1));
    };
    noise = fit_spreads(columns, step, of_kept, floor);
  }
  return noise;
}

}  // namespace

StackNoise measure_stack_noise(const Store& store, const Combination& combination, bool whole,
                               const Workers& workers) {
  StackNoise noise;
  const float step = whole ? sample_step(store, combination.frames) : 0;
  const std::vector<std::vector<Column>> columns = scatter(store, combination, workers);
  std::vector<float> spreads(columns.size());
  noise.floors.resize(columns.size());
  workers.in_parallel(columns.size(),
                      [&](std::size_t i) { spreads[i] = fit_floor(columns[i], step, noise.floors[i]); });
  noise.under_one_step = std::ranges::min(spreads) < step;
  return noise;
}

}  // namespace cairn
