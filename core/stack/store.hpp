#pragma once

#include <deque>
#include <map>

#include "core/ops/combiner.hpp"
#include "core/ops/preparation.hpp"

namespace cairn {

/// How one frame is brought to the reference's level. The parts are as in Preparation.
struct Levelling {
  std::vector<Adjustment> adjustments = {};
  std::vector<float> field = {};
  /// Their numbers in the store.
  std::vector<int> witnesses = {};
  float ceiling = 0;
  bool evens_noise = false;
  Shared<Stencil> part = {};

  bool operator==(const Levelling&) const = default;
};

/// Frames of one size as they were stored, any part of which is prepared when it is read. They are read as
/// floats if any is float, misses samples or is levelled.
class Store : public FrameSet {
 public:
  explicit Store(const Shape& shape);

  /// Returns the frame's number.
  int add(Preparation frame);
  /// By the frames' numbers. Others stay as they are, since a frame that is unticked may be ticked again.
  void level(const std::map<int, Levelling>& levellings);
  void set_room(std::int64_t bytes) { room_ = bytes; }

  const Preparation& frame(int index) const { return frames_[index]; }
  /// As read(), but always in float.
  void read_floats(int frame, const Rect& area, float* samples, std::int64_t pitch, bool levelled) const;
  /// The same for a frame that is only developed, and lies as it was taken.
  void read_unmoved(int frame, const Rect& area, float* samples, std::int64_t pitch) const;

  Shape shape() const override;
  int size() const override { return static_cast<int>(frames_.size()); }
  std::uint64_t revision() const override { return revision_; }
  bool reads_upward() const override {
    return !frames_.empty() && frames_.front().frame->samples->reads_upward();
  }
  void read(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const override;
  const Image* in_memory(int frame) const override;
  const Preparation* preparation(int frame) const override;
  std::int64_t room() const override { return room_; }

 private:
  Shape shape_;
  /// Witnesses point into it.
  std::deque<Preparation> frames_;
  std::vector<Levelling> levellings_;
  bool levelled_ = false;
  std::uint64_t revision_;
  std::int64_t room_ = 0;
};

}  // namespace cairn
