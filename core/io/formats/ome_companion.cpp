#include "core/io/formats/formats.hpp"
#include "core/io/meta/ome_set.hpp"

namespace cairn::io {

/// It only describes the TIFF files beside it, any of which opens the whole series.
constinit const Format kOmeCompanionFormat{
    .name = "OME companion files",
    .extensions = "ome",
    .recognises = [](std::string_view, const SourceFile&) { return false; },
    .known_by_extension = true,
    .open =
        [](SourceFile file) {
          return kTiffFormat.open(SourceFile(first_file_of_companion(file), file.series()));
        },
};

}  // namespace cairn::io
