#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>

namespace cairn {

/// Reading all of every file again would double the time of a plain stack, so a large file may be sampled.
enum class Coverage { sampled, whole };

/// The file's size and checksums of its content; empty if it cannot be read. Throws Cancelled.
std::string fingerprint_of(const std::filesystem::path& path, Coverage coverage, const std::stop_token& stop);

/// How to take a fingerprint that can be compared with this one.
Coverage coverage_of(std::string_view fingerprint);
std::optional<std::int64_t> file_size_in(std::string_view fingerprint);

}  // namespace cairn
