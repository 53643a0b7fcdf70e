#pragma once

#include <atomic>
#include <cstdint>

namespace cairn::platform {

/// The costly work that this process has done, so that tests can hold that none is done twice. The counts
/// only grow: compare them before and after a job.
struct Counters {
  /// Frames given to a decoder, whether or not it succeeded.
  std::atomic<std::int64_t> decodes = 0;
  /// Pictures that video decoders gave, wanted or passed on the way.
  std::atomic<std::int64_t> video_pictures = 0;
  /// Frames measured for screening or aligning.
  std::atomic<std::int64_t> sketches = 0;
  /// Samples taken straight from uncompressed files, which are not decodes.
  std::atomic<std::int64_t> bytes_read_in_place = 0;
  /// To and from any GPU, tables and self-tests included.
  std::atomic<std::int64_t> bytes_uploaded = 0;
  std::atomic<std::int64_t> bytes_downloaded = 0;
};

Counters& counters();

/// Relaxed, since no other memory depends on a count.
inline void add_to(std::atomic<std::int64_t>& counter, std::int64_t amount = 1) {
  counter.fetch_add(amount, std::memory_order_relaxed);
}

}  // namespace cairn::platform
