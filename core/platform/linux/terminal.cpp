#include "core/platform/terminal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace cairn::platform {
namespace {

/// Tools such as timeout send one request twice, to the process and to its group.
constexpr std::chrono::milliseconds kEchoTime{500};

void wait_for_second_request(const sigset_t& signals) {
  std::this_thread::sleep_for(kEchoTime);
  const timespec moment{0, 0};
  while (sigtimedwait(&signals, nullptr, &moment) > 0) continue;
  int received = 0;
  sigwait(&signals, &received);
}

}  // namespace

std::stop_token stop_on_interrupt(std::optional<std::chrono::milliseconds> patience) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hangup {};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&signals, SIGHUP);  // nohup
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const std::stop_source source;
  std::thread([signals, source, patience] {
    int received = 0;
    sigwait(&signals, &received);
    source.request_stop();
    if (patience) {
      std::this_thread::sleep_for(*patience);
    } else {
      wait_for_second_request(signals);
    }
    end_interrupted();
  }).detach();
  return source.get_token();
}

void exit_without_cleaning_up(int exit_code) {
  std::_Exit(exit_code);
}

void survive_file_size_limit() {
  std::signal(SIGXFSZ, SIG_IGN);
}

void survive_closed_pipes() {
  std::signal(SIGPIPE, SIG_IGN);
}

void prepare_standard_streams() {
  // Read-only, so that writing to a closed stream still fails.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

bool standard_error_is_terminal() {
  return isatty(STDERR_FILENO) == 1;
}

}  // namespace cairn::platform
