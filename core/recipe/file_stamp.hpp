#pragma once

#include <filesystem>
#include <map>

#include "core/image/error.hpp"

namespace cairn {

/// What changes when a file is written to or replaced. Inodes are left out, as FAT and some network drives
/// renumber theirs.
struct FileStamp {
  std::uintmax_t size = 0;
  std::filesystem::file_time_type modified;

  /// All files that are not there have the same.
  static FileStamp of(const std::filesystem::path& path);

  bool is_there() const { return size != static_cast<std::uintmax_t>(-1); }
  bool operator==(const FileStamp&) const = default;
};

/// By path.
using FileStamps = std::map<std::string, FileStamp>;

}  // namespace cairn
