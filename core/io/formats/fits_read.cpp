// cfitsio finds the image and unpacks compressed ones. Plain data is read here: that takes one pass instead
// of three, shows whether scaling rounded a value, and leaves infinities and tiny floats as they are.

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/fits_tiles.hpp"
#include "core/io/formats/fits_write.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr double kBestTileRatio = 1e6;
constexpr int kMaxUnits = 1000;
constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

class FitsReader : public FileReader {
 public:
  explicit FitsReader(SourceFile file) : FileReader(std::move(file)) {
    FitsHandle fits(file_);
    const std::vector<std::int64_t> sizes = choose_image(fits);
    compressed_ = fits.compressed();
    data_start_ = fits.data_start();
    const std::int64_t data_end = fits.data_end();
    FitsCards cards = fits.cards();
    read_scaling(cards);
    if (unit_ > 1) inherit_primary_cards(fits, cards);

    const std::string names = axis_names(cards, sizes);
    const auto length = [&](std::string_view wanted) {
      // Kept small enough to multiply, and large enough to be refused.
      std::int64_t product = 1;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (contains(wanted, names.substr(i, 1)))
          product = std::min(product * std::min(sizes[2 + i], kMaxSide), kMaxSide);
      }
      return product;
    };
    const Shape shape =
        file_.checked_shape(sizes[0], sizes.size() > 1 ? sizes[1] : 1, length("CS"), sample_type());
    const Axes axes = file_.checked_axes(length("Z"), length("T"));
    const double bytes =
        static_cast<double>(shape.samples()) * static_cast<double>(axes.frames()) * code_size();
    file_.require_size(compressed_ ? static_cast<double>(data_end)
                                   : static_cast<double>(data_start_) + bytes);
    file_.require_room_for(bytes, kBestTileRatio);

    info_.metadata = metadata_from_cards(std::move(cards), shape.height);
    info_.metadata.separate_channels = contains(names, "S");
    describe_file("FITS", shape, axes);
  }

  std::optional<SampleLayout> plain_layout(std::int64_t frame) override {
    const Shape& shape = info_.shape;
    const bool plain = shape.type != SampleType::f32 || (bitpix_ == -32 && scale_ == 1 && zero_ == 0);
    if (!plain || compressed_ || blank_ || leaves_series_out()) return std::nullopt;
    SampleLayout layout;
    for (int channel = 0; channel < shape.channels; ++channel)
      layout.planes.push_back(data_start_ + frame * shape.bytes() + channel * shape.plane_bytes());
    layout.bottom_up = !stores_top_down(info_.metadata);
    layout.big_endian = true;
    layout.signed_codes = shape.type == SampleType::u16;
    return layout;
  }

 private:
  void find_image(FitsHandle& fits) {
    for (;; ++unit_) {
      if (!fits.image_axes().empty()) return;
      const std::int64_t end = fits.data_end();
      if (unit_ < kMaxUnits && fits.move_to(unit_ + 1)) continue;
      if (fits.met_broken_header()) file_.fail_damaged("the header of a table makes no sense");
      if (end != file_.size()) file_.fail_cut("before any image");
      file_.fail("the FITS file holds no image", "Cairn does not read tables.");
    }
  }

  /// Each unit with an image is a series.
  std::vector<std::int64_t> choose_image(FitsHandle& fits) {
    find_image(fits);
    std::vector units{unit_};
    for (int unit = unit_ + 1; unit <= kMaxUnits && fits.move_to(unit); ++unit) {
      if (!fits.image_axes().empty()) units.push_back(unit);
    }
    info_.series = static_cast<int>(units.size());
    unit_ = units[file_.checked_series(info_.series).value_or(0)];
    if (!fits.move_to(unit_)) file_.fail_damaged("the header of its image cannot be read");
    return fits.image_axes();
  }

  /// The telescope and the exposure are often named only in the first header.
  static void inherit_primary_cards(FitsHandle& fits, FitsCards& cards) {
    if (cards.text("INHERIT") == "F" || !fits.move_to(1)) return;
    std::set<std::string, std::less<>> own;
    for (const std::string& card : cards.all()) own.emplace(FitsCards::key_of(card));
    const FitsCards primary = fits.cards();
    bool inheriting = false;
    for (const std::string& card : primary.all()) {
      const std::string_view key = FitsCards::key_of(card);
      if (key != "CONTINUE") inheriting = !own.contains(key) || key == "HISTORY" || key == "HIERARCH";
      if (inheriting) cards.add(card);
    }
  }

  void read_scaling(const FitsCards& cards) {
    bitpix_ = static_cast<int>(parse_integer(cards.text("BITPIX")).value_or(0));
    if (std::ranges::count(std::array{8, 16, 32, 64, -32, -64}, bitpix_) == 0)
      file_.fail_damaged("its BITPIX makes no sense");
    for (const char* key : {"BZERO", "BSCALE"}) {
      if (cards.has(key) && !cards.number(key))
        file_.fail_damaged(std::string("its ") + key + " is not a number");
    }
    zero_ = cards.number("BZERO").value_or(0);
    scale_ = cards.number("BSCALE").value_or(1);
    if (scale_ == 0) file_.fail_damaged("its BSCALE is 0");
    if (bitpix_ > 0) blank_ = parse_integer(cards.text("BLANK"));
  }

  /// A letter for each axis after the second: see kAxesKey.
  static std::string axis_names(const FitsCards& cards, const std::vector<std::int64_t>& sizes) {
    const std::size_t count = std::max<std::size_t>(sizes.size(), 2) - 2;
    std::string names = cards.text(kAxesKey);
    if (written_by_cairn(cards.text("PROGRAM")) && names.size() == count &&
        names.find_first_not_of("CSZT") == std::string::npos) {
      return names;
    }
    names.clear();
    for (std::size_t axis = 2; axis < sizes.size(); ++axis) {
      const bool colour = axis == 2 && sizes[axis] == 3;
      names += colour || sizes[axis] == 1 ? 'C' : contains(names, "Z") ? 'T' : 'Z';
    }
    return names;
  }

  int code_size() const { return std::abs(bitpix_) / 8; }

  SampleType sample_type() const {
    if (scale_ == 1 && bitpix_ == 8 && zero_ == 0) return SampleType::u8;
    if (scale_ == 1 && bitpix_ == 16 && zero_ == 32768) return SampleType::u16;
    return SampleType::f32;
  }

  Image decode(std::int64_t frame, const Warn& warn, const std::stop_token& stop) override {
    if (frame == 0 && leaves_series_out()) warn(only_first_of(info_.series, "images"));
    std::optional<FitsTiles> tiles;
    if (compressed_) tiles.emplace(file_, unit_);
    Image image(info_.shape);
    rounded_ = false;
    const std::int64_t width = image.width();
    const std::int64_t height = image.height();
    const bool top_down = stores_top_down(info_.metadata);
    const std::int64_t row_bytes = width * (compressed_ ? sizeof(double) : code_size());
    const std::int64_t row_step = tiles ? tiles->tile_height() : 1;
    const std::int64_t piece_rows =
        std::clamp(kPieceBytes / row_bytes / row_step * row_step, row_step, height);
    const platform::Bytes piece = platform::allocate_bytes(piece_rows * row_bytes);
    for (int channel = 0; channel < image.channels(); ++channel) {
      for (std::int64_t done = 0; done < height; done += piece_rows) {
        throw_if_cancelled(stop);
        const std::int64_t rows = std::min(piece_rows, height - done);
        const std::int64_t plane = frame * image.channels() + channel;
        if (tiles) {
          tiles->read_rows(plane, done, std::span(reinterpret_cast<double*>(piece.get()), rows * width));
        } else {
          file_.read(data_start_ + (plane * height + done) * row_bytes,
                     std::span(piece.get(), rows * row_bytes));
        }
        for (std::int64_t row = 0; row < rows; ++row) {
          const std::int64_t y = top_down ? done + row : height - 1 - done - row;
          store_row(piece.get() + row * row_bytes, image, channel, y * width);
        }
      }
    }
    if (tiles && tiles->met_stray_bytes()) warn(kStrayBytes);
    // Compressed floats come back in double precision, but were floats before.
    if (rounded_ && !(compressed_ && bitpix_ == -32)) warn(kRoundedToFloat);
    return image;
  }

  void store_row(std::byte* row, Image& image, int channel, std::int64_t first) {
    with_sample_type(image.type(), [&]<class T>(T) {
      const std::span<T> out = image.plane<T>(channel).subspan(first, image.width());
      const auto mark_missing = [&](std::size_t x) {
        image.add_alpha();
        image.alpha<T>()[first + x] = 0;
        out[x] = 0;
      };
      if constexpr (std::is_floating_point_v<T>) {
        store_floats(row, out);
      } else if (compressed_) {
        const auto* values = reinterpret_cast<const double*>(row);
        int blanks = 0;
        for (std::size_t x = 0; x < out.size(); ++x) {
          // Lossy compression can overshoot the range. In this order the comparisons also turn NaN into 0.
          const auto value = static_cast<float>(values[x]);
          blanks += std::isnan(value) ? 1 : 0;
          out[x] = static_cast<T>(std::min<float>(std::max(0.0F, value), std::numeric_limits<T>::max()));
        }
        for (std::size_t x = 0; blanks > 0 && x < out.size(); ++x) {
          if (std::isnan(values[x])) mark_missing(x);
        }
      } else {
        store_integers(row, out);
        for (std::size_t x = 0; blank_ && x < out.size(); ++x) {
          if (out[x] - static_cast<std::int64_t>(zero_) == *blank_) mark_missing(x);
        }
      }
    });
  }

  static void store_integers(const std::byte* row, std::span<std::uint8_t> out) {
    std::memcpy(out.data(), row, out.size());
  }

  static void store_integers(const std::byte* row, std::span<std::uint16_t> out) {
    for (std::size_t x = 0; x < out.size(); ++x) {
      const auto code = load<std::uint16_t>(row + 2 * x);
      out[x] = static_cast<std::uint16_t>((code << 8 | code >> 8) ^ 0x8000);
    }
  }

  void store_floats(std::byte* row, std::span<float> out) {
    if (compressed_) return narrow<double>(row, 1, 0, out);
    swap_bytes(row, std::ssize(out), code_size());
    if (bitpix_ == -32 && scale_ == 1 && zero_ == 0) {
      std::memcpy(out.data(), row, out.size_bytes());
      return;
    }
    switch (bitpix_) {
      case 8: return narrow<std::uint8_t>(row, scale_, zero_, out);
      case 16: return narrow<std::int16_t>(row, scale_, zero_, out);
      case 32: return narrow<std::int32_t>(row, scale_, zero_, out);
      case 64: return narrow<std::int64_t>(row, scale_, zero_, out);
      case -32: return narrow<float>(row, scale_, zero_, out);
      default: return narrow<double>(row, scale_, zero_, out);
    }
  }

  template <class Code>
  void narrow(const std::byte* row, double scale, double zero, std::span<float> out) {
    using Exact = std::conditional_t<std::is_same_v<Code, std::int64_t>, long double, double>;
    bool rounded = false;
    for (std::size_t x = 0; x < out.size(); ++x) {
      const auto code = load<Code>(row + x * sizeof(Code));
      Exact value = static_cast<Exact>(code) * scale + zero;
      if constexpr (std::is_integral_v<Code>) value = blank_ == code ? kMissing : value;
      out[x] = static_cast<float>(value);
      rounded |= out[x] != value && !std::isnan(value);
    }
    rounded_ |= rounded;
  }

  int unit_ = 1;
  bool compressed_ = false;
  std::int64_t data_start_ = 0;
  int bitpix_ = 0;
  double zero_ = 0;
  double scale_ = 1;
  std::optional<std::int64_t> blank_;
  bool rounded_ = false;
};

}  // namespace

constinit const Format kFitsFormat{
    .name = "FITS",
    .extensions = "fits fit fts fz",
    .recognises = [](std::string_view head, const SourceFile&) { return head.starts_with("SIMPLE  ="); },
    .open = open_with<FitsReader>,
    .writing = Writing{{.id = FileFormat::fits,
                        .extensions = "fits fit fts",
                        .deepest = SampleType::f32,
                        .holds_stacks = true,
                        .carries_recipe = true,
                        .for_measurements = true,
                        .astronomical = true},
                       write_fits},
};

}  // namespace cairn::io
