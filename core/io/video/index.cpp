#include "core/io/video/index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/io/file_memo.hpp"
#include "core/io/video/pictures.hpp"

namespace cairn::io {
namespace {

/// MPEG-4 marks a repeated frame with a packet of this size at most, which gives no picture.
constexpr int kPlaceholderBytes = 8;

struct PacketList {
  std::vector<VideoPacket> packets;
  /// When each is shown; nothing for one that an edit has cut away.
  std::vector<std::optional<std::int64_t>> shown_at;
  /// Whether a packet may give no picture.
  bool irregular = false;
};

/// A planet's capture can be many gigabytes of frames that each stand alone, and need not be read through.
std::optional<PacketList> listed_by_header(const Demuxer& demuxer, const SourceFile& file) {
  AVStream& stream = demuxer.stream();
  const AVCodecDescriptor* const codec = ffmpeg().avcodec_descriptor_get(stream.codecpar->codec_id);
  const int count = ffmpeg().avformat_index_get_entries_count(&stream);
  if (codec == nullptr || (codec->props & AV_CODEC_PROP_INTRA_ONLY) == 0 || codec->id == AV_CODEC_ID_FFV1 ||
      count == 0 || count != stream.nb_frames)
    return std::nullopt;
  constexpr std::int64_t kChunkHeaderBytes = 8;
  PacketList list;
  for (int i = 0; i < count; ++i) {
    const AVIndexEntry& entry = *ffmpeg().avformat_index_get_entry(&stream, i);
    if (entry.size <= 0 || entry.pos < 0 || entry.pos > file.size() - entry.size - kChunkHeaderBytes)
      return std::nullopt;
    list.packets.push_back({entry.pos + kChunkHeaderBytes, entry.timestamp, true});
    list.shown_at.emplace_back(entry.timestamp);
  }
  return list;
}

PacketList read_through(Demuxer& demuxer, const SourceFile& file) {
  PacketList list;
  while (const AVPacket* packet = demuxer.next()) {
    // The last one of a cut file.
    if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0) break;
    if (packet->pos <= (list.packets.empty() ? -1 : list.packets.back().position))
      file.fail_unsupported("video whose frames lie in this order",
                            "Copy it with: ffmpeg -i VIDEO -c copy OUT.mkv.");
    const std::int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    list.packets.push_back({packet->pos, time, (packet->flags & AV_PKT_FLAG_KEY) != 0});
    list.shown_at.push_back((packet->flags & AV_PKT_FLAG_DISCARD) != 0 ? std::nullopt : std::optional(time));
    list.irregular |= time == AV_NOPTS_VALUE || (packet->size <= kPlaceholderBytes &&
                                                 demuxer.stream().codecpar->codec_id == AV_CODEC_ID_MPEG4);
    if (std::ssize(list.packets) > 2 * kMaxFrames) file.checked_axes(1, std::ssize(list.packets));
  }
  list.irregular |= !list.packets.empty() && !list.packets.front().key;
  return list;
}

std::vector<std::int64_t> in_order_of_time(const PacketList& list) {
  std::vector<std::int64_t> order(list.packets.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::int64_t packet) { return !list.shown_at[packet]; });
  std::ranges::stable_sort(order, {}, [&](std::int64_t packet) { return list.shown_at[packet]; });
  return order;
}

void number_frames(const std::vector<std::int64_t>& order, VideoIndex& index) {
  index.frame_of.assign(index.packets.size(), -1);
  for (std::int64_t frame = 0; frame < std::ssize(order); ++frame) index.frame_of[order[frame]] = frame;
  std::vector<std::int64_t> keys{0};
  for (std::int64_t packet = 1; packet < std::ssize(index.packets); ++packet) {
    if (index.packets[packet].key) keys.push_back(packet);
  }
  index.all_keys = keys.size() == index.packets.size();
  for (std::int64_t frame = 0; frame < std::ssize(order); ++frame) {
    auto key = std::ranges::upper_bound(keys, order[frame]) - 1;
    index.packets[order[frame]].leads = index.frame_of[*key] > frame;
    // A frame that is shown before its key frame also draws on the group before.
    while (key != keys.begin() && index.frame_of[*key] > frame) --key;
    index.start_of.push_back(*key);
  }
}

std::optional<double> usual_interval(const PacketList& list, AVRational time_base) {
  std::vector<double> steps;
  const std::vector<std::int64_t> order = in_order_of_time(list);
  const auto seconds = [&](std::size_t frame) {
    return static_cast<double>(list.packets[order[frame]].time) * av_q2d(time_base);
  };
  if (order.size() < 2 || list.packets[order.front()].time == AV_NOPTS_VALUE) return std::nullopt;
  const double interval = (seconds(order.size() - 1) - seconds(0)) / static_cast<double>(order.size() - 1);
  return interval > 0 ? std::optional(interval) : std::nullopt;
}

VideoIndex make_index(const SourceFile& file) {
  VideoIndex index;
  index.container = container_of(file.read_some(0, 64)).value_or(Container::avi);
  const double promised = promised_size(file, index.container);
  const bool cut = promised > static_cast<double>(file.size() + 1);
  Demuxer demuxer(file, index.container);
  // Made first, since it refuses sizes that would be costly to read.
  VideoCursor cursor(file, index.container, index.packets, 1);
  std::optional<PacketList> list =
      index.container == Container::avi && !cut ? listed_by_header(demuxer, file) : std::nullopt;
  if (!list) list = read_through(demuxer, file);
  index.packets = list->packets;

  std::optional<VideoCursor::Picture> picture = cursor.next({});
  if (!picture && cut) file.fail_cut("before its first frame is whole");
  if (!picture) file.fail_damaged("none of its frames can be decoded");
  describe_pictures(*picture->frame, demuxer, file, index);

  std::vector<std::int64_t> order = in_order_of_time(*list);
  const bool in_fields = cursor.reorders() && is_interlaced(*picture->frame);
  // AVI gives no times of display, so only the decoder knows the order.
  if (list->irregular || in_fields || (cursor.reorders() && index.container == Container::avi)) {
    std::vector<bool> seen(index.packets.size());
    for (order.clear(); picture; picture = cursor.next({})) {
      if (!seen[picture->packet]) order.push_back(picture->packet);
      seen[picture->packet] = true;
    }
  }
  file.checked_axes(1, std::ssize(order));
  number_frames(order, index);
  index.metadata.frame_interval_seconds = usual_interval(*list, demuxer.stream().time_base);
  if (cut) {
    index.warnings.push_back(fmt::format("the file ends early, at {} %. Its {} whole frames are used.",
                                         static_cast<int>(100 * static_cast<double>(file.size()) / promised),
                                         order.size()));
  }
  return index;
}

}  // namespace

std::shared_ptr<const VideoIndex> index_video(const SourceFile& file) {
  constexpr std::size_t kVideosRemembered = 32;
  static FileMemo<const VideoIndex> indices(kVideosRemembered);
  load_ffmpeg(file);
  return indices.of(file, [&] { return std::make_shared<const VideoIndex>(make_index(file)); });
}

}  // namespace cairn::io
