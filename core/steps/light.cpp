#include "core/steps/light.hpp"

#include <algorithm>

#include "core/image/maths.hpp"
#include "core/io/display_colour.hpp"
#include "core/ops/tone.hpp"

namespace cairn {

Encoding::Encoding(const Sheet& sheet, int channel)
    : linear_(sheet.is_linear()),
      curve_(linear_ ? std::vector<float>() : light_curve(sheet.metadata.icc_profile, channel)) {}

double Encoding::to_light(double value) const {
  if (linear_) return value;
  if (curve_.empty()) return value <= 0.04045 ? value / 12.92 : maths::pow((value + 0.055) / 1.055, 2.4);
  const double place = std::clamp(value, 0.0, 1.0) * static_cast<double>(curve_.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), curve_.size() - 2);
  return std::lerp(curve_[below], curve_[below + 1], place - static_cast<double>(below));
}

double Encoding::from_light(double light) const {
  if (linear_) return light;
  if (curve_.empty() || light >= 1) return srgb_encoded(light);
  const auto above = std::lower_bound(curve_.begin() + 1, curve_.end() - 1, light);
  const double rise = above[0] - above[-1];
  const double place = static_cast<double>(above - curve_.begin()) - (rise > 0 ? (*above - light) / rise : 1);
  return place / static_cast<double>(curve_.size() - 1);
}

void apply_curves(Sheet& sheet, const std::function<std::function<double(double)>(int)>& curve_for) {
  constexpr int kSteps = formula::Curved::kSteps;
  std::vector<float> tables;
  for (int channel = 0; channel < sheet.shape.channels; ++channel) {
    const auto curve = curve_for(channel);
    for (int i = 0; i <= kSteps; ++i)
      tables.push_back(static_cast<float>(sheet.white * curve(1.0 * i * i / (kSteps * kSteps))));
  }
  sheet.add(
      [tables, top = static_cast<float>(sheet.white), channels = sheet.shape.channels](const PassWork& work) {
        const HeldPlane held = work.bring(tables, {0, 0, kSteps + 1, channels});
        work.change_channels([&](const Plane& source, std::size_t channel) {
          return formula::Curved{source, held.plane.at<float>(0, static_cast<int>(channel)), top};
        });
      });
}

void apply_gains(Sheet& sheet, const std::vector<double>& gains) {
  for (std::size_t channel = 0; channel < sheet.gains.size(); ++channel) {
    const double gain = gains[std::min(channel, gains.size() - 1)];
    sheet.gains[channel] *= sheet.is_linear() ? gain : maths::pow(gain, 1 / 2.2);
  }
  if (std::ranges::all_of(gains, [](double gain) { return gain == 1; })) return;
  if (sheet.is_linear()) {
    sheet.map([gains](const Plane& source, std::size_t channel) {
      return formula::Scaled{source, static_cast<float>(gains[channel])};
    });
  } else {
    apply_curves(sheet, [&](int channel) {
      return [gain = gains[channel], encoding = Encoding(sheet, channel)](double value) {
        return encoding.from_light(gain * encoding.to_light(value));
      };
    });
  }
  sheet.tones = std::max(sheet.tones, Tones::shifted);
}

}  // namespace cairn
