#include "core/platform/terminal.hpp"

#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {
namespace {

struct Interruption {
  std::stop_source source;
  std::optional<std::chrono::milliseconds> patience;
};

/// Never destroyed, as a request may come while the process ends.
Interruption& interruption() {
  static auto* const only = new Interruption;
  return *only;
}

/// Windows starts a thread for each request, and ends the process when that of a closing console returns.
BOOL WINAPI on_request_to_end(DWORD kind) {
  constexpr std::chrono::seconds kTimeToClose{4};
  const auto& [source, patience] = interruption();
  if (source.request_stop()) {
    if (!patience && (kind == CTRL_C_EVENT || kind == CTRL_BREAK_EVENT)) return TRUE;
    std::this_thread::sleep_for(patience.value_or(kTimeToClose));
  }
  end_interrupted();
}

/// The console outlives the program, so it gets its own code page back.
void restore_code_page() {
  static const UINT before = GetConsoleOutputCP();
  SetConsoleOutputCP(before);
}

}  // namespace

std::stop_token stop_on_interrupt(std::optional<std::chrono::milliseconds> patience) {
  interruption().patience = patience;
  SetConsoleCtrlHandler(on_request_to_end, TRUE);
  return interruption().source.get_token();
}

void exit_without_cleaning_up(int exit_code) {
  std::fflush(stderr);
  restore_code_page();
  // Any gentler way runs the libraries' destructors under threads that were stopped anywhere.
  TerminateProcess(GetCurrentProcess(), exit_code);
  std::_Exit(exit_code);
}

/// Both are failed writes on Windows, and never signals.
void survive_file_size_limit() {}
void survive_closed_pipes() {}

void prepare_standard_streams() {
  // Lines end as on Linux, so that scripts get the same bytes.
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
  restore_code_page();
  std::atexit(restore_code_page);
  SetConsoleOutputCP(CP_UTF8);
  // Unbuffered, the C library would hand a console each letter's bytes one by one.
  std::setvbuf(stderr, nullptr, _IOFBF, BUFSIZ);
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  if (DWORD mode = 0; GetConsoleMode(console, &mode) != 0)
    SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool standard_error_is_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0 &&
         (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

}  // namespace cairn::platform
