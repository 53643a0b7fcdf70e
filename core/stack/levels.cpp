#include "core/stack/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kLevelSamples = 100'000;
constexpr std::int64_t kFewestRows = 16;

/// The mean of the values ranked from `low` to `high`, as shares of their number.
double mean_between(std::vector<float>& values, double low, double high) {
  if (values.empty()) return 0;
  const auto size = static_cast<double>(values.size());
  const auto first = values.begin() + static_cast<std::ptrdiff_t>(low * size);
  const auto end = values.end() - static_cast<std::ptrdiff_t>((1 - high) * size);
  std::nth_element(values.begin(), first, values.end());
  std::nth_element(first, end - 1, values.end());
  // The order within the range is the library's choice, and must not reach the sum's last bit.
  const float largest = std::max(std::abs(*std::min_element(first, end)), std::abs(*(end - 1)));
  int exponent = 0;
  std::frexp(largest, &exponent);
  const double unit = std::ldexp(1.0, 36 - exponent);
  std::int64_t total = 0;
  for (auto value = first; value != end; ++value) total += static_cast<std::int64_t>(*value * unit);
  return static_cast<double>(total) / unit / static_cast<double>(end - first);
}

/// Nearly the median, but finer than a step of integer samples.
double level_of(std::vector<float>& values) {
  return mean_between(values, 0.4, 0.6);
}

}  // namespace

std::vector<Rect> spread_rows(const Rect& area, std::int64_t count) {
  count = std::min<std::int64_t>(count, area.height);
  std::vector<Rect> rows;
  rows.reserve(count);
  for (std::int64_t i = 0; i < count; ++i)
    rows.push_back(
        {area.x, area.y + static_cast<int>((2 * i + 1) * area.height / (2 * count)), area.width, 1});
  return rows;
}

double robust_spread(std::vector<float>& values) {
  // Of a normal distribution, the three quarters nearest to 0 lie this far from it on average.
  constexpr double kMeanDistance = 0.5149;
  for (float& value : values) value = std::abs(value);
  return mean_between(values, 0, 0.75) / kMeanDistance;
}

float sample_step(const Store& store, const std::vector<int>& frames) {
  // A few values that happen to be such multiples say nothing.
  constexpr std::size_t kFewestValues = 8;
  constexpr int kRows = 4;
  const Shape shape = store.shape();
  std::vector<float> samples(shape.width * shape.channels);
  std::set<float> values;
  std::int64_t divisor = 0;
  for (std::size_t i = 0; i < frames.size(); i += divide_up<std::size_t>(frames.size(), 64)) {
    for (const Rect& row : spread_rows(bounds(shape), kRows)) {
      store.read_floats(frames[i], row, samples.data(), shape.width, false);
      const auto whole = [](float sample) {
        return sample == std::floor(sample) && std::abs(sample) <= 65535;
      };
      if (!std::ranges::all_of(samples, whole)) break;
      for (const float sample : samples) {
        divisor = std::gcd(divisor, static_cast<std::int64_t>(sample));
        if (divisor == 1) return 1;
        if (values.size() < kFewestValues) values.insert(sample);
      }
    }
  }
  const bool widened = divisor == 4 || divisor == 16 || divisor == 64 || divisor == 256 || divisor == 257;
  return widened && values.size() >= kFewestValues ? static_cast<float>(divisor) : 1;
}

LevelMeter::LevelMeter(const Store& store, int reference)
    : store_(store),
      rows_(spread_rows(bounds(store.shape()), std::max(kFewestRows, kLevelSamples / store.shape().width))),
      channel_samples_(std::ssize(rows_) * store.shape().width),
      reference_(sample(reference)) {}

std::vector<float> LevelMeter::sample(int frame) const {
  std::vector<float> samples(channel_samples_ * store_.shape().channels);
  for (std::size_t row = 0; row < rows_.size(); ++row)
    store_.read_floats(frame, rows_[row], &samples[row * rows_[row].width], channel_samples_, false);
  return samples;
}

std::vector<double> LevelMeter::levels(int frame) const {
  const std::vector<float> samples = sample(frame);
  std::vector<double> levels;
  for (std::int64_t first = 0; first < std::ssize(samples); first += channel_samples_) {
    std::vector<float> own;
    std::vector<float> wanted;
    for (std::int64_t i = first; i < first + channel_samples_; ++i) {
      if (!std::isfinite(samples[i]) || !std::isfinite(reference_[i])) continue;
      own.push_back(samples[i]);
      wanted.push_back(reference_[i]);
    }
    levels.insert(levels.end(), {level_of(own), level_of(wanted)});
  }
  return levels;
}

std::vector<double> LevelMeter::noise(int frame) const {
  // Two pixels on is the same colour in a mosaic, and beyond most of an interpolation's smoothing.
  constexpr int kStep = 2;
  const std::vector<float> samples = sample(frame);
  const std::int64_t width = store_.shape().width;
  std::vector<double> noise;
  for (std::int64_t first = 0; first < std::ssize(samples); first += channel_samples_) {
    std::vector<float> bends;
    for (std::int64_t row = first; row < first + channel_samples_; row += width) {
      for (std::int64_t i = row + kStep; i < row + width - kStep; ++i) {
        const float bend = samples[i - kStep] - 2 * samples[i] + samples[i + kStep];
        if (std::isfinite(bend)) bends.push_back(bend);
      }
    }
    noise.push_back(robust_spread(bends) / std::sqrt(6.0));
  }
  return noise;
}

std::optional<Adjustment> adjustment_for(Normalize normalize, double level, double reference_level) {
  if (normalize == Normalize::none || level == reference_level) return Adjustment();
  const Adjustment adjustment = normalize == Normalize::offset
                                    ? Adjustment{1, static_cast<float>(reference_level - level)}
                                    : Adjustment{static_cast<float>(reference_level / level), 0};
  const bool usable =
      std::isfinite(adjustment.offset) && std::isfinite(adjustment.gain) && adjustment.gain > 0;
  return usable && (normalize == Normalize::offset || level > 0) ? std::optional(adjustment) : std::nullopt;
}

std::vector<float> weights_for(std::vector<double> variances) {
  // No frame may count for nothing, or a pixel that only it covers would have no weight to divide by.
  constexpr double kLeastWeight = 1e-12;
  const auto unmeasured = [](double variance) { return !(variance > 0) || std::isinf(variance); };
  std::vector<double> measured = variances;
  std::erase_if(measured, unmeasured);
  if (measured.empty()) measured.push_back(1);
  std::ranges::sort(measured);
  std::ranges::replace_if(variances, unmeasured, measured[measured.size() / 2]);
  std::vector<float> weights;
  weights.reserve(variances.size());
  for (const double variance : variances)
    weights.push_back(static_cast<float>(std::max(kLeastWeight, measured.front() / variance)));
  return weights;
}

}  // namespace cairn
