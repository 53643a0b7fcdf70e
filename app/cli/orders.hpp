#pragma once

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "core/engine/group_job.hpp"

namespace cairn::cli {

/// What the inputs of stack or plan come to.
struct Orders {
  /// At least one.
  std::vector<GroupOrder> groups;
  /// For each group.
  std::vector<std::vector<CalibrationSet>> calibration;
  std::vector<PassedOver> passed_over;
  std::vector<std::string> warnings;
  /// All that were not passed over, in the order given.
  Paths files;
};

/// Whether the options ask for the files to be sorted into groups and calibration.
bool sorts(const Options& options);

/// For options that sort. They and the console must outlive the orders.
Orders make_orders(const Options& options, const JobContext& context, Console& console);

/// For options that do not: the files, as one stack.
Paths plain_inputs(const Options& options, const JobContext& context, Console& console);

/// Stacks and saves the groups: all of them into a folder, or else the composite or the largest. Returns the
/// recipe if there was only one.
std::optional<Recipe> stack_groups(const Options& options, const JobContext& context, Console& console,
                                   const Warn& warn, Report& report);

/// Whether OUT is a folder already, or ends as one.
bool names_a_folder(const std::filesystem::path& output);

}  // namespace cairn::cli
