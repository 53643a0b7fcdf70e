#include <libraw/libraw.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <ctime>
#include <numeric>
#include <set>

#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/formats/raw_or_tiff.hpp"
#include "core/io/formats/raw_support.hpp"
#include "core/io/meta/dng.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

/// Black and white levels are known only after decoding and vary between frames, so all are scaled to this.
constexpr float kFullScale = 65535;
constexpr double kBestRawRatio = 1000;
constexpr std::uint64_t kLargestRawTags = 16 << 20;
constexpr unsigned kXTransFilter = 9;
constexpr const char* kConvert = "Convert it to a mosaic DNG or a 16-bit TIFF first.";

/// Notices reading beyond the end, which several of LibRaw's decoders pass over in silence.
class WatchedStream : public LibRaw_buffer_datastream {
 public:
  WatchedStream(std::byte* bytes, std::size_t size) : LibRaw_buffer_datastream(bytes, size) {}

  int read(void* bytes, std::size_t size, std::size_t count) override {
    const int done = LibRaw_buffer_datastream::read(bytes, size, count);
    if (done > 0) return done;
    // Fujifilm's decoder may come once to the end of each strip, and then asks for nothing.
    if (size * count == 0 && (!never_dry_ || strip_ends_.insert(tell()).second)) return 0;
    overrun_ += kLookAhead + 1;
    if (!never_dry_) return 0;
    std::memset(bytes, 0xFF, size * count);
    return std::max(static_cast<int>(count), 1);
  }
  int get_char() override {
    const int byte = LibRaw_buffer_datastream::get_char();
    if (byte < 0) ++overrun_;
    return byte;
  }

  /// When data runs out, the CR3 and compressed RAF decoders throw from within OpenMP, which ends the
  /// program. They are given filler instead.
  void start_decoding(std::string_view decoder) {
    overrun_ = 0;
    never_dry_ = contains(decoder, "crx") || contains(decoder, "fuji_compressed");
  }
  bool ran_out() const { return overrun_ > kLookAhead; }

 private:
  /// Bit readers fetch a few bytes that they never use.
  static constexpr std::int64_t kLookAhead = 8;
  std::int64_t overrun_ = 0;
  bool never_dry_ = false;
  std::set<std::int64_t> strip_ends_;
};

std::unique_ptr<LibRaw> quiet_decoder() {
  auto raw = std::make_unique<LibRaw>();
  raw->set_dataerror_handler([](void*, const char*, auto) {}, nullptr);
  return raw;
}

RawColour raw_colour(const libraw_data_t& data) {
  const libraw_colordata_t& colour = data.color;
  RawColour raw;
  const auto usable = [](const float* gains) {
    return std::all_of(gains, gains + 3, [](float gain) { return gain > 0 && std::isfinite(gain); });
  };
  // The camera's own setting, else daylight.
  const float* gains = usable(colour.cam_mul) ? colour.cam_mul : colour.pre_mul;
  if (usable(gains) && colour.as_shot_wb_applied == 0) {
    for (int c = 0; c < 3; ++c) raw.white_balance[c] = gains[c] / *std::min_element(gains, gains + 3);
  }
  for (int i = 0; i < 9; ++i) raw.to_srgb[i] = colour.rgb_cam[i / 3][i % 3];
  constexpr std::array kOrientationOfFlip{1, 2, 4, 3, 5, 8, 6, 7};
  raw.orientation = kOrientationOfFlip[data.sizes.flip & 7];
  return raw;
}

/// The level at which the sensor saturates. Too high a level turns highlights pink.
float white_level(LibRaw& raw) {
  // That decoder takes even 8-bit scans through a curve to 16 bits.
  if (contains(decoder_name(raw), "coolscan")) return kFullScale;
  const libraw_colordata_t& colour = raw.imgdata.color;
  const auto largest = static_cast<float>(colour.maximum);
  // A DNG's lower limit is only where the response starts to bend.
  if (raw.imgdata.idata.dng_version != 0) return largest;
  const auto stated = static_cast<float>(colour.linear_max[0]);
  return stated > 0.75F * largest && stated < largest ? stated : largest;
}

/// LibRaw splits the black level into a common part, one for each colour and a repeating pattern.
float black_level(const libraw_colordata_t& colour, int filter_colour, std::int64_t x, std::int64_t y) {
  const std::int64_t rows = colour.cblack[4];
  const std::int64_t columns = colour.cblack[5];
  const bool patterned = rows > 0 && columns > 0 && rows <= (LIBRAW_CBLACK_SIZE - 6) / columns;
  const unsigned pattern = patterned ? colour.cblack[6 + y % rows * columns + x % columns] : 0;
  return static_cast<float>(static_cast<int>(colour.black + colour.cblack[filter_colour] + pattern));
}

/// Panasonic and others store 0 for a dead pixel. It gets the mean of the nearest of its colour.
void mend_zeros(LibRaw& raw) {
  const libraw_image_sizes_t& sizes = raw.imgdata.sizes;
  const std::int64_t pitch = sizes.raw_pitch / sizeof(ushort);
  for (std::int64_t y = 0; raw.imgdata.rawdata.raw_image != nullptr && y < sizes.raw_height; ++y) {
    ushort* const row = raw.imgdata.rawdata.raw_image + y * pitch;
    for (ushort* code = row; (code = std::find(code, row + sizes.raw_width, 0)) != row + sizes.raw_width;
         ++code) {
      const std::int64_t x = code - row;
      const std::array<int, 4> around{x >= 2 ? code[-2] : 0, x + 2 < sizes.raw_width ? code[2] : 0,
                                      y >= 2 ? code[-2 * pitch] : 0,
                                      y + 2 < sizes.raw_height ? code[2 * pitch] : 0};
      const auto sound = 4 - std::ranges::count(around, 0);
      if (sound > 0) *code = (std::reduce(around.begin(), around.end()) + sound / 2) / sound;
    }
  }
}

class RawReader : public FileReader {
 public:
  explicit RawReader(SourceFile file) : FileReader(std::move(file)) {
    const auto raw = quiet_decoder();
    check(raw->open_file(file_.name_for_library().c_str()));
    if (const auto compression = unknown_compression(*raw, file_)) refuse_as_too_new(*compression);
    unknown_camera_ = unknown_camera(*raw);
    active_ = shape_of(*raw);
    file_.require_room_for(static_cast<double>(active_.samples()), kBestRawRatio);
    file_.require_size(static_cast<double>(raw->get_internal_data_pointer()->unpacker_data.data_offset) + 1);
    Metadata& metadata = info_.metadata;
    metadata.full_scale = kFullScale;
    metadata.linear = true;
    metadata.raw = raw_colour(raw->imgdata);
    if (raw->imgdata.idata.filters != 0) metadata.mosaic = filter_ = mosaic_of(*raw);
    read_camera_settings(raw->imgdata);
    const bool dng = raw->imgdata.idata.dng_version != 0;
    if (dng) corrections_ = DngCorrections(tag_reader(), active_);
    if (filter_) metadata.mosaic = shifted(*filter_, corrections_.crop().x, corrections_.crop().y);
    for (float& factor : metadata.raw->to_srgb) factor *= static_cast<float>(corrections_.gain());
    describe_file(dng ? "DNG" : "Camera RAW", corrections_.corrected_shape(active_));
  }

 private:
  TagReader tag_reader() const {
    return TagReader(
        [this](std::int64_t offset, std::int64_t count) { return file_.read_some(offset, count); },
        kLargestRawTags);
  }

  [[noreturn]] void refuse_as_too_new(const std::string& what) const {
    file_.fail(
        std::string("LibRaw ") + LibRaw::version() + ", which this Cairn uses, cannot decode " + what,
        "Convert it to a DNG with lossless compression first, for example with Adobe's DNG Converter.");
  }

  void check(int code) const {
    if (code == LIBRAW_SUCCESS) return;
    if (code == LIBRAW_UNSUFFICIENT_MEMORY) throw std::bad_alloc();
    if (code == LIBRAW_FILE_UNSUPPORTED) {
      file_.fail(std::string("the file is damaged, or from a camera that LibRaw ") + LibRaw::version() +
                     " does not know",
                 kConvert);
    }
    if (code == LIBRAW_TOO_BIG) file_.fail_unsupported("RAW files of this size", kConvert);
    file_.fail_damaged(code == LIBRAW_IO_ERROR ? "its RAW data is cut short or broken"
                                               : libraw_strerror(code));
  }

  Shape shape_of(LibRaw& raw) const {
    const libraw_iparams_t& camera = raw.imgdata.idata;
    // These need corrections that LibRaw makes only while it develops a picture itself.
    if (camera.is_foveon != 0) file_.fail_unsupported("Foveon RAW files", kConvert);
    if (raw.is_fuji_rotated() != 0) file_.fail_unsupported("Super CCD RAW files", kConvert);
    if (contains(decoder_name(raw), "phase_one")) file_.fail_unsupported("Phase One RAW files", kConvert);
    if (camera.colors != 1 && camera.colors != 3)
      file_.fail_unsupported("RAW files from four-colour sensors", kConvert);
    return file_.checked_shape(raw.imgdata.sizes.width, raw.imgdata.sizes.height,
                               camera.filters != 0 ? 1 : camera.colors, SampleType::f32);
  }

  Mosaic mosaic_of(LibRaw& raw) const {
    const int period = raw.imgdata.idata.filters == kXTransFilter ? 6 : 2;
    const auto letter = [&](int x, int y) { return "RGBG"[raw.COLOR(y, x) & 3]; };
    std::string letters;
    for (int i = 0; i < period * period; ++i) letters += letter(i % period, i / period);
    const auto mosaic = parse_mosaic(letters);
    // LibRaw's filters repeat after 16 rows and columns at most.
    bool repeats = true;
    for (int i = 0; i < 256; ++i)
      repeats &= letter(i % 16, i / 16) == letter(i % 16 % period, i / 16 % period);
    if (!mosaic || !repeats) file_.fail_unsupported("RAW files with this colour filter", kConvert);
    return *mosaic;
  }

  /// Most RAW formats hold EXIF as TIFF does. For the others, LibRaw's findings stand in.
  void read_camera_settings(const libraw_data_t& data) {
    const TagReader reader = tag_reader();
    Exif exif(reader, reader.first_offset());
    std::array<char, 20> taken{};
    if (std::tm time{}; data.other.timestamp > 0 && localtime_r(&data.other.timestamp, &time) != nullptr) {
      if (std::strftime(taken.data(), taken.size(), "%Y:%m:%d %H:%M:%S", &time) == 0) taken[0] = '\0';
    }
    exif.fill_gaps({data.idata.make, data.idata.model, taken.data(), data.other.shutter, data.other.aperture,
                    data.other.focal_len, data.other.iso_speed});
    exif.store_in(info_.metadata);
  }

  Image decode(std::int64_t, const Warn& warn, const std::stop_token& stop) override {
    // LibRaw gives places in the buffer to sscanf(), which reads up to a NUL.
    const platform::Bytes bytes = platform::allocate_bytes(file_.size() + 1);
    bytes.get()[file_.size()] = std::byte{0};
    file_.read(0, std::span(bytes.get(), file_.size()), stop);
    WatchedStream stream(bytes.get(), file_.size());
    const auto raw = quiet_decoder();
    check(raw->open_datastream(&stream));
    stream.start_decoding(decoder_name(*raw));
    const bool floats = raw->is_floating_point() != 0;
    const std::stop_callback cancel(stop, [&] { raw->setCancelFlag(); });
    errno = 0;
    const int code = raw->unpack();
    // LibRaw reports std::bad_alloc as damage.
    if (code == LIBRAW_IO_ERROR && errno == ENOMEM) throw std::bad_alloc();
    throw_if_cancelled(stop);
    // The wrong decoder fails just as the right one does on a damaged file.
    if (unknown_camera_ && (stream.ran_out() || code != LIBRAW_SUCCESS || raw->error_count() > 0))
      refuse_as_too_new("this file: it does not know the " + *unknown_camera_ + ", or the file ends early");
    if (stream.ran_out()) file_.fail_cut("within its sensor data");
    check(code);
    if (raw->error_count() > 0) check(LIBRAW_IO_ERROR);
    if (shape_of(*raw) != active_)
      file_.fail_unsupported("RAW files that change size while decoding", kConvert);
    if (unknown_camera_) {
      warn(std::string("LibRaw ") + LibRaw::version() + " does not know the camera " + *unknown_camera_ +
           ", so its colours and levels may be wrong. A DNG made from it would be read rightly.");
    }
    std::ranges::for_each(corrections_.warnings(), warn);
    if (floats) warn("LibRaw rounded its floating-point values to whole levels, up to its brightest pixel.");
    const libraw_colordata_t& colour = raw->imgdata.color;
    const float black = black_level(colour, 1, 0, 0);
    // A step or two between the colours is within a master's own noise.
    const auto is_even = [&](int place) {
      return std::abs(black_level(colour, place, place % 2, place / 2) - black) <= 2;
    };
    if (corrections_.keeps_levels() && std::ranges::all_of(std::array{0, 1, 2, 3}, is_even))
      info_.metadata.sensor_range = {black, white_level(*raw)};
    if (raw->get_internal_data_pointer()->internal_output_params.zero_is_bad != 0) mend_zeros(*raw);
    Image active = linear_samples(*raw, stop);
    active.metadata.mosaic = filter_;
    active.metadata.full_scale = kFullScale;
    return corrections_.apply(std::move(active), filter_ ? filter_->period : 1, stop);
  }

  /// Values below black stay negative: cutting them off would lift the mean of a dark stack.
  Image linear_samples(LibRaw& raw, const std::stop_token& stop) const {
    const libraw_rawdata_t& data = raw.imgdata.rawdata;
    const libraw_image_sizes_t& sizes = raw.imgdata.sizes;
    const libraw_colordata_t& colour = raw.imgdata.color;
    const std::int64_t step = data.raw_image != nullptr ? 1 : data.color3_image != nullptr ? 3 : 4;
    const auto* codes =
        step == 1 ? data.raw_image
                  : reinterpret_cast<const ushort*>(step == 3 ? static_cast<void*>(data.color3_image)
                                                              : data.color4_image);
    const bool filtered = info_.metadata.mosaic.has_value();
    Image image(active_);
    const std::int64_t width = image.width();
    const std::int64_t pitch = sizes.raw_pitch / sizeof(ushort);
    if (codes == nullptr || (filtered && step != 1) || step < image.channels() ||
        (sizes.left_margin + width) * step > pitch || sizes.top_margin + image.height() > sizes.raw_height) {
      file_.fail_unsupported("RAW files of this layout", kConvert);
    }
    const float range = white_level(raw) - black_level(colour, 1, 0, 0);
    if (range < 1) file_.fail_damaged("its white level is not above its black level");
    const auto level = [scale = kFullScale / range](float code, float black) {
      return (code - black) * scale;
    };

    // Black repeats along a row with both the filter (2 or 6) and its own pattern.
    const std::int64_t period =
        std::min<std::int64_t>(6 * std::max<std::int64_t>(colour.cblack[5], 1), width);
    std::vector<float> black(width);
    for (int channel = 0; channel < image.channels(); ++channel) {
      for (int y = 0; y < image.height(); ++y) {
        throw_if_cancelled(stop);
        for (int x = 0; x < period; ++x)
          black[x] = black_level(colour, filtered ? raw.COLOR(y, x) & 3 : channel, x, y);
        for (std::int64_t done = period; done < width; done *= 2)
          std::copy_n(black.begin(), std::min(done, width - done), black.begin() + done);
        const ushort* row = codes + (y + sizes.top_margin) * pitch + sizes.left_margin * step + channel;
        float* out = image.plane<float>(channel).data() + y * width;
        if (step == 1) {
          std::transform(row, row + width, black.begin(), out, level);
        } else {
          for (std::int64_t x = 0; x < width; ++x) out[x] = level(row[x * step], black[x]);
        }
      }
    }
    return image;
  }

  Shape active_;
  /// From the active area's first pixel.
  std::optional<Mosaic> filter_;
  std::optional<std::string> unknown_camera_;
  DngCorrections corrections_;
};

}  // namespace

constinit const Format kRawFormat{
    .name = "camera RAW",
    .extensions =
        "dng cr2 cr3 crw nef nrw arw sr2 srf raf orf rw2 rwl pef srw 3fr fff iiq mrw "
        "erf kdc dcr mef mos x3f raw",
    .recognises = is_camera_raw,
    // Some makers' files have no signature.
    .known_by_extension = true,
    .open = open_with<RawReader>,
};

}  // namespace cairn::io
