#pragma once

#include <condition_variable>
#include <tuple>

#include "task_arena.h"

namespace tbb {

enum class filter_mode { serial_in_order, parallel };

struct flow_control {
  bool stopped = false;

  void stop() { stopped = true; }
};

template <class... Stages>
struct filter {
  std::tuple<Stages...> stages;

  template <class Next>
  filter<Stages..., Next> operator&(const filter<Next>& next) const {
    return {std::tuple_cat(stages, next.stages)};
  }
};

template <class From, class To, class Stage>
filter<Stage> make_filter(filter_mode /*mode*/, const Stage& stage) {
  return {{stage}};
}

/// The first and the last stage run in order, and the middle one in parallel.
template <class Start, class Work, class Finish>
void parallel_pipeline(std::size_t at_once, const filter<Start, Work, Finish>& line) {
  std::mutex starting;
  flow_control flow;
  std::size_t started = 0;
  std::mutex finishing;
  std::condition_variable turn;
  std::size_t finished = 0;
  bool failed = false;
  plain::on_threads(at_once, [&] {
    try {
      while (true) {
        std::unique_lock start_lock(starting);
        if (flow.stopped) return;
        auto item = std::get<0>(line.stages)(flow);
        if (flow.stopped) return;
        const std::size_t place = started++;
        start_lock.unlock();

        auto result = std::get<1>(line.stages)(std::move(item));
        std::unique_lock finish_lock(finishing);
        turn.wait(finish_lock, [&] { return failed || finished == place; });
        if (failed) return;
        std::get<2>(line.stages)(std::move(result));
        ++finished;
        turn.notify_all();
      }
    } catch (...) {
      const std::scoped_lock lock(finishing);
      failed = true;
      turn.notify_all();
      throw;
    }
  });
}

}  // namespace tbb
