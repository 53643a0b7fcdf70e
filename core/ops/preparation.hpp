#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "core/ops/level_maths.hpp"
#include "core/ops/stored_samples.hpp"
#include "core/ops/warp_plan.hpp"

// Frames are held as they were stored. These say how any part of one becomes what is measured and stacked.

namespace cairn {

/// A frame as it is stored, and how to develop it: (sample − dark × gain) ÷ flat, the repairs, the colour
/// steps, and the turn that makes it upright.
struct Undeveloped {
  /// With nothing to do. Transparent samples become NaN, in a float copy.
  static Undeveloped plain(const std::shared_ptr<const Image>& image);
  static Undeveloped plain(std::shared_ptr<const StoredSamples> samples);

  std::shared_ptr<const StoredSamples> samples;
  /// Float and in memory, or null.
  std::shared_ptr<const StoredSamples> dark = nullptr;
  std::shared_ptr<const StoredSamples> flat = nullptr;
  float dark_gain = 1;
  /// By row.
  std::vector<Repair> repairs = {};
  ColourSteps colour = {};
  int orientation = 1;

  SensorLayout layout() const;
  /// Once developed. The type is an integer one if its samples stay whole numbers.
  Shape shape() const;
  bool is_plain() const {
    return !dark && !flat && colour.period == 0 && !colour.converts && orientation == 1;
  }
  /// The stored samples that developing `area` may read.
  Rect stored_for(const Rect& area) const;
  std::span<const Repair> repairs_in_rows(const Rect& stored) const;
  SampleSpan possible_samples() const;
};

/// A frame's way into a stack: developed, moved, levelled.
struct Preparation {
  std::shared_ptr<const Undeveloped> frame;
  std::optional<WarpPlan> warp = {};
  /// Takes the nearest sample in place of the spline, which is enough for comparing light.
  bool nearest = false;
  /// The noise that the warp left uneven is evened out.
  bool evens_noise = false;
  /// Empty, or one for each channel.
  std::vector<Adjustment> adjustments = {};
  /// Empty, or the nodes of a FieldGrid for each channel in turn, which is added after the adjustment.
  std::vector<float> field = {};
  /// Developed samples from `ceiling` up give way to these frames', and are then missing. See gives_way().
  std::vector<const Preparation*> witnesses = {};
  float ceiling = 0;
  /// Over the result: where the frame takes part, if not everywhere.
  Shared<Stencil> part = {};

  /// Without the levelling.
  Preparation unlevelled() const { return {frame, warp}; }
  bool changes_nothing() const {
    return frame->is_plain() && !warp && adjustments.empty() && witnesses.empty() && !part;
  }
  /// The part of the developed frame, and of the stored one, that preparing `area` may read. Either is empty
  /// if the frame covers none of it.
  Rect developed_for(const Rect& area) const;
  Rect stored_for(const Rect& area) const;
};

/// The widest that a piece of so many pixels should be, lest turned frames be read far beyond it.
int widest_piece(std::span<const Preparation* const> frames, std::int64_t pixels);

/// A frame's light in squares, row by row: for each channel in turn their means, and then their highest
/// samples.
struct SquareLights {
  int size = 1;
  /// As in SquareTotal::add().
  float least = 0;
  /// Float, with one channel more than the frame.
  Planes target;
};

/// The work on whole frames. Any number of threads may call it at once.
class Developer {
 public:
  virtual ~Developer() = default;

  /// Fills the samples of `result`, which is float. The frame has no witnesses, and evens out no noise.
  virtual void prepare(const Preparation& frame, Image& result, const std::stop_token& stop) = 0;
  /// Fills a float plane with the means of squares of `bin` pixels a side, of `gain` times the sum of the
  /// channels, without hot and dead pixels.
  virtual void reduce(const Undeveloped& frame, float gain, int bin, const Plane& target,
                      const std::stop_token& stop) = 0;
  virtual void measure(const Preparation& frame, const SquareLights& squares,
                       const std::stop_token& stop) = 0;
};

}  // namespace cairn
