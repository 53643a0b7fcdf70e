#include "core/io/formats/raw_or_tiff.hpp"

#include <tiff.h>

#include <algorithm>
#include <array>

#include "core/io/meta/tags.hpp"
#include "core/io/recognise.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

using namespace std::string_view_literals;

bool holds_sensor_data(const TagDirectory& tags) {
  constexpr double kLinearRaw = 34892;
  constexpr std::array kMakersCodecs{32767.0, 32769.0, 32770.0, 32772.0, 34713.0, 65000.0, 65535.0};
  const double photometric = tag_number(tags, TIFFTAG_PHOTOMETRIC);
  return tags.contains(TIFFTAG_DNGVERSION) || photometric == PHOTOMETRIC_CFA || photometric == kLinearRaw ||
         std::ranges::count(kMakersCodecs, tag_number(tags, TIFFTAG_COMPRESSION)) > 0;
}

/// Most RAW files are TIFF files whose first page is a preview, which must never pass for the picture.
bool is_raw_in_tiff(const SourceFile& file) {
  const TagReader reader(
      [&](std::int64_t offset, std::int64_t count) { return file.read_some(offset, count); });
  const auto telling = [](std::uint16_t id) {
    return id == TIFFTAG_DNGVERSION || id == TIFFTAG_PHOTOMETRIC || id == TIFFTAG_COMPRESSION ||
           id == TIFFTAG_SUBIFD || id == TIFFTAG_MAKE;
  };
  TagDirectory first = reader.read(reader.first_offset(), telling);
  if (holds_sensor_data(first) || (first.contains(TIFFTAG_MAKE) && has_raw_extension(file.path())))
    return true;
  const Tag& children = first[TIFFTAG_SUBIFD];
  for (std::size_t i = 0; i < std::min<std::size_t>(children.count(), 8); ++i) {
    if (holds_sensor_data(reader.read(children.number(i), telling))) return true;
  }
  return false;
}

bool has_raw_magic(std::string_view head) {
  constexpr std::array kStarts{"IIRO"sv, "IIRS"sv, "MMOR"sv, "IIU\0"sv, "FUJIFILM"sv, "\0MRM"sv, "FOVb"sv};
  return std::ranges::any_of(kStarts, [&](std::string_view magic) { return head.starts_with(magic); }) ||
         has_at(head, 4, "ftypcrx ") || has_at(head, 6, "HEAPCCDR") ||
         (head.starts_with("II*") && (has_at(head, 8, "CR\2") || has_at(head, 8, "IIII")));
}

bool has_tiff_magic(std::string_view head) {
  constexpr std::array kStarts{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  return std::ranges::any_of(kStarts, [&](std::string_view magic) { return head.starts_with(magic); });
}

}  // namespace

bool is_camera_raw(std::string_view head, const SourceFile& file) {
  return has_raw_magic(head) || (has_tiff_magic(head) && is_raw_in_tiff(file));
}

bool is_plain_tiff(std::string_view head, const SourceFile& file) {
  return has_tiff_magic(head) && !is_camera_raw(head, file);
}

}  // namespace cairn::io
