#include "core/steps/resize.hpp"

#include "core/steps/geometry.hpp"

namespace cairn::step {
namespace {

/// Adds the pass for one axis, with this many old samples for each new one.
void rescale(Sheet& sheet, bool vertical, std::int64_t length) {
  const Shape before = sheet.shape;
  const double ratio =
      static_cast<double>(vertical ? before.height : before.width) / static_cast<double>(length);
  const double shift = 0.5 / ratio - 0.5;
  const Transform to_new = vertical ? Transform{{1, 0, 0, 0, 1 / ratio, shift, 0, 0, 1}}
                                    : Transform{{1 / ratio, 0, shift, 0, 1, 0, 0, 0, 1}};
  const auto run = [=](const PassWork& work) {
    remake_layers(work, [&](const Plane& source, bool /*alpha*/) {
      return formula::Rescaled{source, vertical, ratio};
    });
  };
  const auto reads = [=, back = to_new.inverse()](const Rect& area, int /*scale*/) {
    const int reach = static_cast<int>(2 * std::max(ratio, 1.0)) + 2;
    return landing_area(back, area).grown(vertical ? 0 : reach, vertical ? reach : 0);
  };
  sheet.move(to_new, vertical ? before.width : length, vertical ? length : before.height);
  sheet.add(Pass{run, reads});
}

}  // namespace

Effect Resize::effect(const Shape& shape) const {
  const std::int64_t height =
      std::max<std::int64_t>(1, (2 * shape.height * width + shape.width) / (2 * shape.width));
  if (height > kMaxSide || height * width > kMaxPixels)
    throw Error("the result would be larger than Cairn's limit", "Use a smaller width.");
  const Shape resized{width, height, shape.channels, shape.type};
  return {resized, in_float(width > shape.width ? resized : shape, 15).bytes_passed};
}

void Resize::bind(Sheet& sheet) const {
  if (width == sheet.shape.width) return;
  rescale(sheet, true, effect(sheet.shape).shape.height);
  rescale(sheet, false, width);
}

}  // namespace cairn::step
