#pragma once

#include "task_arena.h"

namespace tbb {

struct global_control {
  enum parameter { max_allowed_parallelism };

  global_control(parameter /*which*/, std::size_t /*value*/) {}
  static std::size_t active_value(parameter /*which*/) { return plain::kCores; }
};

}  // namespace tbb
