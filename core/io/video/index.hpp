#pragma once

#include "core/io/video/cursor.hpp"

namespace cairn::io {

/// Which frames a video has and how each is reached, with what its header says of them.
struct VideoIndex {
  Container container = Container::avi;
  std::vector<VideoPacket> packets;
  /// For each packet the frame that it shows, or −1.
  std::vector<std::int64_t> frame_of;
  /// For each frame the packet from which to decode.
  std::vector<std::int64_t> start_of;
  /// Every frame stands alone.
  bool all_keys = false;

  /// Before turning.
  Shape stored;
  int orientation = 1;
  Metadata metadata;
  /// The grey of each code, if the frames have a palette of greys.
  std::vector<std::uint8_t> greys;
  std::vector<std::string> warnings;
};

/// Goes through the file, unless that has been done lately.
std::shared_ptr<const VideoIndex> index_video(const SourceFile& file);

}  // namespace cairn::io
