#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace cairn::platform {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

struct FreeBytes {
  void operator()(std::byte* bytes) const;
};
using Bytes = std::unique_ptr<std::byte, FreeBytes>;

/// Uninitialised memory aligned for any SIMD load. Throws std::bad_alloc.
Bytes allocate_bytes(std::int64_t size);

/// For a program's start. Has the C library keep a thread's freed blocks, up to 32 MB, for its next ones.
void keep_freed_memory();

/// Working memory that stays with its thread, warm in the cache and free of page faults. A larger request
/// replaces it.
std::byte* thread_scratch(std::int64_t size);

struct KeptBytes {
  Bytes bytes;
  std::int64_t size = 0;
};
/// For thread_scratch(): this thread's own, which goes when it ends.
KeptBytes& kept_by_thread();

struct MemoryStatus {
  std::int64_t total = 0;
  std::int64_t available = 0;
};

/// The machine's memory, lowered to any container or address-space limit on this process.
MemoryStatus memory_status();

}  // namespace cairn::platform
