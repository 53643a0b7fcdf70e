// Usage: cancel_probe FILE...
// Prints the longest time that reading each file went on after a stop, over stops spread through the work.
// For a file that does not exist, it measures saving a 24 MP image of that name. Times are the working
// thread's own, so other programs do not count.

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <iostream>
#include <thread>

#include "core/io/writer.hpp"

namespace {

using namespace cairn;
using Work = std::function<void(const std::stop_token&)>;

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// How long the work goes on once it is told to stop, `after` seconds in.
double delay(const Work& work, double after) {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  std::stop_source stop;
  const double due = seconds_on(clock) + after;
  double stopped = 0;
  std::jthread watcher([&](const std::stop_token& done) {
    while (!done.stop_requested() && seconds_on(clock) < due)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    stopped = seconds_on(clock);
    stop.request_stop();
  });
  try {
    work(stop.get_token());
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch)
    // As asked.
  }
  const double ended = seconds_on(clock);
  watcher.request_stop();
  watcher.join();
  return std::max(ended - stopped, 0.0);
}

}  // namespace

int main(int count, char** arguments) try {
  Image flat({6000, 4000, 3, SampleType::u8});
  std::memset(flat.bytes(), 0, flat.shape().bytes());
  for (const std::filesystem::path path : std::span(arguments + 1, count - 1)) {
    const bool saving = !exists(path);
    const Work work = [&](const std::stop_token& stop) {
      if (saving) return save_image(path, flat, {.overwrite = true}, {}, stop);
      open_image(path)->read(0, {}, stop);
    };
    const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    work({});
    const double whole = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
    double longest = 0;
    for (const double share : {0.05, 0.35, 0.8}) longest = std::max(longest, delay(work, whole * share));
    std::cout << path.filename().string() << ": " << whole << " s, stops within " << longest << " s\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
