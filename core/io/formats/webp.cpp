#include <webp/decode.h>

#include <algorithm>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/pixels.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::int64_t kChunkHeaderSize = 8;
constexpr std::int64_t kFirstChunk = 12;
/// Enough for the size, in each of the three kinds of first chunk.
constexpr std::int64_t kFeaturesSize = 30;
constexpr std::int64_t kLargestWebpMetadata = 16 << 20;
constexpr int kMaxChunks = 64;

/// About as many as are decoded between two looks at the stop token.
constexpr std::int64_t kPixelsAtOnce = 1 << 19;

const std::uint8_t* octets(const void* bytes) {
  return static_cast<const std::uint8_t*>(bytes);
}

class WebpReader : public FileReader {
 public:
  explicit WebpReader(SourceFile file) : FileReader(std::move(file)) {
    const std::string head = file_.read_some(0, kFeaturesSize);
    end_ = kChunkHeaderSize + number_at<std::uint32_t>(head, 4);
    file_.require_size(static_cast<double>(end_));
    WebPBitstreamFeatures features{};
    check(WebPGetFeatures(octets(head.data()), head.size(), &features));
    if (features.has_animation != 0)
      file_.fail_unsupported("animated WebP files",
                             "Split it into frames first, for example with anim_dump.");
    stored_ = file_.checked_shape(features.width, features.height, 3, SampleType::u8);
    read_metadata();
    describe_file("WebP", upright_shape(stored_, orientation_));
  }

 private:
  void check(VP8StatusCode status) const {
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status != VP8_STATUS_OK) file_.fail_damaged("its WebP data cannot be decoded");
  }

  /// libwebp's demuxer would need the whole file in memory for this.
  void read_metadata() {
    std::int64_t at = kFirstChunk;
    for (int chunk = 0; chunk < kMaxChunks && at + kChunkHeaderSize <= end_; ++chunk) {
      const std::string header = file_.read_some(at, kChunkHeaderSize);
      const std::int64_t size = number_at<std::uint32_t>(header, 4);
      at += kChunkHeaderSize;
      if (header.starts_with("ICCP") && size <= kLargestWebpMetadata) {
        const std::string profile = file_.read_some(at, size);
        info_.metadata.icc_profile.assign(profile.begin(), profile.end());
      }
      if (header.starts_with("EXIF") && size <= kLargestWebpMetadata)
        info_.metadata.turned_by = orientation_ = read_exif(file_.read_some(at, size), info_.metadata);
      if (header.starts_with("XMP ") && size <= kLargestWebpMetadata)
        info_.metadata.xmp_description = description_in_xmp(file_.read_some(at, size));
      at += size + size % 2;
    }
  }

  Image decode(std::int64_t, const Warn&, const std::stop_token& stop) override {
    const platform::Bytes data = platform::allocate_bytes(end_);
    file_.read(0, std::span(data.get(), end_), stop);
    WebPDecoderConfig config;
    if (WebPInitDecoderConfig(&config) == 0)
      throw Error("libwebp is not the version that Cairn was built for");
    check(WebPGetFeatures(octets(data.get()), end_, &config.input));
    if (config.input.width != stored_.width || config.input.height != stored_.height)
      check(VP8_STATUS_BITSTREAM_ERROR);
    const bool alpha = config.input.has_alpha != 0;
    const std::int64_t row_bytes = stored_.width * (alpha ? 4 : 3);
    const platform::Bytes pixels = platform::allocate_bytes(row_bytes * stored_.height);
    config.output.colorspace = alpha ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = {reinterpret_cast<std::uint8_t*>(pixels.get()), static_cast<int>(row_bytes),
                            static_cast<std::size_t>(row_bytes * stored_.height)};
    decode_in_steps(data.get(), config, stop);
    Image image(stored_);
    if (alpha) image.add_alpha();
    store_all_pixels(pixels.get(), image, stop);
    return upright(std::move(image), orientation_, stop);
  }

  /// libwebp cannot be interrupted, but it pauses where the data that it was shown ends.
  void decode_in_steps(const std::byte* data, WebPDecoderConfig& config, const std::stop_token& stop) const {
    const std::unique_ptr<WebPIDecoder, decltype(&WebPIDelete)> decoder(WebPIDecode(nullptr, 0, &config),
                                                                        WebPIDelete);
    if (!decoder) throw std::bad_alloc();
    const std::int64_t step = divide_rounding_up(end_ * kPixelsAtOnce, stored_.pixels());
    VP8StatusCode status = VP8_STATUS_SUSPENDED;
    for (std::int64_t shown = 0; shown < end_ && status == VP8_STATUS_SUSPENDED;) {
      throw_if_cancelled(stop);
      shown = std::min(shown + step, end_);
      status = WebPIUpdate(decoder.get(), octets(data), shown);
    }
    check(status);
  }

  std::int64_t end_ = 0;
  Shape stored_;
  int orientation_ = 1;
};

bool is_webp(std::string_view head, const SourceFile& /*file*/) {
  return head.starts_with("RIFF") && has_at(head, 8, "WEBP");
}

}  // namespace

constinit const Format kWebpFormat{
    .name = "WebP",
    .extensions = "webp",
    .recognises = is_webp,
    .open = open_with<WebpReader>,
};

}  // namespace cairn::io
