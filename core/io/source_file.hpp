#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "core/io/reader.hpp"
#include "core/platform/files.hpp"

namespace cairn::io {

/// A file being read, and the wording of everything that can be wrong with it. Failures are FileErrors.
class SourceFile {
 public:
  /// `series` is as for open_series().
  explicit SourceFile(std::filesystem::path path, int series = 0);
  /// The same file as it was opened, whatever its name has come to mean since.
  SourceFile duplicate() const;
  /// Under this file's name, but with what was unpacked from it.
  SourceFile with_content(const platform::File& content) const;

  const std::filesystem::path& path() const { return path_; }
  int series() const { return series_; }
  std::int64_t size() const { return status_.size; }
  const platform::File::Status& status() const { return status_; }
  /// A name under which a library can open this file again.
  std::filesystem::path name_for_library() const;

  /// Fills `bytes` unless the file ends first; returns the number read.
  std::size_t read_some(std::int64_t offset, std::span<std::byte> bytes) const;
  /// Up to `count` bytes.
  std::string read_some(std::int64_t offset, std::int64_t count) const;
  /// Fills `bytes` or fails.
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  /// The same in pieces, for ranges that take long. Also throws Cancelled.
  void read(std::int64_t offset, std::span<std::byte> bytes, const std::stop_token& stop) const;

  /// Fails unless the file has `bytes`. A double, because a header's products can pass any integer.
  void require_size(double bytes) const;
  /// Fails if the file would have to be compressed better than its codec can, `best_ratio` to 1.
  void require_room_for(double decoded_bytes, double best_ratio) const;
  /// Fails for an empty image and beyond Cairn's limits.
  Shape checked_shape(std::int64_t width, std::int64_t height, std::int64_t channels, SampleType type) const;
  Axes checked_axes(std::int64_t slices, std::int64_t times) const;
  /// The series that was asked for, counted from 0, if any. Fails if there are not so many.
  std::optional<int> checked_series(int count) const;
  void require_unchanged() const;

  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const;
  /// `share` is the part that is there, 0 to 1.
  [[noreturn]] void fail_cut(double share) const;
  /// `where` continues "the file ends early, ".
  [[noreturn]] void fail_cut(const std::string& where) const;
  [[noreturn]] void fail_overpromised() const;
  [[noreturn]] void fail_damaged(const std::string& detail) const;
  /// `kind` names a sort of file in the plural, such as "12-bit JPEG files".
  [[noreturn]] void fail_unsupported(const std::string& kind,
                                     const std::string& remedy = "Convert it to a plain TIFF first.") const;

 private:
  SourceFile() = default;

  std::filesystem::path path_;
  int series_ = 0;
  platform::File file_;
  platform::File::Status status_;
};

}  // namespace cairn::io
