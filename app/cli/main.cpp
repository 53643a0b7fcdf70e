#include <tbb/global_control.h>

#include <cstdio>
#include <cstring>
#include <thread>

#include "app/cli/commands.hpp"
#include "core/engine/sample_batch.hpp"
#include "core/platform/address_space.hpp"
#include "core/platform/desktop.hpp"
#include "core/platform/memory.hpp"
#include "core/platform/memory_ceiling.hpp"
#include "core/platform/terminal.hpp"

namespace cairn::cli {
namespace {

enum ExitCode { kDone = 0, kFailed = 1, kWrongUsage = 2, kDeviceFailed = 3 };

/// Some steps of libraries and drivers cannot be interrupted, and are not waited for.
constexpr std::chrono::milliseconds kPatience{100};

/// The words for a want of memory or threads, which need no memory themselves. Null for any other failure.
const char* describe_shortage(const std::exception& error) {
  if (dynamic_cast<const platform::NoRoomOnDisk*>(&error) != nullptr) return error.what();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return "The computer is out of memory. Close other programs, or use fewer --threads.";
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  // oneTBB tells it only in words.
  if ((system != nullptr && system->code() == std::errc::resource_unavailable_try_again) ||
      std::strstr(error.what(), "pthread_create") != nullptr) {
    return "The computer has no memory or threads to spare. Close other programs, or use fewer --threads.";
  }
  return nullptr;
}

/// For a failure on a thread that has nobody to tell, such as a worker that cannot start the next.
[[noreturn]] void end_after_stray_failure() {
  const char* words = "Unexpected failure.";
  try {
    if (std::current_exception()) throw;
    // When oneTBB cannot start a thread, it throws from under the tasks that it has handed out. A worker may
    // stumble over one of those before the main thread has named the cause.
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  } catch (const std::exception& error) {
    words = describe_shortage(error);
    if (words == nullptr) words = error.what();
  } catch (...) {
    words = "Unexpected failure in a library.";
  }
  platform::end_at_once(kFailed, words);
}

/// 0 for as many as there are cores.
int threads_to_use(int asked) {
  const std::optional<int> room = platform::fit_threads_to_address_space();
  const auto cores = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return room && *room < (asked > 0 ? asked : static_cast<int>(cores)) ? *room : asked;
}

void run(Options options, Console& console) {
  platform::survive_file_size_limit();
  platform::keep_freed_memory();
  options.resources.threads = threads_to_use(options.resources.threads);
  // A report tells how far the job got, which it knows only once it has stopped by itself. A watch has its
  // final stack to make.
  const std::stop_token stop = platform::stop_on_interrupt(
      options.report.empty() && !options.watch ? std::optional(kPatience) : std::nullopt);
  std::optional<tbb::global_control> thread_limit;
  if (options.resources.threads > 0) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, options.resources.threads);
  }
  console.set_quiet(options.quiet);
  switch (options.command) {
    case Command::stack:
    case Command::align:
    case Command::replay:
    case Command::each:
      platform::survive_closed_pipes();
      if (options.watch) return run_watch(options, console, stop);
      run_job(options, console, stop);
      return;
    case Command::plan: return run_plan(options, console, stop);
    case Command::info: return run_info(options, console);
    case Command::devices: return run_devices(options, console);
    case Command::selftest: return run_selftest(options);
    case Command::sample:
      const auto frames = write_sample_batch(options.output.path, options.output.save.overwrite, stop);
      return console.note("Saved " + std::to_string(frames.size()) + " sample frames in " +
                          options.output.path.string() + ".");
  }
}

int run_to_exit_code(std::vector<std::string> arguments) {
  Console console;
  const auto fail = [&](int code, const std::string& message) {
    console.fail(message);
    return code;
  };
  const auto fail_to_print = [&] { return fail(kFailed, "Standard output could not be written."); };
  try {
    if (std::optional<Options> options = parse_options(std::move(arguments)))
      run(std::move(*options), console);
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? kDone : fail_to_print();
  } catch (const UsageError& error) {
    return fail(kWrongUsage, error.message());
  } catch (const DeviceError& error) {
    return fail(kDeviceFailed, error.message());
  } catch (const Error& error) {
    return fail(kFailed, error.message());
  } catch (const Cancelled&) {
    platform::end_at_once(platform::kInterruptedExitCode, platform::kInterrupted);
  } catch (const std::exception& error) {
    if (const char* shortage = describe_shortage(error)) return fail(kFailed, shortage);
    if (std::ferror(stdout) != 0) return fail_to_print();
    return fail(kFailed, std::string("Unexpected failure: ") + error.what() + ".");
  }
}

}  // namespace
}  // namespace cairn::cli

int main(int argc, char** argv) {
  cairn::platform::prepare_standard_streams();
  std::set_terminate(cairn::cli::end_after_stray_failure);
  return cairn::cli::run_to_exit_code(cairn::platform::program_arguments(argc, argv));
}
