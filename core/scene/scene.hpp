#pragma once

#include "core/recipe/recipe.hpp"
#include "core/runtime/context.hpp"

namespace cairn {

/// The values of every Setting.
struct SceneSettings {
  StackMethod method = StackMethod::mean;
  Rejection rejection = {};
  Normalize normalize = Normalize::none;
  Weighting weight = Weighting::none;
  Alignment align = Alignment::none;
  Crop crop = Crop::none;
  double keep_best = 100;

  bool operator==(const SceneSettings&) const = default;
};

/// What suits a scene in general.
SceneSettings usual_settings(Scene scene);

/// A small grey picture for the screen, row by row.
struct SceneThumbnail {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> greys = {};

  bool operator==(const SceneThumbnail&) const = default;
};

struct SceneReading {
  Scene scene = Scene::plain;
  /// What was seen, as a phrase such as "about 240 stars drift by 31 pixels".
  std::string reason = {};
  /// A second reading that also fits, such as trails for a drifting sky.
  std::optional<Scene> other = {};
  /// The scene's usual settings, fitted to this batch.
  SceneSettings settings = {};
  /// The same for `other`, where its usual ones do not suit.
  std::optional<SceneSettings> other_settings = {};
  /// The evidence does not settle which of the two is right.
  bool split = false;
  /// If so, what `scene` and `other` make of a few reduced frames.
  std::array<SceneThumbnail, 2> thumbnails = {};
  /// Ground stands still under the stars, so aligning on those smears it.
  bool landscape = false;

  bool operator==(const SceneReading&) const = default;
};

/// Looks at the headers and at a few of the ticked frames. Bad frames are passed over; fewer than two good
/// ones are plain. Throws only Cancelled and std::bad_alloc.
SceneReading recognise_scene(const Recipe& recipe, const JobContext& context);

/// Records the scene and takes its settings, except those in Recipe::set_by_user: the reading's own if it is
/// of this scene, else the usual ones. Findings that another alignment made are dropped.
void apply_scene(Recipe& recipe, Scene scene, const SceneReading& reading = {});

/// "Night sky", "Focus bracket".
std::string describe(Scene scene);
/// The recipe's settings as a phrase, such as "robust average, aligned on the stars".
std::string describe_settings(const Recipe& recipe);

/// What the command line says of a reading once it is applied to the recipe, one note a line. Warnings come
/// from the job itself, which checks the result of any recipe that has a scene.
std::vector<std::string> describe_reading(const SceneReading& reading, const Recipe& recipe);

/// Makes the change that a warning advises, as a setting of the user's. False, with the recipe untouched, if
/// that advice is no change of settings.
bool follow(Advice advice, Recipe& recipe);

/// A frame that would spoil the stack.
struct UnfitFrame {
  /// Its place among the recipe's inputs.
  std::size_t input = 0;
  /// Set for one page of a multi-page file, counted from 0.
  std::optional<std::int64_t> page = {};
  /// A phrase without the path, such as "it has the same pixels as 3.tif".
  std::string reason = {};

  bool operator==(const UnfitFrame&) const = default;
};

/// Reads every ticked frame once, on all cores, and lists in input order those that are damaged, differ from
/// most in size or kind, repeat an earlier frame's pixels, are stacks among single frames or, in the sky of
/// Recipe::scene, are clouded. It reports Stage::checking. Throws only Cancelled and std::bad_alloc.
std::vector<UnfitFrame> screen_frames(const Recipe& recipe, const JobContext& context);

/// Unticks them, and records why in Input::set_aside.
void set_aside(Recipe& recipe, std::span<const UnfitFrame> frames);

/// What a drop and --auto both do: recognises the scene, lets `decide` put a scene in the recipe, and sets
/// aside the frames that are unfit for it.
void look_at_frames(Recipe& recipe, const JobContext& context,
                    const std::function<void(SceneReading)>& decide);

}  // namespace cairn
