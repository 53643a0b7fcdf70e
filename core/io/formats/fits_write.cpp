// Written without cfitsio, whose write, flush and close all report success on a full disk.

#include <algorithm>
#include <limits>

#include "core/io/bytes.hpp"
#include "core/io/formats/fits_write.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/fits_cards.hpp"
#include "core/io/pieces.hpp"

namespace cairn::io {
namespace {

constexpr std::int64_t kWrittenPieceBytes = 1 << 20;
constexpr int kUnsignedZero = 32768;

/// Which integer values an image uses, so that another can stand for missing pixels.
class UsedValues {
 public:
  explicit UsedValues(SampleType type) : used_(static_cast<std::size_t>(opaque_value(type)) + 1) {}

  void add(const Image& image, const std::stop_token& stop) {
    with_sample_type(image.type(), [&]<class T>(T) {
      const auto alpha = image.alpha<T>();
      for (int channel = 0; channel < image.channels(); ++channel) {
        const auto plane = image.plane<T>(channel);
        in_pieces(std::ssize(plane), stop, [&](std::int64_t first, std::int64_t count) {
          for (std::int64_t i = first; i < first + count; ++i) {
            if (alpha.empty() || alpha[i] != 0) used_[static_cast<std::size_t>(plane[i])] = 1;
          }
        });
      }
    });
  }

  /// The lowest, so that programs which ignore BLANK show it dark.
  std::optional<int> first_free() const {
    const auto found = std::ranges::find(used_, 0);
    return found == used_.end() ? std::nullopt : std::optional<int>(found - used_.begin());
  }

 private:
  std::vector<std::uint8_t> used_;
};

class FitsWriter {
 public:
  FitsWriter(OutputFile& file, const SaveJob& job)
      : file_(file), job_(job), metadata_(job.metadata), type_(job.shape.type), used_(type_) {}

  void write() {
    for (std::int64_t index = 0; index < job_.axes.frames(); ++index) {
      const auto frame = job_.frames(index);
      // A later frame may be the first with missing pixels.
      if (type_ != SampleType::f32 && (frame->has_alpha() || job_.axes.frames() > 1))
        used_.add(*frame, job_.stop);
      if (index == 0) start(*frame);
      add_frame(*frame);
    }
    file_.append(std::string((kFitsBlockSize - file_.size() % kFitsBlockSize) % kFitsBlockSize, '\0'));
    if (!holes_.empty()) fill_holes();
    if (partly_transparent_) job_.warn("FITS has no partial transparency, so such pixels are opaque.");
  }

 private:
  void start(const Image& first) {
    if (type_ != SampleType::f32 && first.has_alpha() && !used_.first_free()) {
      job_.warn("every value is in use and none is left to mark missing pixels, so it was saved as float.");
      metadata_.full_scale = opaque_value(type_);
      type_ = SampleType::f32;
    }
    file_.append(header(std::nullopt));
  }

  /// Its size does not depend on `blank`.
  std::string header(std::optional<int> blank) const {
    std::vector sizes{job_.shape.width, job_.shape.height};
    std::string names;
    const auto add_axis = [&](char name, std::int64_t size) {
      if (size == 1) return;
      sizes.push_back(size);
      names += name;
    };
    add_axis(metadata_.separate_channels ? 'S' : 'C', job_.shape.channels);
    add_axis('Z', job_.axes.slices);
    add_axis('T', job_.axes.times);

    FitsCards cards;
    cards.set_logical("SIMPLE", true);
    cards.set_integer("BITPIX", type_ == SampleType::f32 ? -32 : 8 * sample_bytes(type_));
    cards.set_integer("NAXIS", std::ssize(sizes));
    for (std::size_t i = 0; i < sizes.size(); ++i)
      cards.set_integer("NAXIS" + std::to_string(i + 1), sizes[i]);
    if (type_ == SampleType::u16) {
      cards.set_integer("BZERO", kUnsignedZero, "the data is unsigned");
      cards.set_integer("BSCALE", 1);
    }
    if (blank) {
      cards.set_integer("BLANK", *blank - (type_ == SampleType::u16 ? kUnsignedZero : 0),
                        "marks missing pixels");
    } else if (type_ != SampleType::f32) {
      cards.add("");
    }
    if (!names.empty()) cards.set_text(kAxesKey, names, "axes 3 on: Colour, Separate channels, Z, Time");
    add_metadata_cards(metadata_, job_.shape, cards);
    return cards.blocks();
  }

  void add_frame(const Image& image) {
    const std::int64_t height = image.height();
    const std::int64_t row_bytes = byte_count(image.width(), type_);
    const std::int64_t piece_rows = std::clamp<std::int64_t>(kWrittenPieceBytes / row_bytes, 1, height);
    const platform::Bytes piece = platform::allocate_bytes(piece_rows * row_bytes);
    for (int channel = 0; channel < image.channels(); ++channel) {
      for (std::int64_t done = 0; done < height; done += piece_rows) {
        const std::int64_t rows = std::min(piece_rows, height - done);
        for (std::int64_t row = 0; row < rows; ++row) {
          const std::int64_t y = stores_top_down(metadata_) ? done + row : height - 1 - done - row;
          with_sample_type(image.type(), [&]<class T>(T) {
            encode_row<T>(image, channel, y, piece.get() + row * row_bytes, file_.size() + row * row_bytes);
          });
        }
        swap_bytes(piece.get(), rows * image.width(), sample_bytes(type_));
        file_.append(std::span(piece.get(), rows * row_bytes));
      }
    }
  }

  template <class T>
  void encode_row(const Image& image, int channel, std::int64_t y, std::byte* out, std::int64_t offset) {
    const auto row = image.plane<T>(channel).subspan(y * image.width(), image.width());
    auto* floats = reinterpret_cast<float*>(out);
    if (type_ == SampleType::f32) {
      std::ranges::copy(row, floats);
    } else if constexpr (std::is_integral_v<T>) {
      std::ranges::transform(row, reinterpret_cast<T*>(out),
                             [](T value) { return static_cast<T>(value ^ kUnsignedZero); });
    }
    for (std::int64_t x = 0; image.has_alpha() && x < image.width(); ++x) {
      const T alpha = image.alpha<T>()[y * image.width() + x];
      if (alpha != 0) {
        partly_transparent_ |= alpha != opaque_value(image.type());
      } else if (type_ == SampleType::f32) {
        floats[x] = std::numeric_limits<float>::quiet_NaN();
      } else {
        note_hole(offset + byte_count(x, type_));
      }
    }
  }

  void note_hole(std::int64_t offset) {
    if (holes_.empty() || holes_.back().offset + holes_.back().size != offset ||
        holes_.back().size >= kWrittenPieceBytes) {
      holes_.push_back({offset, 0});
    }
    holes_.back().size += sample_bytes(type_);
  }

  /// The value for BLANK is known only after the last frame.
  void fill_holes() {
    const std::optional<int> blank = used_.first_free();
    if (!blank) {
      throw FileError(file_.path(), "every value is in use, so none is left to mark missing pixels",
                      Advice::floats_or_tiff);
    }
    std::string filler;
    while (std::ssize(filler) < kWrittenPieceBytes) {
      if (type_ == SampleType::u16) filler += static_cast<char>((*blank ^ kUnsignedZero) >> 8);
      filler += static_cast<char>(*blank);
    }
    for (const Hole& hole : holes_) file_.patch(hole.offset, std::string_view(filler).substr(0, hole.size));
    file_.patch(0, header(blank));
  }

  struct Hole {
    std::int64_t offset;
    std::int64_t size;
  };

  OutputFile& file_;
  const SaveJob& job_;
  Metadata metadata_;
  /// As stored, which may be wider than the frames'.
  SampleType type_;
  UsedValues used_;
  std::vector<Hole> holes_;
  bool partly_transparent_ = false;
};

}  // namespace

void write_fits(OutputFile& file, const SaveJob& job) {
  FitsWriter(file, job).write();
}

}  // namespace cairn::io
