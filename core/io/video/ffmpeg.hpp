#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>

#include "core/io/source_file.hpp"
#include "core/platform/shared_library.hpp"

namespace cairn::io {

/// FFmpeg's libraries. A distribution's bring a hundred others, so they are loaded for the first video.
struct Ffmpeg {
  platform::SharedLibrary util{"avutil", LIBAVUTIL_VERSION_MAJOR};
  platform::SharedLibrary codec{"avcodec", LIBAVCODEC_VERSION_MAJOR};
  platform::SharedLibrary format{"avformat", LIBAVFORMAT_VERSION_MAJOR};
  platform::SharedLibrary scale{"swscale", LIBSWSCALE_VERSION_MAJOR};

  CAIRN_IMPORT(util, av_dict_get);
  CAIRN_IMPORT(util, av_frame_alloc);
  CAIRN_IMPORT(util, av_frame_free);
  CAIRN_IMPORT(util, av_free);
  CAIRN_IMPORT(util, av_log_set_callback);
  CAIRN_IMPORT(util, av_malloc);
  CAIRN_IMPORT(util, av_pix_fmt_desc_get);
  CAIRN_IMPORT(util, av_strerror);
  CAIRN_IMPORT(codec, av_packet_alloc);
  CAIRN_IMPORT(codec, av_packet_free);
  CAIRN_IMPORT(codec, av_packet_unref);
  CAIRN_IMPORT(codec, avcodec_alloc_context3);
  CAIRN_IMPORT(codec, avcodec_descriptor_get);
  CAIRN_IMPORT(codec, avcodec_find_decoder);
  CAIRN_IMPORT(codec, avcodec_flush_buffers);
  CAIRN_IMPORT(codec, avcodec_free_context);
  CAIRN_IMPORT(codec, avcodec_get_class);
  CAIRN_IMPORT(codec, avcodec_get_name);
  CAIRN_IMPORT(codec, avcodec_open2);
  CAIRN_IMPORT(codec, avcodec_parameters_to_context);
  CAIRN_IMPORT(codec, avcodec_receive_frame);
  CAIRN_IMPORT(codec, avcodec_send_packet);
  CAIRN_IMPORT(format, av_find_input_format);
  CAIRN_IMPORT(format, av_read_frame);
  CAIRN_IMPORT(format, av_seek_frame);
  CAIRN_IMPORT(format, avformat_alloc_context);
  CAIRN_IMPORT(format, avformat_close_input);
  CAIRN_IMPORT(format, avformat_index_get_entries_count);
  CAIRN_IMPORT(format, avformat_index_get_entry);
  CAIRN_IMPORT(format, avformat_open_input);
  CAIRN_IMPORT(format, avio_alloc_context);
  CAIRN_IMPORT(format, avio_context_free);
  CAIRN_IMPORT(scale, sws_freeContext);
  CAIRN_IMPORT(scale, sws_getCachedContext);
  CAIRN_IMPORT(scale, sws_getCoefficients);
  CAIRN_IMPORT(scale, sws_scale);
  CAIRN_IMPORT(scale, sws_setColorspaceDetails);
};

/// Call this before ffmpeg(). It fails for the file if the libraries are missing.
void load_ffmpeg(const SourceFile& file);
const Ffmpeg& ffmpeg();

struct FreeFfmpeg {
  void operator()(AVFrame* frame) const { ffmpeg().av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { ffmpeg().av_packet_free(&packet); }
  void operator()(AVCodecContext* decoder) const { ffmpeg().avcodec_free_context(&decoder); }
  void operator()(AVFormatContext* demuxer) const { ffmpeg().avformat_close_input(&demuxer); }
  void operator()(SwsContext* converter) const { ffmpeg().sws_freeContext(converter); }
  void operator()(AVIOContext* input) const {
    ffmpeg().av_free(input->buffer);
    ffmpeg().avio_context_free(&input);
  }
};

template <class T>
using Owned = std::unique_ptr<T, FreeFfmpeg>;

template <class T>
Owned<T> allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return Owned<T>(pointer);
}

}  // namespace cairn::io
