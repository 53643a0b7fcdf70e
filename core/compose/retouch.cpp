#include <cmath>

#include "core/compose/composers.hpp"

namespace cairn {

void retouch(const Composition& frames, const PaintSource& source, Image& result) {
  const Rect& area = frames.area();
  for (const Stroke& stroke : frames.recipe.retouches) {
    const auto frame = std::ranges::find(frames.frames(), stroke.source,
                                         [](const Frame& one) { return name_for_strokes(one); });
    if (frame == frames.frames().end()) {
      frames.work.runtime.diagnostics.warn(
          {Concern::result,
           "The strokes from " + stroke.source + " were left out, since that frame takes no part."});
      continue;
    }
    const Rect part = stroke.reach().clipped(area);
    if (part.empty()) continue;
    const std::vector<float> cover = stroke.coverage(part);
    const Image paint = source(frame - frames.frames().begin(), part);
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
