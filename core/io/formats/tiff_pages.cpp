#include "core/io/formats/tiff_pages.hpp"

#include <fmt/core.h>

#include "core/io/text.hpp"

namespace cairn::io {

TiffPages::TiffPages(const SourceFile& file) : tiff(file) {
  const std::uint64_t first = TIFFCurrentDirOffset(tiff.get());
  // libtiff takes seconds to reach the limit. Under ImageJ and OME, several pages may make one frame.
  if (TIFFLastDirectory(tiff.get()) == 0 && !description().starts_with("ImageJ=") &&
      !contains(description(), "OME"))
    file.checked_axes(std::max<std::int64_t>(tag_reader().count_pages(kMaxFrames + 1), 1), 1);
  constexpr std::uint32_t kNotAFrame = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
  do {
    if ((tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & kNotAFrame) == 0)
      pages.push_back(describe_page(tiff));
    file.checked_axes(1 + std::ssize(pages) / (kMaxChannels + 1), 1);
  } while (tiff.next_page());
  tiff.go_to(pages.empty() ? first : pages[0].directory_offset);
  // A page taken out of a pyramid is still marked as reduced, but is all there is.
  if (pages.empty()) pages.push_back(describe_page(tiff));
}

TagReader TiffPages::tag_reader() const {
  return TagReader([&file = tiff.file()](std::int64_t offset, std::int64_t count) {
    return file.read_some(offset, count);
  });
}

void TiffPages::require_pages(std::int64_t count) const {
  if (std::ssize(pages) < count)
    tiff.file().fail_cut(fmt::format("after page {} of {}", pages.size(), count));
}

}  // namespace cairn::io
