#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>

#include "core/steps/balance.hpp"
#include "core/steps/camera_curve.hpp"
#include "core/steps/colours.hpp"
#include "core/steps/crop.hpp"
#include "core/steps/degreen.hpp"
#include "core/steps/denoise.hpp"
#include "core/steps/exposure.hpp"
#include "core/steps/fill_holes.hpp"
#include "core/steps/flatten.hpp"
#include "core/steps/flip.hpp"
#include "core/steps/grey.hpp"
#include "core/steps/levels.hpp"
#include "core/steps/min_size.hpp"
#include "core/steps/morph.hpp"
#include "core/steps/reconstruction.hpp"
#include "core/steps/resize.hpp"
#include "core/steps/rotate.hpp"
#include "core/steps/saturation.hpp"
#include "core/steps/scale_bar.hpp"
#include "core/steps/sharpen.hpp"
#include "core/steps/stretch.hpp"
#include "core/steps/threshold.hpp"

namespace cairn {

/// One step after stacking. Each alternative has name(), its word, and one of these:
///   bind(sheet)         adds its passes, which can be done in tiles
///   bind(sheet, gauge)  the same, after measuring
///   apply(volume)       works on whole images, if extent() is not a tile
/// It may also have:
///   kinds()             one of it for each word that it answers to
///   parameters(f)       for each, in the order typed: f(key, whole, lowest, highest), f(key, number, dial),
///                       f(key, choice) or f(key, tints)
///   effect(shape)       the shape that it makes, and its cost; throws Error if it cannot be applied
///   check(metadata, slices)  throws Error if the file lacks what it needs
///   reach()             how far from a pixel it looks, whatever the image
using Edit = std::variant<Grey, Morph, step::Crop, step::AutoCrop, step::Rotate, step::Flip, step::Resize,
                          step::Flatten, step::Exposure, step::Balance, step::AutoBalance, step::Levels,
                          step::AutoLevels, step::Stretch, step::CameraCurve, step::Saturation, step::Degreen,
                          step::Sharpen, step::Denoise, step::Threshold, step::Otsu, step::FillHoles,
                          step::MinSize, step::Reconstruction, step::Colours, step::ScaleBar>;

template <class... Steps>
bool is_one_of(const Edit& edit) {
  return (std::holds_alternative<Steps>(edit) || ...);
}

/// Every kind of every step, with default parameters.
std::vector<Edit> every_edit();
Choice name_of(const Edit& edit);

/// "grey", "tophat:20:square", "sharpen:1.5,2". A choice that is last and has its first value is left out.
std::string to_text(const Edit& edit);

int reach(const Edit& edit);
int reach(std::span<const Edit> edits);
Extent extent_of(const Edit& edit);
/// Morphology that does not look into a volume's other slices.
bool works_slice_by_slice(const Edit& edit);

/// Only greyscale and flat morphology, which work at the saved depth. Any other list works on the unrounded
/// result.
bool keeps_released_bits(std::span<const Edit> edits);

/// Of the edits together; the depth stays as it is, and an automatic crop counts as none. Throws UsageError
/// for a parameter out of range, and Error if they cannot be applied. Both name the step.
Effect effect_of(const Shape& shape, std::span<const Edit> edits);
Shape edited_shape(Shape shape, std::span<const Edit> edits);
/// The same, with the checks that need to know the file.
Shape check_edits(const Shape& shape, const Metadata& metadata, std::int64_t slices,
                  std::span<const Edit> edits);

/// Runs a step's work, and puts the step's name to what that finds wrong with the image.
void naming(const Edit& edit, const std::function<void()>& work);

/// For handling every kind of parameter.
template <class... Calls>
struct Overloaded : Calls... {
  using Calls::operator()...;
};
template <class... Calls>
Overloaded(Calls...) -> Overloaded<Calls...>;

void visit_parameters(Edit& edit, const auto& visit) {
  std::visit(
      [&](auto& step) {
        if constexpr (requires { step.parameters(visit); }) step.parameters(visit);
      },
      edit);
}

}  // namespace cairn
