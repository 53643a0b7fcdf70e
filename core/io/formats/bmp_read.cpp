#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "core/io/file_reader.hpp"
#include "core/io/formats/bmp.hpp"
#include "core/io/formats/bmp_write.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/pieces.hpp"

namespace cairn::io {
namespace {

// Two bytes give a run of 255 pixels; skipping can do better, but not in any real picture by this much.
constexpr double kBestRunLengthRatio = 4096;
constexpr std::int64_t kLargestMetadata = 64 << 20;

class BmpReader : public FileReader {
 public:
  explicit BmpReader(SourceFile file) : FileReader(std::move(file)) {
    const std::string head = file_.read_some(0, bmp::kFileHeaderSize + bmp::kFullHeaderSize);
    file_.require_size(bmp::kFileHeaderSize + bmp::kOs2HeaderSize);
    pixels_start_ = number_at<std::uint32_t>(head, 10);
    const std::string_view header = std::string_view(head).substr(bmp::kFileHeaderSize);
    const auto header_size = number_at<std::uint32_t>(header, 0);
    if (header_size < bmp::kOs2HeaderSize || header_size > bmp::kFullHeaderSize ||
        pixels_start_ < bmp::kFileHeaderSize + header_size) {
      file_.fail_damaged("its BMP header makes no sense");
    }
    file_.require_size(static_cast<double>(pixels_start_));

    Shape shape = read_layout(header.substr(0, header_size));
    const std::int64_t pixels_end = pixels_start_ + bmp::row_bytes(shape.width, bits_) * shape.height;
    if (run_length()) {
      file_.require_room_for(static_cast<double>(shape.pixels()), kBestRunLengthRatio);
    } else {
      file_.require_size(static_cast<double>(pixels_end));
    }
    if (bits_ <= 8) {
      read_palette(header.substr(0, header_size));
      if (std::ranges::all_of(palette_, [](auto rgb) { return rgb[0] == rgb[1] && rgb[1] == rgb[2]; }))
        shape.channels = 1;
    } else {
      read_masks(header, header_size);
    }
    read_metadata(header.substr(0, header_size), pixels_end);
    describe_file("BMP", shape);
  }

 private:
  bool run_length() const { return compression_ == bmp::kRle8 || compression_ == bmp::kRle4; }
  bool masked() const { return compression_ == bmp::kMasks || compression_ == bmp::kMasksWithAlpha; }

  Shape read_layout(std::string_view header) {
    const bool os2 = header.size() == bmp::kOs2HeaderSize;
    const std::int64_t width = os2 ? number_at<std::uint16_t>(header, 4) : number_at<std::int32_t>(header, 4);
    const std::int64_t height =
        os2 ? number_at<std::uint16_t>(header, 6) : number_at<std::int32_t>(header, 8);
    top_down_ = height < 0;
    bits_ = number_at<std::uint16_t>(header, os2 ? 10 : 14);
    compression_ = number_at<std::uint32_t>(header, 16);
    const bool plain_depth = bits_ == 24 || (bits_ <= 32 && std::has_single_bit<unsigned>(bits_));
    const bool known =
        (compression_ == bmp::kPlain && plain_depth) || (compression_ == bmp::kRle8 && bits_ == 8) ||
        (compression_ == bmp::kRle4 && bits_ == 4) || (masked() && (bits_ == 16 || bits_ == 32));
    if (!known) {
      file_.fail_unsupported("BMP files of " + std::to_string(bits_) + " bits with compression " +
                             std::to_string(compression_));
    }
    return file_.checked_shape(width, std::abs(height), 3, SampleType::u8);
  }

  void read_palette(std::string_view header) {
    const std::int64_t entry_size = header.size() == bmp::kOs2HeaderSize ? 3 : 4;
    const std::int64_t start = bmp::kFileHeaderSize + std::ssize(header);
    std::int64_t count = std::min<std::int64_t>(1 << bits_, (pixels_start_ - start) / entry_size);
    if (const std::int64_t used = number_at<std::uint32_t>(header, 32); used > 0)
      count = std::min(count, used);
    std::vector<std::byte> entries(count * entry_size);
    file_.read(start, entries);
    for (std::int64_t at = 0; at < std::ssize(entries); at += entry_size) {
      palette_.push_back({entries[at + 2], entries[at + 1], entries[at]});
    }
  }

  /// Masks lie at one place, whether that is within the header or just after it.
  void read_masks(std::string_view header, std::uint32_t header_size) {
    masks_ =
        bits_ == 16 ? decltype(masks_){0x7C00, 0x3E0, 0x1F, 0} : decltype(masks_){0xFF0000, 0xFF00, 0xFF, 0};
    if (!masked()) return;
    const int count = header_size >= 56 || compression_ == bmp::kMasksWithAlpha ? 4 : 3;
    for (int i = 0; i < count; ++i) {
      masks_[i] = number_at<std::uint32_t>(header, bmp::kPlainHeaderSize + 4 * i);
      if (masks_[i] == 0) continue;
      const std::uint64_t levels = (std::uint64_t{masks_[i]} >> std::countr_zero(masks_[i])) + 1;
      if (!std::has_single_bit(levels)) file_.fail_damaged("a colour mask has gaps");
      if (levels > 256) file_.fail_unsupported("BMP files with more than 8 bits a channel");
    }
    if ((masks_[0] | masks_[1] | masks_[2]) == 0) file_.fail_damaged("its colour masks are empty");
  }

  void read_metadata(std::string_view header, std::int64_t pixels_end) {
    if (number_at<std::uint32_t>(header, 56) == bmp::kEmbeddedProfile) {
      const std::int64_t start = number_at<std::uint32_t>(header, 112);
      const std::int64_t size = number_at<std::uint32_t>(header, 116);
      const std::string profile =
          file_.read_some(bmp::kFileHeaderSize + start, std::min(size, kLargestMetadata));
      if (std::ssize(profile) == size) info_.metadata.icc_profile.assign(profile.begin(), profile.end());
    }
    if (!run_length() && file_.read_some(pixels_end, std::ssize(bmp::kNotesPrefix)) == bmp::kNotesPrefix) {
      // Cairn wrote this file, so the size in its header can be trusted to show a cut among the notes.
      file_.require_size(number_at<std::uint32_t>(file_.read_some(2, 4), 0));
      const std::string rest = file_.read_some(pixels_end, kLargestMetadata);
      apply_notes(from_xmp(std::string_view(rest).substr(0, rest.find("<?xpacket end"))), info_.metadata);
    }
  }

  Image decode(std::int64_t, const Warn&, const std::stop_token& stop) override {
    Image image(info_.shape);
    if (run_length()) {
      decode_runs(image, stop);
      return image;
    }
    if (masks_[3] != 0) image.add_alpha();
    std::vector<std::byte> row(bmp::row_bytes(image.width(), bits_));
    for (std::int64_t y = 0; y < image.height(); ++y) {
      throw_if_cancelled(stop);
      file_.read(pixels_start_ + y * std::ssize(row), row);
      decode_row(row.data(), image, first_pixel(y));
    }
    return image;
  }

  std::int64_t first_pixel(std::int64_t stored_row) const {
    return (top_down_ ? stored_row : info_.shape.height - 1 - stored_row) * info_.shape.width;
  }

  void set_from_palette(Image& image, std::int64_t pixel, std::size_t index) const {
    if (index >= palette_.size()) file_.fail_damaged("a pixel's colour is not in the palette");
    for (int channel = 0; channel < image.channels(); ++channel)
      image.bytes(channel)[pixel] = palette_[index][channel];
  }

  void decode_row(const std::byte* row, Image& image, std::int64_t first) const {
    const std::int64_t width = image.width();
    if (bits_ <= 8) {
      for (std::int64_t x = 0; x < width; ++x)
        set_from_palette(image, first + x, packed_sample(row, x, bits_));
    } else if (bits_ == 24) {
      const std::array planes{image.bytes(2) + first, image.bytes(1) + first, image.bytes(0) + first};
      deinterleave(row, width, SampleType::u8, planes);
    } else {
      for (int plane = 0; plane < planes_with_alpha(image); ++plane) {
        const std::uint32_t mask = masks_[plane];
        const int shift = std::countr_zero(mask) % 32;
        std::byte* out = plane_or_alpha(image, plane) + first;
        for (std::int64_t x = 0; x < width; ++x) {
          const std::uint32_t pixel =
              bits_ == 16 ? load<std::uint16_t>(row + 2 * x) : load<std::uint32_t>(row + 4 * x);
          out[x] = std::byte{widen_to_8_bits((pixel & mask) >> shift, std::max(mask >> shift, 1U))};
        }
      }
    }
  }

  /// Pixels that the runs skip have no colour, so they are missing.
  void decode_runs(Image& image, const std::stop_token& stop) const {
    std::vector<std::byte> data(file_.size() - pixels_start_);
    file_.read(pixels_start_, data, stop);
    // A few bytes can claim a huge image, so they are proved before its memory is touched.
    follow_runs(data, stop, [](std::int64_t, std::uint32_t) {});
    image.add_alpha();
    for (int plane = 0; plane < planes_with_alpha(image); ++plane) {
      in_pieces(image.shape().pixels(), stop, [&](std::int64_t first, std::int64_t count) {
        std::fill_n(plane_or_alpha(image, plane) + first, count, std::byte{0});
      });
    }
    follow_runs(data, stop, [&](std::int64_t pixel, std::uint32_t index) {
      set_from_palette(image, pixel, index);
      image.alpha_bytes()[pixel] = std::byte{255};
    });
  }

  template <class Paint>
  void follow_runs(std::span<const std::byte> data, const std::stop_token& stop, const Paint& paint) const {
    const Shape& shape = info_.shape;
    std::int64_t at = 0;
    std::int64_t x = 0;
    std::int64_t y = 0;
    const auto take = [&](std::int64_t count) {
      if (at + count > std::ssize(data))
        file_.fail_cut(static_cast<double>(y) / static_cast<double>(shape.height));
      return data.data() + std::exchange(at, at + count);
    };
    const auto next = [&] { return std::to_integer<int>(*take(1)); };
    const auto put = [&](std::uint32_t index) {
      // Some writers encode a row's padding too.
      if (x >= shape.width + 8) file_.fail_damaged("a run of pixels leaves the image");
      if (x < shape.width) paint(first_pixel(y) + x, index);
      ++x;
    };
    enum Escape { kEndOfRow, kEndOfImage, kSkip };
    while (y < shape.height) {
      if (const int repeats = next(); repeats > 0) {
        const std::byte* value = take(1);
        for (int i = 0; i < repeats; ++i) put(packed_sample(value, i % (8 / bits_), bits_));
        continue;
      }
      const int code = next();
      if (code == kEndOfImage) break;
      throw_if_cancelled(stop);
      if (code == kEndOfRow) {
        x = 0;
        ++y;
      } else if (code == kSkip) {
        x += next();
        y += next();
      } else {
        const std::byte* values = take(divide_rounding_up(code * bits_, 16) * 2);
        for (int i = 0; i < code; ++i) put(packed_sample(values, i, bits_));
      }
    }
  }

  std::int64_t pixels_start_ = 0;
  int bits_ = 0;
  std::uint32_t compression_ = bmp::kPlain;
  bool top_down_ = false;
  std::vector<std::array<std::byte, 3>> palette_;
  /// Red, green, blue and alpha.
  std::array<std::uint32_t, 4> masks_{};
};

}  // namespace

constinit const Format kBmpFormat{
    .name = "BMP",
    .extensions = "bmp dib",
    .recognises = [](std::string_view head, const SourceFile&) { return head.starts_with("BM"); },
    .open = open_with<BmpReader>,
    .writing = Writing{{.id = FileFormat::bmp,
                        .extensions = "bmp",
                        .deepest = SampleType::u8,
                        // Sizes in its header have 32 bits, and a pixel may take four bytes.
                        .most_gigapixels = 1},
                       write_bmp},
};

}  // namespace cairn::io
