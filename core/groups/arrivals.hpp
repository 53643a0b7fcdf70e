#pragma once

#include "core/groups/gather.hpp"
#include "core/recipe/file_stamp.hpp"

namespace cairn {

/// Finds the images that turn up in folders, and holds each back until it is whole.
class Arrivals {
 public:
  /// The files named in `ignored` never arrive.
  Arrivals(Paths folders, Search search, Paths ignored = {});

  /// Those that have become whole since the last call: unchanged since then, held open by no writer, and
  /// readable to their end.
  Paths take(const std::stop_token& stop);
  /// Those that are there, but not whole.
  Paths waiting() const;

 private:
  struct Seen {
    FileStamp stamp;
    /// As it is now, it cannot be read.
    bool unreadable = false;
  };

  Paths images_in(const std::filesystem::path& folder, Search search, const std::stop_token& stop) const;
  Paths present(const std::stop_token& stop);

  Paths folders_;
  Search search_;
  Paths ignored_;
  /// Folders whose first frames lay in subfolders. A file that then turns up at the top must not hide those.
  std::set<std::filesystem::path> searched_;
  std::set<std::filesystem::path> taken_;
  std::map<std::filesystem::path, Seen> waiting_;
};

}  // namespace cairn
