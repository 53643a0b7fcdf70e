#include "core/recipe/fingerprint.hpp"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <system_error>
#include <vector>

#include "core/image/error.hpp"
#include "core/io/text.hpp"
#include "core/platform/files.hpp"

namespace cairn {
namespace {

// Stored recipes hold fingerprints, so none of this may change.
constexpr std::int64_t kAlwaysWhole = 4 << 20;
constexpr std::int64_t kSamples = 64;
constexpr std::int64_t kSampleBytes = 8 << 10;

constexpr std::int64_t kPieceBytes = 128 << 10;

}  // namespace

std::string fingerprint_of(const std::filesystem::path& path, Coverage coverage,
                           const std::stop_token& stop) {
  try {
    const platform::File file = platform::File::open_for_reading(path);
    const platform::File::Status status = file.status();
    if (!status.regular) return {};
    const std::int64_t size = status.size;
    const bool whole = coverage == Coverage::whole || size <= kAlwaysWhole;
    std::vector<std::byte> piece(whole ? std::min(size, kPieceBytes) : kSampleBytes);
    std::uint32_t crc = 0;
    std::uint32_t adler = 1;
    const auto add = [&](std::int64_t offset) {
      throw_if_cancelled(stop);
      const std::size_t count = file.read_at(offset, piece);
      crc = libdeflate_crc32(crc, piece.data(), count);
      adler = libdeflate_adler32(adler, piece.data(), count);
    };
    if (whole) {
      for (std::int64_t offset = 0; offset < size; offset += kPieceBytes) add(offset);
    } else {
      for (std::int64_t i = 0; i < kSamples; ++i) add((size - kSampleBytes) * i / (kSamples - 1));
    }
    return fmt::format("{}:{}:{:08x}{:08x}", size, whole ? "whole" : "sampled", crc, adler);
  } catch (const std::system_error&) {
    return {};
  }
}

Coverage coverage_of(std::string_view fingerprint) {
  return io::contains(fingerprint, ":sampled:") ? Coverage::sampled : Coverage::whole;
}

std::optional<std::int64_t> file_size_in(std::string_view fingerprint) {
  return io::parse_integer(fingerprint.substr(0, fingerprint.find(':')));
}

}  // namespace cairn
