#include "core/io/recognise.hpp"

#include <algorithm>
#include <array>

#include "core/io/formats/formats.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn::io {
namespace {

using namespace std::string_view_literals;

constexpr const char* kRepackVideo =
    "Convert it first, for example with: ffmpeg -i VIDEO -c:v ffv1 VIDEO.mkv.";
constexpr const char* kExportTiff = "Export it as TIFF first.";

/// A folder's search takes these too, so that they are refused by name and not passed over.
constexpr std::string_view kRefusedExtensions = "jxl";

struct Refusal {
  std::size_t offset;
  std::string_view magic;
  const char* kind;
  const char* remedy;
};

constexpr std::array kRefusals{
    Refusal{0, "\0\0\1\xBA"sv, "MPEG video", kRepackVideo},
    Refusal{0, "\x30\x26\xB2\x75", "Windows Media video", kRepackVideo},
    Refusal{0, "#EXTM3U", "playlists", "Add the videos themselves."},
    Refusal{0, "ffconcat", "playlists", "Add the videos themselves."},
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

}  // namespace

const Format& recognise(const SourceFile& file) {
  const std::string head = file.read_some(0, Format::kHeadBytes);
  for (const Format* format : kFormats) {
    if (format->recognises(head, file)) return *format;
  }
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
  const std::string name = lower_case(platform::spelling(path.filename()));
  // Some have two parts, as "fits.gz".
  return std::ranges::any_of(split(extensions, ' '), [&](std::string_view extension) {
    return name.size() > extension.size() + 1 && name.ends_with(extension) &&
           name[name.size() - extension.size() - 1] == '.';
  });
}

bool has_raw_extension(const std::filesystem::path& path) {
  return has_extension(path, kRawFormat.extensions);
}

bool has_known_extension(const std::filesystem::path& path) {
  const auto claims = [&](const Format* format) { return has_extension(path, format->extensions); };
  return std::ranges::any_of(kFormats, claims) || has_extension(path, kRefusedExtensions);
}

}  // namespace cairn::io
