#include "core/io/source_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "core/io/pieces.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn::io {
namespace {

constexpr const char* kFetchAgain = "Copy it again from its source, or leave it out.";

[[noreturn]] void fail_to_read(const std::filesystem::path& path, const std::error_code& code) {
  if (code == std::errc::no_such_file_or_directory || code == std::errc::not_a_directory) {
    throw FileError(path, "the file does not exist", "Check its name, and that its drive is connected.");
  }
  if (code == std::errc::permission_denied) {
    throw FileError(path, "you may not read the file", "Change its permissions.");
  }
  if (code == std::errc::device_or_resource_busy)
    throw FileError(path, "another program keeps the file to itself", "Close it there.");
  throw FileError(path, "the file cannot be read (" + code.message() + ")");
}

}  // namespace

SourceFile::SourceFile(std::filesystem::path path, int series) : path_(std::move(path)), series_(series) {
  try {
    file_ = platform::File::open_for_reading(path_);
    status_ = file_.status();
  } catch (const std::system_error& error) {
    fail_to_read(path_, error.code());
  }
  if (status_.folder) fail("this is a folder", "Name an image in it.");
  if (!status_.regular) fail("this is a pipe or a device", "Save the image as a file first.");
  if (status_.size == 0) fail("the file is empty", kFetchAgain);
}

SourceFile SourceFile::duplicate() const {
  SourceFile other = with_content(file_);
  other.status_ = status_;
  return other;
}

SourceFile SourceFile::with_content(const platform::File& content) const {
  SourceFile other;
  other.path_ = path_;
  other.series_ = series_;
  try {
    other.file_ = content.duplicate();
    other.status_ = other.file_.status();
  } catch (const std::system_error& error) {
    fail_to_read(path_, error.code());
  }
  return other;
}

std::optional<int> SourceFile::checked_series(int count) const {
  if (series_ > count) fail(fmt::format("there is no series {}: the file has only {}", series_, count), "");
  return series_ > 0 ? std::optional(series_ - 1) : std::nullopt;
}

std::filesystem::path SourceFile::name_for_library() const {
  const std::filesystem::path alias = file_.alias();
  return alias.empty() ? platform::absolute_path(path_) : alias;
}

std::size_t SourceFile::read_some(std::int64_t offset, std::span<std::byte> bytes) const {
  if (offset < 0 || offset >= size()) return 0;
  try {
    return file_.read_at(offset, bytes);
  } catch (const std::system_error& error) {
    fail_to_read(path_, error.code());
  }
}

std::string SourceFile::read_some(std::int64_t offset, std::int64_t count) const {
  if (offset < 0 || offset >= size() || count <= 0) return {};
  std::string bytes(std::min(count, size() - offset), '\0');
  bytes.resize(read_some(offset, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

void SourceFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  if (read_some(offset, bytes) == bytes.size()) return;
  require_unchanged();
  fail_cut(static_cast<double>(size()) / (static_cast<double>(offset) + static_cast<double>(bytes.size())));
}

void SourceFile::read(std::int64_t offset, std::span<std::byte> bytes, const std::stop_token& stop) const {
  in_pieces(std::ssize(bytes), stop, [&](std::int64_t first, std::int64_t count) {
    read(offset + first, bytes.subspan(first, count));
  });
}

void SourceFile::require_size(double bytes) const {
  if (bytes > static_cast<double>(size())) fail_cut(static_cast<double>(size()) / bytes);
}

void SourceFile::require_room_for(double decoded_bytes, double best_ratio) const {
  if (decoded_bytes > static_cast<double>(size()) * best_ratio) fail_overpromised();
}

void SourceFile::fail_overpromised() const {
  fail("the header promises more data than the file could hold", kFetchAgain);
}

Shape SourceFile::checked_shape(std::int64_t width, std::int64_t height, std::int64_t channels,
                                SampleType type) const {
  if (width < 1 || height < 1 || channels < 1) fail_damaged("its header describes an image with no pixels");
  const auto refuse_size = [&](const char* limit) {
    fail(fmt::format("the image is {} × {}, over the limit of {}", width, height, limit),
         "Cut it into smaller parts.");
  };
  if (width > kMaxSide || height > kMaxSide) refuse_size("1,000,000 pixels a side");
  if (width * height > kMaxPixels) refuse_size("4 gigapixels a frame");
  if (channels > kMaxChannels) {
    fail(fmt::format("the image has {} channels, over the limit of {}", channels, kMaxChannels),
         "Split its channels among several files.");
  }
  return {width, height, static_cast<int>(channels), type};
}

Axes SourceFile::checked_axes(std::int64_t slices, std::int64_t times) const {
  if (slices < 1 || times < 1) fail_damaged("its header counts no frames");
  if (slices > kMaxFrames || times > kMaxFrames || slices * times > kMaxFrames) {
    fail("the file has more frames than the limit of 100,000", "Split it into shorter files.");
  }
  return {slices, times};
}

void SourceFile::require_unchanged() const {
  try {
    if (file_.status() == status_) return;
  } catch (const std::system_error& error) {
    fail_to_read(path_, error.code());
  }
  fail("the file changed while it was being read", "Try again once nothing is writing to it.");
}

void SourceFile::fail(const std::string& cause, const std::string& remedy) const {
  throw FileError(path_, cause, remedy);
}

void SourceFile::fail_cut(double share) const {
  fail_cut(fmt::format("at {} %", static_cast<int>(std::clamp(share * 100, 0.0, 99.0))));
}

void SourceFile::fail_cut(const std::string& where) const {
  require_unchanged();
  fail("the file ends early, " + where, kFetchAgain);
}

void SourceFile::fail_damaged(const std::string& detail) const {
  require_unchanged();
  fail("the file is damaged (" + escape(trimmed(detail), Alphabet::utf8) + ")", kFetchAgain);
}

void SourceFile::fail_unsupported(const std::string& kind, const std::string& remedy) const {
  fail("Cairn does not read " + kind, remedy);
}

}  // namespace cairn::io
