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
    reader = open_image(frame.path);
  } catch (const FileError&) {
    require_unchanged();
    throw;
  }
  require_unchanged();
  return reader;
}

Image Decoder::decode(const Frame& frame, const Warn& warn, const std::stop_token& stop) {
  std::unique_ptr<ImageReader> reader;
  if (const std::scoped_lock lock(mutex_); kept_path_ == frame.path && !kept_.empty()) {
    reader = std::move(kept_.back());
    kept_.pop_back();
  }
  if (!reader) reader = open_frame(frame);
  const std::int64_t pages = reader->info().axes.frames();
  if (frame.page >= pages) throw FileError(frame.path, "the file has changed and lost pages");
  Image image = reader->read(frame.page, warn, stop);
  if (pages > 1) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(kept_path_, frame.path) != frame.path) kept_.clear();
    kept_.push_back(std::move(reader));
  }
  return image;
}

}  // namespace cairn
