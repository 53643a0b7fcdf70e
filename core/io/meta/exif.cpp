#include "core/io/meta/exif.hpp"

#include <algorithm>
#include <array>

#include "core/io/bytes.hpp"
#include "core/io/meta/icc.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

enum ExifTag : std::uint16_t {
  kMake = 271,
  kModel = 272,
  kOrientation = 274,
  kResolutionAcross = 282,
  kResolutionDown = 283,
  kResolutionUnit = 296,
  kDateTime = 306,
  kArtist = 315,
  kCopyright = 33432,
  kExposureTime = 33434,
  kFNumber = 33437,
  kPhotoDirectory = 34665,
  kGpsDirectory = 34853,
  kIsoSpeed = 34855,
  kTimeTaken = 36867,
  kComponents = 37121,
  kCompressedBits = 37122,
  kFocalLength = 37386,
  kSubjectArea = 37396,
  kMakerNote = 37500,
  kColourSpace = 40961,
  kPixelWidth = 40962,
  kPixelHeight = 40963,
  kInteropDirectory = 40965,
  kSubjectLocation = 41492,
  kCfaPattern = 41730,
  kUniqueId = 42016,
  kPadding = 59932,
};

bool keep_in_main(std::uint16_t id) {
  constexpr std::array kKept{kMake,     kModel,        kDateTime,       kArtist,      kCopyright,
                             kIsoSpeed, kExposureTime, kPhotoDirectory, kGpsDirectory};
  return std::ranges::count(kKept, id) > 0;
}

/// Maker notes and pointers hold offsets that moving breaks; the rest describe the old pixels.
bool keep_in_photo(std::uint16_t id) {
  constexpr std::array kDropped{kComponents,  kCompressedBits,   kSubjectArea,     kMakerNote,   kPixelWidth,
                                kPixelHeight, kInteropDirectory, kSubjectLocation, kCfaPattern,  kUniqueId,
                                kPadding,     kOrientation,      kPhotoDirectory,  kGpsDirectory};
  return std::ranges::count(kDropped, id) == 0;
}

std::string text_of(const TagDirectory& directory, std::uint16_t id) {
  const auto found = directory.find(id);
  return found == directory.end() ? "" : found->second.text();
}

}  // namespace

Exif::Exif(const TagReader& reader, double main_offset)
    : main(reader.read(main_offset, keep_in_main)),
      photo(reader.read(tag_number(main, kPhotoDirectory), keep_in_photo)),
      gps(reader.read(tag_number(main, kGpsDirectory), [](std::uint16_t) { return true; })) {
  main.erase(kPhotoDirectory);
  main.erase(kGpsDirectory);
  // Some RAW formats keep these two in the main directory.
  photo.insert(main.extract(kExposureTime));
  photo.insert(main.extract(kIsoSpeed));
  const auto too_new = [](const auto& entry) { return entry.second.type >= TagType::directory; };
  for (TagDirectory* directory : {&main, &photo, &gps}) std::erase_if(*directory, too_new);
}

Exif::Exif(const Metadata& metadata) {
  const TagReader reader(as_text(metadata.exif));
  *this = Exif(reader, reader.first_offset());
}

void Exif::fill_gaps(const CameraSettings& settings) {
  if (!settings.make.empty()) main.emplace(kMake, Tag::string(settings.make));
  if (!settings.model.empty()) main.emplace(kModel, Tag::string(settings.model));
  if (!settings.taken.empty()) photo.emplace(kTimeTaken, Tag::string(settings.taken));
  if (settings.exposure_seconds > 0) photo.emplace(kExposureTime, Tag::fraction(settings.exposure_seconds));
  if (settings.f_number > 0) photo.emplace(kFNumber, Tag::fraction(settings.f_number));
  if (settings.focal_length_mm > 0) photo.emplace(kFocalLength, Tag::fraction(settings.focal_length_mm));
  if (settings.iso_speed > 0) {
    const auto speed = static_cast<std::int64_t>(std::min(settings.iso_speed + 0.5, 65535.0));
    photo.emplace(kIsoSpeed, Tag::integer(TagType::u16, speed));
  }
}

TagDirectory Exif::write_children(TagWriter& writer) const {
  TagDirectory parent = main;
  if (!photo.empty()) parent[kPhotoDirectory] = Tag::integer(writer.offset_type(), writer.add(photo));
  if (!gps.empty()) parent[kGpsDirectory] = Tag::integer(writer.offset_type(), writer.add(gps));
  return parent;
}

void Exif::store_in(Metadata& metadata) const {
  if (empty()) return;
  TagWriter writer(8, false);
  const std::int64_t first = writer.add(write_children(writer));
  const std::string block = TagWriter::header(first, false) + writer.bytes();
  metadata.exif.assign(block.begin(), block.end());

  const std::string make = text_of(main, kMake);
  const std::string model = text_of(main, kModel);
  const bool model_names_make = lower_case(model).starts_with(lower_case(make.substr(0, make.find(' '))));
  metadata.camera = trimmed(model_names_make ? model : make + " " + model);
  if (const double seconds = tag_number(photo, kExposureTime); seconds > 0) {
    metadata.exposure_seconds = metadata.frame_exposure_seconds = seconds;
  }
  if (const double speed = tag_number(photo, kIsoSpeed); speed > 0) metadata.gain = speed;
}

void read_rendering_tags(const TagReader& reader, double main_offset, Metadata& metadata) {
  const TagDirectory main = reader.read(main_offset, [](std::uint16_t id) {
    return id == kResolutionAcross || id == kResolutionDown || id == kResolutionUnit || id == kPhotoDirectory;
  });
  const double unit = main.contains(kResolutionUnit) ? tag_number(main, kResolutionUnit) : 2;
  const double scale = unit == 2 ? 1 : unit == 3 ? kCentimetresInInch : 0;
  set_resolution(metadata, scale * tag_number(main, kResolutionAcross),
                 scale * tag_number(main, kResolutionDown));

  const TagDirectory photo = reader.read(tag_number(main, kPhotoDirectory), [](std::uint16_t id) {
    return id == kInteropDirectory || id == kColourSpace;
  });
  const TagDirectory rules =
      reader.read(tag_number(photo, kInteropDirectory), [](std::uint16_t id) { return id == 1; });
  // Cameras embed no profile for it. They name the option of the DCF standard, or use the number 2.
  if (metadata.icc_profile.empty() && tag_number(photo, kColourSpace) != 1 &&
      (text_of(rules, 1) == "R03" || tag_number(photo, kColourSpace) == 2))
    metadata.icc_profile = profile_for(kAdobeRgb, 3, "Compatible with Adobe RGB (1998)");
}

int read_exif(std::string_view block, Metadata& metadata) {
  constexpr std::string_view kPrefix("Exif\0\0", 6);
  if (block.starts_with(kPrefix)) block.remove_prefix(kPrefix.size());
  const TagReader reader(block);
  Exif(reader, reader.first_offset()).store_in(metadata);
  read_rendering_tags(reader, reader.first_offset(), metadata);
  const double orientation = tag_number(
      reader.read(reader.first_offset(), [](std::uint16_t id) { return id == kOrientation; }), kOrientation);
  return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
}

}  // namespace cairn::io
