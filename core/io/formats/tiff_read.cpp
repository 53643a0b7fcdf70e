#include <fmt/core.h>

#include <algorithm>

#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/formats/raw_or_tiff.hpp"
#include "core/io/formats/tiff_page.hpp"
#include "core/io/formats/tiff_write.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/hyperstack.hpp"
#include "core/io/meta/imagej_channels.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

class TiffReader : public FileReader {
 public:
  explicit TiffReader(SourceFile file) : FileReader(std::move(file)), tiff_(file_) {
    list_pages();
    tiff_.go_to(pages_[0].directory_offset);
    const char* format = arrange_pages();
    read_metadata();
    describe_file(format, shape_of(0), stack_.axes);
  }

  Shape frame_shape(std::int64_t frame) const override { return shape_of(frame); }

  std::optional<SampleLayout> plain_layout(std::int64_t frame) override {
    if (stack_.further_series > 0 || stack_.has_value_calibration) return std::nullopt;
    SampleLayout layout;
    for (std::int64_t index = frame * stack_.channels; index < (frame + 1) * stack_.channels; ++index) {
      const TiffPage& page = page_of(index);
      const std::vector<std::int64_t> starts = plain_planes(tiff_, page);
      if (starts.empty() || (stack_.channels > 1 && page.samples > 1)) return std::nullopt;
      for (const std::int64_t start : starts) layout.planes.push_back(start + index * plane_step_);
    }
    layout.big_endian = TIFFIsBigEndian(tiff_.get()) != 0;
    return layout;
  }

 private:
  bool is_thumbnail_or_mask() const {
    constexpr std::uint32_t kNotAFrame = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
    return (tiff_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & kNotAFrame) != 0;
  }

  void list_pages() {
    const std::uint64_t first = TIFFCurrentDirOffset(tiff_.get());
    // libtiff takes seconds to reach the limit. Under ImageJ and OME, several pages may make one frame.
    const std::string_view description = tiff_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    if (TIFFLastDirectory(tiff_.get()) == 0 && !description.starts_with("ImageJ=") &&
        !contains(description, "OME"))
      file_.checked_axes(std::max<std::int64_t>(tag_reader().count_pages(kMaxFrames + 1), 1), 1);
    do {
      if (!is_thumbnail_or_mask()) pages_.push_back(describe_page(tiff_));
      file_.checked_axes(1 + std::ssize(pages_) / (kMaxChannels + 1), 1);
    } while (tiff_.next_page());
    if (!pages_.empty()) return;
    // A page taken out of a pyramid is still marked as reduced, but is all there is.
    tiff_.go_to(first);
    pages_.push_back(describe_page(tiff_));
  }

  /// Returns the format's name.
  const char* arrange_pages() {
    const char* description = tiff_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    const std::int64_t page_count = std::ssize(pages_);
    if (auto ome = parse_ome(description, file_, pages_[0].samples)) {
      stack_ = std::move(*ome);
      require_pages(std::ranges::max(stack_.pages) + 1);
      adopt_stack();
      return "OME-TIFF";
    }
    if (auto imagej = parse_imagej(description, file_, page_count)) {
      stack_ = std::move(*imagej);
      // An editor that merges ImageJ's channels into RGB may leave the description behind.
      if (pages_[0].samples == stack_.channels && page_count == stack_.axes.frames()) stack_.channels = 1;
      if (page_count == 1 && stack_.planes() > 1) {
        expect_planes_after_first();
      } else if (page_count > stack_.planes()) {
        file_.fail_damaged("it has more pages than its ImageJ description lists");
      } else {
        require_pages(stack_.planes());
      }
      read_imagej_channels(tag_reader(), static_cast<double>(pages_[0].directory_offset), stack_.looks);
      adopt_stack();
      read_resolution();
      return "ImageJ TIFF";
    }
    stack_.axes = file_.checked_axes(page_count, 1);
    return "TIFF";
  }

  void require_pages(std::int64_t count) const {
    if (std::ssize(pages_) < count) file_.fail_cut(fmt::format("after page {} of {}", pages_.size(), count));
  }

  /// ImageJ describes only the first page of a large stack; the other planes follow its pixels.
  void expect_planes_after_first() {
    const TiffPage& page = pages_[0];
    if (page.compressed || page.tiled || page.colour == TiffPage::Colour::converted)
      require_pages(stack_.planes());
    plane_step_ = page.block_row_bytes() * page.stored.height * (page.planar ? page.samples : 1);
    file_.require_size(static_cast<double>(TIFFGetStrileOffset(tiff_.get(), 0)) +
                       static_cast<double>(plane_step_) * static_cast<double>(stack_.planes()));
  }

  void adopt_stack() {
    for (TiffPage& page : pages_) keep_stored_values(page, stack_.value_offset);
    const Shape& first = page_of(0).shape;
    file_.checked_shape(first.width, first.height, first.channels * stack_.channels, first.type);
    for (std::int64_t plane = 0; stack_.channels > 1 && plane < stack_.planes(); ++plane) {
      if (page_of(plane).shape != first) file_.fail_damaged("its channels differ in size or depth");
    }
    info_.metadata.separate_channels = stack_.channels > 1;
    // The ranges of signed samples count before their offset.
    if (stack_.value_offset != 0)
      std::ranges::for_each(stack_.looks, [](ChannelLook& look) { look.range.reset(); });
    if (stack_.looks != std::vector<ChannelLook>(stack_.looks.size())) info_.metadata.channels = stack_.looks;
    info_.metadata.channel_scale = first.type == SampleType::f32 ? 0 : opaque_value(first.type);
    info_.metadata.pixel_size = stack_.pixel_size;
    info_.metadata.frame_interval_seconds = stack_.frame_interval_seconds;
  }

  TagReader tag_reader() const {
    return TagReader(
        [this](std::int64_t offset, std::int64_t count) { return file_.read_some(offset, count); });
  }

  /// libtiff would give these fractions with only a float's precision.
  void read_resolution() {
    auto& size = info_.metadata.pixel_size;
    if (!size) return;
    const TagDirectory tags = tag_reader().read(static_cast<double>(pages_[0].directory_offset), [](auto id) {
      return id == TIFFTAG_XRESOLUTION || id == TIFFTAG_YRESOLUTION;
    });
    if (const double across = tag_number(tags, TIFFTAG_XRESOLUTION); across > 0) size->width = 1 / across;
    if (const double down = tag_number(tags, TIFFTAG_YRESOLUTION); down > 0) size->height = 1 / down;
  }

  std::string_view block_of(std::uint32_t tag) const {
    std::uint32_t size = 0;
    const char* bytes = nullptr;
    return TIFFGetField(tiff_.get(), tag, &size, &bytes) == 0 ? std::string_view()
                                                              : std::string_view(bytes, size);
  }

  void read_metadata() {
    Metadata& metadata = info_.metadata;
    const std::string_view profile = block_of(TIFFTAG_ICCPROFILE);
    metadata.icc_profile.assign(profile.begin(), profile.end());
    Exif(tag_reader(), static_cast<double>(pages_[0].directory_offset)).store_in(metadata);
    // Editors keep notes that they do not know, while changing what those describe.
    const bool untouched = written_by_cairn(tiff_.field<const char*>(TIFFTAG_SOFTWARE, ""));
    Notes notes = untouched ? from_xmp(block_of(TIFFTAG_XMLPACKET)) : Notes();
    apply_notes(notes, metadata);
    if (notes["Channels"] == "RGB") metadata.separate_channels = false;
    if (notes["Channels"] == "Separate") metadata.separate_channels = true;
    metadata.turned_by = pages_[0].orientation;
    if (metadata.pixel_size && pages_[0].orientation >= ORIENTATION_LEFTTOP) {
      std::swap(metadata.pixel_size->width, metadata.pixel_size->height);
    }
  }

  const TiffPage& page_of(std::int64_t plane) const {
    return pages_.at(plane_step_ > 0 ? 0 : stack_.pages.empty() ? plane : stack_.pages.at(plane));
  }

  Shape shape_of(std::int64_t frame) const {
    Shape shape = page_of(frame * stack_.channels).shape;
    shape.channels *= static_cast<int>(stack_.channels);
    return shape;
  }

  Image decode(std::int64_t frame, const Warn& warn, const std::stop_token& stop) override {
    if (frame == 0 && stack_.further_series > 0) {
      warn(fmt::format("only the first of its {} image series is used.", stack_.further_series + 1));
    }
    if (frame == 0 && stack_.has_value_calibration)
      warn("the stored values are used, without ImageJ's calibration.");
    const auto plane = [&](std::int64_t channel) {
      const std::int64_t index = frame * stack_.channels + channel;
      return decode_page(tiff_, page_of(index), index * plane_step_, warn, stop);
    };
    if (stack_.channels == 1) return plane(0);
    Image image(shape_of(frame));
    for (int channel = 0; channel < stack_.channels; ++channel) {
      const Image part = plane(channel);
      std::copy_n(part.bytes(), part.shape().bytes(), image.bytes(channel * part.channels()));
    }
    return image;
  }

  TiffHandle tiff_;
  std::vector<TiffPage> pages_;
  Hyperstack stack_;
  /// The distance between planes in ImageJ's one-page layout, else 0.
  std::int64_t plane_step_ = 0;
};

}  // namespace

constinit const Format kTiffFormat{
    .name = "TIFF",
    .extensions = "tif tiff btf tf8",
    .recognises = is_plain_tiff,
    .open = open_with<TiffReader>,
    .writing = Writing{{.id = FileFormat::tiff,
                        .extensions = "tif tiff",
                        .deepest = SampleType::f32,
                        .holds_stacks = true,
                        .carries_recipe = true,
                        .for_measurements = true},
                       write_tiff},
};

}  // namespace cairn::io
