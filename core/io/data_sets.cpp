#include "core/io/data_sets.hpp"

#include "core/io/reader.hpp"
#include "core/io/recognise.hpp"
#include "core/platform/paths.hpp"

namespace cairn {

bool DataSets::repeats(const std::filesystem::path& file) {
  // The standard demands these names, which spares opening all other files one by one.
  if (!io::has_extension(file, "ome ome.tif ome.tiff ome.btf ome.tf8")) return false;
  const auto plain = [](const std::filesystem::path& path) { return platform::tidy_path(path); };
  if (parts_.contains(plain(file))) return true;
  try {
    const std::vector<std::filesystem::path> parts = open_series(file, series_)->info().parts;
    const bool known = parts_.contains(plain(parts.empty() ? file : parts.front()));
    for (const std::filesystem::path& part : parts) parts_.insert(plain(part));
    if (series_ > 0) parts_.insert(plain(file));
    return known;
  } catch (const FileError&) {
    // It is reported when it is listed.
    return false;
  }
}

}  // namespace cairn
