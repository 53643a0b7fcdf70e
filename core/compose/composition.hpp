#pragma once

#include "core/align/raster.hpp"
#include "core/stack/levelling.hpp"

namespace cairn {

/// Held and levelled frames, for a result that takes more than one pass over them. The passes run on the
/// job's device; what joins them runs on the host. All images are float, cover the plan's area and are in the
/// frames' units, unless they say otherwise.
struct Composition {
  const Recipe& recipe;
  const Integration& work;
  HeldFrames& held;
  const Levelled& levelled;
  Findings& findings;

  const std::vector<Frame>& frames() const { return levelled.admission.frames(); }
  int slot(std::size_t frame) const { return levelled.combination.frames[frame]; }
  const Preparation& preparation(std::size_t frame) const { return held.store.frame(slot(frame)); }
  const Rect& area() const { return work.plan.area; }
  int channels() const { return work.plan.shape.channels; }
  const std::stop_token& stop() const { return work.runtime.stop(); }

  /// Its place among the frames, if it takes part.
  std::optional<std::size_t> reference() const;

  /// The stack that the recipe's method gives.
  Integrated plain_stack() const;
  /// A result with all but its samples.
  Integrated holding(Image image) const;
  /// The frames as they are held, without the rest, for a stack of their own.
  Store restacked(const std::function<void(std::size_t frame, Preparation&)>& change) const;
  /// Of a set with one frame for each of these. `noisy` is the store that says how noisy they are.
  Image combined(const FrameSet& set, const Store& noisy, StackMethod method) const;
  /// That part of a frame, in the reference's coordinates. It may be bent, but takes part everywhere.
  Image read(std::size_t frame, const Rect& part) const { return read(preparation(frame), part); }
  Image read(Preparation own, const Rect& part) const;
  /// Calls work(y) for the rows of the area, counted from 0, on all cores.
  void each_row(const std::function<void(int)>& work) const;
};

/// The mean of the channels. What is missing becomes `instead`.
align::Raster luminance_of(const Image& image, float instead);
align::Raster channel_of(const Image& image, int channel);

}  // namespace cairn
