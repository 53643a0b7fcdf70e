#pragma once

#include "core/recipe/recipe.hpp"
#include "core/runtime/context.hpp"
#include "core/steps/own_finish.hpp"

namespace cairn {

/// What Cairn goes by when it chooses steps.
struct Sitter {
  Shape shape = {};
  Metadata metadata = {};
  /// Nearly black, and likely from a telescope.
  bool faint_sky = false;
  /// It has its tones already, and shows ground under the sky.
  bool toned_landscape = false;
  /// It has dark corners around something bright.
  bool lone_body = false;

  Subject subject(Scene scene) const;
  std::vector<Edit> finish(Scene scene, Alignment alignment) const;
};

/// The recipe's first frame, from its header, and from its samples where those matter for the scene that is
/// given. Nothing if it cannot be read.
std::optional<Sitter> sitter_of(const Recipe& recipe, std::optional<Scene> scene,
                                const std::stop_token& stop);

/// Whether the file is one to measure in: FITS, floats, or a microscope's TIFF.
bool holds_measurements(const Output& output, Subject subject);

/// Adds Cairn's own steps to the recipe's, unless the output holds measurements, which it then warns
/// of.
void add_own_finish(const Sitter& sitter, Scene scene, Recipe& recipe, Output& output, const Warn& warn);
/// The same, recognising the scene if the recipe has none.
void add_own_finish(Recipe& recipe, Output& output, const JobContext& context, const Warn& warn);

}  // namespace cairn
