#include <tbb/global_control.h>

#include <cstdio>

#include "app/cli/commands.hpp"
#include "core/engine/sample_batch.hpp"
#include "core/platform/memory_ceiling.hpp"
#include "core/platform/terminal.hpp"

namespace cairn::cli {
namespace {

enum ExitCode { kDone = 0, kFailed = 1, kWrongUsage = 2, kDeviceFailed = 3 };

void run(const Options& options, Console& console) {
  platform::survive_file_size_limit();
  const std::stop_token stop = platform::stop_on_interrupt();
  std::optional<tbb::global_control> thread_limit;
  if (options.resources.threads > 0) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, options.resources.threads);
  }
  console.set_quiet(options.quiet);
  switch (options.command) {
    case Command::stack:
    case Command::replay:
    case Command::each: return run_job(options, console, stop);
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
  try {
    if (const std::optional<Options> options = parse_options(std::move(arguments))) run(*options, console);
    return std::fflush(stdout) == 0 ? kDone : fail(kFailed, "Standard output could not be written.");
  } catch (const UsageError& error) {
    return fail(kWrongUsage, error.message());
  } catch (const DeviceError& error) {
    return fail(kDeviceFailed, error.message());
  } catch (const Error& error) {
    return fail(kFailed, error.message());
  } catch (const Cancelled&) {
    return fail(platform::kInterruptedExitCode, "Interrupted. No unfinished file was left.");
  } catch (const platform::NoRoomOnDisk& error) {
    return fail(kFailed, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kFailed, "The computer is out of memory. Close other programs, or use fewer --threads.");
  } catch (const std::exception& error) {
    return fail(kFailed, std::string("Unexpected failure: ") + error.what() + ".");
  }
}

}  // namespace
}  // namespace cairn::cli

int main(int argc, char** argv) {
  return cairn::cli::run_to_exit_code({argv + 1, argv + argc});
}
