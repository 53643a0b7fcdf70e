#pragma once

#include "core/stack/integration.hpp"

namespace cairn {

/// The rejection map or the depth map that an output asks for, with a page for each stack.
class Maps {
 public:
  /// Throws UsageError if the method makes no such map, or two results have one name.
  Maps(StackMethod method, const Output& output);

  /// Empty if none is asked for.
  const std::filesystem::path& path() const {
    return of_rejection() ? output_.rejection_map : output_.depth_map;
  }
  /// Throws the FileError that saving would end in, as far as that can be known beforehand.
  void check(const Shape& frames, const Axes& axes) const;
  void keep(std::int64_t page, Integrated& stacked);
  void save(const Axes& axes, Runtime& runtime) const;

 private:
  bool of_rejection() const { return !output_.rejection_map.empty(); }

  const Output& output_;
  std::map<std::int64_t, std::shared_ptr<const Image>> pages_;
};

/// A stencil that has a node for each pixel, in 8 bits.
Image picture_of(const Stencil& mask);

/// A depth map as it is saved under this name. Formats for measurements get the frames' numbers; the others
/// get a ramp from black for the first frame to white for the last.
Image depth_map_to_save(const Image& depth_map, std::int64_t frames, const std::filesystem::path& path);

}  // namespace cairn
