#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <vector>

#include "core/io/video/demuxer.hpp"

namespace cairn::io {

/// One packet of a stream. Its place in the file tells it from the others.
struct VideoPacket {
  std::int64_t position;
  /// What to seek to for it.
  std::int64_t time;
  /// Decoding can start here.
  bool key;
  /// It is shown before the key frame that it follows, so none after that is built on it.
  bool leads = false;
};

/// Decodes a stream's packets in their order, from any key frame on.
class VideoCursor {
 public:
  struct Picture {
    Owned<AVFrame> frame;
    /// The packet that it came from.
    std::int64_t packet;
    /// It, or one that it may be built on, could not be decoded whole.
    bool damaged;
  };

  /// The file and the packets must outlive it.
  VideoCursor(const SourceFile& file, Container container, const std::vector<VideoPacket>& packets,
              int threads);

  void start_at(std::int64_t packet);
  /// In display order. Nothing at the end. Throws Cancelled, after which it can go on.
  std::optional<Picture> next(const std::stop_token& stop);
  /// Whether pictures may come in another order than their packets. It is known after the first.
  bool reorders() const { return decoder_->has_b_frames > 0; }

 private:
  AVPacket* read_next_packet(const std::stop_token& stop);
  void note_failure();
  bool rests_on_broken(std::int64_t packet) const;
  void feed(const std::stop_token& stop);

  const SourceFile& file_;
  Container container_;
  const std::vector<VideoPacket>& packets_;
  std::optional<Demuxer> demuxer_;
  /// FFmpeg's threads may set it.
  std::atomic<bool> failed_ = false;
  Owned<AVCodecContext> decoder_;
  std::int64_t next_packet_ = 0;
  std::int64_t last_position_ = -1;
  std::set<std::int64_t> broken_;
  bool drained_ = false;
};

}  // namespace cairn::io
