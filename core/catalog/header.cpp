#include "core/catalog/header.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/catalog/filters.hpp"
#include "core/io/develop.hpp"

namespace cairn {
namespace {

std::optional<double> if_finite(const std::optional<double>& value) {
  return value && std::isfinite(*value) ? value : std::nullopt;
}

void fill_in(FileHeader& header) {
  const auto reader = open_image(header.path);
  const FileInfo& info = reader->info();
  const Metadata& metadata = info.metadata;
  header.role = role_of(header.path, metadata);
  header.format = info.format;
  header.axes = info.axes;
  header.video = info.video;
  header.series = info.series;
  header.stored = info.shape;
  header.astronomical = metadata.fits.has_value();
  header.raw = metadata.raw.has_value();
  header.capture = capture_of(metadata);
  header.filter = usual_filter_name(header.capture.filter);
  if (header.filter.empty() && info.shape.channels == 1 && !metadata.mosaic)
    header.filter = filter_in_name(header.path);
  header.camera = metadata.camera;
  header.exposure = if_finite(metadata.frame_exposure_seconds);
  header.gain = if_finite(metadata.gain);
  header.temperature = if_finite(metadata.temperature_celsius);
  header.pixel_size = metadata.pixel_size;
  header.is_stack = metadata.frame_count.value_or(1) > 1;
  header.history = metadata.history;
  header.has_recipe = !metadata.recipe.empty();
  for (std::int64_t page = 0; page < info.axes.frames(); ++page)
    header.shapes.push_back(developed_shape(reader->frame_shape(page), metadata, Debayer::automatic));
}

}  // namespace

SharedHeader read_header(const std::filesystem::path& path) {
  const auto header = std::make_shared<FileHeader>(FileHeader{path, FileStamp::of(path)});
  try {
    fill_in(*header);
  } catch (const Error& error) {
    const auto* of_file = dynamic_cast<const FileError*>(&error);
    header->problem = of_file != nullptr ? of_file->cause() : error.what();
    if (header->format.empty()) header->role = role_of(path);
  }
  return header;
}

Headers read_headers(const Paths& paths, const Workers& workers) {
  Headers headers(paths.size());
  workers.in_parallel(paths.size(), [&](std::size_t i) { headers[i] = read_header(paths[i]); });
  return headers;
}

bool differ_in_filter(const std::filesystem::path& one, const std::filesystem::path& other) {
  const std::string first = read_header(one)->filter;
  const std::string second = read_header(other)->filter;
  return !first.empty() && !second.empty() && !same_filter(first, second);
}

Paths paths_of(const Headers& files) {
  Paths paths;
  for (const SharedHeader& file : files) paths.push_back(file->path);
  return paths;
}

std::optional<double> total_exposure(const Headers& files) {
  double total = 0;
  for (const SharedHeader& file : files) {
    if (!file->problem.empty()) continue;
    if (!file->exposure) return std::nullopt;
    total += *file->exposure * static_cast<double>(file->axes.frames());
  }
  return total > 0 ? std::optional(total) : std::nullopt;
}

std::string describe_exposure(double seconds) {
  if (seconds > 0 && seconds < 0.3) return fmt::format("1/{:.0f} s", 1 / seconds);
  if (seconds <= 900) return fmt::format("{:.3g} s", seconds);
  const double minutes = std::round(seconds / 60);
  if (minutes < 60) return fmt::format("{:.0f} min", minutes);
  return fmt::format("{:.0f} h {:.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

}  // namespace cairn
