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

  Subject subject(Scene scene) const;
  std::vector<Edit> finish(Scene scene) const { return own_finish(subject(scene), shape, metadata); }
};

/// The recipe's first frame, from its header. Its samples only matter for a plain scene, and are looked at if
/// that is asked for. Nothing if it cannot be read.
std::optional<Sitter> sitter_of(const Recipe& recipe, bool with_samples, const std::stop_token& stop);

/// Whether the file is one to measure in: FITS, floats, or a microscope's TIFF.
bool holds_measurements(const Output& output, Subject subject);

/// Puts Cairn's own steps before the given ones, unless the output holds measurements, which it then warns
/// of.
void add_own_finish(const Sitter& sitter, Scene scene, std::vector<Edit>& edits, Output& output,
                    const Warn& warn);
/// The same, recognising the scene if the recipe has none.
void add_own_finish(Recipe& recipe, Output& output, const JobContext& context, const Warn& warn);

}  // namespace cairn
