#pragma once

#include "task_arena.h"

namespace tbb {

struct task_group_context {
  enum kind { isolated };

  explicit task_group_context(kind /*relation*/) {}
};

template <class Index>
class blocked_range {
 public:
  blocked_range(Index first, Index end) : first_(first), end_(end) {}

  Index begin() const { return first_; }
  Index end() const { return end_; }

 private:
  Index first_;
  Index end_;
};

template <class Index, class Body>
void parallel_for(Index first, Index end, Index step, const Body& body) {
  if (first >= end) return;
  // Relaxed, so that handing out the work orders nothing and hides no race.
  std::atomic<Index> next = first;
  plain::on_threads((end - first + step - 1) / step, [&] {
    for (Index index; (index = next.fetch_add(step, std::memory_order_relaxed)) < end;) body(index);
  });
}

template <class Index, class Body>
void parallel_for(Index first, Index end, const Body& body) {
  parallel_for(first, end, Index{1}, body);
}

template <class Index, class Body>
void parallel_for(Index first, Index end, const Body& body, task_group_context& /*context*/) {
  parallel_for(first, end, body);
}

template <class Index, class Body>
void parallel_for(const blocked_range<Index>& range, const Body& body) {
  constexpr Index kRun = 2;
  parallel_for(range.begin(), range.end(), kRun,
               [&](Index first) { body(blocked_range<Index>(first, std::min(first + kRun, range.end()))); });
}

}  // namespace tbb
