#include "core/io/formats/fits_codecs.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/io/bytes.hpp"
#include "core/platform/memory.hpp"

namespace cairn::io {
namespace {

/// A place among bits, the highest of each byte first. Beyond the end all are 1, so that every code ends.
class BitCursor {
 public:
  explicit BitCursor(std::string_view data) : data_(data) {}

  /// 1 to 32 bits.
  std::uint32_t take(int count) {
    const auto bits = static_cast<std::uint32_t>(ahead() >> (64 - count));
    skip(count);
    return bits;
  }
  void skip(std::int64_t count) { at_ += count; }
  void skip_to_next_byte() { at_ = bytes_used() * 8; }

  /// Passes `count` codes, each a run of zeros, a one and `tail` further bits.
  void skip_unary_codes(std::int64_t count, int tail) {
    while (count > 0) {
      std::uint64_t window = ahead();
      int left = kSureBits;
      for (int zeros = std::countl_zero(window); count > 0 && zeros < left;
           zeros = std::countl_zero(window)) {
        left -= zeros + 1 + tail;
        window <<= std::min(zeros + 1 + tail, 63);
        --count;
      }
      skip(left == kSureBits ? kSureBits : kSureBits - left);
    }
  }

  bool overran() const { return bytes_used() > data_.size(); }
  std::optional<std::size_t> length() const { return overran() ? std::nullopt : std::optional(bytes_used()); }

 private:
  /// How many of ahead()'s bits are real, wherever in a byte the cursor stands.
  static constexpr int kSureBits = 57;

  std::size_t bytes_used() const { return (at_ + 7) / 8; }

  std::uint64_t ahead() const {
    const std::size_t first = at_ / 8;
    std::uint64_t bytes = ~std::uint64_t{0};
    if (first + sizeof bytes <= data_.size()) {
      bytes = load<std::uint64_t>(data_.data() + first);
    } else if (first < data_.size()) {
      std::memcpy(&bytes, data_.data() + first, data_.size() - first);
    }
    return __builtin_bswap64(bytes) << at_ % 8;
  }

  std::string_view data_;
  std::size_t at_ = 0;
};

/// A grid of bits, kept as one code for each 2 × 2 of them: 8 and 4 are its upper row, 2 and 1 its lower.
struct QuadGrid {
  QuadGrid(std::int64_t bit_rows, std::int64_t bit_columns)
      : rows(bit_rows), columns(bit_columns), codes((rows + 1) / 2 * ((columns + 1) / 2)) {}

  bool bit(std::int64_t row, std::int64_t column) const {
    return (codes[row / 2 * ((columns + 1) / 2) + column / 2] >> (3 - row % 2 * 2 - column % 2) & 1) != 0;
  }

  std::int64_t rows;
  std::int64_t columns;
  std::vector<std::uint8_t> codes;
};

/// Hcompress's fixed Huffman code.
std::uint8_t take_quad(BitCursor& bits) {
  constexpr std::array<std::uint8_t, 5> kOfFourBits{3, 5, 10, 12, 15};
  constexpr std::array<std::uint8_t, 5> kOfFiveBits{6, 7, 9, 11, 13};
  const std::uint32_t six = BitCursor(bits).take(6);
  bits.skip(six < 32 ? 3 : six < 52 ? 4 : six < 62 ? 5 : 6);
  if (six < 32) return 1 << six / 8;
  if (six < 52) return kOfFourBits[six / 4 - 8];
  if (six < 62) return kOfFiveBits[six / 2 - 26];
  return six == 62 ? 0 : 14;
}

/// Each set bit of a coarser grid is followed, from the last to the first, by the code that refines it.
QuadGrid take_quadtree(BitCursor& bits, std::int64_t rows, std::int64_t columns) {
  QuadGrid grid(rows, columns);
  if (grid.codes.size() == 1) {
    grid.codes[0] = take_quad(bits);
    return grid;
  }
  const QuadGrid coarse = take_quadtree(bits, (rows + 1) / 2, (columns + 1) / 2);
  for (std::int64_t row = coarse.rows - 1; row >= 0; --row) {
    for (std::int64_t column = coarse.columns - 1; column >= 0; --column) {
      if (coarse.bit(row, column)) grid.codes[row * coarse.columns + column] = take_quad(bits);
    }
  }
  return grid;
}

/// Passes a quadrant's bit planes, and counts its coefficients that are not zero.
std::optional<std::int64_t> take_quadrant(BitCursor& bits, std::int64_t rows, std::int64_t columns,
                                          int planes) {
  enum PlaneForm { kPlain = 0, kQuadtree = 15 };
  QuadGrid any(rows, columns);
  for (int plane = 0; plane < planes; ++plane) {
    const std::uint32_t form = bits.take(4);
    if (bits.overran() || (form != kPlain && form != kQuadtree)) return std::nullopt;
    if (form == kPlain) {
      for (std::uint8_t& code : any.codes) code |= bits.take(4);
    } else {
      std::ranges::transform(any.codes, take_quadtree(bits, rows, columns).codes, any.codes.begin(),
                             std::bit_or());
    }
  }
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t column = 0; column < columns; ++column) count += any.bit(row, column) ? 1 : 0;
  }
  return count;
}

}  // namespace

std::optional<std::size_t> rice_length(std::string_view data, std::int64_t pixels, int block_pixels,
                                       int pixel_bytes) {
  const int split_bits = pixel_bytes == 1 ? 3 : pixel_bytes == 2 ? 4 : 5;
  const int uncoded_split = pixel_bytes == 1 ? 6 : pixel_bytes == 2 ? 14 : 25;
  const int pixel_bits = 1 << split_bits;
  BitCursor bits(data);
  bits.skip(pixel_bits);
  for (std::int64_t left = pixels; left > 0 && !bits.overran(); left -= block_pixels) {
    const std::int64_t count = std::min<std::int64_t>(left, block_pixels);
    // −1 marks a block of equal pixels, which takes no more bits.
    const int split = static_cast<int>(bits.take(split_bits)) - 1;
    if (split > uncoded_split) return std::nullopt;
    if (split == uncoded_split) {
      bits.skip(count * pixel_bits);
    } else if (split >= 0) {
      bits.skip_unary_codes(count, split);
    }
  }
  return bits.length();
}

std::optional<std::size_t> hcompress_length(std::string_view data, std::int64_t pixels, int most_planes) {
  constexpr std::uint32_t kMagic = 0xDD99;
  constexpr int kScaleAndSumBits = 32 + 64;
  BitCursor bits(data);
  if (bits.take(16) != kMagic) return std::nullopt;
  const std::int64_t rows = bits.take(32);
  const std::int64_t columns = bits.take(32);
  if (rows < 2 || columns < 2 || pixels % rows != 0 || pixels / rows != columns) return std::nullopt;
  bits.skip(kScaleAndSumBits);
  std::array<int, 3> planes{};
  for (int& count : planes) count = static_cast<int>(bits.take(8));
  if (std::ranges::max(planes) > most_planes) return std::nullopt;

  std::int64_t signs = 0;
  for (const int lower : {0, 1}) {
    for (const int right : {0, 1}) {
      const auto count =
          take_quadrant(bits, (rows + 1 - lower) / 2, (columns + 1 - right) / 2, planes[lower + right]);
      if (!count) return std::nullopt;
      signs += *count;
    }
  }
  if (bits.take(4) != 0) return std::nullopt;
  bits.skip_to_next_byte();
  bits.skip(signs);
  return bits.length();
}

std::optional<std::size_t> plio_length(std::string_view data) {
  constexpr int kTwoWordOperation = 1;
  const auto word = [&](std::int64_t index) -> std::int64_t {
    return number_at<std::int16_t>(data, 2 * index);
  };
  const bool short_header = word(2) > 0;
  const std::int64_t end = short_header ? word(2) : word(4) * 32768 + word(3);
  std::int64_t at = short_header ? 3 : word(1);
  if (at < (short_header ? 3 : 5) || at > end || 2 * end > std::ssize(data)) return std::nullopt;
  while (at < end) at += word(at) / 4096 == kTwoWordOperation ? 2 : 1;
  return at == end ? std::optional<std::size_t>(2 * end) : std::nullopt;
}

std::optional<std::int64_t> gunzipped_size(std::string_view data, std::int64_t most_bytes) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> unpacker(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!unpacker) throw std::bad_alloc();
  const platform::Bytes room = platform::allocate_bytes(most_bytes);
  std::size_t size = 0;
  const libdeflate_result result =
      libdeflate_gzip_decompress(unpacker.get(), data.data(), data.size(), room.get(), most_bytes, &size);
  return result == LIBDEFLATE_SUCCESS ? std::optional<std::int64_t>(size) : std::nullopt;
}

}  // namespace cairn::io
