#pragma once

#include "core/stack/result.hpp"

namespace cairn {

struct StackWishes {
  ChooseDepth depth;
  /// See StackResult.
  std::optional<double> guessed_scale = {};
  bool shares = false;
  bool depth_map = false;
};

/// The maps are empty unless they were wished for and the method has them.
struct Integrated {
  Image image;
  /// See Combined.
  Image shares = {};
  /// See FocusResult; cropped as the image is.
  Image depth_map = {};
  std::int64_t frames = 0;
};

/// Makes one stack within the memory budget, by the cheapest way that the method and the files allow:
/// uncompressed files are read in bands; means, sums, extremes and focus take frames as they are decoded;
/// anything else is decoded once into a store.
Integrated make_stack(JobLog& log, const Catalog& batch, Planner& preparer, const Plan& plan,
                      const StackWishes& wishes);

/// Under "auto", picks the device that would finish these frames' stacks and their edits first.
void choose_stack_device(JobLog& log, const Catalog& batch, std::size_t stacks, std::span<const Edit> edits);

}  // namespace cairn
