#pragma once

#include "core/align/sketch.hpp"
#include "core/engine/scene.hpp"

namespace cairn::scene {

struct Entry {
  /// Its file's place among the recipe's inputs.
  std::size_t input = 0;
  std::int64_t page = 0;
  /// Of its file.
  Axes axes;

  UnfitFrame unfit(std::string reason) const {
    return {input, axes.frames() > 1 ? std::optional(page) : std::nullopt, std::move(reason)};
  }
};

/// What the headers say of a recipe's ticked frames.
struct Census {
  /// The frames that the engine would stack, in input order.
  std::vector<Entry> frames;
  /// Of those, the ones in the middle stack, where a surviving axis makes several.
  std::vector<Entry> one_stack;
  /// Once developed.
  Shape shape;
  std::vector<UnfitFrame> unfit;
};

Census take_census(const Recipe& recipe, const JobContext& context);

/// Reads the frames as they are stored, on as many threads as the memory budget allows, and gives each to
/// `use` on the thread that read it, with its place among `frames`. Returns those that cannot be read.
std::vector<UnfitFrame> visit_frames(const Recipe& recipe, std::span<const Entry> frames, const Shape& shape,
                                     const JobContext& context,
                                     const std::function<void(std::size_t, Image&)>& use);

/// Equal for equal pixels. It is not to be stored.
std::size_t digest_of(const Image& image, const std::stop_token& stop);

/// Of a frame as it is stored. A colour sensor's mosaic is sketched as it is, which spares demosaicing it.
align::Sketch sketch_of(Image frame, Debayer debayer, const std::stop_token& stop);

}  // namespace cairn::scene
