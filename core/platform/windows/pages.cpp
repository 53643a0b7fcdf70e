#include "core/platform/pages.hpp"

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

std::size_t page_size() {
  SYSTEM_INFO system{};
  GetSystemInfo(&system);
  return system.dwPageSize;
}

std::byte* map_memory(std::size_t size) {
  return static_cast<std::byte*>(VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void unmap_memory(std::byte* start, std::size_t /*size*/) {
  VirtualFree(start, 0, MEM_RELEASE);
}

/// Windows gives them only to users with a special right.
void prefer_huge_pages(std::byte* /*start*/, std::size_t /*size*/) {}

std::byte* map_file(const File& file, std::size_t size) {
  HANDLE mapping = CreateFileMappingW(handle_of(file), nullptr, PAGE_READWRITE, 0, 0, nullptr);
  if (mapping == nullptr) return nullptr;
  void* const start = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size);
  CloseHandle(mapping);
  return static_cast<std::byte*>(start);
}

void unmap_file(std::byte* start, std::size_t /*size*/) {
  UnmapViewOfFile(start);
}

void page_out(std::byte* start, std::size_t size) {
  // On pages that are not locked, this takes them from the working set.
  VirtualUnlock(start, size);
}

}  // namespace cairn::platform
