#include <algorithm>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/formats/tiff_page.hpp"
#include "core/io/formats/tiff_samples.hpp"
#include "core/io/interleave.hpp"
#include "core/io/pieces.hpp"
#include "core/io/pixels.hpp"

namespace cairn::io {
namespace {

/// The general codecs, which take a predictor and can stop anywhere.
bool is_stream_codec(int compression) {
  constexpr std::array kCodecs{COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE,
                               COMPRESSION_ZSTD, COMPRESSION_LZMA};
  return std::ranges::count(kCodecs, compression) > 0;
}

/// A whole strip decodes faster than its rows do, but cannot be cancelled on the way.
bool decodes_by_row(const TiffHandle& tiff, const TiffPage& page) {
  const int compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  // libtiff has libdeflate, which is much quicker than zlib, only for whole strips.
  const bool deflated = compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
  const std::int64_t largest_whole_strip = deflated ? 256 << 20 : 8 << 20;
  return !page.tiled && (is_stream_codec(compression) || compression == COMPRESSION_JPEG) &&
         page.block_height * page.block_row_bytes() > largest_whole_strip &&
         TIFFScanlineSize(tiff.get()) == page.block_row_bytes();
}

void prepare_codec(const TiffHandle& tiff, const TiffPage& page) {
  const int compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (compression == COMPRESSION_JPEG &&
      tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_YCBCR) {
    TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  // To any other codec the tag is unknown, and would take other arguments.
  if (page.differenced && is_stream_codec(compression))
    TIFFSetField(tiff.get(), TIFFTAG_PREDICTOR, PREDICTOR_NONE);
}

class BlockDecoder {
 public:
  BlockDecoder(TiffHandle& tiff, const TiffPage& page, std::int64_t shift, Image& image)
      : tiff_(tiff),
        page_(page),
        shift_(shift),
        image_(image),
        samples_(page),
        row_bytes_(page.block_row_bytes()),
        by_row_(decodes_by_row(tiff, page)),
        piece_rows_(page.compressed && !by_row_
                        ? page.block_height
                        : std::clamp<std::int64_t>(kPieceBytes / row_bytes_, 1, page.block_height)),
        in_place_(!page.tiled && page.samples_per_block() == 1 && samples_.passes_through()),
        buffer_(platform::allocate_bytes(in_place_ ? 0 : piece_rows_ * row_bytes_)),
        unused_(byte_count(page.stored.width, page.stored.type)) {}

  void decode_all(const std::stop_token& stop) {
    std::uint32_t block = 0;
    for (int sample = 0; sample < page_.samples; sample += page_.samples_per_block()) {
      for (std::int64_t top = 0; top < image_.height(); top += page_.block_height) {
        for (std::int64_t left = 0; left < image_.width(); left += page_.block_width, ++block) {
          if (plane_of(sample) != nullptr) decode_block(block, sample, left, top, stop);
        }
      }
    }
  }

  bool rounded() const { return samples_.rounded(); }

 private:
  /// Null for a sample that is not kept.
  std::byte* plane_of(int sample) const {
    if (sample == page_.alpha_sample) return image_.alpha_bytes();
    const int channel = page_.alpha_sample >= 0 && sample > page_.alpha_sample ? sample - 1 : sample;
    return channel < image_.channels() ? image_.bytes(channel) : nullptr;
  }

  void decode_block(std::uint32_t block, int sample, std::int64_t left, std::int64_t top,
                    const std::stop_token& stop) {
    const std::int64_t height = std::min(page_.block_height, image_.height() - top);
    for (std::int64_t done = 0; done < height; done += piece_rows_) {
      throw_if_cancelled(stop);
      const std::int64_t rows = std::min(piece_rows_, height - done);
      std::byte* bytes = in_place_ ? plane_of(sample) + (top + done) * row_bytes_ : buffer_.get();
      if (by_row_) {
        for (std::int64_t y = 0; y < rows; ++y)
          decompress_row(top + done + y, sample, bytes + y * row_bytes_);
      } else if (page_.compressed) {
        decompress(block, bytes, (page_.tiled ? page_.block_height : rows) * row_bytes_);
      } else {
        read_plain(block, done * row_bytes_, bytes, rows * row_bytes_);
      }
      for (std::int64_t y = 0; y < rows && !in_place_; ++y) {
        throw_if_cancelled(stop);
        store_row(bytes + y * row_bytes_, sample, left, top + done + y);
      }
    }
  }

  void decompress(std::uint32_t block, std::byte* bytes, std::int64_t size) {
    const auto read = page_.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    tiff_.check_decoding(read(tiff_.get(), block, bytes, size) == size);
    restore_triples(bytes, size);
  }

  void decompress_row(std::int64_t y, int sample, std::byte* bytes) {
    tiff_.check_decoding(TIFFReadScanline(tiff_.get(), bytes, y, sample) == 1);
    restore_triples(bytes, row_bytes_);
  }

  /// libtiff turns all 24-bit samples round, though only floats follow the file's byte order.
  void restore_triples(std::byte* bytes, std::int64_t size) const {
    if (page_.bits == 24 && page_.bit_packed() && TIFFIsByteSwapped(tiff_.get()) != 0) {
      TIFFSwabArrayOfTriples(reinterpret_cast<std::uint8_t*>(bytes), size / 3);
    }
  }

  void read_plain(std::uint32_t block, std::int64_t skip, std::byte* bytes, std::int64_t size) const {
    const auto start = static_cast<std::int64_t>(TIFFGetStrileOffset(tiff_.get(), block));
    tiff_.file().read(start + shift_ + skip, std::span(bytes, size));
    auto* octets = reinterpret_cast<std::uint8_t*>(bytes);
    if (tiff_.field<std::uint16_t>(TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB) TIFFReverseBits(octets, size);
    if (TIFFIsByteSwapped(tiff_.get()) == 0 || page_.bit_packed()) return;
    if (page_.bits == 24) TIFFSwabArrayOfTriples(octets, size / 3);
    swap_bytes(bytes, size / (page_.bits / 8), page_.bits / 8);
  }

  void store_row(const std::byte* row, int first_sample, std::int64_t left, std::int64_t y) {
    std::array<std::byte*, kMaxChannels + 1> planes;
    const int count = page_.samples_per_block();
    for (int i = 0; i < count; ++i) {
      std::byte* plane = plane_of(first_sample + i);
      planes[i] =
          plane == nullptr ? unused_.data() : plane + byte_count(y * image_.width() + left, image_.type());
    }
    deinterleave(samples_.convert(row, first_sample), std::min(page_.block_width, image_.width() - left),
                 image_.type(), std::span(planes).first(count));
  }

  TiffHandle& tiff_;
  const TiffPage& page_;
  std::int64_t shift_;
  Image& image_;
  TiffSamples samples_;
  std::int64_t row_bytes_;
  bool by_row_;
  std::int64_t piece_rows_;
  /// Whether blocks have the image's own layout, and can be decoded straight into it.
  bool in_place_;
  platform::Bytes buffer_;
  std::vector<std::byte> unused_;
};

void decode_converted(TiffHandle& tiff, const TiffPage& page, Image& image, const std::stop_token& stop) {
  const platform::Bytes pixels = platform::allocate_bytes(4 * image.shape().pixels());
  // Asking for the page's own orientation leaves its rows as stored.
  constexpr int kStopOnError = 1;
  tiff.check_decoding(TIFFReadRGBAImageOriented(tiff.get(), image.width(), image.height(),
                                                reinterpret_cast<std::uint32_t*>(pixels.get()),
                                                page.orientation, kStopOnError) != 0);
  image.add_alpha();
  store_all_pixels(pixels.get(), image, stop);
}

Image apply_palette(const Image& indices, const TiffPalette& palette, const std::stop_token& stop) {
  Image rgb({indices.width(), indices.height(), 3, palette.type});
  if (indices.has_alpha()) rgb.add_alpha();
  with_sample_type(indices.type(), [&]<class Index>(Index) {
    with_sample_type(rgb.type(), [&]<class T>(T) {
      for (int channel = 0; channel < 3; ++channel) {
        const auto level = [&](Index index) {
          return static_cast<T>(palette.levels[channel][static_cast<std::size_t>(index)]);
        };
        in_pieces(rgb.shape().pixels(), stop, [&](std::int64_t first, std::int64_t count) {
          std::ranges::transform(indices.plane<Index>(0).subspan(first, count),
                                 rgb.plane<T>(channel).begin() + first, level);
        });
      }
      const double scale = opaque_value(rgb.type()) / opaque_value(indices.type());
      std::ranges::transform(indices.alpha<Index>(), rgb.alpha<T>().begin(),
                             [=](Index alpha) { return static_cast<T>(alpha * scale); });
    });
  });
  return rgb;
}

}  // namespace

std::vector<std::int64_t> plain_planes(TiffHandle& tiff, const TiffPage& page) {
  if (page.compressed || page.tiled || page.colour != TiffPage::Colour::plain || page.orientation != 1 ||
      page.samples != page.shape.channels || page.alpha_sample >= 0 || !TiffSamples(page).passes_through()) {
    return {};
  }
  tiff.go_to(page.directory_offset);
  if (tiff.field<std::uint16_t>(TIFFTAG_FILLORDER, 0) == FILLORDER_LSB2MSB) return {};
  std::vector<std::int64_t> starts;
  std::uint32_t strip = 0;
  for (int sample = 0; sample < page.samples; sample += page.samples_per_block()) {
    for (std::int64_t top = 0; top < page.stored.height; top += page.block_height) {
      const auto offset = static_cast<std::int64_t>(TIFFGetStrileOffset(tiff.get(), strip++));
      if (top == 0) starts.push_back(offset);
      if (offset != starts.back() + top * page.block_row_bytes()) return {};
    }
  }
  return starts;
}

Image decode_page(TiffHandle& tiff, const TiffPage& page, std::int64_t shift, const Warn& warn,
                  const std::stop_token& stop) {
  tiff.go_to(page.directory_offset, stop);
  // The directory was read afresh, and buffers are sized by what it said before.
  tiff.file().require_unchanged();
  Image image(page.stored);
  if (page.alpha_sample >= 0) image.add_alpha();
  if (page.colour == TiffPage::Colour::converted) {
    decode_converted(tiff, page, image, stop);
  } else {
    prepare_codec(tiff, page);
    BlockDecoder decoder(tiff, page, shift, image);
    decoder.decode_all(stop);
    if (decoder.rounded()) warn(kRoundedToFloat);
    if (page.samples > planes_with_alpha(image)) warn("extra channels beside the colours were left out.");
  }
  if (page.colour == TiffPage::Colour::palette)
    image = apply_palette(image, read_palette(tiff, page.bits), stop);
  if (page.premultiplied) unpremultiply(image, stop);
  if (page.colour == TiffPage::Colour::cmyk) {
    image = rgb_from_cmyk(image, false, stop);
    warn(kCmykWarning);
  }
  return upright(std::move(image), page.orientation, stop);
}

}  // namespace cairn::io
