#pragma once

#include <filesystem>

// The libraries that Cairn loads when it needs them, used as plainly as can be.

/// Every frame, to RGB.
void bare_video(const std::filesystem::path& path);
void bare_heif(const std::filesystem::path& path);
