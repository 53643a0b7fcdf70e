#include "ui/workers/worker.hpp"

#include <QCoreApplication>
#include <atomic>

#include "core/image/error.hpp"
#include "core/platform/priority.hpp"
#include "ui/base/names.hpp"
#include "ui/base/text.hpp"

namespace cairn::ui {
namespace {

std::atomic<bool> giving_way = false;

Outcome attempt(const Worker::Work& work, const std::stop_token& stop) {
  try {
    throw_if_cancelled(stop);
    work(stop);
    return {};
  } catch (const Cancelled&) {
    return {true, {}};
  } catch (...) {
    return {false, describe_current_exception()};
  }
}

}  // namespace

QString describe_current_exception() {
  try {
    throw;
  } catch (const Error& error) {
    const Advice advice = error.advice();
    return display_text(
        (advice == Advice::none ? error : Error(error.what(), with_controls(advice))).message());
  } catch (const std::bad_alloc&) {
    return QCoreApplication::translate("Worker",
                                       "There is not enough memory. Close other programs and try again.");
  } catch (const std::exception& error) {
    return QCoreApplication::translate("Worker", "Something unexpected went wrong: %1.")
        .arg(display_text(error.what()));
  } catch (...) {
    return QCoreApplication::translate("Worker", "Something unexpected went wrong.");
  }
}

void Worker::give_way_to_gui() {
  giving_way = true;
}

Worker::Worker() : thread_([this](const std::stop_token& closing) { serve(closing); }) {}

Worker::~Worker() {
  cancel_all();
}

std::stop_source Worker::post(Work work, Done done) {
  std::stop_source stop;
  unfinished_.push_back({std::move(done), stop});
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back({std::move(work), stop.get_token()});
  }
  posted_.notify_one();
  return stop;
}

void Worker::cancel_all() {
  for (Receipt& receipt : unfinished_) receipt.stop.request_stop();
}

void Worker::deliver(std::function<void()> call) {
  QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection);
}

void Worker::serve(const std::stop_token& closing) {
  if (giving_way) platform::give_way_to_other_threads();
  while (true) {
    std::unique_lock lock(mutex_);
    if (!posted_.wait(lock, closing, [this] { return !tasks_.empty(); })) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    deliver([this, outcome = attempt(task.work, task.stop)] { finish(outcome); });
  }
}

void Worker::finish(const Outcome& outcome) {
  const Done done = std::move(unfinished_.front().done);
  unfinished_.pop_front();
  if (done) done(outcome);
}

}  // namespace cairn::ui
