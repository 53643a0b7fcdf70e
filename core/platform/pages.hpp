#pragma once

#include <cstddef>

#include "core/platform/files.hpp"

// Memory straight from the system. Sizes are whole pages.
namespace cairn::platform {

std::size_t page_size();

/// Null if there is no room.
std::byte* map_memory(std::size_t size);
void unmap_memory(std::byte* start, std::size_t size);
void prefer_huge_pages(std::byte* start, std::size_t size);

/// The file's first bytes, to read and write. The mapping keeps the file. Null if there is no room.
std::byte* map_file(const File& file, std::size_t size);
void unmap_file(std::byte* start, std::size_t size);
/// Takes a mapped file's pages from the process. That loses nothing: the system writes them to the file when
/// it wants the room.
void page_out(std::byte* start, std::size_t size);

}  // namespace cairn::platform
