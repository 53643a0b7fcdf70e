#pragma once

#include <memory>
#include <string>

#include "core/align/fit.hpp"
#include "core/align/sketch.hpp"

namespace cairn::align {

/// A frame that is this close to the reference, in pixels, is better left as it is than interpolated.
inline constexpr double kCloseEnough = 0.1;

/// How one frame lies on another.
struct Match {
  /// From the frame to the reference. It is set only if the frames then agree.
  std::optional<Transform> transform = {};
  /// Otherwise why not, as a phrase about the frame.
  std::string failure = {};
  /// Up to 1: the share of stars that meet, or the mean correlation of detail.
  double agreement = 0;
  /// How much finer one frame's detail is than the other's in a typical place: 0 for the same focus, and
  /// above about 0.2 within a focus bracket. It is 0 for stars.
  double focus_change = 0;
  /// Only the frames' outlines agree, and not their detail.
  bool rough = false;
  /// It failed because a shift cannot undo how the frame lies.
  bool turned = false;
};

/// `method` is shift, stars or features. Both frames have one size. The result is the same every time.
Match match_frames(const Sketch& reference, const Sketch& frame, Alignment method,
                   const std::stop_token& stop = {});

class Patches;

/// Finds a shift, if one brings all parts of a frame within a few pixels of the reference. That is quick, and
/// near enough for a flow to go on from. Any number of threads may share it.
class LooseMatcher {
 public:
  /// The reference must outlive it.
  explicit LooseMatcher(const Sketch& reference);

  std::optional<Match> match(const Sketch& frame) const;

 private:
  const Sketch& reference_;
  std::size_t index_;
  std::shared_ptr<const Patches> patches_;
};

/// How far the transform moves the corner that it moves most.
double largest_movement(const Transform& transform, int width, int height);

}  // namespace cairn::align
