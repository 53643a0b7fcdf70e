#pragma once

#include "core/catalog/matching.hpp"
#include "core/groups/gather.hpp"
#include "core/runtime/context.hpp"

namespace cairn {

enum class Split { none, automatic, file };

constexpr Choice about(Split split) {
  switch (split) {
    case Split::none: return {"none"};
    case Split::automatic: return {"auto"};
    case Split::file: return {"file"};
  }
  return {};
}

/// Frames that belong in one stack.
struct FrameGroup {
  /// Fit to be a file's name, and no other group's.
  std::string name;
  /// In the order given. A file that cannot be read stays beside its neighbour, for the job to name it.
  Headers frames;
  /// Empty unless all frames have the same.
  std::string filter = {};
  /// Set for the groups of one target that differ in their filter: the frame that they are all laid on.
  std::optional<FrameKey> shared_reference = {};
};

/// A drop, sorted.
struct Grouping {
  std::vector<FrameGroup> groups;
  Library library = {};
  std::vector<PassedOver> passed_over = {};
  /// All the others, in the order given.
  Paths files = {};
};

/// Sorts lights into groups, from their headers and, where those do not tell, from a few of their pixels.
/// Throws only Cancelled and std::bad_alloc.
std::vector<FrameGroup> split_into_groups(const Headers& lights, Split split, const JobContext& context);

/// The same for all that was gathered. With no lights among them, calibration frames are the lights.
Grouping sort_files(Gathered gathered, Split split, const JobContext& context);

/// The filter that all readable frames have, if there is one.
std::string common_filter(const Headers& frames);

/// `wanted`, made fit to be a file's name, and with a number if it is among those `taken`, letter case aside.
std::string free_name(std::string wanted, const std::function<bool(const std::string& lower_case)>& taken);

/// What a group lacks although the library has some, as a sentence for each role.
std::vector<std::string> unsuited_roles(const std::string& group, std::span<const CalibrationSet> sets,
                                        const Library& library);

}  // namespace cairn
