#pragma once

#include "core/stack/held_frames.hpp"

namespace cairn {

/// What a live stack has read and worked out, and the knowledge of when that stops being true.
class LiveState {
 public:
  /// The frames of one set of ticks, with the report as it stood once they were read.
  struct Selection {
    Catalog batch;
    Plan plan;
    Report report;
  };

  /// Forgets whatever the recipe, or a change to a file, has outdated. Returns the recipe with the findings
  /// that hold.
  Recipe update(const Recipe& recipe);
  /// Null until set, and once the ticks or the choice of frames have changed.
  const Selection* selection() const { return selection_ ? &*selection_ : nullptr; }
  const Selection& select(Selection selection);

  /// The frames held so far, if they suit the batch; otherwise none.
  HeldFrames& held_for(const Catalog& batch, const Plan& plan);
  HeldFrames* held() { return held_.get(); }
  void drop_frames();

  void remember(const Findings& findings) { findings_ = findings; }
  /// Warnings about frames that are not read again.
  std::vector<std::string>& reading_warnings() { return reading_warnings_; }

 private:
  bool files_changed(const Recipe& recipe);
  bool batch_replaced(const Recipe& recipe) const;

  Recipe last_;
  Findings findings_;
  std::map<std::filesystem::path::string_type, FileStamp> stamps_;
  std::optional<Selection> selection_;
  std::unique_ptr<HeldFrames> held_;
  Shape held_shape_;
  /// The first frame's, which RAW frames are all developed with.
  std::optional<RawColour> colour_;
  std::vector<std::string> reading_warnings_;
};

}  // namespace cairn
