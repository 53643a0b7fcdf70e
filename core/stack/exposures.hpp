#pragma once

#include <optional>

#include "core/stack/flicker.hpp"

namespace cairn {

/// The exposures of a focus bracket's frames, and the gains that even them out.
class Exposures {
 public:
  explicit Exposures(int channels) : typical_gains_(channels, 1.0F) {}

  /// Before the first frame.
  void set_full_scale(double full_scale);
  /// Takes the next frame. Until settle(), the first frame's exposure counts as the typical one.
  void measure(const Shape& frame, const LightGrid::Rows& rows);
  /// Once all are measured. Returns whether an answer about any frame has changed.
  bool settle(bool may_be_a_specimen);

  /// To the first frame's exposure, for each channel.
  const std::vector<float>& gains(std::size_t frame) const { return frames_[frame].gains; }
  /// Whether the frame has lost, from ceiling() up, highlights that the others kept.
  bool is_overexposed(std::size_t frame) const;
  float ceiling() const { return ceiling_; }
  float typical_gain(int channel) const { return typical_gains_[channel]; }

 private:
  struct Measured {
    std::vector<float> gains;
    bool saturated = false;
    std::vector<double> means;
  };

  bool drop_gains_of_a_specimen();
  void find_typical_gains();
  std::vector<bool> overexposed_frames() const;

  std::optional<LightGrid> first_;
  float ceiling_ = 0;
  std::vector<Measured> frames_;
  std::vector<float> typical_gains_;
};

}  // namespace cairn
