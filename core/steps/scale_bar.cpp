#include "core/steps/scale_bar.hpp"

#include <fmt/core.h>

#include <numbers>

#include "core/image/maths.hpp"
#include "core/io/text.hpp"
#include "core/steps/colours.hpp"
#include "core/steps/gauge.hpp"
#include "core/steps/lettering.hpp"

namespace cairn::step {
namespace {

/// The largest of 1, 2 and 5 times a power of ten that is not above the length.
double round_length(double length) {
  const double decade = maths::pow(10, std::floor(maths::log(length) / std::numbers::ln10 + 1e-9));
  return decade * (length >= 5 * decade ? 5 : length >= 2 * decade ? 2 : 1);
}

struct BarLayout {
  Rect bar;
  std::vector<PenLine> label;
  double pen = 1;
  Rect all;

  /// How much of each pixel of `area` is inked, in a copy that is `scale` times smaller.
  std::vector<float> ink(const Rect& area, int scale) const {
    std::vector<float> cover;
    for (int y = area.y; y < area.bottom(); ++y) {
      for (int x = area.x; x < area.right(); ++x) {
        const Point at{(x + 0.5) * scale, (y + 0.5) * scale};
        const bool on_bar = bar.contains({static_cast<int>(at.x), static_cast<int>(at.y), 1, 1});
        cover.push_back(
            on_bar ? 1.0F
                   : static_cast<float>(std::clamp((pen - distance_to(label, at)) / scale + 0.5, 0.0, 1.0)));
      }
    }
    return cover;
  }
};

BarLayout lay_out_bar(const Shape& shape, double pixel) {
  const auto width = static_cast<int>(shape.width);
  const auto height = static_cast<int>(shape.height);
  const double length = round_length(pixel * width / 4);
  const double size = std::max(8.0, std::min(width, height) / 28.0);
  const int margin = std::max(2, std::min(width, height) / 30);
  const int pixels = std::max(1, static_cast<int>(std::lround(length / pixel)));
  const int thickness = std::max(2, static_cast<int>(size / 4));
  BarLayout layout{
      {width - margin - pixels, height - margin - thickness, pixels, thickness}, {}, size / 15, {}};

  const std::string text = describe_length(length);
  const double text_width = width_of(text) * size;
  const double left = std::min(layout.bar.x + (pixels - text_width) / 2, width - margin - text_width);
  layout.label = strokes_of(text, {left, layout.bar.y - 0.55 * size}, size);
  const int top = layout.bar.y - static_cast<int>(2 * size);
  const int first = std::min(layout.bar.x, static_cast<int>(left - size));
  layout.all = {first, top, width - first, height - top};
  return layout;
}

}  // namespace

std::optional<double> micrometres_per_pixel(const Metadata& metadata) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"µm", 1},         {"μm", 1},         {"um", 1},    {"micron", 1},  {"microns", 1},
      {"micrometer", 1}, {"micrometre", 1}, {"nm", 1e-3}, {"Å", 1e-4},    {"nanometer", 1e-3},
      {"mm", 1e3},       {"cm", 1e4},       {"m", 1e6},   {"inch", 25400}};
  if (!metadata.pixel_size) return std::nullopt;
  for (const auto& [unit, size] : kUnits) {
    const double width = metadata.pixel_size->width * size;
    if (io::lower_case(metadata.pixel_size->unit) == unit && width > 1e-9 && width < 1e9) return width;
  }
  return std::nullopt;
}

std::string describe_length(double micrometres) {
  if (micrometres >= 0.9995e6) return fmt::format("{:.0f} m", micrometres / 1e6);
  if (micrometres >= 999.5) return fmt::format("{:.3g} mm", micrometres / 1e3);
  if (micrometres >= 0.9995 || micrometres == 0) return fmt::format("{:.3g} µm", micrometres);
  return fmt::format("{:.3g} nm", micrometres * 1e3);
}

void ScaleBar::check(const Metadata& metadata, std::int64_t /*slices*/) {
  if (!micrometres_per_pixel(metadata))
    throw Error("the file does not give its pixel size",
                "Set the scale in the program that made it, or leave the step out.");
}

void ScaleBar::bind(Sheet& sheet, Gauge& gauge) {
  check(sheet.metadata, 1);
  const BarLayout layout = lay_out_bar(sheet.shape, *micrometres_per_pixel(sheet.metadata));
  const Patches& patches = gauge.patches(sheet, Gauge::Look::quick);
  const bool on_white = patches.quantile(sheet.shape.channels / 2, 0.5) > 0.6 * sheet.white;
  std::vector<float> values(sheet.shape.channels, on_white ? 0 : static_cast<float>(sheet.white));
  if (!on_white && (sheet.shape.channels != 3 || sheet.metadata.separate_channels)) {
    // As in ImageJ. A brighter bar would become the top of the range, and leave the specimen black.
    std::ranges::transform(Colours().completed(sheet, gauge), values.begin(), [](const ChannelLook& look) {
      return static_cast<float>(look.range.value_or(std::array{0.0, 0.0})[1]);
    });
  }
  sheet.add([layout, values](const PassWork& work) {
    const int scale = work.scale;
    const Rect area =
        Rect{layout.all.x / scale, layout.all.y / scale, layout.all.width, layout.all.height}.clipped(
            work.area);
    if (area.empty()) return;
    const std::vector<float> cover = layout.ink(area, scale);
    const HeldPlane ink = work.bring(cover, area);
    work.change_channels([&](const Plane& source, std::size_t channel) {
      return formula::Inked{source, ink.plane, values[channel]};
    });
  });
}

}  // namespace cairn::step
