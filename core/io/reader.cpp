#include "core/io/reader.hpp"

#include "core/io/classic_locale.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/recognise.hpp"

namespace cairn {

std::unique_ptr<ImageReader> open_image(const std::filesystem::path& path) {
  const io::ClassicLocale locale;
  io::SourceFile file(path);
  switch (io::recognise(file)) {
    case io::Content::tiff: return io::open_tiff(std::move(file));
    case io::Content::png: return io::open_png(std::move(file));
    case io::Content::jpeg: return io::open_jpeg(std::move(file));
    case io::Content::bmp: return io::open_bmp(std::move(file));
    case io::Content::fits: return io::open_fits(std::move(file));
    case io::Content::webp: return io::open_webp(std::move(file));
    case io::Content::ser: return io::open_ser(std::move(file));
    case io::Content::raw: break;
  }
  return io::open_raw(std::move(file));
}

}  // namespace cairn
