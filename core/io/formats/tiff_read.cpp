#include <algorithm>

#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/formats/raw_or_tiff.hpp"
#include "core/io/formats/tiff_pages.hpp"
#include "core/io/formats/tiff_write.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/hyperstack.hpp"
#include "core/io/meta/imagej_channels.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/meta/ome_set.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

class TiffReader : public FileReader {
 public:
  explicit TiffReader(SourceFile file) : FileReader(std::move(file)), own_(file_) {
    const char* format = arrange_pages();
    read_metadata();
    describe_file(format, shape_of(0), stack_.axes);
  }

  Shape frame_shape(std::int64_t frame) const override { return shape_of(frame); }

  std::optional<SampleLayout> plain_layout(std::int64_t frame) override {
    if (stack_.leaves_series_out || !info_.parts.empty() || stack_.has_value_calibration) return std::nullopt;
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
  /// Another file of the data set.
  struct Part {
    Part(const Hyperstack::File& listed, std::size_t index) : number(index), file(listed.path), tiff(file) {
      const std::string uuid = ome_uuid_of(tiff.description());
      if (!uuid.empty() && !listed.uuid.empty() && uuid != listed.uuid)
        file.fail("the file belongs to another data set than the one that names it",
                  "Put the right file back.");
      for (TiffPage& page : tiff.pages) keep_stored_values(page, 0);
    }

    std::size_t number;
    SourceFile file;
    TiffPages tiff;
  };

  /// Returns the format's name.
  const char* arrange_pages() {
    const std::string description(own_.description());
    const std::int64_t page_count = std::ssize(pages_);
    if (auto ome = parse_ome(description, file_, pages_[0].samples)) {
      stack_ = std::move(*ome);
      adopt_series();
      adopt_stack();
      return "OME-TIFF";
    }
    if (count_metamorph_planes()) return "MetaMorph STK";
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

  void adopt_series() {
    info_.series = stack_.series;
    for (std::int64_t plane = 0; plane < stack_.planes(); ++plane) {
      if (stack_.files[stack_.file_of[plane]].path.empty()) require_pages(stack_.pages[plane] + 1);
    }
    if (std::ranges::all_of(stack_.files, [](const auto& one) { return one.path.empty(); })) return;
    for (const Hyperstack::File& one : stack_.files)
      info_.parts.push_back(one.path.empty() ? file_.path() : one.path);
    for (TiffPage& page : pages_) keep_stored_values(page, 0);
    // Its planes are all alike, and opening each file to make sure can wait until it is read.
    spread_page_ = holder_of(0).pages[stack_.pages[0]];
  }

  /// It describes the first plane as a TIFF page, and counts them all in a tag of its own.
  bool count_metamorph_planes() {
    constexpr std::uint16_t kPlaneDistances = 33629;
    if (pages_.size() > 1) return false;
    const Tag distances =
        tag_reader().read(static_cast<double>(pages_[0].directory_offset),
                          [](std::uint16_t id) { return id == kPlaneDistances; })[kPlaneDistances];
    const auto count = static_cast<std::int64_t>(distances.count());
    if (count < 2) return false;
    if (pages_[0].compressed)
      file_.fail_unsupported("compressed MetaMorph stacks", "Save it uncompressed, or as OME-TIFF.");
    stack_.axes = distances.number() > 0 ? file_.checked_axes(count, 1) : file_.checked_axes(1, count);
    expect_planes_after_first();
    adopt_stack();
    return true;
  }

  void require_pages(std::int64_t count) const { own_.require_pages(count); }

  /// The file that has the plane's page. Only one other is open at a time.
  TiffPages& holder_of(std::int64_t plane) {
    if (info_.parts.empty() || stack_.files[stack_.file_of[plane]].path.empty()) return own_;
    const std::size_t number = stack_.file_of[plane];
    if (!part_ || part_->number != number) part_.emplace(stack_.files[number], number);
    part_->tiff.require_pages(stack_.pages[plane] + 1);
    return part_->tiff;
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

  TagReader tag_reader() const { return own_.tag_reader(); }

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

  /// Photoshop calls these bytes 32-bit numbers, which they are not, so their order must stay.
  std::string read_iptc_tag(double directory) const {
    Tag tag = tag_reader().read(
        directory, [](std::uint16_t id) { return id == TIFFTAG_RICHTIFFIPTC; })[TIFFTAG_RICHTIFFIPTC];
    if (tag.type == TagType::u32 && TIFFIsBigEndian(tiff_.get()) != 0)
      swap_bytes(reinterpret_cast<std::byte*>(tag.bytes.data()), std::ssize(tag.bytes) / 4, 4);
    return tag.bytes;
  }

  void read_metadata() {
    Metadata& metadata = info_.metadata;
    const std::string_view profile = block_of(TIFFTAG_ICCPROFILE);
    metadata.icc_profile.assign(profile.begin(), profile.end());
    Exif(tag_reader(), static_cast<double>(pages_[0].directory_offset)).store_in(metadata);
    const auto first = static_cast<double>(pages_[0].directory_offset);
    read_rendering_tags(tag_reader(), first, metadata);
    metadata.xmp_description = description_in_xmp(block_of(TIFFTAG_XMLPACKET));
    metadata.iptc = read_iptc_tag(first);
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
    if (spread_page_) return *spread_page_;
    return pages_.at(plane_step_ > 0 ? 0 : stack_.pages.empty() ? plane : stack_.pages.at(plane));
  }

  Shape shape_of(std::int64_t frame) const {
    Shape shape = page_of(frame * stack_.channels).shape;
    shape.channels *= static_cast<int>(stack_.channels);
    return shape;
  }

  Image decode(std::int64_t frame, const Warn& warn, const std::stop_token& stop) override {
    if (frame == 0 && stack_.leaves_series_out) warn(only_first_of(stack_.series, "image series"));
    if (frame == 0 && stack_.has_value_calibration)
      warn("the stored values are used, without ImageJ's calibration.");
    const auto plane = [&](std::int64_t channel) {
      const std::int64_t index = frame * stack_.channels + channel;
      if (!spread_page_) return decode_page(tiff_, page_of(index), index * plane_step_, warn, stop);
      TiffPages& holder = holder_of(index);
      const TiffPage& page = holder.pages[stack_.pages[index]];
      if (page.shape != spread_page_->shape)
        holder.tiff.file().fail_damaged("its planes differ from the others of its data set");
      Image image = decode_page(holder.tiff, page, 0, warn, stop);
      holder.tiff.file().require_unchanged();
      return image;
    };
    if (stack_.channels == 1) return plane(0);
    Image image(shape_of(frame));
    for (int channel = 0; channel < stack_.channels; ++channel) {
      const Image part = plane(channel);
      std::copy_n(part.bytes(), part.shape().bytes(), image.bytes(channel * part.channels()));
    }
    return image;
  }

  TiffPages own_;
  TiffHandle& tiff_ = own_.tiff;
  std::vector<TiffPage>& pages_ = own_.pages;
  Hyperstack stack_;
  std::optional<Part> part_;
  /// The first page of a series that lies in other files.
  std::optional<TiffPage> spread_page_;
  /// The distance between planes in ImageJ's one-page layout, else 0.
  std::int64_t plane_step_ = 0;
};

}  // namespace

constinit const Format kTiffFormat{
    .name = "TIFF",
    .extensions = "tif tiff btf tf8 stk",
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
