#include "core/ops/tone.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/image/maths.hpp"
#include "core/ops/highest.hpp"
#include "core/ops/quantile.hpp"
#include "core/ops/sky_colour.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kScatterSize = 100'000;
/// Where the stretch puts the background, and how far below it black lies, in units of the noise.
constexpr double kBackground = 0.2;
constexpr double kShadowDepth = 2.8;
/// A specimen's highlights are lifted no further than this, or they would lose their detail.
constexpr double kSpecimenHighlight = 0.85;
/// Turns a median absolute deviation into a standard deviation.
constexpr double kMadToSigma = 1.4826;

/// The curve through (0, 0), (midtone, ½) and (1, 1). Swapping its roles solves for a midtone.
double midtone_curve(double midtone, double x) {
  return (midtone - 1) * x / ((2 * midtone - 1) * x - midtone);
}

template <class T>
std::vector<float> scatter(const Image& image, std::span<const T> samples, std::int64_t size) {
  const std::span<const T> alpha = image.alpha<T>();
  std::int64_t stride = std::max<std::int64_t>(1, std::ssize(samples) / size);
  while (std::gcd(stride, image.width()) != 1) ++stride;  // Or it would keep to a few columns.
  std::vector<float> values;
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    const auto value = static_cast<float>(samples[i]);
    if (std::isfinite(value) && (alpha.empty() || alpha[i % alpha.size()] != 0)) values.push_back(value);
  }
  return values;
}

double spread_about(double median, std::vector<float> values) {
  for (float& value : values) value = static_cast<float>(std::abs(value - median));
  return kMadToSigma * quantile(values, 0.5);
}

template <class T>
std::optional<SkyLevels> measure_sky(const Image& image, const Levels& levels) {
  if (image.channels() != 3 || levels.specimen) return std::nullopt;
  SkyLevels sky;
  std::array<std::vector<float>, 3> channels;
  double roughest = 0;
  for (int channel = 0; channel < 3; ++channel) {
    std::vector<float>& values = channels[channel];
    values = scatter(image, image.plane<T>(channel), kScatterSize / 6);
    if (values.empty()) return std::nullopt;
    sky.background[channel] = quantile(values, 0.5);
    roughest = std::max(roughest, spread_about(sky.background[channel], values));
  }
  const double level = std::ranges::max(sky.background);
  const double range = levels.highest - level;
  const double green_spread = spread_about(sky.background[1], channels[1]);
  const double green_bright = quantile(channels[1], 0.95) - sky.background[1];

  // A photograph's subject fills much of it, where a sky is nearly all background.
  const bool mostly_background = green_bright < 0.25 * range && roughest < 0.1 * range;
  const auto gains =
      mostly_background ? balance_on_stars(image, sky.background, 6 * green_spread) : std::nullopt;
  // Noise alone puts the brightest 5 % of samples 1.6 spreads up.
  const bool featureless = roughest < 0.15 * level && green_bright <= 4 * green_spread;
  if (!gains && !(featureless && levels.faint())) return std::nullopt;

  sky.gains = gains.value_or(sky.gains);
  std::vector<float> all;
  for (int channel = 0; channel < 3; ++channel) {
    for (const float value : channels[channel])
      all.push_back(static_cast<float>((value - sky.background[channel]) * sky.gains[channel]));
  }
  sky.lowest = std::ranges::min(all);
  sky.highlight = quantile(all, 0.995);
  sky.spread = spread_about(0, std::move(all));
  return sky;
}

ToneCurve lifting_curve(const Levels& levels) {
  ToneCurve curve{std::max(levels.lowest, levels.median - kShadowDepth * levels.spread), levels.highest};
  if (curve.white <= curve.black) return curve;
  // Where most of the image is one flat value, the highlights say how much lifting it needs.
  const bool flat = levels.median <= curve.black;
  const double anchor =
      ((flat ? levels.highlight : levels.median) - curve.black) / (curve.white - curve.black);
  if (anchor > 0) curve.midtone = std::min(0.5, midtone_curve(flat ? 0.5 : kBackground, anchor));
  if (levels.specimen && levels.highlight > curve.black) {
    const double highlight = (levels.highlight - curve.black) / (curve.white - curve.black);
    curve.midtone = std::clamp(midtone_curve(kSpecimenHighlight, highlight), curve.midtone, 0.5);
  }
  return curve;
}

/// Each channel's background goes to 0. White is what all three can reach, so that clipped stars stay white.
ToneCurve sky_curve(const SkyLevels& sky, double highest, bool grey) {
  const auto& [red, green, blue] = sky.background;
  Levels balanced;
  balanced.lowest = sky.lowest;
  balanced.spread = sky.spread;
  balanced.highlight = sky.highlight;
  balanced.highest = highest - std::ranges::max(sky.background);
  ToneCurve curve = lifting_curve(balanced);
  if (grey) {
    curve.offsets.fill(-weighted_grey(red, green, blue) / 1000);
    return curve;
  }
  curve.gains = sky.gains;
  for (int channel = 0; channel < 3; ++channel)
    curve.offsets[channel] = -sky.background[channel] * sky.gains[channel];
  return curve;
}

}  // namespace

void FullScaleGuess::add(const Image& image) {
  for (const float sample : image.samples<float>()) {
    small_ += static_cast<int>(std::abs(sample) <= 2);
    total_ += static_cast<int>(!std::isnan(sample));
  }
}

void FullScaleGuess::add(const FullScaleGuess& other) {
  small_ += other.small_;
  total_ += other.total_;
}

double full_scale(const Image& image) {
  if (image.type() != SampleType::f32) return opaque_value(image.type());
  if (image.metadata.full_scale) return *image.metadata.full_scale;
  FullScaleGuess guess;
  guess.add(image);
  return guess.value();
}

bool Levels::faint() const {
  // The sRGB curve lifts linear data about four times at these levels.
  // A sky of up to a twentieth of the range, 13 of 255, still looks black on a screen.
  return highlight < (linear ? 0.03 : 0.125) * full_scale ||
         (!linear && median < 0.05 * full_scale && bright < 0.1 * full_scale);
}

Levels measure_levels(const Image& image) {
  Levels levels{image.metadata.sensor_white.value_or(full_scale(image)), image.metadata.linear};
  levels.specimen = image.metadata.separate_channels || image.metadata.pixel_size;
  with_sample_type(image.type(), [&]<class T>(T) {
    std::vector<float> values = scatter(image, image.samples<T>(), kScatterSize);
    if (values.empty()) return;
    levels.lowest = std::ranges::min(values);
    levels.median = quantile(values, 0.5);
    levels.bright = quantile(values, 0.95);
    levels.highlight = quantile(values, 0.995);
    levels.highest = highest_finite(image.samples<T>(), static_cast<T>(levels.highlight));
    levels.spread = spread_about(levels.median, std::move(values));
    levels.sky = measure_sky<T>(image, levels);
  });
  return levels;
}

double ToneCurve::operator()(double value) const {
  const double x = midtone_curve(midtone, std::clamp((value - black) / (white - black), 0.0, 1.0));
  return srgb ? srgb_encoded(x) : x;
}

double srgb_encoded(double light) {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * maths::pow(light, 1 / 2.4) - 0.055;
}

ToneCurve plain_curve(const Levels& levels) {
  return {0, levels.bright > levels.full_scale ? levels.highest : levels.full_scale, 0.5, levels.linear};
}

ToneCurve stretch_curve(const Levels& levels, bool made_grey, bool background_removed) {
  ToneCurve curve = levels.sky ? sky_curve(*levels.sky, levels.highest, made_grey) : lifting_curve(levels);
  if (curve.white <= curve.black) return plain_curve(levels);
  // Daylight RAW data has its middle above a sky's background already.
  if (const ToneCurve plain = plain_curve(levels);
      levels.linear && !levels.sky && plain(levels.median) > kBackground)
    curve = {plain.black, std::min(plain.white, levels.highest), plain.midtone, true};
  if (background_removed) {
    curve.white -= std::exchange(curve.black, 0);
    curve.offsets = {};
  }
  return curve;
}

std::shared_ptr<const ToneTable> tabulate(const ToneCurve& curve) {
  auto table = std::make_shared<ToneTable>();
  const double step = (curve.white - curve.black) / (kToneLevels - 1);
  table->range = {static_cast<float>(curve.black), static_cast<float>(1 / step)};
  const auto balance = [&](int channel) {
    return ChannelBalance{static_cast<float>(curve.gains[channel]),
                          static_cast<float>(curve.offsets[channel])};
  };
  table->balance = {balance(0), balance(1), balance(2)};
  for (int level = 0; level < kToneLevels; ++level) {
    table->levels[level] = static_cast<std::uint8_t>(std::lround(255 * curve(curve.black + level * step)));
  }
  return table;
}

}  // namespace cairn
