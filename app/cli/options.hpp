#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/engine/device_pool.hpp"
#include "core/engine/recipe.hpp"
#include "core/groups/grouping.hpp"

namespace cairn::cli {

/// `each` is edit, grey and morph.
enum class Command { stack, align, each, info, devices, selftest, sample, replay, plan };

struct Options {
  Command command = Command::stack;
  /// As typed: folders are not yet expanded into the recipe.
  std::vector<std::filesystem::path> inputs;
  Recipe recipe;
  Output output;
  DeviceChoice device;
  Resources resources;
  std::filesystem::path report;
  bool quiet = false;
  bool json = false;

  /// The long names of the options that were typed, such as "--method".
  std::set<std::string> given;
  bool automatic = false;
  bool finish = false;
  bool recursive = false;
  bool watch = false;
  /// By default automatic under --auto, else none.
  std::optional<Split> split;
  std::filesystem::path save_recipe;
  /// While watching: the reference so far, for whichever group it turns out to be in.
  std::optional<FrameKey> steady_reference;
  /// For morph.
  Edit morph = Morph{};

  // For replay.
  std::filesystem::path recipe_file;
  std::filesystem::path search;
  /// For plan too.
  bool print_command = false;
};

/// Nothing if the arguments asked for help or the version, which is then printed. Throws UsageError.
std::optional<Options> parse_options(std::vector<std::string> arguments);

}  // namespace cairn::cli
