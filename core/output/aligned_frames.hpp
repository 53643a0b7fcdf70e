#pragma once

#include "core/prepare/loader.hpp"

namespace cairn {

/// Saves frames as they are combined, into Output::aligned_folder. FITS stays FITS, and all else becomes
/// TIFF.
class AlignedFrames {
 public:
  /// Throws unless every frame of the catalog can be saved without replacing an input.
  AlignedFrames(const Catalog& catalog, const Recipe& recipe, const Output& output);

  /// Adds each file to `saved`.
  void save(const Plan& plan, Loader& loader, Runtime& runtime, std::vector<std::filesystem::path>& saved);

 private:
  /// By entry.
  std::map<std::size_t, std::filesystem::path> paths_;
  SaveOptions options_;
  std::int64_t done_ = 0;
};

}  // namespace cairn
