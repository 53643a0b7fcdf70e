#include <fmt/core.h>

#include "core/scene/scene.hpp"

namespace cairn {
namespace {

/// Wide enough for the soft edge and the shadow's rim that a passer-by leaves just under the threshold.
constexpr int kSubjectGrow = 4;

/// Changes a method or an alignment of Cairn's own that cannot go with what the user chose.
void give_way_to_the_user(Recipe& recipe) {
  const auto is_own = [&](Setting setting) { return !recipe.set_by_user.contains(setting); };
  Alignment& align = recipe.align;
  StackMethod& method = recipe.method;
  if (is_own(Setting::align)) {
    if (!recipe.mask.empty()) align = Alignment::nightscape;
    if (recipe.comet) align = Alignment::comet;
    if (align == Alignment::local && !works_by_pixel(method)) align = Alignment::features;
    if (align == Alignment::nightscape &&
        (!has(method, kAverages) || recipe.drizzle != 0 || recipe.along == Along::none))
      align = Alignment::stars;
    if (align == Alignment::none && recipe.drizzle != 0) align = Alignment::automatic;
    if (method == StackMethod::trails &&
        (!is_own(Setting::method) || (recipe.drizzle == 0 && !joins_stacks(align))))
      align = Alignment::none;
  }
  // No other method suits an exposure bracket, so a setting that cannot go with it is refused instead.
  if (!is_own(Setting::method) || blends_exposures(method)) return;
  if (method == StackMethod::trails && align != Alignment::none) method = StackMethod::max;
  if (!has(method, kAverages) && (recipe.drizzle != 0 || bends(align))) method = StackMethod::robust;
}

}  // namespace

SceneSettings usual_settings(Scene scene) {
  constexpr StackMethod kRobust = StackMethod::robust;
  switch (scene) {
    case Scene::night_sky: return {kRobust, {}, Normalize::local, Weighting::noise, Alignment::stars};
    case Scene::handheld: return {kRobust, {}, Normalize::flux, Weighting::none, Alignment::features};
    case Scene::moving_subjects: return {kRobust, {3, 3, kSubjectGrow}};
    case Scene::focus_bracket:
      return {StackMethod::focus, {}, Normalize::none, Weighting::none, Alignment::features, Crop::common};
    case Scene::planet: return {.normalize = Normalize::flux, .align = Alignment::local, .keep_best = 50};
    // A local background would follow the ground, which moves against the stars.
    case Scene::nightscape: return {kRobust, {}, Normalize::flux, Weighting::noise, Alignment::nightscape};
    case Scene::exposure_bracket:
      return {.method = StackMethod::fuse, .align = Alignment::features, .crop = Crop::common};
    case Scene::star_trails: return {StackMethod::trails};
    case Scene::microscope: return {StackMethod::max};
    case Scene::plain: break;
  }
  return {};
}

void apply_scene(Recipe& recipe, Scene scene, const SceneReading& reading) {
  const SceneSettings wanted = reading.scene == scene                             ? reading.settings
                               : reading.other == scene && reading.other_settings ? *reading.other_settings
                                                                                  : usual_settings(scene);
  const auto take = [&]<class T>(Setting setting, T& own, const T& chosen) {
    if (!recipe.set_by_user.contains(setting)) own = chosen;
  };
  const Alignment before = recipe.align;
  take(Setting::method, recipe.method, wanted.method);
  take(Setting::threshold, recipe.rejection.low, wanted.rejection.low);
  take(Setting::threshold, recipe.rejection.high, wanted.rejection.high);
  take(Setting::align, recipe.align, wanted.align);
  give_way_to_the_user(recipe);
  // The rest were chosen to go with the scene's method and alignment, so they apply only where those allow.
  take(Setting::grow, recipe.rejection.grow, rejects(recipe.method) ? wanted.rejection.grow : 0);
  take(Setting::normalize, recipe.normalize,
       has(recipe.method, kAverages) ? wanted.normalize : Normalize::none);
  take(Setting::weight, recipe.weight, has(recipe.method, kTakesWeights) ? wanted.weight : Weighting::none);
  take(Setting::crop, recipe.crop, recipe.align != Alignment::none ? wanted.crop : Crop::none);
  // Only a planet has a share of its own. One that came from elsewhere, such as an old recipe, stands.
  if (recipe.scene == Scene::planet || recipe.keep_best == 100)
    take(Setting::keep_best, recipe.keep_best, wanted.keep_best);
  if (recipe.align != before) recipe.findings = {};
  // A specimen may well lie on black.
  recipe.ignore_borders = scene != Scene::microscope;
  recipe.scene = scene;
}

std::string describe(Scene scene) {
  return std::string(about(scene).title);
}

std::string describe_settings(const Recipe& recipe) {
  std::string text = std::string(about(recipe.method).phrase).append(", ").append(about(recipe.align).phrase);
  if (recipe.drizzle != 0) text += fmt::format(", drizzled to {:g} times the size", recipe.drizzle);
  if (recipe.keep_best < 100) text += fmt::format(", from the best {:g} % of the frames", recipe.keep_best);
  if (recipe.normalize != Normalize::none) text += ", matched in brightness";
  if (recipe.weight != Weighting::none) text += ", weighted by noise";
  if (recipe.crop != Crop::none) text += ", cropped to what all frames cover";
  return text;
}

void set_aside(Recipe& recipe, std::span<const UnfitFrame> frames) {
  for (const UnfitFrame& frame : frames) {
    Input& input = recipe.inputs.at(frame.input);
    if (frame.page) {
      input.left_out.insert(*frame.page);
    } else {
      input.ticked = false;
    }
    input.set_aside[frame.page.value_or(0)] = frame.reason;
  }
}

}  // namespace cairn
