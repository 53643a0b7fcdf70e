// Preloaded into the command line, this makes its Nth call of one kind go wrong. CAIRN_FAULT is "kind N":
//   full    that call which takes disk space, and all later ones, find the disk full; a write gets half way
//   read    that read fails
//   memory  that large allocation fails
//   thread  that thread, and all later ones, cannot be started
//   pause   the process stops before that file call, so that its parent can act
// The descriptor in CAIRN_FAULT_TOLD gets a byte when the fault strikes.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

std::string_view fault_kind;
long fault_number = 0;
int told = -1;
std::atomic<long> calls = 0;

/// Whether the fault strikes this call, or if it `lasts`, has struck an earlier one.
bool strikes(const char* kind, bool lasts = false) {
  if (kind != fault_kind) return false;
  const long number = ++calls;
  if (number == fault_number) syscall(SYS_write, told, "!", 1);
  return lasts ? number >= fault_number : number == fault_number;
}

void pause_if_due() {
  if (strikes("pause")) raise(SIGSTOP);
}

bool disk_is_full() {
  pause_if_due();
  return strikes("full", true);
}

int fail_with(int code) {
  errno = code;
  return -1;
}

template <class Function>
Function* next(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

using Main = int (*)(int, char**, char**);
Main real_main = nullptr;

/// Libraries that are still being loaded have no way to tell of a failure, so faults begin with main().
int arm_and_run(int count, char** arguments, char** environment) {
  const char* fault = std::getenv("CAIRN_FAULT");
  const char* descriptor = std::getenv("CAIRN_FAULT_TOLD");
  if (fault != nullptr && descriptor != nullptr) {
    told = static_cast<int>(std::strtol(descriptor, nullptr, 10));
    const std::size_t length = std::strcspn(fault, " ");
    fault_kind = {fault, length};
    fault_number = std::strtol(fault + length, nullptr, 10);
  }
  return real_main(count, arguments, environment);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

int __libc_start_main(Main main, int count, char** arguments, void* start, void* end, void* loader_end,
                      void* stack) {
  real_main = main;
  return next(__libc_start_main, "__libc_start_main")(arm_and_run, count, arguments, start, end, loader_end,
                                                      stack);
}

int open(const char* path, int flags, ...) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  std::va_list rest;
  va_start(rest, flags);
  const int mode = creates ? va_arg(rest, int) : 0;
  va_end(rest);
  if (creates && disk_is_full()) return fail_with(ENOSPC);
  if (!creates && std::strstr(path, ".cairn-") == nullptr) pause_if_due();
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

ssize_t pread(int descriptor, void* bytes, size_t size, off_t offset) {
  pause_if_due();
  return strikes("read") ? fail_with(EIO) : syscall(SYS_pread64, descriptor, bytes, size, offset);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  const bool full = disk_is_full();
  if (full && (calls > fault_number || size < 2)) return fail_with(ENOSPC);
  return syscall(SYS_pwrite64, descriptor, bytes, full ? size / 2 : size, offset);
}

int posix_fallocate(int descriptor, off_t offset, off_t size) {
  return disk_is_full() ? ENOSPC : next(posix_fallocate, "posix_fallocate")(descriptor, offset, size);
}

int fsync(int /*descriptor*/) {
  return disk_is_full() ? fail_with(ENOSPC) : 0;
}

int mkdir(const char* path, mode_t mode) noexcept {
  return disk_is_full() ? fail_with(ENOSPC) : next(mkdir, "mkdir")(path, mode);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  if (disk_is_full()) return fail_with(ENOSPC);
  return static_cast<int>(syscall(SYS_renameat2, from_folder, from, to_folder, to, flags));
}

int rename(const char* from, const char* to) noexcept {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

// A sanitizer has allocators and threads of its own.
#ifndef CAIRN_SANITIZED
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                   void* argument) noexcept {
  return strikes("thread", true) ? EAGAIN
                                 : next(pthread_create, "pthread_create")(thread, attributes, run, argument);
}

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* old, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

static bool out_of_memory(size_t size) {
  constexpr std::size_t kLargeAllocation = 8 << 10;
  return size >= kLargeAllocation && strikes("memory") && fail_with(ENOMEM) < 0;
}

void* malloc(size_t size) noexcept {
  return out_of_memory(size) ? nullptr : __libc_malloc(size);
}

void* calloc(size_t count, size_t size) noexcept {
  return out_of_memory(count * size) ? nullptr : __libc_calloc(count, size);
}

void* realloc(void* old, size_t size) noexcept {
  return out_of_memory(size) ? nullptr : __libc_realloc(old, size);
}

int posix_memalign(void** memory, size_t alignment, size_t size) noexcept {
  if (out_of_memory(size)) return ENOMEM;
  *memory = __libc_memalign(alignment, size);
  return *memory == nullptr ? ENOMEM : 0;
}
#endif

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
