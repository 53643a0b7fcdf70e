#include "core/steps/stretch.hpp"

#include <algorithm>

#include "core/ops/quantile.hpp"
#include "core/steps/gauge.hpp"
#include "core/steps/light.hpp"

namespace cairn::step {
namespace {

/// How far below the background black lies, in units of its spread.
constexpr double kBlackDepth = 4;

struct Background {
  double level = 0;
  double spread = 0;
  double darkest = 0;
  double bright = 0;
};

Background background_of(std::vector<float> values) {
  if (values.empty()) return {};
  // The lower side is free of objects. A sixth of a normal distribution lies a deviation below its median.
  const double level = quantile(values, 0.5);
  return {level, level - quantile(values, 0.1587), quantile(values, 0), quantile(values, 0.95)};
}

/// The slope at black of the curve that takes `from` to `to`, both between 0 and 1.
double lift_for(double from, double to) {
  return from > 0 && from < to ? std::min(to * (1 - from) / (from * (1 - to)), 1e6) : 1;
}

}  // namespace

void Stretch::bind(Sheet& sheet, Gauge& gauge) const {
  if (amount == 0) return;
  const Patches& patches = gauge.patches(sheet, Gauge::Look::quick);
  std::vector<Background> channels(sheet.shape.channels);
  for (int channel = 0; channel < sheet.shape.channels; ++channel)
    channels[channel] = background_of(patches.values(channel));
  const auto most = [&](double Background::*figure) {
    return std::ranges::max(channels, {}, figure).*figure;
  };
  const double level = most(&Background::level);
  const double top = std::max(gauge.peak(sheet), most(&Background::bright));
  if (!(top > level)) return;

  // Each channel of a sky has a black of its own, which makes it neutral. A subject keeps its colours.
  const bool is_sky = most(&Background::bright) - level < 0.25 * (top - level);
  double spread = 0;
  for (const Background& one : channels) spread += one.spread / static_cast<double>(channels.size());
  const double darkest = std::ranges::min(channels, {}, &Background::darkest).darkest;
  // Without noise to go by, a faint ten-thousandth of the range is lifted as the noise would be.
  const double depth =
      std::max(std::min(kBlackDepth * spread, 1.25 * (level - darkest)), 1e-4 * (top - level));
  std::vector<float> blacks;
  blacks.reserve(channels.size());
  for (const Background& one : channels)
    blacks.push_back(static_cast<float>((is_sky ? one.level : level) - depth));
  const double range = top - level + depth;
  const auto gain = static_cast<float>(1 / range);
  const auto lift = static_cast<float>(lift_for(depth / range, amount / 4));

  sheet.add([=, colour = sheet.is_colour(), white = static_cast<float>(sheet.white)](const PassWork& work) {
    work.make_channels(blacks.size(), [&](std::size_t own) {
      const std::size_t second = colour ? (own + 1) % 3 : own;
      const std::size_t third = colour ? (own + 2) % 3 : own;
      return formula::Stretched{{work.channel(own), work.channel(second), work.channel(third)},
                                {blacks[own], blacks[second], blacks[third]},
                                gain,
                                lift,
                                white};
    });
  });
  sheet.metadata.linear = false;
  sheet.finish_tones();
}

}  // namespace cairn::step
