#pragma once

#include "core/analysis/planner.hpp"
#include "core/stack/admission.hpp"
#include "core/stack/noise.hpp"

namespace cairn {

/// One stack's prepared frames, kept so that any part of them can be combined in any way.
class HeldFrames {
 public:
  /// As Traits.
  struct Facts {
    std::shared_ptr<const Metadata> metadata;
    std::optional<FullScaleGuess> guess = {};
  };

  /// `lasting` frames stay on the GPU between combinations, if they fit.
  HeldFrames(const Catalog& batch, const Plan& plan, bool lasting);

  const Store& store() const { return store_; }
  /// The frame's number in the store, if it is held.
  std::optional<int> slot_of(const FrameKey& frame) const;
  const Metadata& metadata_of(int slot) const { return *facts_.at(slot).metadata; }

  /// Takes the plan's frames as they lie in their files, if every one that it lacks allows that.
  bool use_files(JobLog& log, const Plan& plan);
  /// Decodes the frames that it lacks, into `memory` bytes and then onto the disk. Bad ones are set aside.
  void load(JobLog& log, Planner& preparer, const Plan& plan, Backend& backend, std::int64_t memory);

  /// The recipe's way to combine those of the plan's frames that `records` admits. It has none if there are
  /// none.
  Combination arrange(JobLog& log, const Plan& plan, Admission& records);
  /// The frames of the last arrangement.
  const std::vector<Frame>& used() const { return used_; }

  /// Whether the frames are on the back end's device, where the whole result takes little longer than a part.
  bool is_on_device(Backend& backend, const Rect& area, const std::stop_token& stop);
  /// Fills `part` of the result, which is in the frames' coordinates.
  void combine(JobLog& log, Backend& backend, const Combination& combination, const Rect& part,
               Combined& into);
  /// Puts each frame's use, weight and rejected share in the report.
  void report(JobLog& log, const Combination& combination, const Combined& whole) const;

 private:
  void note(const Frame& frame, int slot, Facts facts);
  std::vector<Frame> lacking(JobLog& log, const Plan& plan) const;
  void match_levels(JobLog& log, const Plan& plan, Combination& combination);
  void measure_noise(JobLog& log, Combination& combination);
  void on_combiner(Backend& backend, const std::function<void(Combiner&)>& work);

  Store store_;
  bool whole_samples_;
  bool lasting_;
  std::map<FrameKey, int> slots_;
  std::vector<Facts> facts_;
  std::filesystem::path last_path_;
  std::vector<Frame> used_;

  /// The noise, and the frames that it was measured on.
  StackNoise noise_;
  std::tuple<std::uint64_t, std::vector<int>, Rect> noise_of_;

  Backend* backend_ = nullptr;
  std::unique_ptr<Combiner> combiner_;
  bool sent_while_decoding_ = false;
};

}  // namespace cairn
