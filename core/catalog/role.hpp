#pragma once

#include <filesystem>

#include "core/image/metadata.hpp"

namespace cairn {

/// What a frame is for: the picture, or one of the kinds that calibrate it.
enum class Role { light, dark, flat, bias, flat_dark };

/// The group that the frame type in a file's header names, else its folder ("Darks", "flat_Ha"), else a file
/// name such as "master_dark.tif" or "bias_003.fits"; otherwise light. It opens nothing.
Role role_of(const std::filesystem::path& path, const Metadata& metadata = {});

}  // namespace cairn
