#include "core/stack/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/ops/host_planes.hpp"
#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kLevelSamples = 100'000;
constexpr std::int64_t kFewestRows = 16;

/// Nearly the median, but finer than a step of integer samples.
double level_of(std::vector<float>& values) {
  return mean_between(values, 0.4, 0.6);
}

std::vector<Rect> rows_to_sample(const Shape& shape, std::int64_t samples) {
  return spread_rows(bounds(shape), std::max(kFewestRows, samples / shape.width));
}

/// Each channel's rows in turn. Only frames that are compared pixel by pixel need be `moved`.
std::vector<float> sample_rows(const HeldFrames& held, int slot, const std::vector<Rect>& rows, bool moved) {
  const std::int64_t in_channel = std::ssize(rows) * rows.front().width;
  std::vector<float> samples(in_channel * held.store.shape().channels);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    float* const first = &samples[row * rows[row].width];
    moved ? held.store.read_floats(slot, rows[row], first, in_channel, false)
          : held.store.read_unmoved(slot, rows[row], first, in_channel);
  }
  if (held.has_black_borders(slot)) std::ranges::replace(samples, 0.0F, missing_float());
  return samples;
}

/// Saturated samples have no noise, and would make a burnt frame seem the cleanest. A few do no harm.
void hide_burnt_areas(std::span<float> samples, std::optional<double> saturation) {
  float highest = 0;
  for (const float sample : samples) highest = std::isfinite(sample) ? std::max(highest, sample) : highest;
  const auto is_burnt = [top = std::min<double>(highest, saturation.value_or(highest))](float sample) {
    return sample >= top;
  };
  if (highest > 0 && 20 * std::ranges::count_if(samples, is_burnt) > std::ssize(samples))
    std::ranges::replace_if(samples, is_burnt, missing_float());
}

}  // namespace

double mean_between(std::vector<float>& values, double low, double high) {
  if (values.empty()) return 0;
  const auto size = static_cast<double>(values.size());
  const auto first = values.begin() + static_cast<std::ptrdiff_t>(low * size);
  const auto end = values.end() - static_cast<std::ptrdiff_t>((1 - high) * size);
  if (first != values.begin()) select_nth(values, first - values.begin());
  select_nth({first, values.end()}, end - 1 - first);
  // The order within the range is arbitrary, and must not reach the sum's last bit.
  const float largest = std::max(std::abs(*std::min_element(first, end)), std::abs(*(end - 1)));
  int exponent = 0;
  std::frexp(largest, &exponent);
  const double unit = std::ldexp(1.0, 36 - exponent);
  std::int64_t total = 0;
  for (auto value = first; value != end; ++value) total += static_cast<std::int64_t>(*value * unit);
  return static_cast<double>(total) / unit / static_cast<double>(end - first);
}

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

double noise_along_rows(std::span<const float> samples, std::size_t width) {
  // Two pixels on is the same colour in a mosaic, and beyond most of an interpolation's smoothing.
  constexpr std::size_t kStep = 2;
  std::vector<float> bends;
  for (std::size_t row = 0; row < samples.size(); row += width) {
    for (std::size_t i = row + kStep; i + kStep < row + width; ++i) {
      const float bend = samples[i - kStep] - 2 * samples[i] + samples[i + kStep];
      if (std::isfinite(bend)) bends.push_back(bend);
    }
  }
  return robust_spread(bends) / std::sqrt(6.0);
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

Glance glance_at(const HeldFrames& held, int slot) {
  const Shape shape = held.store.shape();
  const std::vector<float> samples =
      sample_rows(held, slot, rows_to_sample(shape, kLevelSamples / 10), false);
  const std::size_t in_channel = samples.size() / shape.channels;
  const std::optional<double> noted = held.traits_of(slot).metadata->saturation;
  const double ceiling = 0.99 * (noted ? *noted : held.full_scale_of(slot).value_or(HUGE_VAL));
  Glance glance{std::vector<double>(shape.channels)};
  for (std::size_t first = 0; first < samples.size(); first += in_channel) {
    const auto channel = std::span(samples).subspan(first, in_channel);
    std::vector<float> values;
    std::ranges::copy_if(channel, std::back_inserter(values),
                         [](float sample) { return std::isfinite(sample); });
    if (values.empty()) continue;
    glance.missing = false;
    glance.flat &= std::ranges::count(values, values.front()) == std::ssize(values);
    const auto burnt = std::ranges::count_if(values, [&](float sample) { return sample >= ceiling; });
    glance.burnt_share += static_cast<double>(burnt) / static_cast<double>(values.size()) / shape.channels;
    glance.noises[first / in_channel] = noise_along_rows(channel, shape.width);
    glance.noise += glance.noises[first / in_channel] / shape.channels;
    glance.level += level_of(values) / shape.channels;
  }
  return glance;
}

LevelMeter::LevelMeter(const HeldFrames& held, int reference)
    : held_(held),
      rows_(rows_to_sample(held.store.shape(), kLevelSamples)),
      channel_samples_(std::ssize(rows_) * held.store.shape().width),
      reference_(sample_rows(held, reference, rows_, true)) {}

std::vector<double> LevelMeter::levels(int frame) const {
  const std::vector<float> samples = sample_rows(held_, frame, rows_, true);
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
  std::vector<float> samples = sample_rows(held_, frame, rows_, false);
  std::vector<double> noise;
  for (std::int64_t first = 0; first < std::ssize(samples); first += channel_samples_) {
    const auto channel = std::span(samples).subspan(first, channel_samples_);
    hide_burnt_areas(channel, held_.traits_of(frame).metadata->saturation);
    noise.push_back(noise_along_rows(channel, rows_.front().width));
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
