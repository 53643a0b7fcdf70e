#include "core/io/stored_frame.hpp"

#include <algorithm>
#include <array>

#include "core/io/file_reader.hpp"
#include "core/io/interleave.hpp"
#include "core/platform/counters.hpp"

namespace cairn::io {
namespace {

/// Codes pass through pieces that stay in the cache. A piece holds whole pixels of any kind.
constexpr std::int64_t kCodeBytes = 64 << 10;

}  // namespace

std::optional<StoredFrame> StoredFrame::locate(ImageReader& reader, std::int64_t frame) {
  auto* const file_reader = dynamic_cast<FileReader*>(&reader);
  if (file_reader == nullptr || frame >= reader.info().axes.frames()) return std::nullopt;
  std::optional<SampleLayout> layout = file_reader->plain_layout(frame);
  if (!layout) return std::nullopt;
  StoredFrame stored;
  stored.path_ = file_reader->file().path();
  stored.status_ = file_reader->file().status();
  stored.shape_ = reader.frame_shape(frame);
  stored.layout_ = std::move(*layout);
  const std::int64_t plane_bytes = stored.shape_.bytes() / std::ssize(stored.layout_.planes);
  const auto [first, last] = std::ranges::minmax(stored.layout_.planes);
  if (first < 0 || last > stored.status_.size - plane_bytes) return std::nullopt;
  return stored;
}

SourceFile StoredFrame::open() const {
  SourceFile file(path_);
  if (file.status() != status_)
    file.fail("the file changed while Cairn worked", "Try again once nothing is writing to it.");
  return file;
}

void StoredFrame::read(const SourceFile& file, const Rect& area, std::byte* samples,
                       std::int64_t pitch) const {
  const SampleType type = shape_.type;
  platform::add_to(platform::counters().bytes_read_in_place,
                   byte_count(area.pixels() * shape_.channels, type));
  const int together = layout_.planes.size() == 1 ? shape_.channels : 1;
  const std::int64_t pixel_bytes = byte_count(together, type);
  const bool as_they_are =
      type == SampleType::u8 || (type == SampleType::u16 && !layout_.big_endian && !layout_.signed_codes);
  const bool whole_rows = area.width == shape_.width;
  const bool in_place = as_they_are && together == 1 && !layout_.bottom_up;
  const std::int64_t piece_pixels = in_place ? area.pixels() : kCodeBytes / pixel_bytes;
  const auto width = static_cast<int>(std::min<std::int64_t>(area.width, piece_pixels));
  const auto height = whole_rows ? static_cast<int>(std::max<std::int64_t>(1, piece_pixels / area.width)) : 1;
  alignas(float) std::array<std::byte, kCodeBytes> codes;
  alignas(float) std::array<std::byte, kCodeBytes> decoded;

  const auto read_piece = [&](std::size_t plane, const Rect& piece) {
    const auto target = [&](std::size_t channel, int y) {
      const std::int64_t pixel = std::int64_t{y - area.y} * area.width + piece.x - area.x;
      return samples + byte_count(static_cast<std::int64_t>(channel) * pitch + pixel, type);
    };
    const std::int64_t first_row = layout_.bottom_up ? shape_.height - piece.bottom() : piece.y;
    file.read(layout_.planes[plane] + (first_row * shape_.width + piece.x) * pixel_bytes,
              {in_place ? target(plane, piece.y) : codes.data(),
               static_cast<std::size_t>(piece.pixels() * pixel_bytes)});
    for (int row = 0; !in_place && row < piece.height; ++row) {
      const int y = layout_.bottom_up ? piece.bottom() - 1 - row : piece.y + row;
      const std::byte* from = codes.data() + row * piece.width * pixel_bytes;
      if (together == 1) {
        decode_plain_samples(from, piece.width, type, layout_, target(plane, y));
        continue;
      }
      if (!as_they_are) decode_plain_samples(from, piece.width * together, type, layout_, decoded.data());
      std::array<std::byte*, kMaxChannels> channels;
      for (int i = 0; i < together; ++i) channels[i] = target(layout_.reversed ? together - 1 - i : i, y);
      deinterleave(as_they_are ? from : decoded.data(), piece.width, type,
                   std::span(channels).first(together));
    }
  };
  for (std::size_t plane = 0; plane < layout_.planes.size(); ++plane) {
    for (int done = 0; done < area.height; done += height) {
      const int top = layout_.bottom_up ? area.bottom() - done - height : area.y + done;
      for (int x = area.x; x < area.right(); x += width)
        read_piece(plane, Rect{x, top, width, height}.clipped(area));
    }
  }
  file.require_unchanged();
}

}  // namespace cairn::io
