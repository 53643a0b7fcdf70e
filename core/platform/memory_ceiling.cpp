#include "core/platform/memory_ceiling.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>
#include <vector>

#include "core/platform/pages.hpp"
#include "core/platform/scratch.hpp"

namespace cairn::platform {
namespace {

/// Mapping new pages is slow enough that little comes in between two trims.
constexpr std::chrono::milliseconds kTrimInterval{3};
/// Freed blocks are kept for the next of their size, since fresh pages cost as much as decoding into them.
constexpr std::size_t kMostIdleBlocks = 8;

struct Block {
  std::size_t size = 0;
  bool on_disk = false;
};

struct Books {
  std::mutex mutex;
  std::atomic<bool> ever_used = false;
  std::size_t ceiling = 0;
  /// Idle blocks count too.
  std::size_t in_memory = 0;
  std::map<std::byte*, Block> blocks;
  std::vector<std::pair<std::byte*, std::size_t>> idle;
  std::jthread trimmer;

  void drop_oldest_idle() {
    unmap_memory(idle.front().first, idle.front().second);
    in_memory -= idle.front().second;
    idle.erase(idle.begin());
  }
};

/// Never destroyed, as images may be freed after main() has returned.
Books& books() {
  static auto* const only = new Books;
  return *only;
}

std::byte* map_scratch(std::size_t size) {
  try {
    const File file = open_scratch_file();
    claim_space(file, static_cast<std::int64_t>(size));
    return map_file(file, size);
  } catch (const std::system_error& error) {
    throw NoRoomOnDisk("An image exceeds the memory budget, and scratch space cannot be had in " +
                       scratch_folder().string() + " (" + error.code().message() +
                       "). Free some space there, name a larger drive in TMPDIR, or allow more --memory.");
  }
}

void trim_until(const std::stop_token& stop) {
  std::condition_variable_any wake;
  std::unique_lock lock(books().mutex);
  while (!wake.wait_for(lock, stop, kTrimInterval, [&] { return stop.stop_requested(); })) {
    for (const auto& [start, block] : books().blocks) {
      if (block.on_disk) page_out(start, block.size);
    }
  }
}

}  // namespace

MemoryCeiling::MemoryCeiling(std::int64_t bytes) {
  const std::scoped_lock lock(books().mutex);
  books().ceiling = static_cast<std::size_t>(bytes);
  books().ever_used = true;
}

MemoryCeiling::~MemoryCeiling() {
  std::jthread trimmer;
  const std::scoped_lock lock(books().mutex);
  books().ceiling = 0;
  while (!books().idle.empty()) books().drop_oldest_idle();
  trimmer.swap(books().trimmer);
}

std::byte* allocate_under_ceiling(std::size_t size) {
  Books& all = books();
  if (!all.ever_used) return nullptr;
  static const std::size_t page = page_size();
  size = (size + page - 1) / page * page;
  const std::scoped_lock lock(all.mutex);
  if (all.ceiling == 0) return nullptr;
  for (auto at = all.idle.begin(); at != all.idle.end(); ++at) {
    if (at->second != size) continue;
    std::byte* const start = at->first;
    all.blocks[start] = {size, false};
    all.idle.erase(at);
    return start;
  }
  while (!all.idle.empty() && all.in_memory + size > all.ceiling) all.drop_oldest_idle();
  const bool on_disk = all.in_memory + size > all.ceiling;
  std::byte* const start = on_disk ? map_scratch(size) : map_memory(size);
  if (start == nullptr) throw std::bad_alloc();
  all.blocks[start] = {size, on_disk};
  all.in_memory += on_disk ? 0 : size;
  if (on_disk && !all.trimmer.joinable()) all.trimmer = std::jthread(trim_until);
  return start;
}

bool free_under_ceiling(std::byte* block) {
  Books& all = books();
  if (!all.ever_used) return false;
  const std::scoped_lock lock(all.mutex);
  const auto found = all.blocks.extract(block);
  if (!found) return false;
  if (found.mapped().on_disk) {
    unmap_file(block, found.mapped().size);
    return true;
  }
  all.idle.emplace_back(block, found.mapped().size);
  while (all.idle.size() > (all.ceiling == 0 ? 0 : kMostIdleBlocks)) all.drop_oldest_idle();
  return true;
}

}  // namespace cairn::platform
