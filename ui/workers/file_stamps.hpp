#pragma once

#include <map>

#include "core/engine/job.hpp"
#include "core/recipe/file_stamp.hpp"
#include "ui/text.hpp"

namespace cairn::ui {

/// The sizes and times of a recipe's files at one moment. It asks the disk, so keep it off the GUI thread.
class FileStamps {
 public:
  struct Changes {
    /// With other content, or back again.
    Paths changed;
    /// Only those that a result was made from.
    Paths gone;
    /// Changed too, but not ticked.
    Paths unticked;
  };

  FileStamps() = default;
  explicit FileStamps(const Recipe& recipe);

  /// Learns which of the lights the result was made from.
  void note_use(const Report& report);
  Changes changes() const;

 private:
  struct File {
    FileStamp stamp;
    bool used = false;
    bool ticked = true;
  };

  std::map<std::string, File> files_;
};

/// Findings, with the state of the files that they hold for.
struct DatedFindings {
  Findings findings;
  FileStamps files;

  /// As FileStamps::changes(); the reference counts even if it is not ticked.
  FileStamps::Changes changes() const;
  /// None, if a ticked file has changed since, and otherwise all but those of changed files.
  Findings current() const;
};

}  // namespace cairn::ui
