#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "core/image/image.hpp"
#include "core/ops/rejection_maths.hpp"
#include "core/ops/stack_settings.hpp"

namespace cairn {

struct Preparation;

/// Frames of one size that can be read in parts, by any number of threads at once. Only NaN is missing.
class FrameSet {
 public:
  virtual ~FrameSet() = default;

  /// As the frames are read.
  virtual Shape shape() const = 0;
  virtual int size() const = 0;
  /// Differs between sets, and changes whenever reading a frame would give other samples than before.
  virtual std::uint64_t revision() const = 0;
  /// Whether reading is quicker from the bottom row up.
  virtual bool reads_upward() const { return false; }

  /// Writes each channel's samples over `area` without padding, the channels `pitch` samples apart.
  virtual void read(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const = 0;
  /// The whole frame, if it is in memory just as read() would give it.
  virtual const Image* in_memory(int /*frame*/) const { return nullptr; }
  /// Set if read() has to prepare the samples. A back end then does so itself, which is quicker.
  virtual const Preparation* preparation(int /*frame*/) const { return nullptr; }
  /// The host memory that a back end may take for parts of the frames.
  virtual std::int64_t room() const { return 0; }
};

/// How to make one image of a set's frames.
struct Combination {
  /// Any but focus.
  StackMethod method = StackMethod::mean;
  /// The frames that take part, in order; at least one.
  std::vector<int> frames;
  /// The part of the frames that the result covers. Nothing outside it is looked at.
  Rect area;
  Rejection rejection = {};
  /// Empty, or one above 0 for each of `frames`. They weigh the mean and what a rejecting method keeps.
  std::vector<float> weights = {};
  /// For robust, one for each channel.
  std::vector<NoiseFloor> floors = {};
  Rescale rescale = {};
};

/// Where a combination goes. The images have the size of its area.
struct Combined {
  /// Of any type. An integer image gets alpha if samples are missing.
  Image* image = nullptr;
  /// Null, or one 16-bit channel for the share of frames that a rejecting method dropped at each pixel.
  Image* shares = nullptr;
  /// Empty, or a count of rejected samples for each frame that takes part. It and the tally are added to.
  std::vector<std::int64_t> rejected = {};
  Tally<std::int64_t> tally = {};
  /// Told the share that is done, now and then, by one thread at a time.
  std::function<void(double)> progress = {};
};

/// Combines frames tile by tile, in memory that does not grow with their size. One thread may use it at a
/// time.
class Combiner {
 public:
  virtual ~Combiner() = default;

  /// Keeps `area` of the set's frames on the device, with room for `capacity`, and sends only those that are
  /// new since the last call. False if they do not fit, or there is no device; combine() works either way.
  /// The CPU keeps what it prepares from then on, as far as the set's room allows.
  virtual bool hold(const FrameSet& /*frames*/, const Rect& /*area*/, int /*capacity*/,
                    const std::stop_token& /*stop*/) {
    return false;
  }

  /// Fills `part` of the result, given in the frames' coordinates.
  virtual void combine(const FrameSet& frames, const Combination& combination, const Rect& part,
                       Combined& into, const std::stop_token& stop) = 0;
};

}  // namespace cairn
