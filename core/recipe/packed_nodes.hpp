#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/ops/lattice.hpp"

// A mesh or a stencil as one text in a recipe. docs/recipes.md describes it.
namespace cairn {

std::string pack_nodes(const Mesh& mesh);
std::string pack_nodes(const Stencil& stencil);

/// Nothing if the text is not such.
std::optional<Mesh> unpack_mesh(std::string_view text);
std::optional<Stencil> unpack_stencil(std::string_view text);

}  // namespace cairn
