#pragma once

#include <cstdint>

#include "core/recipe/value.hpp"

namespace cairn::cli {

/// "512M", "2 GB", "1.5GiB"; units are powers of 1,024.
Value byte_size(std::int64_t& variable);
/// "auto", "cpu", "cuda" or "cuda:N".
Value device_id(std::string& variable);

}  // namespace cairn::cli
