#pragma once

#include "core/catalog/header.hpp"

namespace cairn {

/// A file, or a whole folder, that takes no part.
struct PassedOver {
  std::filesystem::path path;
  /// A phrase, such as "it is a preview".
  std::string reason;
};

/// Which subfolders are searched. A folder with no frames of its own is always searched to any depth.
enum class Search { no_subfolders, named_subfolders, all_subfolders };

struct Gathered {
  /// Each folder's in natural order, and the inputs in theirs.
  Paths files;
  std::vector<PassedOver> passed_over;
  /// Whether any came from a subfolder.
  bool searched = false;
};

/// Replaces each folder by the images in it. Named subfolders are those such as "darks" and "lights". Work
/// folders and hidden ones are not entered. Throws FileError for a folder that gives nothing.
Gathered gather(const Paths& inputs, Search search, const std::stop_token& stop);

/// Takes out of `files` those that are made from others among them: previews, twins, results and work files.
std::vector<PassedOver> pass_over_copies(Headers& files);

/// Takes out only the maps that Cairn saved beside a result, unless there is nothing else.
std::vector<PassedOver> pass_over_maps(Headers& files);

/// "Passed over 12 previews, 1 earlier result and 1 work folder."; empty for none.
std::string describe_passed_over(std::span<const PassedOver> passed_over);

}  // namespace cairn
