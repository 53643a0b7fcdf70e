#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "tests/support/system.hpp"

#ifdef CAIRN_SANITIZED
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace cairn::test {

std::int64_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

std::int64_t heap_in_use() {
#ifdef CAIRN_SANITIZED
  return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#else
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#endif
}

platform::File file_in_memory() {
  return platform::File(memfd_create("test", MFD_CLOEXEC));
}

void resize_file(const platform::File& file, std::int64_t size) {
  if (ftruncate(file.descriptor(), size) != 0) throw std::runtime_error("cannot resize a file");
}

bool lock_real_gpu(bool alone) {
  static const int folder =
      open(std::filesystem::read_symlink("/proc/self/exe").parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  return flock(folder, alone ? LOCK_EX : LOCK_SH) == 0;
}

Limit::Limit(Kind kind, std::int64_t value) {
  const auto which = kind == open_files ? RLIMIT_NOFILE : RLIMIT_FSIZE;
  rlimit before{};
  getrlimit(which, &before);
  lift_ = [=] { setrlimit(which, &before); };
  const rlimit lower{static_cast<rlim_t>(value), before.rlim_max};
  if (setrlimit(which, &lower) != 0) throw std::runtime_error("cannot lower a limit");
}

bool make_pipe(const std::filesystem::path& path) {
  return mkfifo(path.c_str(), 0600) == 0;
}

bool send_signal(std::int64_t process, int number) {
  return kill(static_cast<pid_t>(process), number) == 0;
}

void run_until_killed(const std::function<void(const std::function<void()>&)>& work) {
  const pid_t child = fork();
  if (child == 0) {
    work([] { std::raise(SIGKILL); });
    std::_Exit(0);
  }
  waitpid(child, nullptr, 0);
}

bool run_without_root(const std::function<void()>& work) {
  constexpr uid_t kNobody = 65534;
  const bool root = geteuid() == 0;
  if (root && setresuid(kNobody, kNobody, 0) != 0) return false;
  work();
  if (root && setresuid(0, 0, 0) != 0) throw std::runtime_error("cannot become root again");
  return true;
}

}  // namespace cairn::test
