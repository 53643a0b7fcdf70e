#pragma once

#include "core/io/formats/tiff_page.hpp"
#include "core/io/meta/tags.hpp"

namespace cairn::io {

/// An open TIFF file with its pages, less thumbnails and masks. It stands at the first.
struct TiffPages {
  /// The file must outlive it.
  explicit TiffPages(const SourceFile& file);

  TagReader tag_reader() const;
  /// Of the current page.
  std::string_view description() const { return tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""); }
  void require_pages(std::int64_t count) const;

  TiffHandle tiff;
  std::vector<TiffPage> pages;
};

}  // namespace cairn::io
