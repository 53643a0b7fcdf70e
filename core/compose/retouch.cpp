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
    const std::vector<float> cover = stroke.coverage(part);
    const Image paint = source(*frame, part);
    for (int channel = 0; channel < result.channels(); ++channel) {
      const std::span<const float> from = paint.plane<float>(channel);
      for (std::int64_t i = 0; i < part.pixels(); ++i) {
        float& sample = result.plane<float>(
            channel)[(part.y - area.y + i / part.width) * area.width + part.x - area.x + i % part.width];
        if (cover[i] > 0 && !std::isnan(from[i]))
          sample = cover[i] == 1 || std::isnan(sample) ? from[i] : sample + cover[i] * (from[i] - sample);
      }
    }
  }
}

}  // namespace cairn
