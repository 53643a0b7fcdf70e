#include "core/io/formats/jpeg_common.hpp"
//
#include <cstdlib>
#include <vector>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/formats/jpeg_write.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/iptc.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/pixels.hpp"

namespace cairn::io {
namespace {

// Huffman coding spends at least a bit on each block of 64 pixels; arithmetic coding can spend far less.
constexpr double kBestHuffmanRatio = 512;
constexpr double kBestArithmeticRatio = 1e6;
// Real progressive files have about ten. Each costs a pass over the image, however few bytes it has.
constexpr int kMaxScans = 500;

/// One pass through a file, standing after the header once started.
class JpegDecoder {
 public:
  JpegDecoder(const SourceFile& file, std::stop_token stop) : file_(file), stop_(std::move(stop)) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) { give_up(jpeg, self(jpeg).jump_); };
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
    source_.init_source = source_.term_source = [](j_decompress_ptr) {};
    source_.fill_input_buffer = on_empty;
    source_.skip_input_data = on_skip;
    source_.resync_to_restart = jpeg_resync_to_restart;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  /// The stored shape, in which CMYK has four channels.
  Shape start() {
    run([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_.src = &source_;
      jpeg_.progress = &progress_;
      for (const int marker : {kMetadataMarker, kProfileMarker, kRecipeMarker, kPhotoshopMarker}) {
        jpeg_save_markers(&jpeg_, marker, 0xFFFF);
      }
      jpeg_read_header(&jpeg_, TRUE);
    });
    if (jpeg_.data_precision != 8) refuse_precision();
    if (jpeg_.out_color_space == JCS_UNKNOWN) file_.fail_unsupported("JPEG files of this colour type");
    const Shape shape =
        file_.checked_shape(jpeg_.image_width, jpeg_.image_height, jpeg_.num_components, SampleType::u8);
    file_.require_room_for(static_cast<double>(shape.pixels()),
                           jpeg_.arith_code ? kBestArithmeticRatio : kBestHuffmanRatio);
    return shape;
  }

  /// Returns the orientation.
  int read_metadata(Metadata& metadata) {
    int orientation = 0;
    Notes notes;
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view data = as_text({marker->data, marker->data_length});
      if (data.starts_with(kExifPrefix) && orientation == 0) orientation = read_exif(data, metadata);
      if (data.starts_with(kXmpPrefix)) {
        notes.merge(from_xmp(data.substr(kXmpPrefix.size())));
        metadata.xmp_description = description_in_xmp(data.substr(kXmpPrefix.size()));
      }
      if (data.starts_with(kPhotoshopPrefix))
        metadata.iptc += iptc_in_resources(data.substr(kPhotoshopPrefix.size()));
      if (data.starts_with(kRecipePrefix)) metadata.recipe += data.substr(kRecipePrefix.size());
    }
    apply_notes(notes, metadata);
    JOCTET* profile = nullptr;
    unsigned size = 0;
    run([&] { jpeg_read_icc_profile(&jpeg_, &profile, &size); });
    const std::unique_ptr<JOCTET, decltype(&std::free)> owner(profile, std::free);
    if (size > 0) metadata.icc_profile.assign(profile, profile + size);
    const double unit = jpeg_.density_unit == 1 ? 1 : jpeg_.density_unit == 2 ? kCentimetresInInch : 0;
    if (!metadata.dots_per_inch) set_resolution(metadata, unit * jpeg_.X_density, unit * jpeg_.Y_density);
    return orientation;
  }

  void read_pixels(Image& image, const Warn& warn) {
    bool one_scan = false;
    run([&] {
      one_scan = !jpeg_has_multiple_scans(&jpeg_);
      decoding_ = true;
      may_lack_end_marker_ = one_scan && !jpeg_.arith_code;
      jpeg_start_decompress(&jpeg_);
    });
    std::vector<std::byte> row(image.width() * image.channels());
    for (std::int64_t y = 0; y < image.height(); ++y) {
      auto* samples = reinterpret_cast<JSAMPROW>(row.data());
      run([&] { jpeg_read_scanlines(&jpeg_, &samples, 1); });
      store_pixels(row.data(), image.width(), image, y * image.width());
    }
    run([&] { jpeg_finish_decompress(&jpeg_); });
    if (ended_) warn("the file lacks its end marker, but all its pixels are there.");
    if (stray_bytes_) warn(kStrayBytes);
  }

  /// Adobe's programs store inks inverted, and mark their files.
  bool inverted_inks() const { return jpeg_.saw_Adobe_marker != 0; }

 private:
  template <class Pointer>
  static JpegDecoder& self(Pointer jpeg) {
    return *static_cast<JpegDecoder*>(jpeg->client_data);
  }

  template <class Calls>
  void run(const Calls& calls) {
    if (jump_.run(calls)) return;
    if (ended_) fail_cut();
    if (errors_.msg_code == JERR_BAD_PRECISION) refuse_precision();
    if (errors_.msg_code == JERR_SOF_UNSUPPORTED)
      file_.fail_unsupported("lossless or hierarchical JPEG files");
    file_.fail_damaged(jump_.message());
  }

  [[noreturn]] void refuse_precision() const {
    file_.fail_unsupported(std::to_string(jpeg_.data_precision) + "-bit JPEG files");
  }

  [[noreturn]] void fail_cut() const {
    if (jpeg_.progressive_mode && decoding_)
      file_.fail_cut("in scan " + std::to_string(jpeg_.input_scan_number));
    file_.fail_cut(decoding_ ? static_cast<double>(jpeg_.output_scanline) / jpeg_.image_height : 0);
  }

  /// libjpeg reports lost data as a mere warning and paints it grey.
  static void on_message(j_common_ptr jpeg, int level) {
    if (level >= 0) return;
    JpegDecoder& decoder = self(jpeg);
    switch (jpeg->err->msg_code) {
      case JWRN_EXTRANEOUS_DATA: decoder.stray_bytes_ |= decoder.decoding_; return;
      case JWRN_ADOBE_XFORM:
      case JWRN_BOGUS_ICC:
      case JWRN_JFIF_MAJOR:
      case JWRN_NOT_SEQUENTIAL: return;
      default: give_up(jpeg, decoder.jump_);
    }
  }

  static void on_progress(j_common_ptr jpeg) {
    JpegDecoder& decoder = self(jpeg);
    decoder.jump_.call_back([&] {
      throw_if_cancelled(decoder.stop_);
      if (decoder.jpeg_.input_scan_number > kMaxScans) decoder.file_.fail_damaged("it has too many scans");
    });
  }

  static boolean on_empty(j_decompress_ptr jpeg) {
    self(jpeg).jump_.call_back([&] { self(jpeg).refill(); });
    return TRUE;
  }

  static void on_skip(j_decompress_ptr jpeg, long count) {
    if (count <= 0) return;
    jpeg_source_mgr& source = *jpeg->src;
    const long buffered = std::min(count, static_cast<long>(source.bytes_in_buffer));
    source.next_input_byte += buffered;
    source.bytes_in_buffer -= buffered;
    self(jpeg).offset_ += count - buffered;
  }

  void refill() {
    buffer_ = file_.read_some(offset_, decoding_ ? 1 << 18 : 1 << 14);
    offset_ += std::ssize(buffer_);
    if (buffer_.empty()) {
      // Only a single Huffman scan shows, by running into this marker, whether it was complete.
      if (ended_ || !may_lack_end_marker_) fail_cut();
      ended_ = true;
      buffer_ = "\xFF\xD9";
    }
    source_.next_input_byte = reinterpret_cast<const JOCTET*>(buffer_.data());
    source_.bytes_in_buffer = buffer_.size();
  }

  const SourceFile& file_;
  std::stop_token stop_;
  LongJump jump_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
  std::string buffer_;
  std::int64_t offset_ = 0;
  bool decoding_ = false;
  bool may_lack_end_marker_ = false;
  bool ended_ = false;
  bool stray_bytes_ = false;
};

class JpegReader : public FileReader {
 public:
  explicit JpegReader(SourceFile file) : FileReader(std::move(file)) {
    JpegDecoder decoder(file_, {});
    Shape shape = decoder.start();
    shape.channels = std::min(shape.channels, 3);
    orientation_ = decoder.read_metadata(info_.metadata);
    info_.metadata.turned_by = std::max(orientation_, 1);
    describe_file("JPEG", upright_shape(shape, orientation_));
  }

 private:
  Image decode(std::int64_t, const Warn& warn, const std::stop_token& stop) override {
    JpegDecoder decoder(file_, stop);
    Image image(decoder.start());
    const bool inverted = decoder.inverted_inks();
    decoder.read_pixels(image, warn);
    if (image.channels() == 4) {
      image = rgb_from_cmyk(image, inverted, stop);
      warn(kCmykWarning);
    }
    return upright(std::move(image), orientation_, stop);
  }

  int orientation_ = 1;
};

}  // namespace

constinit const Format kJpegFormat{
    .name = "JPEG",
    .extensions = "jpg jpeg jpe jfif",
    .recognises = [](std::string_view head, const SourceFile&) { return head.starts_with("\xFF\xD8\xFF"); },
    .open = open_with<JpegReader>,
    .writing = Writing{{.id = FileFormat::jpeg,
                        .extensions = "jpg jpeg",
                        .deepest = SampleType::u8,
                        .longest_side = 65'500,
                        .carries_recipe = true,
                        .lossy = true},
                       write_jpeg},
};

}  // namespace cairn::io
