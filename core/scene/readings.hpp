#pragma once

#include "core/align/body.hpp"
#include "core/scene/headers.hpp"
#include "core/scene/scene.hpp"

// Each function tries to read a few frames as certain scenes.

namespace cairn::scene {

struct Specimen {
  /// Without the levels that are finer than its working level.
  align::Sketch sketch;
  Header header = {};
  /// What the finest level showed. See finest_detail().
  align::Level detail = {};
  std::optional<align::Body> body = {};
  /// Pixels of the frame along a side of one of the body's.
  int body_scale = 1;
  bool open_sky = false;
  /// Its place in the stack.
  std::int64_t place = 0;
};

/// For each frame of a sample, what takes it onto the reference, if that was found.
using Transforms = std::vector<std::optional<Transform>>;

/// At least two frames, in order, from all through a stack.
struct Sample {
  std::vector<Specimen> frames;
  std::size_t middle = 0;
  /// The whole stack's frames.
  std::int64_t count = 0;
  Shape shape;
  std::stop_token stop;
  /// The file or its frame rate says so.
  bool is_video = false;
  /// Reads more of the stack's frames, and says whether the test holds for one. It is called on any thread.
  std::function<bool(const std::function<bool(const align::Sketch&)>&)> any_other = {};
  /// The alignments that were tried, since several readings may ask for one.
  mutable std::map<Alignment, Transforms> tried = {};

  const align::Sketch& reference() const { return frames[middle].sketch; }
  /// The frame that is nearest to the reference in the stack.
  std::size_t neighbour() const {
    const std::int64_t own = frames[middle].place;
    return middle > 0 && own - frames[middle - 1].place < frames[middle + 1].place - own ? middle - 1
                                                                                         : middle + 1;
  }
  const Header& header() const { return frames[middle].header; }
};

inline SceneReading reading_of(Scene scene, std::string reason, std::optional<Scene> other = {}) {
  return {scene, std::move(reason), other, usual_settings(scene)};
}

/// Stars stand far out of even surroundings, in much of the picture; a photograph's glints lie among detail.
bool has_open_sky(const align::Sketch& sketch);

/// A night sky, a nightscape or star trails.
std::optional<SceneReading> read_sky(const Sample& sample);

/// One round body on a dark ground, the same in every frame.
std::optional<SceneReading> read_planet(const Sample& sample);
/// For a video that shows neither stars nor a whole body, which leaves a part of the Moon or the Sun.
SceneReading read_surface(const Sample& sample);

/// Whether the camera says that it was bracketing its exposure.
bool is_tagged_as_bracket(const Sample& sample);
std::optional<SceneReading> read_exposure_bracket(const Sample& sample);

/// A focus bracket, a handheld burst, or a fixed camera with moving subjects; else plain.
SceneReading read_photographs(const Sample& sample);

/// A stack that is known to come from a microscope.
SceneReading read_slices(const Sample& sample);
SceneReading read_time_series(const Sample& sample);
/// One specimen that only drifts, which makes the frames a time series whatever their header calls them.
std::optional<SceneReading> read_drift(const Sample& sample);

/// Whether frames whose files do not say so look like a stain: grey, and bright on a dark ground.
bool looks_stained(const Sample& sample);
/// Whether they look like slices through something that glows.
bool looks_like_slices(const Sample& sample);
/// A wide-field microscope's slices never stop being alike, as each holds the blur of the others.
bool looks_like_hazy_slices(const Sample& sample);

}  // namespace cairn::scene
