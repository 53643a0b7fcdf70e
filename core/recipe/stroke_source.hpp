#pragma once

#include "core/recipe/recipe.hpp"

// A stroke names its frame by the end of its path, so that it outlives a move of the frames.

namespace cairn {

/// Whether Stroke::source may mean this frame.
bool is_named_by(const std::string& source, const FrameKey& frame);

/// How many of the files it may mean, at that page.
std::size_t count_named_by(const std::string& source, std::span<const Input> files, std::int64_t page);

/// The file's name, with as many of its folders as tell it from the others.
std::string stroke_source_of(const FrameKey& frame, std::span<const Input> files);

}  // namespace cairn
