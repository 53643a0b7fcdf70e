#include "core/io/video/pictures.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <cerrno>
#include "core/io/file_reader.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/icc.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *ffmpeg().av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool is_bayer(const AVPixFmtDescriptor& layout) {
  return (layout.flags & AV_PIX_FMT_FLAG_BAYER) != 0;
}

/// Capture programs store grey as a palette.
std::vector<std::uint8_t> grey_palette(const AVFrame& frame) {
  if (frame.format != AV_PIX_FMT_PAL8) return {};
  std::vector<std::uint8_t> greys(AVPALETTE_COUNT);
  for (std::size_t code = 0; code < greys.size(); ++code) {
    const std::uint8_t* const colour = frame.data[1] + 4 * code;
    if (colour[0] != colour[1] || colour[1] != colour[2]) return {};
    greys[code] = colour[0];
  }
  return greys;
}

Shape shape_of_picture(const AVFrame& frame, bool grey_palette) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const bool grey =
      grey_palette || is_bayer(layout) || (layout.nb_components < 3 && frame.format != AV_PIX_FMT_PAL8);
  const bool deep = is_bayer(layout) ? layout.comp[0].step > 1 : layout.comp[0].depth > 8;
  return {frame.width, frame.height, grey ? 1 : 3, deep ? SampleType::u16 : SampleType::u8};
}

/// As EXIF numbers them.
int orientation_of_stream(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
  const std::span notes(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data);
#else
  const std::span notes(stream.side_data, stream.nb_side_data);
#endif
  std::array<std::int32_t, 9> matrix{};
  const auto found = std::ranges::find(notes, AV_PKT_DATA_DISPLAYMATRIX, &AVPacketSideData::type);
  if (found == notes.end() || found->size < sizeof matrix) return 1;
  std::memcpy(matrix.data(), found->data, sizeof matrix);
  // A stored (x, y) is shown at (m0 x + m3 y, m1 x + m4 y).
  if (std::abs(std::int64_t{matrix[0]}) >= std::abs(std::int64_t{matrix[1]}))
    return matrix[0] >= 0 ? (matrix[4] >= 0 ? 1 : 4) : (matrix[4] >= 0 ? 2 : 3);
  return matrix[1] > 0 ? (matrix[3] > 0 ? 5 : 6) : (matrix[3] > 0 ? 8 : 7);
}

void read_camera(const AVFormatContext& container, Metadata& metadata) {
  const auto text = [&](const std::string& key) -> std::string {
    for (const char* prefix : {"com.apple.quicktime.", "com.android.", ""}) {
      if (const auto* entry = ffmpeg().av_dict_get(container.metadata, (prefix + key).c_str(), nullptr, 0))
        return entry->value;
    }
    return {};
  };
  // From "2024-12-31T23:59:59…".
  std::string taken =
      (text("creationdate").empty() ? text("creation_time") : text("creationdate")).substr(0, 19);
  std::ranges::replace(taken, '-', ':');
  std::ranges::replace(taken, 'T', ' ');
  Exif exif;
  exif.fill_gaps({text("make"), text("model"), taken});
  exif.store_in(metadata);
}

void copy_rows(const AVFrame& frame, const VideoIndex& index, Image& image) {
  const std::int64_t row_bytes = byte_count(image.width(), image.type());
  for (std::int64_t y = 0; y < image.height(); ++y)
    std::memcpy(image.bytes() + y * row_bytes, frame.data[0] + y * frame.linesize[0], row_bytes);
  if ((layout_of(frame).flags & AV_PIX_FMT_FLAG_BE) != 0)
    swap_bytes(image.bytes(), image.shape().pixels(), 2);
  if (index.greys.empty()) return;
  for (std::uint8_t& code : image.samples<std::uint8_t>()) code = index.greys[code];
}

}  // namespace

bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

void describe_pictures(const AVFrame& first, const Demuxer& demuxer, const SourceFile& file,
                       VideoIndex& index) {
  index.greys = grey_palette(first);
  const Shape shape = shape_of_picture(first, !index.greys.empty());
  index.stored = file.checked_shape(shape.width, shape.height, shape.channels, shape.type);
  Metadata& metadata = index.metadata;
  metadata.turned_by = index.orientation = orientation_of_stream(demuxer.stream());
  if (const AVPixFmtDescriptor& layout = layout_of(first); is_bayer(layout)) {
    // Its name is such as "bayer_rggb8". A mosaic stays as its sensor lies.
    metadata.mosaic = parse_mosaic(upper_case(std::string_view(layout.name).substr(6, 4)));
    metadata.turned_by = index.orientation = 1;
  }
  read_camera(demuxer.container(), metadata);
  metadata.icc_profile = profile_for_code_points(first.color_primaries, first.color_trc, shape.channels);
  if (is_high_dynamic_range(first.color_trc)) index.warnings.emplace_back(kHighDynamicRange);
  if (is_interlaced(first) && demuxer.stream().codecpar->codec_id != AV_CODEC_ID_FFV1)
    index.warnings.emplace_back("the video is interlaced, so whatever moves is combed in each frame.");
}

std::optional<Image> PictureConverter::convert(const AVFrame& frame, const VideoIndex& index) {
  if (shape_of_picture(frame, !index.greys.empty()) != index.stored) return std::nullopt;
  Image image(index.stored);
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const bool whole_samples = layout.nb_components == 1 && layout.comp[0].depth % 8 == 0;
  if (image.channels() == 1 && (is_bayer(layout) || whole_samples)) {
    copy_rows(frame, index, image);
    return image;
  }

  const Ffmpeg& av = ffmpeg();
  const bool deep = image.type() == SampleType::u16;
  const AVPixelFormat wanted = image.channels() == 1 ? (deep ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_GRAY8)
                                                     : (deep ? AV_PIX_FMT_RGB48LE : AV_PIX_FMT_RGB24);
  const std::array setup{frame.format, static_cast<int>(frame.colorspace),
                         static_cast<int>(frame.color_range)};
  if (!context_ || setup != setup_) {
    errno = 0;
    context_.reset(av.sws_getCachedContext(nullptr, frame.width, frame.height,
                                           static_cast<AVPixelFormat>(frame.format), frame.width,
                                           frame.height, wanted, SWS_BICUBIC, nullptr, nullptr, nullptr));
    if (!context_ && errno == ENOMEM) throw std::bad_alloc();
    if (!context_) return std::nullopt;
    setup_ = setup;
    const bool full_range = frame.color_range == AVCOL_RANGE_JPEG || layout.nb_components < 3 ||
                            std::string_view(layout.name).starts_with("yuvj");
    const int* const matrix = av.sws_getCoefficients(frame.colorspace);
    constexpr int kOne = 1 << 16;
    av.sws_setColorspaceDetails(context_.get(), matrix, full_range ? 1 : 0, matrix, 1, 0, kOne, kOne);
  }
  // Its vector code writes whole blocks of pixels.
  constexpr int kBlock = 64;
  const auto pitch = static_cast<int>(
      byte_count(std::int64_t{frame.width / kBlock + 1} * kBlock * image.channels(), image.type()));
  pixels_.resize(std::size_t{1} * pitch * (frame.height + 1));
  const std::array<std::uint8_t*, 4> planes{reinterpret_cast<std::uint8_t*>(pixels_.data())};
  const std::array<int, 4> pitches{pitch};
  if (av.sws_scale(context_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
                   pitches.data()) < 0)
    return std::nullopt;
  for (std::int64_t y = 0; y < image.height(); ++y)
    store_pixels(pixels_.data() + y * pitch, image.width(), image, y * image.width());
  return image;
}

}  // namespace cairn::io
