#pragma once

#include "core/stack/integrate.hpp"

namespace cairn {

/// The rejection map and the depth map that an output asks for, with a page for each stack.
class SideResults {
 public:
  /// Throws UsageError if the method makes no such map, or two results have one name.
  SideResults(JobLog& log, const Output& output);

  bool wants_shares() const { return !output_.rejection_map.empty(); }
  bool wants_depth_map() const { return !output_.depth_map.empty(); }

  /// Throws the FileError that saving would end in, as far as that can be known beforehand.
  void check(const Catalog& batch) const;
  void keep(std::int64_t page, Integrated& stacked);
  void save(const Axes& axes);

 private:
  const std::filesystem::path& path() const {
    return wants_shares() ? output_.rejection_map : output_.depth_map;
  }

  JobLog& log_;
  const Output& output_;
  std::map<std::int64_t, std::shared_ptr<const Image>> pages_;
};

}  // namespace cairn
