#include "core/io/video/demuxer.hpp"

#include <fmt/core.h>

#include <utility>

namespace cairn::io {
namespace {

constexpr int kInputBufferBytes = 1 << 16;

const char* demuxer_name(Container container) {
  return container == Container::avi ? "avi" : container == Container::matroska ? "matroska" : "mov";
}

}  // namespace

Demuxer::Demuxer(const SourceFile& file, Container container) : file_(file) {
  const Ffmpeg& av = ffmpeg();
  packet_ = allocated(av.av_packet_alloc());
  auto* const buffer = static_cast<unsigned char*>(av.av_malloc(kInputBufferBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  input_ = allocated(av.avio_alloc_context(buffer, kInputBufferBytes, 0, this, on_read, nullptr, on_seek));
  AVFormatContext* context = allocated(av.avformat_alloc_context()).release();
  context->pb = input_.get();
  context->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
    return AVERROR(EPERM);
  };
  // On failure this frees the context.
  const int status =
      av.avformat_open_input(&context, "", av.av_find_input_format(demuxer_name(container)), nullptr);
  context_.reset(context);
  if (read_failure_) std::rethrow_exception(read_failure_);
  if (status < 0) {
    const double promised = promised_size(file, container);
    if (promised > static_cast<double>(file.size())) {
      file.fail_cut(fmt::format("at {} %, before its list of frames",
                                static_cast<int>(100 * static_cast<double>(file.size()) / promised)));
    }
    file.fail_damaged("its list of frames is missing or makes no sense");
  }
  pick_stream();
}

/// The largest, since the others are previews.
void Demuxer::pick_stream() {
  const auto area = [](const AVStream* one) {
    return std::int64_t{one->codecpar->width} * one->codecpar->height;
  };
  for (AVStream* one : std::span(context_->streams, context_->nb_streams)) {
    one->discard = AVDISCARD_ALL;
    if (one->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        (one->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 &&
        (stream_ == nullptr || area(one) > area(stream_)))
      stream_ = one;
  }
  if (stream_ == nullptr) file_.fail("the file holds no video", "Choose a file with pictures in it.");
  stream_->discard = AVDISCARD_DEFAULT;
}

AVPacket* Demuxer::next() {
  for (;;) {
    ffmpeg().av_packet_unref(packet_.get());
    const int status = ffmpeg().av_read_frame(context_.get(), packet_.get());
    if (read_failure_) std::rethrow_exception(std::exchange(read_failure_, nullptr));
    if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (status < 0) return nullptr;
    if (packet_->stream_index == stream_->index && packet_->size > 0) return packet_.get();
  }
}

bool Demuxer::seek(std::int64_t time) {
  return time != AV_NOPTS_VALUE &&
         ffmpeg().av_seek_frame(context_.get(), stream_->index, time, AVSEEK_FLAG_BACKWARD) >= 0;
}

int Demuxer::on_read(void* self, std::uint8_t* bytes, int count) {
  Demuxer& demuxer = *static_cast<Demuxer*>(self);
  try {
    const auto done = static_cast<int>(
        demuxer.file_.read_some(demuxer.position_, std::as_writable_bytes(std::span(bytes, count))));
    // A file that has shrunk would pass for one that ends here.
    if (done == 0) demuxer.file_.require_unchanged();
    demuxer.position_ += done;
    return done > 0 ? done : AVERROR_EOF;
  } catch (...) {
    demuxer.read_failure_ = std::current_exception();
    return AVERROR(EIO);
  }
}

std::int64_t Demuxer::on_seek(void* self, std::int64_t offset, int whence) {
  Demuxer& demuxer = *static_cast<Demuxer*>(self);
  if ((whence & AVSEEK_SIZE) != 0) return demuxer.file_.size();
  // FFmpeg turns the other kinds of move into this one.
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  return demuxer.position_ = offset;
}

}  // namespace cairn::io
