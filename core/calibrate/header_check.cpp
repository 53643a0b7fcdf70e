#include "core/calibrate/header_check.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/catalog/role.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// As the sensor gave it.
struct Header {
  fs::path path;
  Shape shape;
  Axes axes;
  std::optional<Mosaic> mosaic;
  bool raw = false;
  Role stated_group = Role::light;
  std::optional<double> exposure;
  std::optional<double> gain;
  std::optional<double> temperature;
};

struct Group {
  /// Such as "dark".
  std::string name;
  std::vector<Header> files = {};
};

/// A camera setting, and how far two values may differ and still count as the same.
struct CameraSetting {
  std::optional<double> Header::*value;
  const char* name;
  const char* unit;
  double share;
  double amount;
};

constexpr CameraSetting kExposure{&Header::exposure, "exposure", " s", 0.03, 0.001};
constexpr CameraSetting kGain{&Header::gain, "gain", "", 0.001, 0};
constexpr CameraSetting kTemperature{&Header::temperature, "temperature", " °C", 0, 2.5};

Header header_of(const fs::path& path, std::int64_t page, Debayer debayer) {
  const auto reader = open_image(path);
  const FileInfo& info = reader->info();
  const Metadata& metadata = info.metadata;
  const Shape shape = page < info.axes.frames() ? reader->frame_shape(page) : info.shape;
  return {path,
          shape,
          info.axes,
          mosaic_of(shape, metadata, debayer),
          metadata.raw.has_value(),
          role_of({}, metadata),
          metadata.frame_exposure_seconds,
          metadata.gain,
          metadata.temperature_celsius};
}

std::string describe_size(const Shape& shape) {
  return std::to_string(shape.width) + " × " + std::to_string(shape.height) +
         (shape.channels == 1 ? "" : " with " + std::to_string(shape.channels) + " channels");
}

void require_fit(const Header& file, const std::string& name, const Header& light) {
  if (light.mosaic && file.shape.channels == 3) {
    throw FileError(file.path,
                    "this " + name + " is demosaiced, but the lights are calibrated on their mosaic",
                    Advice::keep_master_a_mosaic);
  }
  if (file.raw && file.shape.channels > 1) {
    throw FileError(file.path, "this " + name + " is a RAW file that is already demosaiced",
                    "Use the camera's own files, which hold the sensor's mosaic.");
  }
  if (file.shape.width != light.shape.width || file.shape.height != light.shape.height ||
      file.shape.channels != light.shape.channels) {
    throw FileError(file.path,
                    "this " + name + " is " + describe_size(file.shape) + ", but the lights are " +
                        describe_size(light.shape),
                    "Use frames from the same camera, with the same binning and crop.");
  }
  if (file.axes.slices > 1 && file.axes.times > 1)
    throw FileError(file.path, "this " + name + " holds several stacks", "Save one of them by itself.");
}

Group read_group(const std::string& name, const std::vector<fs::path>& paths, const Header& light,
                 Debayer debayer, bool skip_bad, const Warn& warn, const std::stop_token& stop) {
  Group group{name};
  for (const fs::path& path : paths) {
    throw_if_cancelled(stop);
    try {
      Header file = header_of(path, 0, debayer);
      require_fit(file, name, light);
      group.files.push_back(std::move(file));
    } catch (const FileError& error) {
      // Going on without the whole group would give a result that only looks calibrated.
      if (!skip_bad || (group.files.empty() && &path == &paths.back())) throw;
      warn(Error(std::string("Left out ") + error.what()).message());
    }
  }
  const auto differs = [&](const Header& file) {
    return file.mosaic && light.mosaic && file.mosaic != light.mosaic;
  };
  if (const auto odd = std::ranges::find_if(group.files, differs); odd != group.files.end()) {
    warn("The colour pattern of the " + name + " " + odd->path.string() +
         " differs from that of the lights, so it may be flipped or shifted against them.");
  }
  return group;
}

/// Warns once, of the pair that differs most.
void compare(const Warn& warn, const Group& group, const Group& corrected, const CameraSetting& setting) {
  const auto extremes = [&](const Group& of) {
    std::multimap<double, const Header*> known;
    for (const Header& file : of.files) {
      if (const auto& value = file.*setting.value; value && std::isfinite(*value))
        known.emplace(*value, &file);
    }
    using Entries = std::vector<std::pair<double, const Header*>>;
    return known.empty() ? Entries() : Entries{*known.begin(), *known.lower_bound(known.rbegin()->first)};
  };
  double worst = 0;
  std::string warning;
  for (const auto& [value, file] : extremes(group)) {
    for (const auto& [wanted, other] : extremes(corrected)) {
      const double gap = std::abs(value - wanted);
      if (gap <= std::max({worst, setting.amount, setting.share * std::abs(wanted)})) continue;
      worst = gap;
      warning = fmt::format(
          "The {} of the {} {} is {:g}{}, but that of the {} {} is {:g}{}. It was used as it is; one that "
          "matches would calibrate better.",
          setting.name, group.name, file->path.string(), value, setting.unit, corrected.name,
          other->path.string(), wanted, setting.unit);
    }
  }
  if (worst > 0) warn(warning);
}

/// Catches two options, or two groups in the window, that were swapped.
void check_stated_group(const Warn& warn, const Group& group, bool is_flat) {
  const auto odd = std::ranges::find_if(group.files, [&](const Header& file) {
    return file.stated_group != Role::light && (file.stated_group == Role::flat) != is_flat;
  });
  if (odd == group.files.end()) return;
  warn(odd->path.string() + " was used as a " + group.name + ", but its header says that it is " +
       (is_flat ? "not one." : "a flat."));
}

Group read_lights(std::span<const Frame> frames, Debayer debayer, const std::stop_token& stop) {
  Group lights{"frame"};
  for (const Frame& frame : frames) {
    throw_if_cancelled(stop);
    if (lights.files.empty() || lights.files.back().path != frame.path)
      lights.files.push_back(header_of(frame.path, frame.page, debayer));
  }
  return lights;
}

std::vector<fs::path> paths_of(const Group& group) {
  std::vector<fs::path> paths(group.files.size());
  std::ranges::transform(group.files, paths.begin(), &Header::path);
  return paths;
}

}  // namespace

Calibration check_calibration(Calibration given, const Lights& lights, bool skip_bad, Runtime& runtime) {
  const Warn warn = runtime.diagnostics.warner(Concern::calibration);
  if (given.flats.empty() && !given.flat_darks.empty()) {
    warn("The flat-darks were not used, since there are no flats for them to correct.");
    given.flat_darks.clear();
  }
  const Group light_group = read_lights(lights.frames, lights.debayer, runtime.stop());
  const Header& light = light_group.files.front();
  const auto read = [&](const char* name, const std::vector<fs::path>& paths) {
    return read_group(name, paths, light, lights.debayer, skip_bad, warn, runtime.stop());
  };
  const Group darks = read("dark", given.darks);
  const Group flats = read("flat", given.flats);
  const Group biases = read("bias", given.biases);
  const Group flat_darks = read("flat-dark", given.flat_darks);

  for (const CameraSetting& setting : {kExposure, kGain, kTemperature})
    compare(warn, darks, light_group, setting);
  if (darks.files.empty()) compare(warn, biases, light_group, kGain);
  for (const Group* group : {&darks, &flats, &biases}) check_stated_group(warn, *group, group == &flats);
  return {paths_of(darks), paths_of(flats), paths_of(biases), paths_of(flat_darks)};
}

}  // namespace cairn
