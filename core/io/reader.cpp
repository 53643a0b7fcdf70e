#include "core/io/reader.hpp"

#include "core/io/classic_locale.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/recognise.hpp"

namespace cairn {

std::unique_ptr<ImageReader> open_image(const std::filesystem::path& path) {
  const io::ClassicLocale locale;
  io::SourceFile file(path);
  const io::Format& format = io::recognise(file);
  return format.open(std::move(file));
}

}  // namespace cairn
