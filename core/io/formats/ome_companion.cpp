#include "core/io/formats/formats.hpp"
#include "core/io/meta/ome_set.hpp"

namespace cairn::io {
namespace {

auto open_first_of_set(SourceFile file) {
  const SourceFile companion = std::move(file);
  return kTiffFormat.open(SourceFile(first_file_of_companion(companion), companion.series()));
}

}  // namespace

/// It only describes the TIFF files beside it, any of which opens the whole series.
constinit const Format kOmeCompanionFormat{
    .name = "OME companion files",
    .extensions = "ome",
    .recognises = [](std::string_view, const SourceFile&) { return false; },
    .known_by_extension = true,
    .open = open_first_of_set,
};

}  // namespace cairn::io
