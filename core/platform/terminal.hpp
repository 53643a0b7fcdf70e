#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

namespace cairn::platform {

inline constexpr int kInterruptedExitCode = 130;
inline constexpr const char* kInterrupted = "Interrupted. No unfinished file was left.";

/// Ctrl-C, or a request to end, stops the token. A second one, or the end of `patience`, ends the program
/// with end_at_once(). Call it before any thread starts.
std::stop_token stop_on_interrupt(std::optional<std::chrono::milliseconds> patience = std::nullopt);

/// Removes unfinished files, prints the words as an error and exits. Any thread may call it, with no memory
/// left.
[[noreturn]] void end_at_once(int exit_code, const char* words);
/// The same after Ctrl-C, saying how many files were saved.
[[noreturn]] void end_interrupted();
[[noreturn]] void exit_without_cleaning_up(int exit_code);

/// Makes a file past the size limit a failed write, which is cleaned up, and not the program's end.
void survive_file_size_limit();

/// Lets work go on when whoever read its messages has gone.
void survive_closed_pipes();

/// Makes the standard streams safe to write UTF-8 to. A closed one's place is filled, or a file would take
/// it, and the messages with it.
void prepare_standard_streams();

bool standard_error_is_terminal();

}  // namespace cairn::platform
