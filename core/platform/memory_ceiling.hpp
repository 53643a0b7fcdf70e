#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>

namespace cairn::platform {

/// While one exists, large blocks from allocate_bytes() that would take their sum beyond the ceiling are
/// backed by scratch files, and only their last-used pages stay in the process. Jobs plan within their
/// budget; this holds the budget where one image is larger than it. A process has at most one at a time.
class MemoryCeiling {
 public:
  explicit MemoryCeiling(std::int64_t bytes);
  MemoryCeiling(const MemoryCeiling&) = delete;
  MemoryCeiling& operator=(const MemoryCeiling&) = delete;
  ~MemoryCeiling();
};

/// A block fits neither under the ceiling nor on the disk. what() says so in full sentences.
class NoRoomOnDisk : public std::bad_alloc {
 public:
  explicit NoRoomOnDisk(const std::string& message)
      : message_(std::make_shared<const std::string>(message)) {}

  const char* what() const noexcept override { return message_->c_str(); }

 private:
  /// Shared, so that copying cannot throw.
  std::shared_ptr<const std::string> message_;
};

// For allocate_bytes() and its deleter.

/// A block on the ceiling's books, or null if there is no ceiling. Throws std::bad_alloc.
std::byte* allocate_under_ceiling(std::size_t size);
/// False if the block is not one of those.
bool free_under_ceiling(std::byte* block);

}  // namespace cairn::platform
