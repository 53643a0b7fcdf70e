#include "core/steps/levels.hpp"

#include <algorithm>

#include "core/steps/gauge.hpp"

namespace cairn::step {

Effect Levels::effect(const Shape& shape) const {
  if (!(black < white))
    throw UsageError("black must lie below white", "Both are shares of the full scale, from 0 to 1.");
  return in_float(shape, 2);
}

void Levels::bind(Sheet& sheet) const {
  sheet.map([*this, scale = sheet.white](const Plane& source, std::size_t /*channel*/) {
    return formula::Levelled{source, static_cast<float>(black * scale),
                             std::max(static_cast<float>((white - black) * scale), 1e-30F),
                             static_cast<float>(1 / gamma), static_cast<float>(scale)};
  });
  sheet.finish_tones();
}

void AutoLevels::bind(Sheet& sheet, Gauge& gauge) {
  // Room for the brightest details, which the patches miss.
  constexpr double kHeadroom = 1.1;
  const Patches& patches = gauge.patches(sheet, Gauge::Look::close);
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (int channel = 0; channel < sheet.shape.channels; ++channel) {
    low = std::min(low, patches.quantile(channel, 0.005));
    high = std::max(high, patches.quantile(channel, 0.9999));
  }
  // They may even miss a small planet.
  if (high - low < 0.5 * (gauge.peak(sheet) - low)) high = gauge.peak(sheet);
  // A dark sky around the subject becomes black in every channel.
  std::vector<float> skies(sheet.shape.channels);
  for (int channel = 0; channel < sheet.shape.channels; ++channel)
    skies[channel] = static_cast<float>(patches.quantile(channel, 0.4));
  if (std::ranges::max(skies) - low < 0.1 * (high - low)) {
    sheet.map([skies](const Plane& source, std::size_t channel) {
      return formula::Scaled{source, 1, -skies[channel]};
    });
    high -= std::ranges::min(skies);
    low = 0;
  }
  if (high > low) Levels{low / sheet.white, (low + kHeadroom * (high - low)) / sheet.white}.bind(sheet);
}

}  // namespace cairn::step
