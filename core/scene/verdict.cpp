#include "core/scene/verdict.hpp"

#include <fmt/core.h>

namespace cairn::scene {
namespace {

Diagnostic about_result(std::string text, Advice advice) {
  return {Concern::result, std::move(text), {}, advice};
}

}  // namespace

std::optional<Diagnostic> shortfall_of(const Recipe& recipe) {
  if (recipe.scene == Scene::nightscape && recipe.align != Alignment::none &&
      recipe.align != Alignment::nightscape) {
    return about_result(
        "The frames follow the stars, so the ground is smeared, and thin things such as branches may vanish.",
        Advice::keep_the_ground);
  }
  if (recipe.scene == Scene::exposure_bracket && has(recipe.method, kAverages) &&
      recipe.normalize != Normalize::flux) {
    return about_result(
        "The exposures differ, and are only averaged: highlights that some frames clip come out too dim, and "
        "the result is not HDR.",
        Advice::blend_exposures);
  }
  return std::nullopt;
}

bool should_resemble_a_frame(const Recipe& recipe) {
  if (recipe.scene == Scene::exposure_bracket || shortfall_of(recipe)) return false;
  return has(recipe.method, kAverages) || recipe.method == StackMethod::focus;
}

std::optional<Diagnostic> verdict_on(const Comparison& comparison, const Recipe& recipe, std::size_t frames) {
  const bool aligned = recipe.align != Alignment::none;
  const bool merges = recipe.method == StackMethod::focus;
  // A sky's level means nothing before it is stretched, and a specimen's changes as it bleaches.
  const bool level_matters = recipe.scene != Scene::night_sky && recipe.scene != Scene::microscope;
  if (level_matters && comparison.brightness < 0.6) {
    return about_result(
        fmt::format("The result is darker than its best frame, with {:.0f} % of its brightness.",
                    100 * std::max(0.0, comparison.brightness)),
        recipe.normalize != Normalize::none ? Advice::keep_levels : Advice::none);
  }
  // A merge differs from every frame wherever that one is out of focus.
  if (merges) {
    if (comparison.softer < 0.5) return std::nullopt;
    return about_result("The result is softer than a single frame.",
                        aligned ? Advice::stack_one_view : Advice::align_frames);
  }
  const bool focus_moves = recipe.scene == Scene::focus_bracket
                               ? comparison.softer + comparison.ghosted > 0.15
                               : comparison.softer > 0.2 && comparison.sharper > 0.2;
  if (focus_moves)
    return about_result("The result is softer than its best frame in places.", Advice::merge_focus);
  // Passers-by are in the frame and rightly not in the result, and living cells move. In a few windows
  // there may be nothing else.
  const bool changes = recipe.scene == Scene::moving_subjects || recipe.scene == Scene::microscope;
  const bool ghosted =
      changes ? comparison.ghosted > 0.8 && comparison.windows >= 6 : comparison.ghosted > 0.5;
  // Stars that were matched and cleared of outliers differ from a frame only by its hot pixels.
  if (ghosted &&
      !(recipe.scene == Scene::night_sky && recipe.align == Alignment::stars && rejects(recipe.method))) {
    return about_result("The result is ghosted: much of it shows other edges than its best frame.",
                        !aligned                                ? Advice::align_frames
                        : !rejects(recipe.method) && frames > 2 ? Advice::remove_outliers
                                                                : Advice::stack_one_view);
  }
  if (comparison.softer < 0.5) return std::nullopt;
  return about_result("The result is softer than its best frame.",
                      aligned ? Advice::keep_sharpest : Advice::align_frames);
}

}  // namespace cairn::scene
