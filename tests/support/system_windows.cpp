#include <malloc.h>

#include <stdexcept>

#include "core/platform/scratch.hpp"
#include "core/platform/windows/win32.hpp"
#include "tests/support/system.hpp"

// It needs windows.h first.
#include <tlhelp32.h>

namespace cairn::test {
namespace {

[[noreturn]] void only_on_linux() {
  throw std::logic_error("this test needs SKIP_ON_WINDOWS");
}

}  // namespace

std::int64_t thread_count() {
  HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 thread{};
  thread.dwSize = sizeof thread;
  std::int64_t count = 0;
  for (BOOL more = Thread32First(threads, &thread); more != 0; more = Thread32Next(threads, &thread))
    count += thread.th32OwnerProcessID == GetCurrentProcessId() ? 1 : 0;
  CloseHandle(threads);
  return count;
}

std::int64_t heap_in_use() {
  std::int64_t bytes = 0;
  for (_HEAPINFO block{}; _heapwalk(&block) == _HEAPOK;)
    bytes += block._useflag == _USEDENTRY ? static_cast<std::int64_t>(block._size) : 0;
  return bytes;
}

platform::File file_in_memory() {
  return platform::open_scratch_file();
}

void resize_file(const platform::File& file, std::int64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = size;
  if (SetFileInformationByHandle(platform::handle_of(file), FileEndOfFileInfo, &end, sizeof end) == 0)
    platform::throw_last_error();
}

bool lock_real_gpu(bool /*alone*/) {
  return false;
}

Limit::Limit(Kind /*kind*/, std::int64_t /*value*/) {
  only_on_linux();
}

bool make_pipe(const std::filesystem::path& /*path*/) {
  only_on_linux();
}

bool send_signal(std::int64_t /*process*/, int /*number*/) {
  only_on_linux();
}

void run_until_killed(const std::function<void(const std::function<void()>&)>& /*work*/) {
  only_on_linux();
}

bool run_without_root(const std::function<void()>& /*work*/) {
  only_on_linux();
}

}  // namespace cairn::test
