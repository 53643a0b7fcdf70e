#pragma once

#include "core/align/sketch.hpp"
#include "core/scene/scene.hpp"

// Each function tries to read a few frames as certain scenes.

namespace cairn::scene {

struct Specimen {
  /// Without the levels that are finer than its working level.
  align::Sketch sketch;
  bool open_sky = false;
  /// Its place in the stack.
  std::int64_t place = 0;
};

/// At least three frames, in order, from all through a stack. Those at `middle` and after it are neighbours.
struct Sample {
  std::vector<Specimen> frames;
  std::size_t middle = 0;
  /// The whole stack's frames.
  std::int64_t count = 0;
  Shape shape;
  std::stop_token stop;
  /// Reads more of the stack's frames, and says whether the test holds for one. It is called on any thread.
  std::function<bool(const std::function<bool(const align::Sketch&)>&)> any_other = {};

  const align::Sketch& reference() const { return frames[middle].sketch; }
};

inline SceneReading reading_of(Scene scene, std::string reason, std::optional<Scene> other = {}) {
  return {scene, std::move(reason), other, usual_settings(scene)};
}

/// Stars stand far out of even surroundings, in much of the picture; a photograph's glints lie among detail.
bool has_open_sky(const align::Sketch& sketch);

/// A night sky or star trails.
std::optional<SceneReading> read_sky(const Sample& sample);

/// A focus bracket, a handheld burst, or a fixed camera with moving subjects; else plain.
SceneReading read_photographs(const Sample& sample);

/// A stack that is known to come from a microscope.
SceneReading read_slices(const Sample& sample);
SceneReading read_time_series(const Sample& sample);

/// Whether frames whose files do not say so look like slices through something that glows.
bool looks_like_slices(const Sample& sample);
/// A wide-field microscope's slices never stop being alike, as each holds the blur of the others.
bool looks_like_hazy_slices(const Sample& sample);

}  // namespace cairn::scene
