#include "core/catalog/decoder.hpp"

#include <utility>

namespace cairn {

std::unique_ptr<ImageReader> open_frame(const Frame& frame) {
  const auto require_unchanged = [&] {
    const FileStamp now = FileStamp::of(frame.path);
    if (now == frame.stamp) return;
    if (!now.is_there())
      throw FileError(frame.path, "the file went away while Cairn worked",
                      "Check that its drive is connected.");
    throw FileError(frame.path, "the file changed while Cairn worked",
                    "Try again once nothing is writing to it.");
  };
  std::unique_ptr<ImageReader> reader;
  try {
    reader = open_series(frame.path, frame.series);
  } catch (const FileError&) {
    require_unchanged();
    throw;
  }
  require_unchanged();
  return reader;
}

Image Decoder::decode(const Frame& frame, const Warn& warn, const std::stop_token& stop) {
  Decoded decoded = decode(frame, false, stop);
  if (warn) std::ranges::for_each(decoded.warnings, warn);
  return std::move(decoded.image);
}

Decoded Decoder::decode(const Frame& frame, bool locates, const std::stop_token& stop) {
  std::unique_ptr<ImageReader> reader;
  if (const std::scoped_lock lock(mutex_); kept_path_ == frame.path && !kept_.empty()) {
    reader = std::move(kept_.back());
    kept_.pop_back();
  }
  if (!reader) reader = open_frame(frame);
  const std::int64_t pages = reader->info().axes.frames();
  if (frame.page >= pages) throw FileError(frame.path, "the file has changed and lost pages");
  Decoded decoded;
  decoded.image = reader->read(
      frame.page, [&](const std::string& text) { decoded.warnings.push_back(text); }, stop);
  if (locates && !decoded.image.has_alpha()) decoded.place = io::StoredFrame::locate(*reader, frame.page);
  if (decoded.place && decoded.place->shape() != decoded.image.shape()) decoded.place.reset();
  if (pages > 1) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(kept_path_, frame.path) != frame.path) kept_.clear();
    kept_.push_back(std::move(reader));
  }
  return decoded;
}

}  // namespace cairn
