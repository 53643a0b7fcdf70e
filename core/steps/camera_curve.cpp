#include "core/steps/camera_curve.hpp"

#include "core/image/maths.hpp"
#include "core/steps/light.hpp"

namespace cairn::step {

void CameraCurve::bind(Sheet& sheet) const {
  // Cameras expose a grey card at about a ninth of the sensor's range, and show it as 18 %.
  constexpr double kShownGrey = 0.18;
  const double grey = sheet.metadata.linear ? 0.115 : kShownGrey;
  const double power = 1 + 0.6 * contrast;
  // Naka and Rushton's curve, through the grey card and white.
  const double raised = maths::pow(grey, power);
  const double knee = kShownGrey * (1 - raised) / (raised * (1 - kShownGrey));
  Sheet shown = sheet;
  shown.metadata.linear = false;
  shown.finish_tones();
  apply_curves(sheet, [&](int channel) {
    return [=, from = Encoding(sheet, channel), to = Encoding(shown, channel)](double value) {
      const double light = maths::pow(from.to_light(value), power);
      return to.from_light(knee * light / (1 + (knee - 1) * light));
    };
  });
  sheet.metadata.linear = false;
  sheet.finish_tones();
}

}  // namespace cairn::step
