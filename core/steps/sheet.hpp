#pragma once

#include "core/align/common_area.hpp"
#include "core/canvas/solid_morphology.hpp"
#include "core/steps/step.hpp"

namespace cairn {

/// What the steps so far have done to an image's brightness.
enum class Tones {
  /// The source's levels still describe it.
  kept,
  shifted,
  /// It is fit to look at, from 0 to the full scale.
  finished
};

/// An image between two steps: the passes that make it from the source, and what is known of it.
struct Sheet {
  Shape shape;
  Metadata metadata;
  /// Its full scale. Floats keep the source's numbers.
  double white = 1;
  /// The list is not one that keeps the bits of release 0.1, so nothing is rounded between steps.
  bool unrounded = false;
  Tones tones = Tones::kept;
  Passes passes = {};
  bool widened = false;
  /// Takes the source's pixels to these.
  Transform from_source = {};
  /// Where earlier steps have left pixels.
  std::vector<align::HalfPlane> inside = {};
  /// The gains that the first three channels have had.
  std::array<double, 3> gains{1, 1, 1};

  /// What the step colours came to.
  std::vector<ChannelLook> tints = {};

  bool is_colour() const { return shape.channels == 3 && !metadata.separate_channels; }
  /// Whether its numbers are proportional to light.
  bool is_linear() const;

  /// Makes it float, with NaN where it is transparent.
  void widen();
  /// Adds a pass over floats, which gives the sheet's present shape.
  void add(Pass pass);
  /// The same for one that looks this far around each pixel.
  void add(std::function<void(const PassWork&)> run, const std::function<int(int scale)>& reach = {});
  /// The same for one that works on each sample by itself.
  void map(std::function<formula::Any(const Plane&, std::size_t channel)> formula);

  /// Notes that it is fit to look at.
  void finish_tones();
  /// Notes that the next pass moves the pixels, by an affine transform, into an image of this size.
  void move(const Transform& to_new, std::int64_t width, std::int64_t height);
};

/// What a step that needs more than a tile works on: it replaces the slices.
struct Volume {
  Slices slices;
  Backend& backend;
  Tones tones = Tones::kept;
  std::stop_token stop = {};
};

/// The image that the sheet describes, with its metadata.
Image make_image(Backend& backend, const Image& source, const Sheet& sheet, const std::stop_token& stop);

}  // namespace cairn
