// The parsers that read from a file, or report their faults through one.

#include <fitsio.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "core/io/bytes.hpp"
#include "core/io/formats/containers.hpp"
#include "core/io/meta/dng.hpp"
#include "core/io/meta/hyperstack.hpp"
#include "core/io/meta/iptc.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/meta/ome_set.hpp"
#include "core/io/stored_frame.hpp"
#include "core/io/text.hpp"
#include "core/io/writer.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/system.hpp"

namespace cairn::fuzz {
namespace {

using namespace cairn::test;
using namespace std::string_literals;

/// A file in memory with these bytes, until the next call.
Path file_holding(std::string_view bytes) {
  static const platform::File file = test::file_in_memory();
  test::resize_file(file, 0);
  file.write_at(0, std::as_bytes(std::span(bytes)));
  return file.alias();
}

void compare_with_stored(ImageReader& reader, std::int64_t frame, const Image& image) {
  const auto stored = io::StoredFrame::locate(reader, frame);
  if (!stored) return;
  Image direct(image.shape());
  stored->read(stored->open(), {0, 0, static_cast<int>(image.width()), static_cast<int>(image.height())},
               direct.bytes(), image.shape().pixels());
  demand(difference(direct, image).empty(), "reading in parts gives the same samples");
}

std::string read_image(std::string_view bytes) {
  // Larger images are honest, but slow.
  constexpr std::int64_t kMostSamples = 1 << 18;
  try {
    const auto reader = open_image(file_holding(bytes));
    const FileInfo& info = reader->info();
    if (info.shape.samples() > kMostSamples) return describe(info.shape);
    const std::int64_t last = info.axes.frames() - 1;
    const Image image = reader->read(last, {}, {});
    demand(image.shape() == reader->frame_shape(last), "a frame has the shape that the header gave");
    compare_with_stored(*reader, last, image);
    return describe(image.shape()) +
           std::string(reinterpret_cast<const char*>(image.bytes()), image.shape().bytes());
  } catch (const FileError& error) {
    demand(!error.cause().empty() && io::printable(error.cause()) == error.cause(),
           "a refusal is plain text");
    return {};
  }
}

std::vector<std::string> bmp_seeds() {
  const Files files;
  Image noted = random_image({3, 2, 3, u8}, 1);
  noted.metadata.history = "mean of 2 frames";
  noted.metadata.icc_profile = gamma_profile(2);
  punch_holes(noted, 0.5, 1);
  save_image(files / "noted.bmp", noted);
  const std::string palette = bytes_of({0, 0xFF0000, 0x808080});
  return {read_file(files / "noted.bmp"),
          bmp_of(random_image({5, 3, 3, u8}, 2)),
          bmp_file(9, -1, 1, 0, palette, "\xAA\x80\0\0"s),
          bmp_file(5, 3, 8, 1, palette, "\2\1\0\3\0\1\2\0\0\0\0\2\1\1\3\2\0\1"s),
          bmp_file(5, 1, 4, 2, palette, "\2\x12\0\3\x01\x20\0\1"s),
          bmp_file(2, 1, 16, 3, bytes_of({0xF800, 0x7E0, 0x1F}), "abcd")};
}

std::vector<std::string> ser_seeds() {
  const std::string data = interleaved(random_image({48, 1, 1, u8}, 1));
  return {ser_header(0, 0, 4, 3, 16, 2) + data, ser_header(8, 1, 4, 2, 12, 3) + data,
          ser_header(100, 0, 4, 2, 8, 2) + data, ser_header(101, 1, 2, 2, 16, 2) + data};
}

std::vector<std::string> fits_seeds() {
  const Files files;
  const std::string data = interleaved(random_image({96, 1, 1, u8}, 1));
  std::vector seeds{fits_of(random_image({4, 2, 3, u16}, 1), {"ROWORDER='TOP-DOWN'"}),
                    fits_unit(16, {4, 3, 2, 2}, {"BSCALE=0.5", "BZERO=1.25", "BLANK=7"}, data)};
  for (const int codec : {RICE_1, GZIP_2, HCOMPRESS_1, PLIO_1}) {
    write_compressed_fits(files / "a.fz", smooth_image({37, 21, 1, codec == PLIO_1 ? u8 : u16}), codec);
    seeds.push_back(read_file(files / "a.fz"));
  }
  write_compressed_fits(files / "a.fz", random_image({37, 9, 1, f32}, 1), RICE_1);
  seeds.push_back(read_file(files / "a.fz"));
  return seeds;
}

const io::SourceFile& host_file() {
  static const platform::File file = test::file_in_memory();
  static const io::SourceFile source = [] {
    test::resize_file(file, 1 << 16);
    return io::SourceFile(file.alias());
  }();
  return source;
}

/// The stack as Cairn would describe it when saving, once it is found to be within the limits.
std::string checked_description(const io::Hyperstack& stack) {
  demand(stack.channels >= 1 && stack.channels <= kMaxChannels && stack.axes.frames() >= 1 &&
             stack.axes.frames() <= kMaxFrames,
         "a stack is within the limits");
  const PixelSize size = stack.pixel_size.value_or(PixelSize());
  for (const double measure : {size.width, size.height, size.depth, stack.frame_interval_seconds.value_or(0)})
    demand(std::isfinite(measure) && measure >= 0, "measures are finite and not negative");
  Metadata metadata;
  metadata.pixel_size = stack.pixel_size;
  metadata.frame_interval_seconds = stack.frame_interval_seconds;
  return io::imagej_description(stack.channels, stack.axes, metadata, true);
}

std::string read_imagej(std::string_view text) {
  std::optional<io::Hyperstack> stack;
  try {
    stack = io::parse_imagej(text, host_file(), 1);
  } catch (const FileError&) {
    return {};
  }
  if (!stack) return {};
  std::string written = checked_description(*stack);
  const auto again = io::parse_imagej(written, host_file(), stack->planes());
  demand(again && again->channels == stack->channels && again->axes == stack->axes &&
             again->frame_interval_seconds == stack->frame_interval_seconds &&
             io::trimmed(again->pixel_size.value_or(PixelSize()).unit) ==
                 io::trimmed(stack->pixel_size.value_or(PixelSize()).unit),
         "a description is written and read back the same");
  return written;
}

std::vector<std::string> imagej_seeds() {
  return {
      "ImageJ=1.54f\nimages=24\nchannels=2\nslices=3\nframes=4\nhyperstack=true\nunit=\\u00B5m\n"
      "spacing=0.25\nfinterval=1.5\ntunit=min\n",
      "ImageJ=1.11a\r\nimages=5\r\ncf=0\r\nc0=-32768.0\r\nc1=1.0\r\nunit=\xB5m\r\n"};
}

std::string read_ome(std::string_view text) {
  try {
    const auto stack = io::parse_ome(text, host_file(), 1);
    if (!stack) return {};
    demand(std::ssize(stack->pages) == stack->planes() && std::ranges::min(stack->pages) >= 0,
           "every plane has a page");
    return checked_description(*stack);
  } catch (const FileError&) {
    return {};
  }
}

std::vector<std::string> ome_seeds() {
  return {R"(<OME UUID="u"><Image><Pixels DimensionOrder="XYZCT" SizeC="2" SizeZ="3" SizeT="1" )"
          R"(PhysicalSizeX="0.5" PhysicalSizeZ="1e3" PhysicalSizeZUnit="mm" TimeIncrement="2.5">)"
          R"(<TiffData IFD="3" PlaneCount="3"><UUID>u</UUID></TiffData>)"
          R"(<TiffData FirstC="1" FirstZ="0" FirstT="0" IFD="0" PlaneCount="3"/></Pixels></Image></OME>)",
          R"(<?xml version="1.0"?><o:OME><o:Image><o:Pixels SizeT="4"/></o:Image><o:Image/></o:OME>)"};
}

std::vector<std::string> xisf_seeds() {
  const Files files;
  Image noted = random_image({3, 2, 3, f32}, 1);
  noted.metadata.history = "mean of 2 frames";
  noted.metadata.icc_profile = gamma_profile(2);
  save_image(files / "noted.xisf", noted);
  const auto holding = [](const std::string& image) {
    const std::string header = "<xisf><Image geometry='4:2:1' " + image + "</Image></xisf>";
    return "XISF0100" + bytes_of({static_cast<int>(header.size()), 0}) + header;
  };
  return {read_file(files / "noted.xisf"),
          holding("sampleFormat='UInt8' location='embedded'><Data encoding='hex'>0001020304050607</Data>"
                  "<ColorFilterArray pattern='RGGB'/><FITSKeyword name='A' value=\"'b''c'\" comment='d'/>"),
          holding("sampleFormat='UInt16' byteOrder='big' location='inline:base64' compression='zlib+sh:16:2' "
                  "subblocks='11,16'>eJxjYEAFAAAQAAE=")};
}

std::vector<std::string> gzip_seeds() {
  const Files files;
  const std::string fits = fits_of(random_image({4, 2, 1, u16}, 1));
  gzFile packed = gzopen((files / "a.gz").string().c_str(), "w");
  gzwrite(packed, fits.data(), fits.size());
  gzclose(packed);
  return {read_file(files / "a.gz")};
}

std::string read_dng_tags(std::string_view bytes) {
  Image active = random_image({12, 10, 1, f32}, 1);
  active.metadata.mosaic = Mosaic{2, {0, 1, 1, 2}};
  const io::DngCorrections corrections{io::TagReader(bytes), active.shape()};
  const Shape promised = corrections.corrected_shape(active.shape());
  const Image corrected = corrections.apply(std::move(active), 2, {});
  demand(corrected.shape() == promised && !has_missing_samples(corrected), "corrected samples are all there");
  return describe(promised);
}

std::vector<std::string> dng_seeds() {
  std::string opcodes;
  // A gain map of 2 × 1 nodes, and a radial vignette.
  for (const std::uint32_t word :
       {2,          9, 0,          1, 84, 0, 1, 10, 12, 0,          1,          2, 2,          2, 1,
        0x3FF00000, 0, 0x3FF00000, 0, 0,  0, 0, 0,  1,  0x3F800000, 0x40000000, 3, 0,          1, 56,
        0x3FE00000, 0, 0,          0, 0,  0, 0, 0,  0,  0,          0x3FE00000, 0, 0x3FE00000, 0})
    io::append(opcodes, __builtin_bswap32(word));
  io::TagWriter writer(8, false);
  const auto pair = [](std::int64_t x, std::int64_t y) {
    return io::Tag::integers(io::TagType::u16, std::array{x, y});
  };
  writer.add({{50718, pair(3, 2)},
              {50719, pair(1, 2)},
              {50720, pair(8, 7)},
              {51009, {io::TagType::opaque, opcodes}}});
  return {io::TagWriter::header(8, false) + writer.bytes()};
}

std::string read_keywords(std::string_view bytes) {
  const std::string records = io::iptc_in_resources(bytes);
  demand(io::iptc_in_resources(io::iptc_as_resource(records)) == records,
         "IPTC is written and read back the same");
  const std::string description = io::description_in_xmp(bytes);
  return io::iptc_without_location(records) + io::description_in_xmp(io::to_xmp({}, description), false);
}

std::vector<std::string> keyword_seeds() {
  return {io::iptc_as_resource("\x1C\2\x19\0\3sky\x1C\2\x5A\0\1A"s),
          "<rdf:RDF xmlns:dc='d'><rdf:Description xmlns:xmp='x' xmp:Rating='3'><dc:title>a</dc:title>"
          "</rdf:Description></rdf:RDF>"};
}

std::string read_container(std::string_view bytes) {
  const std::optional<io::Container> container = io::container_of(bytes.substr(0, 64));
  if (!container) return {};
  const platform::File file = test::file_in_memory();
  file.write_at(0, std::as_bytes(std::span(bytes)));
  const double size = io::promised_size(io::SourceFile(file.alias()), *container);
  demand(size >= 0 && std::isfinite(size), "a promised size is a size");
  return size > static_cast<double>(bytes.size()) ? "cut" : "whole";
}

std::vector<std::string> container_seeds() {
  return {"RIFF\4\0\0\0AVI RIFF\x09\0\0\0AVIX"s, "\0\0\0\x0C"s + "ftypheic\0\0\0\1mdat\0\0\0\0\0\0\1\0"s,
          "\x1A\x45\xDF\xA3\x81\0\x18\x53\x80\x67\x40\x10"s};
}

}  // namespace

std::vector<Target> file_targets() {
  return {{"bmp", bmp_seeds, read_image},
          {"ser", ser_seeds, read_image},
          {"fits", fits_seeds, read_image},
          {"xisf", xisf_seeds, read_image},
          {"gzip", gzip_seeds, read_image},
          {"dng", dng_seeds, read_dng_tags},
          {"keywords", keyword_seeds, read_keywords},
          {"container", container_seeds, read_container},
          {"imagej", imagej_seeds, read_imagej},
          {"ome", ome_seeds, read_ome}};
}

}  // namespace cairn::fuzz
