#include "core/engine/suggestions.hpp"

#include <fmt/core.h>

#include <bitset>
#include <cmath>

#include "core/compose/comet_track.hpp"
#include "core/recipe/compatibility.hpp"

namespace cairn {
namespace {

constexpr std::size_t kFewestForComet = 5;
constexpr std::size_t kFewestForDrizzle = 12;
/// Narrower stars than this, in pixels, are undersampled. Demosaicing widens a colour sensor's.
constexpr double kSampledWidth = 2;
constexpr double kSampledColourWidth = 2.6;

/// Whether the frames' centres fall on most parts of a pixel.
bool is_dithered(const Composition& frames) {
  std::bitset<9> parts;
  const Point centre{frames.area().width / 2.0, frames.area().height / 2.0};
  for (const Frame& frame : frames.frames()) {
    const Point at = frame.movement.value_or(Transform())(centre);
    const auto third = [](double place) {
      return std::min<std::size_t>(2, static_cast<std::size_t>(3 * (place - std::floor(place))));
    };
    parts.set(3 * third(at.y) + third(at.x));
  }
  return parts.count() >= 6;
}

void suggest_drizzle(const Composition& frames) {
  std::vector<float> widths;
  for (const Frame& frame : frames.frames()) {
    const std::optional<FrameQuality>& quality = frames.findings.frames[frame].quality;
    if (quality && quality->star_width) widths.push_back(static_cast<float>(*quality->star_width));
  }
  const double width = align::quantile(widths, 0.5);
  if (widths.size() < kFewestForDrizzle || !is_dithered(frames) ||
      width >= (frames.preparation(0).frame->colour.period > 0 ? kSampledColourWidth : kSampledWidth))
    return;
  frames.work.runtime.diagnostics.warn(
      {Concern::result,
       fmt::format("The stars are only {:.1f} pixels wide and the frames are dithered, so they hold finer "
                   "detail than this stack shows.",
                   width),
       {},
       Advice::drizzle});
}

}  // namespace

void suggest_for_the_sky(const Composition& frames) {
  const Recipe& recipe = frames.recipe;
  if (frames.findings.alignment != Alignment::stars || bends(recipe.align) || !has(recipe.method, kAverages))
    return;
  if (recipe.scene && recipe.drizzle == 0 && can_drizzle(recipe)) suggest_drizzle(frames);
  const std::optional<std::vector<double>> times =
      frames.frames().size() >= kFewestForComet ? times_of(frames) : std::nullopt;
  if (!times) return;
  std::optional<std::optional<Track>>& sought = frames.held.moving_object;
  if (!sought) sought = find_moving_object(frames, *times);
  if (!*sought) return;
  const Point place = (*sought)->at((*times)[times->size() / 2]);
  frames.work.runtime.diagnostics.warn(
      {Concern::result,
       fmt::format(
           "A comet or an asteroid moves among the stars near ({:.0f}, {:.0f}), and this stack {} it.",
           place.x, place.y, has(recipe.method, kSorts) ? "erases" : "smears"),
       {},
       Advice::follow_comet});
}

}  // namespace cairn
