#pragma once

#include <QObject>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace cairn::ui {

/// How a piece of work ended.
struct Outcome {
  bool cancelled = false;
  /// Cause and remedy, if it failed.
  QString error;

  bool succeeded() const { return !cancelled && error.isEmpty(); }
};

/// Cause and remedy of whatever is being caught.
QString describe_current_exception();

/// A thread that does work in the order posted. Only deliver() may be called off the GUI thread.
///
/// Its destructor cancels and waits, so declare it after everything that its work uses.
class Worker : public QObject {
 public:
  using Work = std::function<void(const std::stop_token&)>;
  using Done = std::function<void(const Outcome&)>;

  /// From now on, new workers let the GUI thread go first when the cores are busy. Tests leave this off, or
  /// whatever runs beside them would starve them.
  static void give_way_to_gui();

  Worker();
  ~Worker() override;

  /// `done` is called once, on the GUI thread, however the work ends. The result cancels this work alone.
  std::stop_source post(Work work, Done done = {});
  void cancel_all();
  /// Whether every `done` has been called.
  bool idle() const { return unfinished_.empty(); }

  /// Calls `call` on the GUI thread, before the running work's `done`.
  void deliver(std::function<void()> call);

 private:
  struct Task {
    Work work;
    std::stop_token stop;
  };
  struct Receipt {
    Done done;
    std::stop_source stop;
  };

  void serve(const std::stop_token& closing);
  void finish(const Outcome& outcome);

  std::deque<Receipt> unfinished_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Task> tasks_;
  std::jthread thread_;
};

}  // namespace cairn::ui
