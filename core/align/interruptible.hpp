#pragma once

#include <stop_token>
#include <utility>

#include "core/image/error.hpp"

namespace cairn::align {

/// While it lasts, the rasters' filters on this thread throw Cancelled once `stop` asks for it. A chain of
/// them over a whole frame takes seconds.
class Interruptible {
 public:
  explicit Interruptible(const std::stop_token& stop) : outer_(std::exchange(current(), &stop)) {}
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible() { current() = outer_; }

  static void check() {
    if (current() != nullptr) throw_if_cancelled(*current());
  }

 private:
  static const std::stop_token*& current() {
    thread_local const std::stop_token* stop = nullptr;
    return stop;
  }

  const std::stop_token* outer_;
};

}  // namespace cairn::align
