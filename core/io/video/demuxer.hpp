#pragma once

#include <exception>

#include "core/io/formats/containers.hpp"
#include "core/io/video/ffmpeg.hpp"

namespace cairn::io {

/// The packets of a file's video stream. FFmpeg sees only this one file, and can open nothing that it names.
class Demuxer {
 public:
  Demuxer(const SourceFile& file, Container container);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  const AVFormatContext& container() const { return *context_; }
  AVStream& stream() const { return *stream_; }

  /// Null at the end. It lasts until the next call.
  AVPacket* next();
  /// Goes to a key frame at or before that time, if it can.
  bool seek(std::int64_t time);

 private:
  static int on_read(void* self, std::uint8_t* bytes, int count);
  static std::int64_t on_seek(void* self, std::int64_t offset, int whence);
  void pick_stream();

  const SourceFile& file_;
  std::int64_t position_ = 0;
  std::exception_ptr read_failure_;
  Owned<AVIOContext> input_;
  Owned<AVFormatContext> context_;
  Owned<AVPacket> packet_;
  AVStream* stream_ = nullptr;
};

}  // namespace cairn::io
