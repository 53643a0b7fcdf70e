#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/steps/grey.hpp"
#include "core/steps/morph.hpp"

namespace cairn {

/// One step after stacking. It keeps the image's size, depth and alpha. Each alternative has these members,
/// or the functions below fail to compile:
///   kinds()        one of it for each word that it answers to
///   name()         that word
///   parameters(f)  calls f(key, number, lowest, highest) or f(key, choice) for each, in the order typed
///   effect(shape)  what it needs and does; throws Error if it cannot be applied
///   reach()        how far from a pixel it looks
///   reduced(n)     the nearest step for a copy of the image that is n times smaller
///   run(work)      its work, as a back end's primitives
using Edit = std::variant<Grey, Morph>;

/// Every kind of every step, with default parameters.
std::vector<Edit> every_edit();
Choice name_of(const Edit& edit);

/// "grey", "erode:5", "tophat:20:square". A choice that is last and has its first value is left out.
std::string to_text(const Edit& edit);

int reach(const Edit& edit);
int reach(std::span<const Edit> edits);

/// Of the edits together. Throws UsageError for a parameter out of range, and Error if they cannot be
/// applied.
Effect effect_of(const Shape& shape, std::span<const Edit> edits);
Shape edited_shape(Shape shape, std::span<const Edit> edits);

std::vector<Edit> reduced(std::vector<Edit> edits, int factor);

/// For handling both kinds of parameter.
template <class... Calls>
struct Overloaded : Calls... {
  using Calls::operator()...;
};
template <class... Calls>
Overloaded(Calls...) -> Overloaded<Calls...>;

}  // namespace cairn
