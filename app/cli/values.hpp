#pragma once

#include <cstdint>

#include "core/io/format_list.hpp"
#include "core/recipe/value.hpp"

namespace cairn::cli {

/// "512M", "2 GB", "1.5GiB"; units are powers of 1,024.
Value byte_size(std::int64_t& variable);
/// "auto", "cpu", "cuda" or "cuda:N".
Value device_id(std::string& variable);
/// Any extension of a format that Cairn writes, with or without its dot.
Value written_format(std::optional<FileFormat>& variable);

}  // namespace cairn::cli
