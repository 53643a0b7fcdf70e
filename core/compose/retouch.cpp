#include <cmath>

#include "core/compose/composers.hpp"
#include "core/recipe/stroke_source.hpp"

namespace cairn {
namespace {

/// Nothing, and a warning, unless the name fits one of this stack's frames and no other file.
std::optional<std::size_t> frame_named(const std::string& source, const Composition& frames) {
  const auto is_it = [&](const FrameKey& frame) { return is_named_by(source, frame); };
  const auto leave_out = [&](const char* why) {
    frames.work.runtime.diagnostics.warn(
        {Concern::result, "The strokes from " + source + " were left out, since " + why});
  };
  const auto frame = std::ranges::find_if(frames.frames(), is_it);
  if (frame == frames.frames().end()) {
    const Catalog& catalog = frames.work.catalog;
    const auto serves_another_page = [&](const Catalog::Entry& entry) {
      return !entry.reason && is_it(entry);
    };
    if (catalog.stacks.size() == 1 || std::ranges::none_of(catalog.entries(), serves_another_page))
      leave_out("that frame takes no part.");
    return std::nullopt;
  }
  if (count_named_by(source, frames.recipe.inputs, frame->page) == 1) return frame - frames.frames().begin();
  leave_out("several frames have that name. Put its folder before it.");
  return std::nullopt;
}

void paint_row(std::span<const float> cover, const float* paint, float* samples) {
  for (std::size_t x = 0; x < cover.size(); ++x) {
    if (cover[x] > 0 && !std::isnan(paint[x]))
      samples[x] = cover[x] == 1 || std::isnan(samples[x]) ? paint[x]
                                                           : samples[x] + cover[x] * (paint[x] - samples[x]);
  }
}

}  // namespace

void retouch(const Composition& frames, const PaintSource& source, Image& result) {
  const Rect& area = frames.area();
  std::map<std::string, std::optional<std::size_t>> named;
  for (const Stroke& stroke : frames.recipe.retouches) {
    throw_if_cancelled(frames.stop());
    if (!named.contains(stroke.source)) named[stroke.source] = frame_named(stroke.source, frames);
    const std::optional<std::size_t> frame = named[stroke.source];
    const Rect part = stroke.reach().clipped(area);
    if (!frame || part.empty()) continue;
    const Image paint = source(*frame, part);
    frames.work.runtime.workers.in_parallel(divide_up(part.height, kCellHeight), [&](std::size_t index) {
      const int top = static_cast<int>(index) * kCellHeight;
      const Rect band = Rect{part.x, part.y + top, part.width, kCellHeight}.clipped(part);
      const std::vector<float> cover = stroke.coverage(band);
      for (int channel = 0; channel < result.channels(); ++channel) {
        for (std::int64_t y = 0; y < band.height; ++y) {
          paint_row(std::span(cover).subspan(y * band.width, band.width),
                    &paint.plane<float>(channel)[(top + y) * band.width],
                    &result.plane<float>(channel)[(band.y + y - area.y) * area.width + band.x - area.x]);
        }
      }
    });
  }
}

}  // namespace cairn
