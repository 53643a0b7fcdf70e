#pragma once

#include <cstdint>
#include <optional>

#include "core/io/source_file.hpp"

// The outer structure of the files that hold video and HEIF pictures, whose libraries pass over a cut.
namespace cairn::io {

enum class Container { avi, matroska, quicktime, heif };

std::optional<Container> container_of(std::string_view head);

/// The size that the file's outermost lengths add up to. It is more than the file has if that was cut.
double promised_size(const SourceFile& file, Container container);

}  // namespace cairn::io
