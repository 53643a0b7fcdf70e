#include "core/io/reader.hpp"

#include "core/io/formats/formats.hpp"
#include "core/io/recognise.hpp"
#include "core/platform/classic_locale.hpp"

namespace cairn {

std::unique_ptr<ImageReader> open_image(const std::filesystem::path& path) {
  return open_series(path, 0);
}

std::unique_ptr<ImageReader> open_series(const std::filesystem::path& path, int series) {
  const platform::ClassicLocale locale;
  io::SourceFile file(path, series);
  const io::Format& format = io::recognise(file);
  std::unique_ptr<ImageReader> reader = format.open(std::move(file));
  if (series > reader->info().series) io::SourceFile(path, series).checked_series(reader->info().series);
  return reader;
}

}  // namespace cairn
