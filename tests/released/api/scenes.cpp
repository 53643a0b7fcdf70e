#include "core/engine/scene.hpp"
#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {
namespace {

void check_scene_names() {
  CHECK(names_are<Scene>(kSceneNames, {{Scene::plain, "plain"},
                                       {Scene::night_sky, "night-sky"},
                                       {Scene::handheld, "handheld"},
                                       {Scene::moving_subjects, "moving-subjects"},
                                       {Scene::star_trails, "star-trails"},
                                       {Scene::focus_bracket, "focus-bracket"},
                                       {Scene::microscope, "microscope"}}));
  CHECK(names_are<Setting>(kSettingNames, {{Setting::method, "method"},
                                           {Setting::threshold, "threshold"},
                                           {Setting::grow, "grow"},
                                           {Setting::normalize, "normalize"},
                                           {Setting::weight, "weight"},
                                           {Setting::align, "align"},
                                           {Setting::crop, "crop"}}));
  CHECK(describe(Scene::night_sky) == "Night sky");
}

void check_applying() {
  const SceneSettings settings{StackMethod::winsor, {1, 2, 3},        Normalize::gain,
                               Weighting::noise,    Alignment::stars, Crop::common};
  CHECK(settings.method == StackMethod::winsor && settings.rejection.grow == 3 &&
        settings.crop == Crop::common);
  CHECK(settings.normalize == Normalize::gain && settings.weight == Weighting::noise);
  CHECK(settings.align == Alignment::stars && usual_settings(Scene::plain) == SceneSettings());
  const SceneReading reading{Scene::night_sky, "why", Scene::star_trails, settings};
  CHECK(reading.scene == Scene::night_sky && reading.reason == "why" && reading.other == Scene::star_trails);
  CHECK(reading.settings == settings && reading != SceneReading());

  Recipe recipe;
  recipe.set_by_user = {Setting::crop};
  apply_scene(recipe, Scene::night_sky, reading);
  CHECK(recipe.scene == Scene::night_sky && recipe.method == StackMethod::winsor &&
        recipe.crop == Crop::none);
  CHECK(describe_settings(recipe).find("stars") != std::string::npos);
  apply_scene(recipe, Scene::focus_bracket);
  CHECK(recipe.method == StackMethod::focus);
}

void check_screening() {
  const UnfitFrame fields{1, 2, "why"};
  CHECK(fields.input == 1 && fields.page == 2 && fields.reason == "why" && fields != UnfitFrame());

  DevicePool devices(nullptr);
  Recipe recipe = flat_batch("screened", {10, 20, 30});
  save_text("screened1.tif", "no image");
  CHECK(recognise_scene(recipe, {devices}).scene == Scene::plain);
  const std::vector<UnfitFrame> unfit = screen_frames(recipe, {devices});
  CHECK(unfit.size() == 1 && unfit.at(0).input == 1 && !unfit[0].page && !unfit[0].reason.empty());
  set_aside(recipe, unfit);
  CHECK(recipe.inputs[0].ticked && !recipe.inputs[1].ticked);
  CHECK(recipe.inputs[1].set_aside.at(0) == unfit[0].reason);
}

}  // namespace

void check_scenes() {
  check_scene_names();
  check_applying();
  check_screening();
}

}  // namespace released
