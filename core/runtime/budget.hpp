#pragma once

#include <algorithm>

#include "core/image/shape.hpp"

namespace cairn {

/// The memory that a job may use, and every way in which it is divided. All amounts are in bytes.
struct Budget {
  std::int64_t bytes = 0;
  int threads = 1;

  Budget less(std::int64_t taken) const { return {bytes - taken, threads}; }
  bool holds(std::int64_t amount) const { return amount <= bytes; }
  /// How many pieces of work of this size may be under way.
  std::int64_t room_for(std::int64_t each) const { return bytes / std::max<std::int64_t>(each, 1); }

  /// For decoded frames that wait to be integrated: half of what integrating may leave.
  Budget for_cache(const Shape& frame) const {
    constexpr std::int64_t kIntegratingBytesPerSample = 32;
    return {std::max<std::int64_t>(bytes - kIntegratingBytesPerSample * frame.samples(), 0) / 2, threads};
  }

  /// For the sketches that are kept while frames are aligned. It is the share that tiles take afterwards.
  Budget for_sketches() const { return {bytes / 8, threads}; }

  /// What sketching a frame takes. Comparing two pictures takes twice as much.
  static std::int64_t to_sketch(const Shape& frame) {
    return std::min<std::int64_t>(32 << 20, 10 * frame.pixels());
  }

  /// What running totals leave for decoding.
  Budget beside_totals(const Shape& frame) const {
    return less(frame.samples() * (frame.type == SampleType::f32 ? 16 : 8));
  }

  /// Half is for decoding, and half for a group of frames and its extreme.
  Budget beside_extremes() const { return {bytes / 2, threads}; }
  std::int64_t extremes_at_once(const Shape& frame) const {
    return std::min<std::int64_t>(8, beside_extremes().room_for(frame.bytes()) - 1);
  }

  /// For frames that are held. The results, and an eighth for the combiner's tiles, come first.
  Budget for_store(std::int64_t results) const {
    return {std::max(bytes / 4, bytes - bytes / 8 - results), threads};
  }

  /// The part of a store's budget that decoding its frames takes: two frames on each thread, at most half.
  Budget for_decoding(std::int64_t frame_bytes) const {
    return {std::clamp<std::int64_t>(bytes / 2, 0, 2 * frame_bytes * (threads + 1)), threads};
  }
};

}  // namespace cairn
