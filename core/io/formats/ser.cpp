#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::int64_t kHeaderSize = 178;

enum Field : std::size_t {
  kColour = 18,
  kByteOrder = 22,
  kWidth = 26,
  kHeight = 30,
  kBits = 34,
  kFrames = 38,
  kCamera = 82
};
enum SerColour : int { kMono = 0, kFirstBayer = 8, kLastBayer = 11, kRgb = 100, kBgr = 101 };
constexpr std::array kBayerPatterns{"RGGB", "GRBG", "GBRG", "BGGR"};

/// What 16-bit samples look like when read in one byte order.
struct Reading {
  bool within_range = true;
  bool uses_low_byte = false;
  bool top_aligned = true;
  double roughness = 0;

  Reading(std::span<const std::uint16_t> samples, int bits) {
    // Six samples on is the same colour in mono, Bayer and RGB alike.
    constexpr std::size_t kStep = 6;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      within_range &= samples[i] >> bits == 0;
      top_aligned &= samples[i] % (1 << (16 - bits)) == 0;
      uses_low_byte |= (samples[i] & 0xFF) != (samples[0] & 0xFF);
      if (i >= kStep) roughness += std::abs(samples[i] - samples[i - kStep]);
    }
  }
};

class SerReader : public FileReader {
 public:
  explicit SerReader(SourceFile file) : FileReader(std::move(file)) {
    file_.require_size(kHeaderSize);
    const std::string header = file_.read_some(0, kHeaderSize);
    const auto field = [&](Field at) { return number_at<std::int32_t>(header, at); };
    const int bits = field(kBits);
    if (bits < 1 || bits > 16) file_.fail_damaged("its SER header makes no sense");
    colour_ = field(kColour);
    const bool bayer = colour_ >= kFirstBayer && colour_ <= kLastBayer;
    const bool rgb = colour_ == kRgb || colour_ == kBgr;
    if (colour_ != kMono && !bayer && !rgb)
      file_.fail_unsupported("SER files of colour type " + std::to_string(colour_));
    const Shape shape = file_.checked_shape(field(kWidth), field(kHeight), rgb ? 3 : 1,
                                            bits > 8 ? SampleType::u16 : SampleType::u8);
    const Axes axes = count_frames(field(kFrames), shape);

    if (bits > 8) read_first_samples(shape, bits, field(kByteOrder) != 0);
    info_.video = true;
    if (bayer) info_.metadata.mosaic = parse_mosaic(kBayerPatterns[colour_ - kFirstBayer]);
    const std::string camera = header.substr(kCamera, 40);
    info_.metadata.camera = trimmed(std::string_view(camera).substr(0, camera.find('\0')));
    describe_file("SER", shape, axes);
  }

  std::optional<SampleLayout> plain_layout(std::int64_t frame) override {
    if (!uncounted_.empty()) return std::nullopt;
    SampleLayout layout{{kHeaderSize + frame * info_.shape.bytes()}};
    layout.big_endian = big_endian_;
    layout.reversed = colour_ == kBgr;
    return layout;
  }

  void check_frame(std::int64_t frame) const override {
    if (frame >= whole_frames_)
      file_.fail_cut(fmt::format("after frame {} of {}", whole_frames_, promised_frames_));
  }

 private:
  /// A capture that broke off has a count of 0, or too high a one. Then the frame that is cut is its last.
  Axes count_frames(std::int64_t stated, const Shape& shape) {
    if (stated < 0) file_.fail_damaged("its SER header makes no sense");
    if (stated > 0) promised_frames_ = file_.checked_axes(1, stated).times;
    whole_frames_ = (file_.size() - kHeaderSize) / shape.bytes();
    if (whole_frames_ == 0)
      file_.require_size(kHeaderSize + static_cast<double>(shape.bytes()) *
                                           static_cast<double>(std::max<std::int64_t>(stated, 1)));
    if (stated > 0) return file_.checked_axes(1, std::min(stated, whole_frames_ + 1));
    uncounted_ = fmt::format(
        "its capture ended before the frames were counted. Its {} whole frames are used.", whole_frames_);
    return file_.checked_axes(1, whole_frames_);
  }

  void read_first_samples(const Shape& shape, int bits, bool flag) {
    std::vector<std::uint16_t> samples(std::min<std::int64_t>(shape.samples(), 1 << 15));
    const auto bytes = std::as_writable_bytes(std::span(samples));
    file_.read(kHeaderSize + byte_count((shape.samples() - std::ssize(samples)) / 2, shape.type), bytes);
    const Reading little(samples, bits);
    swap_bytes(bytes.data(), std::ssize(samples), 2);
    const Reading big(samples, bits);
    big_endian_ = is_big_endian(little, big, flag);
    // Many cameras state their sensor's bits, but move them to the top of the sixteen.
    const Reading& own = big_endian_ ? big : little;
    if (bits < 16 && own.within_range && !own.top_aligned) info_.metadata.sensor_white = (1 << bits) - 1;
  }

  /// The format's description says that a set flag means little-endian, but capture programs and their
  /// readers mostly use it the other way round. So the pixels decide where they can, and that habit
  /// otherwise.
  static bool is_big_endian(const Reading& little, const Reading& big, bool flag) {
    // A dark's noise lies in the low byte, and the high one is still.
    if (little.uses_low_byte && !big.uses_low_byte && little.within_range) return false;
    // Values that fill one byte only look just as good, but for scale, in the other.
    const bool both_bytes_vary = little.uses_low_byte && big.uses_low_byte;
    if (little.within_range != big.within_range && (both_bytes_vary || flag)) return big.within_range;
    constexpr double kClearMargin = 3;
    if (both_bytes_vary && little.roughness * kClearMargin < big.roughness) return false;
    if (both_bytes_vary && big.roughness * kClearMargin < little.roughness) return true;
    return flag;
  }

  Image decode(std::int64_t frame, const Warn& warn, const std::stop_token& stop) override {
    check_frame(frame);
    if (!uncounted_.empty()) warn(uncounted_);
    Image image(info_.shape);
    const int channels = image.channels();
    const std::int64_t pixel_bytes = byte_count(channels, image.type());
    const std::int64_t step = kPieceBytes / pixel_bytes;
    const platform::Bytes buffer = platform::allocate_bytes(channels == 1 ? 0 : kPieceBytes);
    for (std::int64_t first = 0; first < image.shape().pixels(); first += step) {
      throw_if_cancelled(stop);
      const std::int64_t count = std::min(step, image.shape().pixels() - first);
      const auto plane = [&](int channel) { return image.bytes(channel) + byte_count(first, image.type()); };
      std::byte* bytes = channels == 1 ? plane(0) : buffer.get();
      file_.read(kHeaderSize + frame * image.shape().bytes() + first * pixel_bytes,
                 std::span(bytes, count * pixel_bytes));
      if (big_endian_) swap_bytes(bytes, count * channels, 2);
      if (colour_ == kRgb) deinterleave(bytes, count, image.type(), std::array{plane(0), plane(1), plane(2)});
      if (colour_ == kBgr) deinterleave(bytes, count, image.type(), std::array{plane(2), plane(1), plane(0)});
    }
    return image;
  }

  std::int64_t promised_frames_ = 0;
  std::int64_t whole_frames_ = 0;
  /// A warning, or empty.
  std::string uncounted_;
  int colour_ = kMono;
  bool big_endian_ = false;
};

}  // namespace

constinit const Format kSerFormat{
    .name = "SER",
    .extensions = "ser",
    .recognises = [](std::string_view head, const SourceFile&) { return head.starts_with("LUCAM-RECORDER"); },
    // Some capture programs put their own name where the signature belongs.
    .known_by_extension = true,
    .open = open_with<SerReader>,
};

}  // namespace cairn::io
