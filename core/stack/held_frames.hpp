#pragma once

#include "core/stack/integration.hpp"
#include "core/stack/noise.hpp"

namespace cairn {

/// What a few of a frame's rows show, before any adjustment.
struct Glance {
  /// For each channel.
  std::vector<double> noises = {};
  /// Averaged over the channels.
  double level = 0;
  double noise = 0;
  double burnt_share = 0;
  /// Each channel has one value at most; there is no sample at all.
  bool flat = true;
  bool missing = true;
};

/// One stack's frames, kept so that any part of them can be combined in any way.
class HeldFrames {
 public:
  /// `lasting` frames serve many stacks, and stay on the GPU between them if they fit.
  HeldFrames(const Shape& shape, bool lasting) : store(shape), lasting_(lasting) {}

  bool lasting() const { return lasting_; }
  /// Each held frame's number in the store.
  const std::map<FrameKey, int>& held() const { return slots_; }
  std::optional<int> slot_of(const FrameKey& frame) const;
  /// Whether those of the plan's frames that it holds are bent as the plan has them.
  bool bends_as(const Plan& plan) const;
  const Traits& traits_of(int slot) const { return traits_.at(slot); }
  /// Nothing for float samples that record none.
  std::optional<double> full_scale_of(int slot) const;
  /// Whether it has such borders, and they still count as samples. Any thread may ask.
  bool has_black_borders(int slot) const;
  /// Any thread may ask this too.
  Glance glance(int slot) const;
  /// Each of these two looks at a frame only once. See LightMeter::sees_light().
  std::vector<Glance> glances(std::span<const int> slots, const Workers& workers);
  std::vector<bool> show_light(std::span<const int> slots, const Workers& workers);
  /// Fills the samples of an image of the store's kind with that part of a frame, also where it takes no
  /// part. Throws FileError if its file has changed.
  void read(int slot, const Rect& area, const Workers& workers, Image& image) const;
  /// Whether it lies in its file, was never read as a whole, and has shown a zero in a corner since.
  bool showed_black_corner(int slot) const { return unread_[slot] && unread_[slot]->showed_black_corner(); }

  /// Takes the plan's frames as they lie in their files, if every one that it lacks allows that.
  bool use_files(const Integration& work);
  /// Loads the frames that it lacks. Bad ones are set aside.
  void load(const Integration& work, Backend& backend, const Budget& budget);

  /// It is measured again only if the samples have changed. See measure_stack_noise().
  const StackNoise& noise(const Combination& combination, bool whole, const Workers& workers);
  /// Whether the frames are on the back end's device.
  bool is_on_device(Backend& backend, const Rect& area, const std::stop_token& stop);
  /// Fills `part` of the result, which is in the frames' coordinates.
  void combine(Runtime& runtime, Backend& backend, const Combination& combination, const Rect& part,
               Combined& into);

  Store store;
  /// For measuring the frames' light. It is set for as long as they are being levelled.
  Developer* developer = nullptr;
  /// Set once they have been searched for one.
  std::optional<std::optional<Track>> moving_object;

 private:
  void add(const Frame& frame, std::shared_ptr<const Undeveloped> undeveloped, Traits traits,
           std::shared_ptr<const SamplesInFile> unread = nullptr);
  std::vector<Frame> lacking(const Integration& work) const;
  void on_combiner(Backend& backend, const std::function<void(Combiner&)>& work);

  bool lasting_;
  std::map<FrameKey, int> slots_;
  std::vector<Traits> traits_;
  std::vector<std::shared_ptr<const SamplesInFile>> unread_;
  std::map<int, Glance> glances_;
  std::map<int, int> shows_light_;
  std::filesystem::path last_path_;
  /// The noise, and the frames that it was measured on.
  StackNoise noise_;
  std::tuple<std::uint64_t, std::vector<int>, Rect> noise_of_;
  Backend* backend_ = nullptr;
  std::unique_ptr<Combiner> combiner_;
  bool sent_while_decoding_ = false;
};

}  // namespace cairn
