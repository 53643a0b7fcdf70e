#include "core/calibrate/header_check.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/calibrate/master_units.hpp"
#include "core/calibrate/stored_order.hpp"
#include "core/catalog/filters.hpp"
#include "core/catalog/role.hpp"
#include "core/io/capture.hpp"
#include "core/io/meta/mosaic.hpp"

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
  std::string filter;
  int orientation = 1;
  bool on_raw_scale = false;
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

/// A calibration file's size and colour pattern are given as they lie against the `light`.
Header header_of(const fs::path& path, std::int64_t page, Debayer debayer, const FileInfo* light = nullptr) {
  const auto reader = open_image(path);
  const FileInfo& info = reader->info();
  const Metadata& metadata = info.metadata;
  const Shape shape = page < info.axes.frames() ? reader->frame_shape(page) : info.shape;
  const int own = orientation_of(metadata);
  const int wanted =
      light != nullptr && store_rows_alike(*light, info) ? orientation_of(light->metadata) : own;
  std::optional<Mosaic> mosaic = mosaic_of(shape, metadata, debayer);
  if (mosaic && metadata.fits && own != wanted) mosaic = io::flipped(*mosaic, shape.height);
  return {path,
          reoriented(shape, own, wanted),
          info.axes,
          mosaic,
          metadata.raw.has_value(),
          role_of({}, metadata),
          metadata.frame_exposure_seconds,
          metadata.gain,
          metadata.temperature_celsius,
          capture_of(metadata).filter,
          own,
          is_on_raw_scale(metadata)};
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

/// The frames of one master are stacked upright, which would put one's pattern on another's turned one.
void require_same_orientation(const Header& file, const Group& group) {
  if (group.files.empty() || file.orientation == group.files.front().orientation) return;
  throw FileError(
      file.path, "this " + group.name + " is stored another way up than " + group.files.front().path.string(),
      "Use frames that were all taken, and saved, one way up.");
}

void require_same_units(const Header& file, const Group& group, const Header& light) {
  // A flat's scale does not matter.
  if (file.raw && !light.on_raw_scale && group.name != "flat") {
    throw FileError(file.path,
                    "this " + group.name + " is RAW data, which has lost its black level, but " +
                        light.path.string() + " is not",
                    "Use RAW files for both, or convert both with one program.");
  }
}

Group read_group(const std::string& name, const std::vector<fs::path>& paths, const Header& light,
                 Debayer debayer, bool skip_bad, const Warn& warn, const std::stop_token& stop) {
  Group group{name};
  if (paths.empty()) return group;
  const FileInfo light_file = open_image(light.path)->info();
  for (const fs::path& path : paths) {
    throw_if_cancelled(stop);
    try {
      Header file = header_of(path, 0, debayer, &light_file);
      require_fit(file, name, light);
      require_same_units(file, group, light);
      require_same_orientation(file, group);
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

void compare_filters(const Warn& warn, const Group& flats, const Group& lights) {
  // Flats that differ among themselves get a warning when they are stacked.
  const auto flat =
      std::ranges::find_if(flats.files, [](const Header& file) { return !file.filter.empty(); });
  if (flat == flats.files.end()) return;
  const auto odd = std::ranges::find_if(lights.files, [&](const Header& light) {
    return !light.filter.empty() && !same_filter(light.filter, flat->filter);
  });
  if (odd == lights.files.end()) return;
  warn(fmt::format(
      "The filter of the flat {} is {}, but that of the frame {} is {}. It was used as it is; each "
      "filter has its own dust and shading.",
      flat->path.string(), flat->filter, odd->path.string(), odd->filter));
}

/// A sensor's offset is not shaded as light is, so dividing it by a flat overcorrects. Capture programs state
/// it in each camera's own units, which is why a header's cannot stand in. RAW data has lost its offset, and
/// photographs have none.
void check_offsets(const Warn& warn, const Group& flats, const Header& light, bool lights_keep_it,
                   bool flats_keep_it) {
  if (flats.files.empty()) return;
  const auto has_offset = [](const Header& file) {
    return !file.on_raw_scale && (file.shape.type != SampleType::u8 || file.stated_group != Role::light);
  };
  const Header& flat = flats.files.front();
  const bool is_master = flats.files.size() == 1 && flat.axes.frames() == 1;
  if (lights_keep_it && (has_offset(light) || (!light.on_raw_scale && has_offset(flat)))) {
    warn(
        "The flats were used with no bias or dark, so the sensor's offset was taken for light, and the "
        "corners may "
        "come out too bright. Add bias frames or darks.");
  } else if (flats_keep_it && !is_master && has_offset(flat)) {
    warn(
        "The flats have no bias or flat-dark, so they keep the sensor's offset, and correct a little too "
        "weakly. Add "
        "bias frames or flat-darks.");
  }
}

/// The lights' exposure over the darks', if all of each agree and the two do not.
std::optional<double> exposure_ratio(const Group& darks, const Group& lights) {
  const auto same = [](double one, double other) {
    return std::abs(one - other) <= std::max(kExposure.amount, kExposure.share * other);
  };
  const auto shared = [&](const Group& group) {
    const double first = group.files.empty() ? 0 : group.files.front().exposure.value_or(0);
    const bool agree = std::ranges::all_of(
        group.files, [&](const Header& file) { return same(file.exposure.value_or(0), first); });
    return agree ? first : 0;
  };
  const double has = shared(darks);
  const double wanted = shared(lights);
  return has > 0 && wanted > 0 && !same(has, wanted) ? std::optional(wanted / has) : std::nullopt;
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

CheckedCalibration check_calibration(Calibration given, const Lights& lights, bool skip_bad,
                                     Runtime& runtime) {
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

  const std::optional<double> dark_scale =
      lights.scales_dark && !biases.files.empty() ? exposure_ratio(darks, light_group) : std::nullopt;
  if (dark_scale) {
    const Header& dark = darks.files.front();
    warn(fmt::format(
        "No dark has the lights' exposure of {:g} s, so that of {:g} s ({}) was scaled by {:.3g}. One that "
        "matches would calibrate better.",
        *light.exposure, *dark.exposure, dark.path.string(), *dark_scale));
  } else {
    compare(warn, darks, light_group, kExposure);
  }
  for (const CameraSetting& setting : {kGain, kTemperature}) compare(warn, darks, light_group, setting);
  compare_filters(warn, flats, light_group);
  check_offsets(warn, flats, light, darks.files.empty() && biases.files.empty(),
                flat_darks.files.empty() && biases.files.empty());
  if (darks.files.empty()) compare(warn, biases, light_group, kGain);
  for (const Group* group : {&darks, &flats, &biases}) check_stated_group(warn, *group, group == &flats);
  return {{paths_of(darks), paths_of(flats), paths_of(biases), paths_of(flat_darks)}, dark_scale};
}

}  // namespace cairn
