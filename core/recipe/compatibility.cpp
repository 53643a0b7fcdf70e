#include "core/recipe/compatibility.hpp"

#include <cmath>

namespace cairn {
namespace {

bool makes_two_stacks(Alignment alignment) {
  return alignment == Alignment::nightscape || alignment == Alignment::comet;
}

std::optional<UsageError> fault_of_drizzle(const Recipe& recipe) {
  if (!has(recipe.method, kAverages))
    return UsageError(
        "Drizzle averages the frames' samples, so it cannot go with the method " + word_for(recipe.method),
        "Use mean, or a method that rejects outliers.");
  if (recipe.align == Alignment::none)
    return UsageError("Drizzle needs the frames' positions, to a fraction of a pixel",
                      "Align them, for example on the stars.");
  if (makes_two_stacks(recipe.align) || recipe.along == Along::none)
    return UsageError(
        "Drizzle makes one stack on one grid, so it cannot go with a nightscape, a comet, or frames that are "
        "kept apart");
  if (!recipe.retouches.empty())
    return UsageError("A drizzled stack has finer pixels than any frame, so it cannot be retouched from one");
  return std::nullopt;
}

}  // namespace

bool can_drizzle(const Recipe& recipe) {
  return !fault_of_drizzle(recipe);
}

void check_settings(const Recipe& recipe) {
  if (!(recipe.keep_best > 0 && recipe.keep_best <= 100))
    throw UsageError("The share of frames to keep must be above 0 %, and at most 100 %");
  if (recipe.drizzle != 0) {
    if (!(recipe.drizzle >= 1 && recipe.drizzle <= kFinestDrizzle && recipe.drop > 0 && recipe.drop <= 1))
      throw UsageError("Drizzle's scale must be from 1 to 3, and its drops above 0 and at most 1");
    if (const auto fault = fault_of_drizzle(recipe)) throw UsageError(*fault);
  }
  const std::string method = word_for(recipe.method);
  const std::string alignment = word_for(recipe.align);
  if (recipe.method == StackMethod::trails && recipe.align != Alignment::none)
    throw UsageError("Trails come from frames that are left as they lie", "Leave out the alignment.");
  if (makes_two_stacks(recipe.align) && (!has(recipe.method, kAverages) || recipe.along == Along::none))
    throw UsageError(
        "The alignment " + alignment + " joins two averages, so it cannot go with " +
            (recipe.along == Along::none ? "frames that are kept apart" : "the method " + method),
        "Use mean, or a method that rejects outliers.");
  if (recipe.align == Alignment::local && !works_by_pixel(recipe.method))
    throw UsageError(
        "Local alignment compares frames that look alike, and those for the method " + method + " do not",
        "Align them by features.");
  if (!recipe.mask.empty() && recipe.align != Alignment::nightscape)
    throw UsageError("Only a nightscape has a mask", "Use the alignment nightscape.");
  if (recipe.comet && recipe.align != Alignment::comet)
    throw UsageError("A comet's places are of use only when it is followed", "Use the alignment comet.");
}

Shape drizzled_shape(Shape frames, double scale) {
  if (scale == 0) return frames;
  frames.width = std::llround(static_cast<double>(frames.width) * scale);
  frames.height = std::llround(static_cast<double>(frames.height) * scale);
  return frames;
}

}  // namespace cairn
