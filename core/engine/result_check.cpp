#include "core/engine/result_check.hpp"

#include "core/analysis/selection.hpp"
#include "core/scene/verdict.hpp"

namespace cairn {
namespace {

/// As the stack took it. Nothing if its file has gone since, which leaves the result as good as it was.
std::optional<Image> prepared_again(const Integration& work, const Frame& frame) {
  try {
    Image image = work.loader.read(frame, [](const std::string& /*said_before*/) {});
    if (!frame.movement) return image;
    Image moved(work.plan.shape);
    work.runtime.device.pool.cpu().warp_by(image, *warp_of(frame), moved, work.runtime.stop());
    return moved;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

}  // namespace

void check_result(const Recipe& recipe, const Findings& findings, const Integration& work,
                  const HeldFrames& held, const Integrated& result, bool live) {
  if (!recipe.scene || result.frames.size() < 2) return;
  Diagnostics& diagnostics = work.runtime.diagnostics;
  if (const auto shortfall = scene::shortfall_of(recipe)) diagnostics.warn(*shortfall);
  if (!scene::should_resemble_a_frame(recipe) || recipe.drizzle != 0 || recipe.align == Alignment::comet ||
      recipe.align == Alignment::nightscape)
    return;

  const Frame& best = best_of(result.frames, findings);
  const std::optional<int> slot = held.slot_of(best);
  const std::optional<Image> decoded = slot || live ? std::nullopt : prepared_again(work, best);
  if (!slot && !decoded) return;
  const auto frame = [&](Rect part) {
    part.x += work.plan.area.x;
    part.y += work.plan.area.y;
    if (decoded) return scene::luminance_in(*decoded, part, 1 / result.full_scale);
    // At its own level, since matching levels is one of the things that can go wrong.
    Image own({part.width, part.height, work.plan.shape.channels, SampleType::f32});
    held.store.read_floats(*slot, part, own.samples<float>().data(), part.pixels(), false);
    return scene::luminance_in(own, {0, 0, part.width, part.height}, 1 / result.full_scale);
  };
  if (const auto verdict =
          scene::verdict_on(scene::compare(result.image, frame), recipe, result.frames.size()))
    diagnostics.warn(*verdict);
}

}  // namespace cairn
