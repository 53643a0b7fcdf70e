#include "core/runtime/workers.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <variant>

#include "core/image/error.hpp"

namespace cairn {

void Workers::in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) const {
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
      throw_if_cancelled(stop);
      work(index);
    });
  });
}

void Workers::in_order(std::size_t count, std::int64_t room,
                       const std::function<InTurn(std::size_t)>& work) const {
  // A failure must not reach oneTBB, which would skip the parallel loops within other pieces and let them go
  // on with what they never computed. This way the first failure in order is also the one that is told.
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
  std::size_t next = 0;
  const auto start = [&](tbb::flow_control& flow) {
    if (next == count || failed) flow.stop();
    return next++;
  };
  const auto do_work = [&](std::size_t index) -> std::variant<InTurn, std::exception_ptr> {
    try {
      throw_if_cancelled(stop);
      return work(index);
    } catch (...) {
      failed = true;
      return std::current_exception();
    }
  };
  using Done = decltype(do_work(0));
  const auto finish = [&](const Done& done) {
    if (failure) return;
    try {
      if (const auto* thrown = std::get_if<std::exception_ptr>(&done)) std::rethrow_exception(*thrown);
      throw_if_cancelled(stop);
      if (const auto& rest = std::get<InTurn>(done)) rest();
    } catch (...) {
      failure = std::current_exception();
      failed = true;
    }
  };
  // Small pieces may run further ahead of a slow one, which keeps all threads busy for little memory.
  const std::int64_t ahead = std::clamp<std::int64_t>(room / 128, 1, 2 * threads);
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(std::clamp<std::int64_t>(room, 1, threads + ahead),
                           tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, start) &
                               tbb::make_filter<std::size_t, Done>(tbb::filter_mode::parallel, do_work) &
                               tbb::make_filter<Done, void>(tbb::filter_mode::serial_in_order, finish));
  });
  if (failure) std::rethrow_exception(failure);
  throw_if_cancelled(stop);
}

}  // namespace cairn
