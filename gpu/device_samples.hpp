#pragma once

#include <map>

#include "core/ops/stored_samples.hpp"
#include "gpu/queue.hpp"

namespace cairn::gpu {

/// Device memory that grows when it has to, and serves again and again.
class Workspace {
 public:
  /// What it held is lost. Throws OutOfMemory.
  std::byte* take(Queue& queue, std::int64_t bytes);
  std::int64_t bytes() const { return bytes_; }
  Planes over(Queue& queue, const Rect& area, int channels, SampleType type = SampleType::f32) {
    return Planes::packed(take(queue, byte_count(area.pixels() * channels, type)), area, channels, type);
  }

 private:
  Buffer memory_;
  std::int64_t bytes_ = 0;
};

/// Brings stored samples to the card. Those that will be read again cross the bus once, and stay while there
/// is room; of the others, only the part that is asked for is sent.
class DeviceSamples {
 public:
  using Part = std::pair<const StoredSamples*, Rect>;

  explicit DeviceSamples(Queue& queue) : queue_(queue) {}

  /// They cover `area`, and last until `room` serves again.
  Planes fetch(const StoredSamples& samples, const Rect& area, Workspace& room, const std::stop_token& stop);
  /// Sends these parts together, so that their files are read side by side. Without room, it sends none.
  void send_ahead(const std::vector<Part>& parts, const std::stop_token& stop);
  void release();

 private:
  using Transfer = std::pair<const StoredSamples*, Planes>;

  /// None if there is no room for them to stay.
  Planes resident(const StoredSamples& samples, const std::stop_token& stop);
  void send(const std::vector<Transfer>& transfers, const std::stop_token& stop);

  Queue& queue_;
  Workspace ahead_room_;
  std::map<const StoredSamples*, Planes> ahead_;
};

}  // namespace cairn::gpu
