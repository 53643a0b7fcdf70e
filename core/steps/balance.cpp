#include "core/steps/balance.hpp"

#include <algorithm>

#include "core/steps/gauge.hpp"
#include "core/steps/light.hpp"

namespace cairn::step {
namespace {

/// The typical star becomes white, and the sky as grey as it was bright.
void balance_sky(Sheet& sheet, const Patches& patches, std::array<double, 3> gains) {
  for (int channel = 0; channel < 3; ++channel) gains[channel] /= std::max(sheet.gains[channel], 1e-6);
  const double least = std::ranges::min(gains);
  std::array<double, 3> sky{};
  for (int channel = 0; channel < 3; ++channel) {
    sheet.gains[channel] *= gains[channel] /= least;
    sky[channel] = patches.quantile(channel, 0.5);
  }
  sheet.map([gains, sky, level = (sky[0] + sky[1] + sky[2]) / 3](const Plane& source, std::size_t channel) {
    return formula::Scaled{source, static_cast<float>(gains[channel]),
                           static_cast<float>(level - sky[channel] * gains[channel])};
  });
  sheet.tones = std::max(sheet.tones, Tones::shifted);
}

/// Buchsbaum's grey world: the light of the pixels that are not clipped adds up to grey.
std::vector<double> grey_world_gains(const Sheet& sheet, const Image& mosaic) {
  const std::array encodings{Encoding(sheet, 0), Encoding(sheet, 1), Encoding(sheet, 2)};
  std::array<double, 3> totals{};
  const std::span<const float> samples = mosaic.samples<float>();
  const std::int64_t pixels = mosaic.shape().pixels();
  for (std::int64_t i = 0; i < pixels; ++i) {
    const std::array shares{samples[i] / sheet.white, samples[i + pixels] / sheet.white,
                            samples[i + 2 * pixels] / sheet.white};
    if (!std::ranges::all_of(shares, [](double share) { return std::abs(share) < 0.99; })) continue;
    for (int channel = 0; channel < 3; ++channel)
      totals[channel] += encodings[channel].to_light(shares[channel]);
  }
  if (!(std::ranges::min(totals) > 0)) return {1, 1, 1};
  const auto gain = [&](int channel) { return std::clamp(totals[1] / totals[channel], 0.125, 8.0); };
  return {gain(0), 1, gain(2)};
}

}  // namespace

Effect Balance::effect(const Shape& shape) {
  require_colour(shape);
  return in_float(shape, 1);
}

void Balance::bind(Sheet& sheet) const {
  apply_gains(sheet, {red, green, blue});
}

void AutoBalance::bind(Sheet& sheet, Gauge& gauge) {
  if (const auto& sky = gauge.levels().sky) {
    const bool still_in_proportion = sheet.tones != Tones::finished;
    return balance_sky(sheet, gauge.patches(sheet, Gauge::Look::quick),
                       still_in_proportion ? sky->gains : sheet.gains);
  }
  apply_gains(sheet, grey_world_gains(sheet, gauge.patches(sheet, Gauge::Look::close).mosaic));
}

}  // namespace cairn::step
