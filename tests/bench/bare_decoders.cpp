#include "tests/bench/bare_decoders.hpp"

#include <libheif/heif.h>

#include <array>
#include <vector>

#include "core/io/video/ffmpeg.hpp"

void bare_video(const std::filesystem::path& path) {
  using namespace cairn::io;
  AVFormatContext* opened = nullptr;
  if (avformat_open_input(&opened, path.c_str(), nullptr, nullptr) < 0) throw std::runtime_error("no video");
  const Owned<AVFormatContext> demuxer(opened);
  const AVCodecParameters* const coding = demuxer->streams[0]->codecpar;
  const auto decoder = allocated(avcodec_alloc_context3(avcodec_find_decoder(coding->codec_id)));
  avcodec_parameters_to_context(decoder.get(), coding);
  avcodec_open2(decoder.get(), nullptr, nullptr);
  const auto packet = allocated(av_packet_alloc());
  const auto frame = allocated(av_frame_alloc());
  Owned<SwsContext> converter;
  std::vector<std::uint8_t> pixels(std::size_t{3} * coding->width * (coding->height + 1));
  const std::array<std::uint8_t*, 4> planes{pixels.data()};
  const std::array<int, 4> pitches{3 * coding->width};
  for (bool more = true; more; av_packet_unref(packet.get())) {
    more = av_read_frame(demuxer.get(), packet.get()) >= 0;
    avcodec_send_packet(decoder.get(), more ? packet.get() : nullptr);
    while (avcodec_receive_frame(decoder.get(), frame.get()) == 0) {
      converter.reset(sws_getCachedContext(converter.release(), frame->width, frame->height, decoder->pix_fmt,
                                           frame->width, frame->height, AV_PIX_FMT_RGB24, SWS_BICUBIC,
                                           nullptr, nullptr, nullptr));
      sws_scale(converter.get(), frame->data, frame->linesize, 0, frame->height, planes.data(),
                pitches.data());
    }
  }
}

void bare_heif(const std::filesystem::path& path) {
  const std::unique_ptr<heif_context, decltype(&heif_context_free)> context(heif_context_alloc(),
                                                                            heif_context_free);
  heif_image_handle* handle = nullptr;
  heif_image* picture = nullptr;
  if (heif_context_read_from_file(context.get(), path.c_str(), nullptr).code != heif_error_Ok ||
      heif_context_get_primary_image_handle(context.get(), &handle).code != heif_error_Ok ||
      heif_decode_image(handle, &picture, heif_colorspace_RGB, heif_chroma_interleaved_RGB, nullptr).code !=
          heif_error_Ok)
    throw std::runtime_error("no HEIF picture");
  heif_image_release(picture);
  heif_image_handle_release(handle);
}
