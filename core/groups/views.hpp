#pragma once

#include "core/align/sketch.hpp"
#include "core/catalog/header.hpp"
#include "core/runtime/runtime.hpp"

namespace cairn {

/// Compares what files show. It reads each at most once, and as few as it can.
class Views {
 public:
  explicit Views(Runtime& runtime) : runtime_(runtime) {}

  /// Cuts files of one size, in their order, wherever the view clearly changes. A frame with nothing to go by
  /// stays with its neighbours, and runs that show the same stars are joined again.
  std::vector<Headers> split(const Headers& files);
  /// Whether both show stars, and the same ones.
  bool share_stars(const SharedHeader& one, const SharedHeader& other);
  /// Of a few central files, the one with the most stars.
  SharedHeader starriest(const Headers& files);

 private:
  enum class Verdict { same, unknown, different };

  void read(const Headers& files);
  bool tells_something(const FileHeader& file) const;
  Verdict compare(const SharedHeader& one, const SharedHeader& other);
  std::vector<std::size_t> find_changes(const Headers& files);

  Runtime& runtime_;
  /// Only the coarse levels and the stars; null for a file that cannot be read.
  std::map<const FileHeader*, std::unique_ptr<const align::Sketch>> sketches_;
};

}  // namespace cairn
