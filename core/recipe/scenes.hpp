#pragma once

#include "core/ops/choice.hpp"

namespace cairn {

/// What a batch shows. `plain` is one that Cairn does not recognise.
enum class Scene {
  plain,
  night_sky,
  handheld,
  moving_subjects,
  star_trails,
  focus_bracket,
  microscope,
  planet,
  nightscape,
  exposure_bracket
};

struct SceneRow : Choice {
  /// As the command line says it.
  std::string_view title = {};
  /// Its page in the manual.
  std::string_view page = {};
};

constexpr SceneRow about(Scene scene) {
  switch (scene) {
    case Scene::plain:
      return {{"plain", "Plain stack", "Set up to average the frames."}, "Plain batch", "start.md"};
    case Scene::night_sky:
      return {{"night-sky", "Night sky", "Set up to align the stars."}, "Night sky", "night-sky.md"};
    case Scene::handheld:
      return {
          {"handheld", "Handheld burst", "Set up to align and cut noise."}, "Handheld burst", "photos.md"};
    case Scene::moving_subjects:
      return {{"moving-subjects", "Fixed camera, moving subjects", "Set up to remove passers-by."},
              "Fixed camera with moving subjects",
              "photos.md"};
    case Scene::star_trails:
      return {
          {"star-trails", "Star trails", "Set up to draw the stars' paths."}, "Star trails", "nightscape.md"};
    case Scene::focus_bracket:
      return {
          {"focus-bracket", "Focus bracket", "Set up to be sharp throughout."}, "Focus bracket", "focus.md"};
    case Scene::microscope:
      return {{"microscope", "Microscope stack", "Set up to project the stack."},
              "Microscope stack",
              "microscopy.md"};
    case Scene::planet:
      return {{"planet", "Planet, Moon or Sun", "Set up to stack the sharpest frames."},
              "Planet, Moon or Sun",
              "planets.md"};
    case Scene::nightscape:
      return {{"nightscape", "Nightscape", "Set up to keep the stars and the ground sharp."},
              "Nightscape",
              "nightscape.md"};
    case Scene::exposure_bracket:
      return {{"exposure-bracket", "Exposure bracket", "Set up to blend the exposures."},
              "Exposure bracket",
              "exposures.md"};
  }
  return {};
}

}  // namespace cairn
