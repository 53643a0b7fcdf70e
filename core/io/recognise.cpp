#include "core/io/recognise.hpp"

#include <algorithm>
#include <array>

#include "core/io/bytes.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

using namespace std::string_view_literals;

constexpr const char* kUnpackVideo =
    "Turn it into frames first, for example with: ffmpeg -i VIDEO frames/%05d.png.";
constexpr const char* kExportTiff = "Export it as TIFF first.";

/// A folder's search takes these too, so that they are refused by name and not passed over.
constexpr std::string_view kRefusedExtensions = "heic heif hif avif xisf jxl mp4 m4v mov avi mkv webm";

struct Refusal {
  std::size_t offset;
  std::string_view magic;
  const char* kind;
  const char* remedy;
};

constexpr std::array kRefusals{
    Refusal{0, "XISF0100", "XISF files", "Save it as FITS or TIFF in PixInsight first."},
    Refusal{8, "AVI ", "AVI video", kUnpackVideo},
    Refusal{0, "\x1A\x45\xDF\xA3", "Matroska or WebM video", kUnpackVideo},
    Refusal{0, "\0\0\1\xBA"sv, "MPEG video", kUnpackVideo},
    Refusal{0, "\x30\x26\xB2\x75", "Windows Media video", kUnpackVideo},
    Refusal{4, "moov", "QuickTime video", kUnpackVideo},
    Refusal{4, "mdat", "QuickTime video", kUnpackVideo},
    Refusal{4, "wide", "QuickTime video", kUnpackVideo},
    Refusal{4, "JXL ", "JPEG XL files", "Convert it first, for example with: djxl IN.jxl OUT.png."},
    Refusal{0, "\xFF\x0A", "JPEG XL files", "Convert it first, for example with: djxl IN.jxl OUT.png."},
    Refusal{4, "jP  ", "JPEG 2000 files", kExportTiff},
    Refusal{0, "GIF8", "GIF files", kExportTiff},
    Refusal{0, "8BPS", "Photoshop files", kExportTiff},
    Refusal{0, "\x76\x2F\x31\x01", "OpenEXR files", kExportTiff},
    Refusal{0, "ZISRAW", "Zeiss CZI files", "Export it as OME-TIFF first."},
    Refusal{0, "\xDA\xCE\xBE\x0A", "Nikon ND2 files", "Export it as OME-TIFF first."},
    Refusal{0, "\x1F\x8B\x08", "gzip archives", "Unpack it first, for example with gunzip."},
};

/// HEIC, AVIF and MP4 share one container, whose first box lists brands.
[[noreturn]] void refuse_iso_media(const SourceFile& file, std::string_view head) {
  const std::string_view brands = head.substr(0, __builtin_bswap32(number_at<std::uint32_t>(head, 0)));
  if (contains(brands, "avif") || contains(brands, "avis")) {
    file.fail_unsupported("AVIF files", "Convert it first, for example with: avifdec IN.avif OUT.png.");
  }
  if (contains(brands, "hei") || contains(brands, "mif1") || contains(brands, "msf1")) {
    file.fail_unsupported("HEIC files", "Convert it first, for example with: heif-convert IN.heic OUT.png.");
  }
  file.fail_unsupported(contains(brands, "qt  ") ? "QuickTime video" : "MP4 video", kUnpackVideo);
}

}  // namespace

const Format& recognise(const SourceFile& file) {
  const std::string head = file.read_some(0, Format::kHeadBytes);
  for (const Format* format : kFormats) {
    if (format->recognises(head, file)) return *format;
  }
  if (has_at(head, 4, "ftyp")) refuse_iso_media(file, head);
  for (const Refusal& refusal : kRefusals) {
    if (has_at(head, refusal.offset, refusal.magic)) file.fail_unsupported(refusal.kind, refusal.remedy);
  }
  std::vector<std::string> names;
  for (const Format* format : kFormats) {
    if (format->known_by_extension && has_extension(file.path(), format->extensions)) return *format;
    names.emplace_back(format->name);
  }
  file.fail("the file is not an image that Cairn knows", "Cairn reads " + listed(names, "and") + ".");
}

bool has_extension(const std::filesystem::path& path, std::string_view extensions) {
  const std::string extension = lower_case(path.extension().native());
  return !extension.empty() && std::ranges::count(split(extensions, ' '), extension.substr(1)) > 0;
}

bool has_raw_extension(const std::filesystem::path& path) {
  return has_extension(path, kRawFormat.extensions);
}

bool has_known_extension(const std::filesystem::path& path) {
  const auto claims = [&](const Format* format) { return has_extension(path, format->extensions); };
  return std::ranges::any_of(kFormats, claims) || has_extension(path, kRefusedExtensions);
}

}  // namespace cairn::io
