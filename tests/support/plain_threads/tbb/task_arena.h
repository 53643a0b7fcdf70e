// The little of oneTBB that Cairn uses, on plain threads, whose order ThreadSanitizer can follow.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace tbb {
namespace plain {

inline constexpr int kCores = 3;
inline thread_local int threads_allowed = kCores;

/// Runs `work` on up to `wanted` threads, and throws the first failure. Work within it is shared out no
/// further.
inline void on_threads(std::size_t wanted, const std::function<void()>& work) {
  const auto count = std::min<std::size_t>(wanted, threads_allowed);
  if (count <= 1) return work();
  std::mutex mutex;
  std::exception_ptr failure;
  std::vector<std::jthread> threads;
  while (threads.size() < count) {
    threads.emplace_back([&] {
      threads_allowed = 1;
      try {
        work();
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (!failure) failure = std::current_exception();
      }
    });
  }
  threads.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace plain

class task_arena {
 public:
  explicit task_arena(int threads) : threads_(threads) {}

  template <class Work>
  auto execute(const Work& work) const {
    const struct Restore {
      int earlier;
      ~Restore() { plain::threads_allowed = earlier; }
    } restore{std::exchange(plain::threads_allowed, threads_)};
    return work();
  }

 private:
  int threads_;
};

namespace this_task_arena {

inline int max_concurrency() {
  return plain::threads_allowed;
}

template <class Work>
auto isolate(const Work& work) {
  return work();
}

}  // namespace this_task_arena
}  // namespace tbb
