#pragma once

#include "app/cli/options.hpp"
#include "core/recipe/value.hpp"

namespace cairn::cli {

struct Argument {
  /// "--method", "-o,--output", or in capitals for one that is known by its place.
  std::string names;
  Value value;
  std::string help;
  bool required = false;

  bool is_option() const { return names.starts_with('-'); }
  std::string long_name() const { return names.substr(names.find(',') + 1); }
  bool repeats() const {
    return value.form == Value::Form::words || value.form == Value::Form::files ||
           value.form == Value::Form::steps;
  }
};

struct Subcommand {
  Choice name;
  Command command;
  std::vector<Argument> arguments;
  /// The step that it applies to each image, if it is such a command.
  const Edit* step = nullptr;
};

inline constexpr const char* kSummary =
    "Cairn stacks images, and finishes them, with the same bits on CPU and GPU.";
inline constexpr const char* kExamples = R"(cairn sample night
cairn stack night -o night.tif
cairn stack night -o night.jpg --auto --finish
cairn stack night -o stars.png --then grey --then tophat:12
cairn morph erode scan.tif -o eroded.tif --radius 5
)";
inline constexpr const char* kExitCodes =
    "0 done, 1 the job failed, 2 wrong usage, 3 the device is missing or failed, 130 interrupted.";

/// All that can be typed, bound to `options`. Parsing, help, the manual page and completion come from it.
std::vector<Subcommand> syntax_of(Options& options);

/// A line for each, with its parameters and what it does.
std::string describe_steps();

/// In roff.
std::string manual_page(const std::vector<Subcommand>& syntax);
std::string bash_completion(const std::vector<Subcommand>& syntax);

}  // namespace cairn::cli
