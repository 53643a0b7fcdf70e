#include <algorithm>

#include "core/io/formats/bmp.hpp"
#include "core/io/formats/bmp_write.hpp"
#include "core/io/meta/notes.hpp"

namespace cairn::io {
namespace {

void append_all(std::string& bytes, std::initializer_list<std::int64_t> values) {
  for (const std::int64_t value : values) append(bytes, static_cast<std::uint32_t>(value));
}

std::string header(const Shape& shape, int bits, std::int64_t notes_size, std::int64_t profile_size) {
  // The plain header is the one that every program reads.
  const bool full = bits == 32 || profile_size > 0;
  const std::int64_t header_size = full ? bmp::kFullHeaderSize : bmp::kPlainHeaderSize;
  const std::int64_t colours = bits == 8 ? 256 : 0;
  const std::int64_t pixels_start = bmp::kFileHeaderSize + header_size + 4 * colours;
  const std::int64_t pixels_size = bmp::row_bytes(shape.width, bits) * shape.height;
  const std::int64_t profile_start = pixels_start + pixels_size + notes_size;
  constexpr std::int64_t kPixelsPerMetre = 2835;
  constexpr std::int64_t kPerceptualIntent = 4;

  std::string bytes = "BM";
  append_all(bytes, {profile_start + profile_size, 0, pixels_start, header_size, shape.width, shape.height});
  append<std::uint16_t>(bytes, 1);
  append<std::uint16_t>(bytes, bits);
  append_all(bytes, {bits == 32 ? bmp::kMasks : bmp::kPlain, pixels_size, kPixelsPerMetre, kPixelsPerMetre,
                     colours, 0});
  if (full) {
    append_all(bytes, {0xFF0000, 0xFF00, 0xFF, bits == 32 ? 0xFF000000 : 0});
    append(bytes, profile_size > 0 ? bmp::kEmbeddedProfile : bmp::kSrgb);
    bytes.append(48, '\0');  // Primaries and gamma, which those two colour spaces do not use.
    append_all(bytes, {kPerceptualIntent, profile_size > 0 ? profile_start - bmp::kFileHeaderSize : 0,
                       profile_size, 0});
  }
  for (std::int64_t level = 0; level < colours; ++level) append_all(bytes, {level * 0x010101});
  return bytes;
}

}  // namespace

void write_bmp(OutputFile& file, const SaveJob& job) {
  const auto image = job.frames(0);
  const std::int64_t width = image->width();
  const int pixel_bytes = image->has_alpha() ? 4 : image->channels();
  const Notes notes = notes_of(job.metadata);
  const std::string packet = notes.empty() ? "" : to_xmp(notes);
  // Grey is stored as RGB, through a palette or in full, which a grey profile does not describe.
  const std::string_view profile = image->channels() == 3 ? as_text(job.metadata.icc_profile) : "";
  file.append(header(job.shape, 8 * pixel_bytes, std::ssize(packet), std::ssize(profile)));

  std::vector<std::byte> row(bmp::row_bytes(width, 8 * pixel_bytes));
  for (std::int64_t y = image->height() - 1; y >= 0; --y) {
    for (int place = 0; place < pixel_bytes; ++place) {
      const std::byte* plane =
          place == 3 ? image->alpha_bytes() : image->bytes(image->channels() == 3 ? 2 - place : 0);
      for (std::int64_t x = 0; x < width; ++x) row[x * pixel_bytes + place] = plane[y * width + x];
    }
    file.append(row);
  }
  file.append(packet);
  file.append(profile);
}

}  // namespace cairn::io
