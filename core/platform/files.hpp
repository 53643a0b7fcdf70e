#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <utility>

// File system calls. Every failure is a std::system_error.
namespace cairn::platform {

/// An open file: a descriptor on Linux, a handle on Windows. Reads and writes name their position, so threads
/// may share one.
class File {
 public:
  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  /// Returns at once even for a pipe that nobody writes to.
  static File open_for_reading(const std::filesystem::path& path);
  File duplicate() const;

  struct Status {
    bool regular = false;
    bool folder = false;
    std::int64_t size = 0;
    std::int64_t modified_ns = 0;

    bool operator==(const Status&) const = default;
  };
  Status status() const;

  /// Fills `bytes` unless the file ends first; returns the number read.
  std::size_t read_at(std::int64_t offset, std::span<std::byte> bytes) const;
  void write_at(std::int64_t offset, std::span<const std::byte> bytes) const;

  int descriptor() const { return descriptor_; }
  /// A plain name for this very file, for libraries that open by name. Empty if the system has none.
  std::filesystem::path alias() const;

 private:
  int descriptor_ = -1;
};

/// A hidden file that either takes its final name in one step or disappears.
///
/// On Linux it is locked while its process lives, which is how a later one tells what a killed process left
/// behind. Windows removes it with its process.
class PendingFile {
 public:
  /// Also removes abandoned pending files from the folder.
  explicit PendingFile(const std::filesystem::path& folder);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const File& file() const { return file_; }
  /// Starts sending a range to the disk, so that publish() has little left to wait for.
  void start_sync(std::int64_t offset, std::int64_t size) const;
  /// Syncs and renames. Without `replace`, a file of that name makes it fail with EEXIST. A file
  /// that another program will not let go of makes it fail with EBUSY.
  void publish(const std::filesystem::path& name, bool replace);

 private:
  std::filesystem::path path_;
  File file_;
};

/// The status of whatever has this name, through any links. Nothing if it is not there.
std::optional<File::Status> status_of(const std::filesystem::path& path);

/// Whether this process may change the file, or add files to the folder.
bool is_writable(const std::filesystem::path& path);

/// Whether a process has the file open for writing. False where the system does not tell, as for another
/// user's file or a network drive.
bool is_being_written(const std::filesystem::path& path);

}  // namespace cairn::platform
