#include "core/steps/rotate.hpp"

#include <numbers>

#include "core/image/maths.hpp"
#include "core/steps/geometry.hpp"

namespace cairn::step {
namespace {

bool is_right_angle(double degrees) {
  return std::fmod(degrees, 90) == 0;
}

/// Rounded to floats, so that no library's last digit moves a pixel.
std::pair<double, double> cosine_and_sine(double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  if (is_right_angle(degrees)) return {std::round(maths::cos(angle)), std::round(maths::sin(angle))};
  return {static_cast<float>(maths::cos(angle)), static_cast<float>(maths::sin(angle))};
}

}  // namespace

Effect Rotate::effect(const Shape& shape) const {
  const auto [cosine, sine] = cosine_and_sine(degrees);
  const auto side = [](double along, std::int64_t one, double across, std::int64_t other) {
    return std::llround(std::abs(along) * static_cast<double>(one) +
                        std::abs(across) * static_cast<double>(other));
  };
  const Shape turned{side(cosine, shape.width, sine, shape.height),
                     side(cosine, shape.height, sine, shape.width), shape.channels, shape.type};
  if (turned.pixels() > kMaxPixels || std::max(turned.width, turned.height) > kMaxSide)
    throw Error("the result would be larger than Cairn's limit", "Crop or resize first.");
  return in_float(turned, is_right_angle(degrees) ? 2 : 30);
}

void Rotate::bind(Sheet& sheet) const {
  const Shape turned = effect(sheet.shape).shape;
  const auto [cosine, sine] = cosine_and_sine(degrees);
  const auto to_middle = [](const Shape& shape, double sign) {
    return translation(sign * static_cast<double>(shape.width - 1) / 2,
                       sign * static_cast<double>(shape.height - 1) / 2);
  };
  const Transform to_new = to_middle(turned, 1).after(
      Transform{{cosine, -sine, 0, sine, cosine, 0, 0, 0, 1}}.after(to_middle(sheet.shape, -1)));
  if (is_right_angle(degrees)) return move_exactly(sheet, to_new, turned.width, turned.height);

  const Transform back = to_new.inverse();
  const auto run = [back](const PassWork& work) {
    const auto m = at_scale(back, work.scale).matrix;
    remake_layers(work, [&](const Plane& plane, bool alpha) {
      const SampleSpan possible =
          alpha ? SampleSpan{0, 1} : SampleSpan{neutral<float>(Extreme::max), neutral<float>(Extreme::min)};
      return formula::Turned{{plane, work.image.width, work.image.height, possible},
                             {m[0], m[1], m[2]},
                             {m[3], m[4], m[5]},
                             alpha ? 0 : missing_float()};
    });
  };
  const auto reads = [back](const Rect& area, int scale) {
    return landing_area(at_scale(back, scale), area).grown(kWarpTaps - kWarpLead);
  };
  sheet.move(to_new, turned.width, turned.height);
  sheet.add(Pass{run, reads, {}, true});
}

}  // namespace cairn::step
