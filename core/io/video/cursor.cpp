#include "core/io/video/cursor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

namespace cairn::io {
namespace {

/// Twice 8K video. Decoders allocate whatever size a stream claims.
constexpr std::int64_t kMostVideoPixels = 70'000'000;
/// Even a blank key frame takes a byte for this many pixels.
constexpr std::int64_t kBestVideoRatio = 50'000;
/// A nearer packet is reached by reading on.
constexpr std::int64_t kWorthSeeking = 1 << 18;

}  // namespace

VideoCursor::VideoCursor(const SourceFile& file, Container container, const std::vector<VideoPacket>& packets,
                         int threads)
    : file_(file), container_(container), packets_(packets), demuxer_(std::in_place, file, container) {
  const Ffmpeg& av = ffmpeg();
  const AVCodecParameters& coding = *demuxer_->stream().codecpar;
  const AVCodec* const codec = av.avcodec_find_decoder(coding.codec_id);
  if (codec == nullptr) {
    file.fail_unsupported(coding.codec_id == AV_CODEC_ID_NONE
                              ? "video in this coding"
                              : fmt::format("video coded as {}", av.avcodec_get_name(coding.codec_id)),
                          "Convert it first, for example with: ffmpeg -i VIDEO -c:v ffv1 VIDEO.mkv.");
  }
  const std::int64_t pixels = std::int64_t{coding.width} * coding.height;
  file.require_room_for(static_cast<double>(pixels), codec->id == AV_CODEC_ID_RAWVIDEO ? 8 : kBestVideoRatio);
  if (pixels > kMostVideoPixels) {
    file.fail(
        fmt::format("the video is {} × {}, over the limit of 70 megapixels", coding.width, coding.height),
        "Cut it into smaller parts.");
  }
  decoder_ = allocated(av.avcodec_alloc_context3(codec));
  if (av.avcodec_parameters_to_context(decoder_.get(), &coding) < 0) throw std::bad_alloc();
  decoder_->opaque = &failed_;
  decoder_->max_pixels = std::min(kMostVideoPixels, file.size() * kBestVideoRatio);
  decoder_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
  decoder_->thread_count = threads;
  // These two patch over damage, and with several frames under way do not tell which it was in.
  if (codec->id == AV_CODEC_ID_FFV1 || codec->id == AV_CODEC_ID_H264) decoder_->thread_type = FF_THREAD_SLICE;
  if (codec->id == AV_CODEC_ID_H264) {
    // It would also give up over the references that are rightly missing after a seek.
    decoder_->err_recognition = 0;
    // Otherwise it guesses how far pictures are reordered, and drops one when it was wrong.
    decoder_->strict_std_compliance = FF_COMPLIANCE_STRICT;
  }
  const int status = av.avcodec_open2(decoder_.get(), codec, nullptr);
  if (status == AVERROR(ENOMEM) || status == AVERROR(EAGAIN)) throw std::bad_alloc();
  if (status < 0) file.fail_damaged("the header of its video makes no sense");
}

AVPacket* VideoCursor::read_next_packet(const std::stop_token& stop) {
  const VideoPacket& wanted = packets_[next_packet_];
  const bool near = last_position_ < wanted.position && wanted.position - last_position_ < kWorthSeeking;
  const bool follows = next_packet_ > 0 && last_position_ == packets_[next_packet_ - 1].position;
  if (!near && !follows && demuxer_->seek(wanted.time)) last_position_ = -1;
  // A seek may land beyond its aim, or fail; the file's start never does.
  for (const bool afresh : {false, true}) {
    if (afresh) demuxer_.emplace(file_, container_);
    for (;;) {
      throw_if_cancelled(stop);
      AVPacket* const packet = demuxer_->next();
      last_position_ = packet != nullptr ? packet->pos : file_.size();
      if (packet == nullptr || last_position_ > wanted.position) break;
      if (last_position_ == wanted.position) return packet;
    }
  }
  file_.fail_damaged("its frames are not where its list says");
}

void VideoCursor::feed(const std::stop_token& stop) {
  AVPacket* packet = nullptr;
  if (next_packet_ < std::ssize(packets_)) {
    packet = read_next_packet(stop);
    // The decoder hands this number on to the packet's picture.
    packet->pts = packet->dts = next_packet_++;
  }
  drained_ = packet == nullptr;
  errno = 0;
  const int status = ffmpeg().avcodec_send_packet(decoder_.get(), packet);
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  if (failed_.exchange(false) || status < 0) note_failure();
}

void VideoCursor::note_failure() {
  // H.264's decoder calls a picture invalid if it has no memory for it.
  if (errno == ENOMEM) throw std::bad_alloc();
  // Each further thread works a packet ahead of the one whose outcome is told.
  const int ahead = (decoder_->active_thread_type & FF_THREAD_FRAME) != 0 ? decoder_->thread_count - 1 : 0;
  broken_.insert(std::max<std::int64_t>(next_packet_ - 1 - ahead, 0));
}

bool VideoCursor::rests_on_broken(std::int64_t packet) const {
  for (std::int64_t earlier = packet; earlier >= 0 && !broken_.empty(); --earlier) {
    if (broken_.contains(earlier) && (earlier == packet || !packets_[earlier].leads)) return true;
    if (packets_[earlier].key) break;
  }
  return false;
}

void VideoCursor::start_at(std::int64_t packet) {
  ffmpeg().avcodec_flush_buffers(decoder_.get());
  next_packet_ = packet;
  broken_.clear();
  failed_ = drained_ = false;
}

std::optional<VideoCursor::Picture> VideoCursor::next(const std::stop_token& stop) {
  // Each of a decoder's threads can hold one failure back.
  constexpr int kMostFailuresInARow = 64;
  Owned<AVFrame> frame = allocated(ffmpeg().av_frame_alloc());
  for (int failures = 0; failures < kMostFailuresInARow;) {
    errno = 0;
    const int status = ffmpeg().avcodec_receive_frame(decoder_.get(), frame.get());
    if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && drained_)) break;
    if (status == AVERROR(EAGAIN)) {
      feed(stop);
      failures = 0;
    } else if (status < 0 || frame->pts < 0 || frame->pts >= std::ssize(packets_)) {
      note_failure();
      ++failures;
    } else {
      const std::int64_t packet = frame->pts;
      if (failed_.exchange(false)) note_failure();
      if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0)
        broken_.insert(packet);
      return Picture{std::move(frame), packet, rests_on_broken(packet)};
    }
  }
  return std::nullopt;
}

}  // namespace cairn::io
