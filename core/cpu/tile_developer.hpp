#pragma once

#include <map>
#include <vector>

#include "core/ops/preparation.hpp"

namespace cairn::cpu {

/// Float planes whose memory serves again and again. Vector loops may read a little beyond their end.
class Scratchpad {
 public:
  /// What it held is lost.
  Planes over(const Rect& area, int channels);

 private:
  std::vector<float> floats_;
};

/// Stored samples that have been read ahead, for all threads.
using SharedWindows = std::map<const StoredSamples*, StoredWindow>;

/// Calibrates, demosaics and turns parts of frames. One thread may use it at a time.
class TileDeveloper {
 public:
  explicit TileDeveloper(const SharedWindows* shared = nullptr) : shared_(shared) {}

  /// Reads that part now, so that the smaller ones within it need no read of their own.
  const Planes& fetch(const Undeveloped& frame, const Rect& stored);
  /// Fills float planes, which lie within the upright frame.
  void develop(const Undeveloped& frame, const Planes& target);
  /// The same in memory of its own, which lasts until the next call.
  Planes develop(const Undeveloped& frame, const Rect& area);

 private:
  struct Sensor;

  void develop_as_stored(const Sensor& sensor, const Planes& target);
  Planes balance(const Sensor& sensor, const Rect& area);
  void demosaic(const Sensor& sensor, const Planes& target);

  const SharedWindows* shared_;
  StoredWindow own_;
  /// Keeps the window's samples, so that no others can take their address.
  std::shared_ptr<const StoredSamples> own_samples_;
  Scratchpad mosaic_;
  Scratchpad greens_;
  Scratchpad unturned_;
  Scratchpad developed_;
  std::vector<Spot> holes_;
};

/// From float planes to planes of any type, over the same area. NaN becomes 0 in an integer type.
void narrow(const Planes& floats, const Planes& target);

/// All of a frame, on all cores. An integer result has no alpha.
Image develop_whole(const Undeveloped& frame, const std::stop_token& stop);

}  // namespace cairn::cpu
