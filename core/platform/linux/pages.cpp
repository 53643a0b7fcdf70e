#include "core/platform/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "core/platform/memory.hpp"

namespace cairn::platform {

std::size_t page_size() {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::byte* map_memory(std::size_t size) {
  void* mapped = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto* const start = static_cast<std::byte*>(mapped);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (lead > 0) munmap(start, lead);
  munmap(start + lead + size, kHugePage - lead);
  prefer_huge_pages(start + lead, size);
  return start + lead;
}

void unmap_memory(std::byte* start, std::size_t size) {
  munmap(start, size);
}

void prefer_huge_pages(std::byte* start, std::size_t size) {
  madvise(start, size, MADV_HUGEPAGE);
}

std::byte* map_file(const File& file, std::size_t size) {
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
  return mapped == MAP_FAILED ? nullptr : static_cast<std::byte*>(mapped);
}

void unmap_file(std::byte* start, std::size_t size) {
  munmap(start, size);
}

void page_out(std::byte* start, std::size_t size) {
  madvise(start, size, MADV_DONTNEED);
}

}  // namespace cairn::platform
