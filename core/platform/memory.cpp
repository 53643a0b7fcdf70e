#include "core/platform/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "core/platform/memory_ceiling.hpp"
#include "core/platform/pages.hpp"

namespace cairn::platform {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kSmallestCounted = 2 * kHugePage;

}  // namespace

void FreeBytes::operator()(std::byte* bytes) const {
  if (bytes == nullptr || free_under_ceiling(bytes)) return;
#ifdef CAIRN_SANITIZED
  return ::operator delete (bytes, std::align_val_t{kCacheLine});
#endif
  void* block = nullptr;
  std::memcpy(static_cast<void*>(&block), bytes - sizeof block, sizeof block);
  std::free(block);
}

Bytes allocate_bytes(std::int64_t size) {
  const auto wanted = static_cast<std::size_t>(std::max<std::int64_t>(size, 1));
  if (std::byte* block = wanted >= kSmallestCounted ? allocate_under_ceiling(wanted) : nullptr)
    return Bytes(block);
  // Huge pages make first touch several times cheaper and keep column-wise reads within the TLB.
  const bool huge = wanted >= 2 * kHugePage;
#ifdef CAIRN_SANITIZED
  // Any slack around a block would hide a stray access.
  return Bytes(static_cast<std::byte*>(::operator new (wanted, std::align_val_t{kCacheLine})));
#endif
  // Aligned by hand, since glibc's aligned allocations do not reuse freed blocks of their own size.
  const std::size_t alignment = huge ? kHugePage : kCacheLine;
  void* const block = std::malloc(wanted + alignment);
  if (block == nullptr) throw std::bad_alloc();
  std::byte* const memory =
      static_cast<std::byte*>(block) + alignment - reinterpret_cast<std::uintptr_t>(block) % alignment;
  std::memcpy(memory - sizeof block, static_cast<const void*>(&block), sizeof block);
  if (huge) prefer_huge_pages(memory, wanted);
  return Bytes(memory);
}

void keep_freed_memory() {
  // glibc keeps twice the largest block that has been freed. A small frame needs several of its size at once,
  // so their pages would be given back and faulted in again for each frame.
  void* volatile block = std::malloc(16 << 20);
  std::free(block);
}

std::byte* thread_scratch(std::int64_t size) {
  KeptBytes& kept = kept_by_thread();
  if (size > kept.size) kept = {allocate_bytes(size), size};
  return kept.bytes.get();
}

}  // namespace cairn::platform
