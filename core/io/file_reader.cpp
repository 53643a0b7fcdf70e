#include "core/io/file_reader.hpp"

#include "core/io/carry_over.hpp"
#include "core/platform/classic_locale.hpp"
#include "core/platform/counters.hpp"

namespace cairn::io {

void FileReader::describe_file(std::string format, const Shape& shape, const Axes& axes) {
  info_.format = std::move(format);
  info_.shape = shape;
  info_.axes = axes;
  fit_metadata(info_.metadata, shape);
}

Image FileReader::read(std::int64_t frame, const Warn& warn, const std::stop_token& stop) {
  if (frame < 0 || frame >= info_.axes.frames()) {
    file_.fail("the file has no frame " + std::to_string(frame + 1), "Add the file again.");
  }
  throw_if_cancelled(stop);
  const Warn named = [&](const std::string& text) {
    if (warn) warn(file_.path().string() + ": " + text);
  };
  const platform::ClassicLocale locale;
  platform::add_to(platform::counters().decodes);
  Image image = decode(frame, named, stop);
  file_.require_unchanged();
  throw_if_cancelled(stop);
  image.metadata = info_.metadata;
  fit_metadata(image.metadata, image.shape());
  settle(image);
  return image;
}

}  // namespace cairn::io
