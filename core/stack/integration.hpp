#pragma once

#include "core/ops/combiner.hpp"
#include "core/stack/admission.hpp"

// What goes into the making of one stack, and what comes out.

namespace cairn {

/// A stack's sample type, and whether it is divided by its full scale.
struct StackDepth {
  SampleType type = SampleType::u16;
  bool unit_range = false;
};

/// A result that is about to be made in tiles, any part of which can be had first.
struct Forthcoming {
  Shape shape;
  const Metadata& metadata;
  /// A forecast for all of it.
  double seconds = 0;
  /// Fills that part of the image, and of the rejected shares unless they are null.
  std::function<void(const Rect& part, Image& image, Image* shares)> fill;
  /// The part of the reference that it covers, and the frames that take part.
  Rect area;
  std::span<const Frame> frames;
  /// Fills the whole image with the plain mean of the frames at those places.
  std::function<void(std::span<const std::size_t> places, Image& image)> average;
};

/// What is wanted of a stack. None of it changes what the frames come to.
struct Wishes {
  /// It is asked once the frames are known.
  std::function<StackDepth(const Admission&)> depth;
  /// The rejected shares or the depth map, whichever the method has.
  bool map = false;
  /// If so, a few clipped samples are only noted: interpolating a saturated spot overshoots a little.
  bool tolerates_overshoot = false;
  /// Gives the image to fill, in place of a new one.
  std::function<Image(const Shape&)> blank = {};
  /// Not called where the whole result takes little longer than a part.
  std::function<void(const Forthcoming&)> glimpse = {};
  /// Gets a stack of so many of the frames first, if all would take long.
  std::function<void(Image, std::int64_t frames)> draft = {};
};

struct StackSettings {
  StackMethod method;
  Rejection rejection;
  Normalize normalize;
  Weighting weight;
  /// Whether frames lie as the reference does, and whether the user named that.
  bool aligned;
  bool reference_named;
  /// The result takes several passes over the frames, which must then be held.
  bool composed = false;
};

/// What the results leave of a budget for a stack's frames. A lasting stack has three: the one on screen, the
/// one being made, and the preview's planes.
inline Budget budget_for_frames(const Budget& budget, const Shape& shape, bool lasting, bool with_map) {
  return budget.for_store(byte_count((lasting ? 3 : 1) * shape.samples(), SampleType::f32) +
                          byte_count(with_map && !lasting ? shape.pixels() : 0, SampleType::u16));
}

struct Integration {
  Runtime& runtime;
  Catalog& catalog;
  Loader& loader;
  const Plan& plan;
  StackSettings settings;
  const Wishes& wishes;
  /// The full scale of float frames that record none, if it was guessed from the whole catalog.
  std::optional<double> guessed_scale;

  Budget budget_for_frames(bool lasting) const {
    return cairn::budget_for_frames(runtime.budget, plan.shape, lasting, wishes.map);
  }
  Admission admission() const {
    const bool scales = settings.normalize != Normalize::none && settings.normalize != Normalize::offset;
    return {catalog, runtime.diagnostics, plan.reference, scales || !works_by_pixel(settings.method)};
  }
};

struct Integrated {
  Image image;
  /// As Combined::shares or FocusResult::depth_map, cropped as the image is. Empty unless it was wished for.
  Image map = {};
  /// The frames that took part, and each one's share of rejected samples if the method rejects.
  std::vector<Frame> frames = {};
  std::vector<double> rejected = {};
  /// Of the frames as they were combined.
  double full_scale = 1;
  /// It has no frames unless they were held.
  Combination combination = {};
  /// By entry, why frames had nothing to add. That depends on the settings, so the catalog keeps them.
  std::map<std::size_t, std::string> left_out = {};
  /// As FocusResult::gains, for a method that evens out the frames' levels itself.
  std::vector<std::vector<float>> gains = {};
};

}  // namespace cairn
