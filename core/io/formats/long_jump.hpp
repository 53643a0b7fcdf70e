#pragma once

#include <csetjmp>
#include <exception>
#include <new>
#include <string>

namespace cairn::io {

/// Carries failures across libpng and libjpeg, which can only be left by longjmp.
class LongJump {
 public:
  /// Runs library calls; false if the library gave up, for the reason in message(). A jump skips
  /// destructors, so `calls` must own nothing.
  template <class Calls>
  bool run(const Calls& calls) {
    if (setjmp(target_) == 0) {
      calls();
      return true;
    }
    if (thrown_) std::rethrow_exception(thrown_);
    return false;
  }

  /// For a callback: an exception from `work` comes out of run().
  template <class Work>
  void call_back(const Work& work) {
    try {
      work();
      return;
    } catch (...) {
      thrown_ = std::current_exception();
    }
    std::longjmp(target_, 1);
  }

  /// For the library's error handler.
  [[noreturn]] void give_up(const char* message) {
    call_back([&] { message_ = message; });
    std::longjmp(target_, 1);
  }

  /// The same, where an allocation failed: run() throws std::bad_alloc.
  void run_out_of_memory() {
    call_back([] { throw std::bad_alloc(); });
  }

  const std::string& message() const { return message_; }

 private:
  std::jmp_buf target_{};
  std::exception_ptr thrown_;
  std::string message_;
};

}  // namespace cairn::io
