#include <png.h>
#include <zlib.h>

#include <cmath>
#include <vector>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/formats/long_jump.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/icc.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/pixels.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr const char* kXmpKey = "XML:com.adobe.xmp";
constexpr double kBestDeflateRatio = 1032;
/// What a compressed profile or XMP packet may unpack to, however small the file.
constexpr std::int64_t kRoomForProfile = 16 << 20;

[[noreturn]] void on_error(png_structp png, const char* message) {
  auto& jump = *static_cast<LongJump*>(png_get_error_ptr(png));
  if (contains(message, "memory")) jump.run_out_of_memory();
  jump.give_up(message);
}

void handle_chunk(png_structp png, const char* name, int way) {
  png_set_keep_unknown_chunks(png, way, reinterpret_cast<png_const_bytep>(name), 1);
}

/// The text of an iTXt chunk, given what follows its key: two bytes about compression, then a language and a
/// translated key. Nothing if it is damaged.
std::optional<std::string> international_text(std::string_view rest) {
  const bool compressed = !rest.starts_with('\0');
  std::size_t start = 2;
  for (int field = 0; field < 2; ++field) {
    start = rest.find('\0', start);
    if (start++ == std::string_view::npos) return std::nullopt;
  }
  rest.remove_prefix(start);
  if (!compressed) return std::string(rest);
  const auto room =
      std::min(kRoomForProfile, std::ssize(rest) * static_cast<std::int64_t>(kBestDeflateRatio));
  std::string text(room, '\0');
  uLongf size = text.size();
  const int status = uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
                                reinterpret_cast<const Bytef*>(rest.data()), rest.size());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK) return std::nullopt;
  text.resize(size);
  return text;
}

/// One pass through a file, standing after the header once started.
class PngDecoder {
 public:
  PngDecoder(const SourceFile& file, std::stop_token stop) : file_(file), stop_(std::move(stop)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// The stored shape.
  Shape start() {
    run([&] {
      png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, &jump_, on_error, on_read_warning);
      info_ = png_create_info_struct(png_);
      if (info_ == nullptr) throw std::bad_alloc();
      png_set_read_fn(png_, this, on_read);
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      png_set_chunk_malloc_max(png_, std::max(file_.size(), kRoomForProfile));
      png_set_option(png_, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
      // libpng would unpack every text, and a megabyte of them can come to a gigabyte.
      for (const char* name : {"tEXt", "zTXt", "sPLT"}) handle_chunk(png_, name, PNG_HANDLE_CHUNK_NEVER);
      for (const char* name : {"iTXt", "acTL"}) handle_chunk(png_, name, PNG_HANDLE_CHUNK_ALWAYS);
      png_read_info(png_, info_);
    });
    const bool colour = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) != 0;
    const Shape shape = file_.checked_shape(
        png_get_image_width(png_, info_), png_get_image_height(png_, info_), colour ? 3 : 1,
        png_get_bit_depth(png_, info_) == 16 ? SampleType::u16 : SampleType::u8);
    file_.require_room_for(static_cast<double>(png_get_rowbytes(png_, info_) * shape.height),
                           kBestDeflateRatio);
    return shape;
  }

  /// Returns the orientation.
  int read_metadata(Metadata& metadata) {
    png_charp name = nullptr;
    png_bytep bytes = nullptr;
    png_uint_32 size = 0;
    int compression = 0;
    if (png_get_iCCP(png_, info_, &name, &compression, &bytes, &size) != 0) {
      metadata.icc_profile.assign(bytes, bytes + size);
    } else if (png_get_valid(png_, info_, PNG_INFO_sRGB) == 0) {
      metadata.icc_profile = profile_from_chunks();
    }
    set_resolution(metadata, png_get_x_pixels_per_inch(png_, info_), png_get_y_pixels_per_inch(png_, info_));
    const bool has_exif = png_get_eXIf_1(png_, info_, &size, &bytes) != 0;
    const int orientation = has_exif ? read_exif(as_text({bytes, size}), metadata) : 1;
    const std::string key = kXmpKey + std::string(1, '\0');
    for (const std::string_view chunk : chunks("iTXt")) {
      if (!chunk.starts_with(key)) continue;
      const std::optional<std::string> xmp = international_text(chunk.substr(key.size()));
      if (xmp) apply_notes(from_xmp(*xmp), metadata);
      if (xmp) metadata.xmp_description = description_in_xmp(*xmp);
      damaged_chunk_ |= !xmp;
      break;  // A file has one packet, and thousands would each be unpacked.
    }
    return orientation;
  }

  bool animated() const { return !chunks("acTL").empty(); }
  /// libpng drops such a chunk, though it may say which way is up or which colour is missing.
  bool met_damaged_chunk() const { return damaged_chunk_; }

  void read_pixels(Image& image) {
    int passes = 1;
    run([&] {
      png_set_expand(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    if (png_get_channels(png_, info_) > image.channels()) image.add_alpha();
    const auto row_bytes = static_cast<std::int64_t>(png_get_rowbytes(png_, info_));
    // Each pass of an interlaced file adds to the rows of the passes before.
    const std::int64_t row_step = passes > 1 ? row_bytes : 0;
    const platform::Bytes rows = platform::allocate_bytes(row_bytes + row_step * (image.height() - 1));
    for (int pass = 0; pass < passes; ++pass) {
      for (std::int64_t y = 0; y < image.height(); ++y) {
        throw_if_cancelled(stop_);
        share_done_ =
            static_cast<double>(pass * image.height() + y) / static_cast<double>(passes * image.height());
        std::byte* row = rows.get() + y * row_step;
        run([&] { png_read_row(png_, reinterpret_cast<png_bytep>(row), nullptr); });
        if (pass + 1 < passes) continue;
        swap_bytes(row, image.width() * planes_with_alpha(image), sample_bytes(image.type()));
        store_pixels(row, image.width(), image, y * image.width());
      }
    }
    share_done_ = 1;
    run([&] { png_read_end(png_, nullptr); });
  }

 private:
  template <class Calls>
  void run(const Calls& calls) {
    if (!jump_.run(calls)) file_.fail_damaged(jump_.message());
  }

  std::vector<std::uint8_t> profile_from_chunks() const {
    ColourSpace space;
    auto& [white_x, white_y, red_x, red_y, green_x, green_y, blue_x, blue_y] = space.chromaticities;
    png_get_cHRM(png_, info_, &white_x, &white_y, &red_x, &red_y, &green_x, &green_y, &blue_x, &blue_y);
    if (double encoding = 0; png_get_gAMA(png_, info_, &encoding) != 0 && encoding > 0)
      space.gamma = 1 / encoding;
    const bool colour = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) != 0;
    return profile_for(space, colour ? 3 : 1, "From PNG's gAMA and cHRM");
  }

  /// The data of those that were kept as they are.
  std::vector<std::string_view> chunks(std::string_view name) const {
    png_unknown_chunkp kept = nullptr;
    const int count = png_get_unknown_chunks(png_, info_, &kept);
    std::vector<std::string_view> found;
    for (int i = 0; i < count; ++i) {
      if (as_text({kept[i].name, 4}) == name) found.push_back(as_text({kept[i].data, kept[i].size}));
    }
    return found;
  }

  static void on_read_warning(png_structp png, const char* message) {
    auto* self = static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (self != nullptr && contains(message, "CRC error")) self->damaged_chunk_ = true;
  }

  static void on_read(png_structp png, png_bytep bytes, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    self.jump_.call_back([&] { self.read({reinterpret_cast<char*>(bytes), count}); });
  }

  /// libpng asks for a few bytes at a time.
  void read(std::span<char> bytes) {
    while (!bytes.empty()) {
      if (unread_.empty()) {
        throw_if_cancelled(stop_);
        buffer_ = file_.read_some(offset_, offset_ == 0 ? 4096 : 65536);
        offset_ += std::ssize(buffer_);
        unread_ = buffer_;
        if (unread_.empty()) file_.fail_cut(share_done_);
      }
      const std::size_t count = unread_.copy(bytes.data(), bytes.size());
      unread_.remove_prefix(count);
      bytes = bytes.subspan(count);
    }
  }

  const SourceFile& file_;
  std::stop_token stop_;
  LongJump jump_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::string buffer_;
  std::string_view unread_;
  std::int64_t offset_ = 0;
  double share_done_ = 0;
  bool damaged_chunk_ = false;
};

class PngReader : public FileReader {
 public:
  explicit PngReader(SourceFile file) : FileReader(std::move(file)) {
    PngDecoder decoder(file_, {});
    const Shape stored = decoder.start();
    info_.metadata.turned_by = orientation_ = decoder.read_metadata(info_.metadata);
    damaged_header_ = decoder.met_damaged_chunk();
    describe_file("PNG", upright_shape(stored, orientation_));
  }

 private:
  Image decode(std::int64_t, const Warn& warn, const std::stop_token& stop) override {
    PngDecoder decoder(file_, stop);
    Image image(decoder.start());
    if (decoder.animated()) warn("only the first picture of this animated PNG is used.");
    decoder.read_pixels(image);
    if (damaged_header_ || decoder.met_damaged_chunk())
      warn("some of its metadata is damaged, and was passed over.");
    return upright(std::move(image), orientation_, stop);
  }

  int orientation_ = 1;
  bool damaged_header_ = false;
};

class PngEncoder {
 public:
  explicit PngEncoder(OutputFile& file) : file_(file) {}
  PngEncoder(const PngEncoder&) = delete;
  PngEncoder& operator=(const PngEncoder&) = delete;
  ~PngEncoder() { png_destroy_write_struct(&png_, &info_); }

  void write(const Image& image, const Metadata& metadata, const std::stop_token& stop) {
    start(image);
    add_metadata(metadata);
    run([&] { png_write_info(png_, info_); });
    const int planes = planes_with_alpha(image);
    std::vector<std::byte> row(byte_count(image.width() * planes, image.type()));
    for (std::int64_t y = 0; y < image.height(); ++y) {
      throw_if_cancelled(stop);
      fetch_pixels(image, y * image.width(), image.width(), planes, row.data());
      swap_bytes(row.data(), image.width() * planes, sample_bytes(image.type()));
      run([&] { png_write_row(png_, reinterpret_cast<png_bytep>(row.data())); });
    }
    run([&] { png_write_end(png_, nullptr); });
  }

 private:
  template <class Calls>
  void run(const Calls& calls) {
    if (!jump_.run(calls)) throw FileError(file_.path(), "the PNG cannot be made (" + jump_.message() + ")");
  }

  static void on_write(png_structp png, png_bytep bytes, std::size_t count) {
    auto& self = *static_cast<PngEncoder*>(png_get_io_ptr(png));
    self.jump_.call_back([&] { self.file_.append(as_text({bytes, count})); });
  }

  void start(const Image& image) {
    run([&] {
      png_ =
          png_create_write_struct(PNG_LIBPNG_VER_STRING, &jump_, on_error, [](png_structp, const char*) {});
      info_ = png_create_info_struct(png_);
      if (info_ == nullptr) throw std::bad_alloc();
      png_set_write_fn(png_, this, on_write, [](png_structp) {});
      // A flawed profile costs the file its profile, not the user their result.
      png_set_benign_errors(png_, 1);
      png_set_option(png_, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
      const int colour_type =
          (image.channels() == 3 ? PNG_COLOR_MASK_COLOR : 0) | (image.has_alpha() ? PNG_COLOR_MASK_ALPHA : 0);
      png_set_IHDR(png_, info_, image.width(), image.height(), 8 * sample_bytes(image.type()), colour_type,
                   PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
      // Photographs hold few repeats: searching for them takes most of the time and saves little.
      png_set_filter(png_, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_PAETH);
      png_set_compression_strategy(png_, Z_RLE);
      png_set_compression_buffer_size(png_, 1 << 18);
    });
  }

  void add_text(std::string key, std::string text) {
    png_text chunk{};
    chunk.compression = PNG_ITXT_COMPRESSION_NONE;
    chunk.key = key.data();
    chunk.text = text.data();
    run([&] { png_set_text(png_, info_, &chunk, 1); });
  }

  void add_metadata(const Metadata& metadata) {
    add_text("Software", software_name());
    if (!metadata.history.empty()) add_text("Description", escape(metadata.history, Alphabet::utf8));
    if (const std::string xmp = to_xmp(notes_of(metadata), metadata.xmp_description); !xmp.empty())
      add_text(kXmpKey, xmp);
    std::vector<std::uint8_t> exif = metadata.exif;
    const auto& profile = metadata.icc_profile;
    run([&] {
      if (const auto& dots = metadata.dots_per_inch) {
        const auto per_metre = [](double per_inch) {
          return std::lround(100 * per_inch / kCentimetresInInch);
        };
        png_set_pHYs(png_, info_, per_metre((*dots)[0]), per_metre((*dots)[1]), PNG_RESOLUTION_METER);
      }
      if (!exif.empty()) png_set_eXIf_1(png_, info_, exif.size(), exif.data());
      if (!profile.empty()) png_set_iCCP(png_, info_, "ICC profile", 0, profile.data(), profile.size());
    });
  }

  OutputFile& file_;
  LongJump jump_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

void write_png(OutputFile& file, const SaveJob& job) {
  PngEncoder(file).write(*job.frames(0), job.metadata, job.stop);
}

}  // namespace

constinit const Format kPngFormat{
    .name = "PNG",
    .extensions = "png",
    .recognises = [](std::string_view head, const SourceFile&) { return head.starts_with("\x89PNG"); },
    .open = open_with<PngReader>,
    .writing =
        Writing{
            {.id = FileFormat::png, .extensions = "png", .deepest = SampleType::u16, .carries_recipe = true},
            write_png},
};

}  // namespace cairn::io
