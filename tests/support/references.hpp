#pragma once

#include <span>

#include "core/image/image.hpp"
#include "core/ops/methods.hpp"
#include "core/steps/edit.hpp"

// The definitions, written as plainly as possible. They share no arithmetic with the product.

namespace cairn::test {

/// Integer results are total × multiplier ÷ (count × divisor), in exact integers.
Image reference_stack(std::span<const Image> frames, StackMethod method, SampleType type,
                      std::int64_t multiplier = 1, std::int64_t divisor = 1);

Image reference_edits(const Image& image, std::span<const Edit> edits);

}  // namespace cairn::test
