// ImageJ needs a stack's pixels in one unbroken run, and libtiff puts each page's directory between them.
// So this writes all pixels first, uncompressed, and the directories after them.

#include <tiff.h>

#include <algorithm>
#include <limits>

#include "core/io/bytes.hpp"
#include "core/io/formats/tiff_write.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/hyperstack.hpp"
#include "core/io/meta/imagej_channels.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/pieces.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::int64_t kStripBytes = 1 << 20;
/// Room for BigTIFF's header, as the choice is made last.
constexpr std::size_t kHeaderRoom = 16;

struct Page {
  std::int64_t offset;
  int channels;
  bool alpha;
};

Tag shorts(std::size_t count, std::int64_t value) {
  return Tag::integers(TagType::u16, std::vector(count, value));
}

class TiffWriter {
 public:
  TiffWriter(OutputFile& file, const SaveJob& job)
      : file_(file), job_(job), rgb_(job.shape.channels == 3 && !job.metadata.separate_channels) {}

  void write() {
    file_.append(std::string(kHeaderRoom, '\0'));
    for (std::int64_t frame = 0; frame < job_.axes.frames(); ++frame) add_frame(*job_.frames(frame));
    if (lost_alpha_) job_.warn("ImageJ's channels have no transparency, so missing pixels are black.");
    file_.append(std::string(file_.size() % 2, '\0'));
    if (!add_directories(false)) add_directories(true);
  }

 private:
  /// ImageJ wants a page for each channel, and photo editors want RGB pages. ImageJ takes those too, but at
  /// 16 bits only as slices, and in float not at all: a plain float picture is left to the photo editors.
  bool wants_channel_pages(const Image& first) const {
    if (first.channels() == 1 || first.has_alpha()) return false;
    if (!rgb_) return true;
    if (first.type() == SampleType::f32)
      return job_.axes.frames() > 1 || job_.metadata.pixel_size.has_value();
    return first.type() == SampleType::u16 && job_.axes.times > 1;
  }

  void add_frame(const Image& image) {
    if (pages_.empty()) channel_pages_ = wants_channel_pages(image);
    if (!channel_pages_) {
      pages_.push_back({file_.size(), image.channels(), image.has_alpha()});
      add_pixels(image);
      return;
    }
    for (int channel = 0; channel < image.channels(); ++channel) {
      pages_.push_back({file_.size(), 1, false});
      add_channel(image, channel);
    }
  }

  void add_pixels(const Image& image) {
    const int planes = planes_with_alpha(image);
    if (planes == 1) return add_channel(image, 0);
    const std::int64_t pixel_bytes = byte_count(planes, image.type());
    const std::int64_t step = std::min(kStripBytes / pixel_bytes, image.shape().pixels());
    std::vector<std::byte> piece(step * pixel_bytes);
    for (std::int64_t first = 0; first < image.shape().pixels(); first += step) {
      const std::int64_t count = std::min(step, image.shape().pixels() - first);
      fetch_pixels(image, first, count, planes, piece.data());
      file_.append(std::span(piece).first(count * pixel_bytes));
    }
  }

  void add_channel(const Image& image, int channel) {
    if (!image.has_alpha()) return file_.append(std::span(image.bytes(channel), image.shape().plane_bytes()));
    lost_alpha_ |= image.type() != SampleType::f32;
    with_sample_type(image.type(), [&]<class T>(T) {
      in_pieces(image.shape().pixels(), job_.stop, [&](std::int64_t first, std::int64_t count) {
        std::vector<T> piece(count);
        // quiet_NaN() is 0 for an integer type.
        std::ranges::transform(
            image.plane<T>(channel).subspan(first, count), image.alpha<T>().subspan(first), piece.begin(),
            [](T value, T alpha) { return alpha == 0 ? std::numeric_limits<T>::quiet_NaN() : value; });
        file_.append(std::as_bytes(std::span(piece)));
      });
    });
  }

  TagDirectory layout_tags(const Page& page, TagType offset_type) const {
    const Shape& shape = job_.shape;
    const int samples = page.channels + (page.alpha ? 1 : 0);
    const std::int64_t row_bytes = byte_count(shape.width * samples, shape.type);
    const std::int64_t strip_rows = std::clamp<std::int64_t>(kStripBytes / row_bytes, 1, shape.height);
    std::vector<std::int64_t> offsets;
    std::vector<std::int64_t> sizes;
    for (std::int64_t top = 0; top < shape.height; top += strip_rows) {
      offsets.push_back(page.offset + top * row_bytes);
      sizes.push_back(std::min(strip_rows, shape.height - top) * row_bytes);
    }
    const bool rgb = rgb_ && page.channels == 3;
    TagDirectory tags{
        {TIFFTAG_IMAGEWIDTH, Tag::integer(TagType::u32, shape.width)},
        {TIFFTAG_IMAGELENGTH, Tag::integer(TagType::u32, shape.height)},
        {TIFFTAG_BITSPERSAMPLE, shorts(samples, 8 * sample_bytes(shape.type))},
        {TIFFTAG_COMPRESSION, shorts(1, COMPRESSION_NONE)},
        {TIFFTAG_PHOTOMETRIC, shorts(1, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)},
        {TIFFTAG_STRIPOFFSETS, Tag::integers(offset_type, offsets)},
        {TIFFTAG_SAMPLESPERPIXEL, shorts(1, samples)},
        {TIFFTAG_ROWSPERSTRIP, Tag::integer(TagType::u32, strip_rows)},
        {TIFFTAG_STRIPBYTECOUNTS, Tag::integers(offset_type, sizes)},
        {TIFFTAG_PLANARCONFIG, shorts(1, PLANARCONFIG_CONTIG)},
    };
    if (shape.type == SampleType::f32) tags[TIFFTAG_SAMPLEFORMAT] = shorts(samples, SAMPLEFORMAT_IEEEFP);
    std::vector<std::int64_t> extras(page.channels - (rgb ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
    if (page.alpha) extras.push_back(EXTRASAMPLE_UNASSALPHA);
    if (!extras.empty()) tags[TIFFTAG_EXTRASAMPLES] = Tag::integers(TagType::u16, extras);
    if (const auto& size = job_.metadata.pixel_size; size && size->width > 0 && size->height > 0) {
      tags[TIFFTAG_XRESOLUTION] = Tag::fraction(1 / size->width);
      tags[TIFFTAG_YRESOLUTION] = Tag::fraction(1 / size->height);
      tags[TIFFTAG_RESOLUTIONUNIT] = shorts(1, RESUNIT_NONE);
    } else if (const auto& dots = job_.metadata.dots_per_inch; dots && !size) {
      tags[TIFFTAG_XRESOLUTION] = Tag::fraction((*dots)[0]);
      tags[TIFFTAG_YRESOLUTION] = Tag::fraction((*dots)[1]);
      tags[TIFFTAG_RESOLUTIONUNIT] = shorts(1, RESUNIT_INCH);
    }
    return tags;
  }

  bool keeps_channel_looks() const {
    return !job_.metadata.channels.empty() && !pages_[0].alpha && pages_[0].channels == 1;
  }

  std::string description() const {
    const Metadata& metadata = job_.metadata;
    const bool simple_pages = std::ranges::all_of(pages_, [&](const Page& page) {
      return !page.alpha && (page.channels == 1 || job_.shape.type == SampleType::u8);
    });
    // Untold, ImageJ takes each colour of a 16-bit RGB page for a slice.
    const bool deep_rgb_stack =
        rgb_ && job_.shape.type == SampleType::u16 && pages_.size() > 1 && !pages_[0].alpha;
    const bool has_axes = job_.axes.times > 1 || (pages_.size() > 1 && simple_pages) || deep_rgb_stack;
    if (!has_axes && !metadata.pixel_size && !keeps_channel_looks())
      return escape(metadata.history, Alphabet::utf8);
    return imagej_description(channel_pages_ || deep_rgb_stack ? job_.shape.channels : 1, job_.axes, metadata,
                              simple_pages);
  }

  TagDirectory metadata_tags(TagWriter& writer) const {
    const Metadata& metadata = job_.metadata;
    TagDirectory tags = Exif(metadata).write_children(writer);
    tags[TIFFTAG_SOFTWARE] = Tag::string(software_name());
    if (const std::string text = description(); !text.empty())
      tags[TIFFTAG_IMAGEDESCRIPTION] = Tag::string(text);
    if (keeps_channel_looks()) tags.merge(imagej_channel_tags(metadata.channels, job_.axes.frames()));
    Notes notes = notes_of(metadata);
    if (job_.shape.channels == 3 && rgb_ == channel_pages_) notes["Channels"] = rgb_ ? "RGB" : "Separate";
    if (std::string xmp = to_xmp(notes, metadata.xmp_description); !xmp.empty())
      tags[TIFFTAG_XMLPACKET] = {TagType::u8, std::move(xmp)};
    if (!metadata.iptc.empty()) tags[TIFFTAG_RICHTIFFIPTC] = {TagType::opaque, metadata.iptc};
    if (!metadata.icc_profile.empty()) {
      tags[TIFFTAG_ICCPROFILE] = {TagType::opaque, std::string(as_text(metadata.icc_profile))};
    }
    return tags;
  }

  /// False, with nothing written, if the file needs BigTIFF's offsets.
  bool add_directories(bool big_tiff) {
    TagWriter writer(file_.size(), big_tiff);
    TagDirectory first_tags = layout_tags(pages_[0], writer.offset_type());
    first_tags.merge(metadata_tags(writer));
    const std::int64_t first_offset = writer.add(first_tags, pages_.size() > 1);
    for (std::size_t page = 1; page < pages_.size(); ++page) {
      writer.add(layout_tags(pages_[page], writer.offset_type()), page + 1 < pages_.size());
    }
    if (!big_tiff && file_.size() + std::ssize(writer.bytes()) > std::numeric_limits<std::uint32_t>::max())
      return false;
    file_.append(writer.bytes());
    file_.patch(0, TagWriter::header(first_offset, big_tiff));
    return true;
  }

  OutputFile& file_;
  const SaveJob& job_;
  bool rgb_;
  bool channel_pages_ = false;
  bool lost_alpha_ = false;
  std::vector<Page> pages_;
};

}  // namespace

void write_tiff(OutputFile& file, const SaveJob& job) {
  TiffWriter(file, job).write();
}

}  // namespace cairn::io
