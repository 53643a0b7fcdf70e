#include <algorithm>
#include <cmath>
#include <vector>

#include "core/io/bytes.hpp"
#include "core/io/formats/jpeg_common.hpp"
#include "core/io/formats/jpeg_write.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/iptc.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::size_t kSegmentSize = 65'533;
/// A byte numbers its segments, each of which has a header.
constexpr std::size_t kLargestProfile = 255 * (kSegmentSize - 14);
constexpr int kFullColourQuality = 90;

class JpegEncoder {
 public:
  JpegEncoder(OutputFile& file, const SaveJob& job) : file_(file), job_(job), buffer_(1 << 16) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) { give_up(jpeg, self(jpeg).jump_); };
    errors_.emit_message = [](j_common_ptr, int) {};
    sink_.init_destination = [](j_compress_ptr jpeg) { self(jpeg).flush(0); };
    sink_.empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
      self(jpeg).flush(self(jpeg).buffer_.size());
      return TRUE;
    };
    sink_.term_destination = [](j_compress_ptr jpeg) {
      self(jpeg).flush(self(jpeg).buffer_.size() - jpeg->dest->free_in_buffer);
    };
  }
  JpegEncoder(const JpegEncoder&) = delete;
  JpegEncoder& operator=(const JpegEncoder&) = delete;
  ~JpegEncoder() { jpeg_destroy_compress(&jpeg_); }

  void write(const Image& image) {
    start();
    add_metadata();
    const std::int64_t width = image.width();
    const int channels = image.channels();
    std::vector<std::byte> row(width * channels);
    for (std::int64_t y = 0; y < image.height(); ++y) {
      throw_if_cancelled(job_.stop);
      fetch_pixels(image, y * width, width, channels, row.data());
      for (std::int64_t x = 0; image.has_alpha() && x < width; ++x) {
        if (image.alpha_bytes()[y * width + x] == std::byte{0})
          std::fill_n(&row[x * channels], channels, std::byte{0});
      }
      auto* samples = reinterpret_cast<JSAMPROW>(row.data());
      run([&] { jpeg_write_scanlines(&jpeg_, &samples, 1); });
    }
    run([&] { jpeg_finish_compress(&jpeg_); });
    if (image.has_alpha())
      job_.warn("JPEG has no transparency, so missing pixels are black and the rest opaque.");
  }

 private:
  template <class Pointer>
  static JpegEncoder& self(Pointer jpeg) {
    return *static_cast<JpegEncoder*>(jpeg->client_data);
  }

  template <class Calls>
  void run(const Calls& calls) {
    if (!jump_.run(calls)) throw FileError(file_.path(), "the JPEG cannot be made (" + jump_.message() + ")");
  }

  void flush(std::size_t count) {
    jump_.call_back([&] { file_.append(as_text({buffer_.data(), count})); });
    sink_.next_output_byte = buffer_.data();
    sink_.free_in_buffer = buffer_.size();
  }

  void start() {
    run([&] {
      jpeg_create_compress(&jpeg_);
      jpeg_.dest = &sink_;
      jpeg_.image_width = job_.shape.width;
      jpeg_.image_height = job_.shape.height;
      jpeg_.input_components = job_.shape.channels;
      jpeg_.in_color_space = job_.shape.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
      jpeg_set_defaults(&jpeg_);
      jpeg_set_quality(&jpeg_, job_.jpeg_quality, TRUE);
      // Halving the colour resolution smears stars and edges, which defeats a high quality setting.
      if (job_.jpeg_quality >= kFullColourQuality) {
        jpeg_.comp_info[0].h_samp_factor = jpeg_.comp_info[0].v_samp_factor = 1;
      }
      if (const auto& dots = job_.metadata.dots_per_inch; dots && std::ranges::max(*dots) < 65535) {
        jpeg_.density_unit = 1;
        jpeg_.X_density = std::lround((*dots)[0]);
        jpeg_.Y_density = std::lround((*dots)[1]);
      }
      jpeg_start_compress(&jpeg_, TRUE);
    });
  }

  void add_segment(int marker, std::string_view prefix, std::string_view data, const char* what) {
    if (data.empty()) return;
    const std::string segment = std::string(prefix) + std::string(data);
    if (segment.size() > kSegmentSize) {
      job_.warn(std::string("the ") + what + " is too large for JPEG and was left out.");
      return;
    }
    run([&] {
      jpeg_write_marker(&jpeg_, marker, reinterpret_cast<const JOCTET*>(segment.data()), segment.size());
    });
  }

  void add_metadata() {
    const Metadata& metadata = job_.metadata;
    add_segment(kMetadataMarker, kExifPrefix, as_text(metadata.exif), "EXIF data");
    Notes notes = notes_of(metadata);
    notes.erase("Recipe");
    add_segment(kMetadataMarker, kXmpPrefix, to_xmp(notes, metadata.xmp_description), "XMP data");
    add_segment(kPhotoshopMarker, kPhotoshopPrefix, iptc_as_resource(metadata.iptc), "IPTC data");
    const auto& profile = metadata.icc_profile;
    if (profile.size() > kLargestProfile) {
      job_.warn("the colour profile is too large for JPEG and was left out.");
    } else if (!profile.empty()) {
      run([&] { jpeg_write_icc_profile(&jpeg_, profile.data(), profile.size()); });
    }
    const std::size_t piece = kSegmentSize - kRecipePrefix.size();
    for (std::size_t at = 0; at < metadata.recipe.size(); at += piece) {
      add_segment(kRecipeMarker, kRecipePrefix, std::string_view(metadata.recipe).substr(at, piece),
                  "recipe");
    }
    add_segment(JPEG_COM, "", escape(metadata.history, Alphabet::utf8), "history");
  }

  OutputFile& file_;
  const SaveJob& job_;
  std::vector<JOCTET> buffer_;
  LongJump jump_;
  jpeg_compress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr sink_{};
};

}  // namespace

void write_jpeg(OutputFile& file, const SaveJob& job) {
  JpegEncoder(file, job).write(*job.frames(0));
}

}  // namespace cairn::io
