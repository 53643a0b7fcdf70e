#include "core/groups/header_split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/catalog/filters.hpp"
#include "core/catalog/master_kinds.hpp"
#include "core/catalog/slice_names.hpp"
#include "core/image/maths.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

/// In degrees. Dithering and a second night's framing stay well within it.
constexpr double kOtherPointing = 3;
/// In seconds. From here up a camera is taken to be under the stars, where pauses end nothing.
constexpr double kNightExposure = 2;

/// In the order of their first files.
std::vector<Headers> split_by(const Headers& files,
                              const std::function<std::string(const FileHeader&)>& key) {
  std::vector<Headers> parts;
  std::map<std::string, std::size_t> places;
  for (const SharedHeader& file : files) {
    const auto [place, is_new] = places.emplace(key(*file), parts.size());
    (is_new ? parts.emplace_back() : parts[place->second]).push_back(file);
  }
  return parts;
}

std::string equipment_key(const FileHeader& file) {
  Shape shape = file.shapes.front();
  // A camera that points straight up turns its frames at random.
  if (file.raw && shape.width < shape.height) std::swap(shape.width, shape.height);
  const PixelSize size = file.pixel_size.value_or(PixelSize());
  const bool stands_alone = file.format == "SER" || (file.axes.slices > 1 && file.axes.times > 1);
  return fmt::format("{}|{}|{}|{}|{:.3g}|{:.3g}|{}|{}", bare(target_of(file)), describe(shape),
                     bare(file.camera), file.capture.binning.value_or(1), size.width, size.depth,
                     file.capture.filter.empty() ? "" : bare(file.filter),
                     stands_alone ? platform::spelling(file.path) : "");
}

/// The words of a name that give a channel or a position, by their kind: "ch" gives "ch01".
std::map<std::string, std::string> labels_in(const FileHeader& file) {
  static const std::set<std::string> kCounters{"ch", "channel", "c",    "w",      "pos",  "position",
                                               "xy", "s",       "site", "series", "well", "field"};
  static const std::set<std::string> kStains{"dapi", "hoechst", "gfp",   "egfp",    "yfp",        "cfp",
                                             "rfp",  "fitc",    "tritc", "mcherry", "brightfield"};
  constexpr const char* kLetters = "abcdefghijklmnopqrstuvwxyz";
  const std::string name = io::lower_case(platform::spelling(file.path.stem()));
  std::map<std::string, std::string> labels;
  for (std::size_t at = name.find_first_of(kLetters); at != std::string::npos;) {
    const std::size_t digits = std::min(name.find_first_not_of(kLetters, at), name.size());
    const std::size_t end = std::min(name.find_first_not_of("0123456789", digits), name.size());
    const std::string word = name.substr(at, digits - at);
    if (end > digits && kCounters.contains(word)) labels[word] = name.substr(at, end - at);
    if (kStains.contains(word) || (word == "cy" && end > digits)) labels["stain"] = name.substr(at, end - at);
    at = name.find_first_of(kLetters, end);
  }
  if (file.capture.filter.empty() && !file.filter.empty()) labels["filter"] = file.filter;
  return labels;
}

/// A label counts if every file has one of its kind. A single letter may also just number the frames, so its
/// values must repeat.
std::vector<Alike> split_by_names(const Headers& files) {
  std::map<std::string, std::vector<std::string>> values;
  for (const SharedHeader& file : files) {
    for (const auto& [kind, label] : labels_in(*file)) values[kind].push_back(label);
  }
  std::erase_if(values, [&](const auto& kind) {
    const std::size_t distinct = std::set(kind.second.begin(), kind.second.end()).size();
    return kind.second.size() < files.size() || distinct == 1 ||
           (kind.first.size() == 1 && 2 * distinct > files.size());
  });
  if (values.empty()) return {{files}};
  const auto label_of = [&](const FileHeader& file) {
    std::string all;
    for (const auto& [kind, label] : labels_in(file)) {
      if (values.contains(kind)) all += (all.empty() ? "" : " ") + label;
    }
    return all;
  };
  std::vector<Alike> parts;
  for (const Headers& part : split_by(files, label_of)) parts.push_back({part, label_of(*part.front())});
  return parts;
}

std::vector<Headers> split_by_pointing(const Headers& files) {
  constexpr double kRadians = std::numbers::pi / 180;
  std::vector<std::pair<double, double>> centres;
  return split_by(files, [&](const FileHeader& file) {
    const double ra = file.capture.right_ascension.value_or(0) * kRadians;
    const double dec = file.capture.declination.value_or(0) * kRadians;
    // Without a mount, programs write zeros. Such frames join the first.
    if (ra == 0 && dec == 0) return std::string("0");
    const auto near = std::ranges::find_if(centres, [&](const auto& centre) {
      return maths::sin(dec) * maths::sin(centre.second) +
                 maths::cos(dec) * maths::cos(centre.second) * maths::cos(ra - centre.first) >
             maths::cos(kOtherPointing * kRadians);
    });
    const auto place = near - centres.begin();
    if (near == centres.end()) centres.emplace_back(ra, dec);
    return std::to_string(place);
  });
}

/// A pause ends a burst if it is long, both in itself and beside the usual interval.
std::vector<Headers> split_at_pauses(const Headers& files) {
  std::vector<double> starts;
  for (const SharedHeader& file : files) {
    if (!file->capture.start || file->astronomical || file->exposure.value_or(0) >= kNightExposure)
      return {files};
    starts.push_back(*file->capture.start);
  }
  if (starts.size() < 4) return {files};
  std::ranges::sort(starts);
  std::adjacent_difference(starts.begin(), starts.end(), starts.begin());
  std::sort(starts.begin() + 1, starts.end());
  const double pause = 20 + 15 * starts[starts.size() / 2];
  return cut_at_gaps(
      files, [](const FileHeader& file) { return file.capture.start; },
      [&](double, double last, double next) { return next - last > pause; });
}

/// A bracket ends where its exposures, all a good part of a stop apart, begin again.
std::vector<Headers> split_into_brackets(const Headers& files) {
  constexpr std::size_t kLongestBracket = 9;
  if (std::ranges::any_of(files, [](const auto& file) { return !file->exposure || file->astronomical; }))
    return {files};
  const auto alike = [&](std::size_t one, std::size_t other) {
    const auto [shorter, longer] = std::minmax(*files[one]->exposure, *files[other]->exposure);
    return longer < 1.2 * shorter;
  };
  std::size_t length = 1;
  while (length < files.size() && !alike(0, length)) ++length;
  if (length < 3 || length > kLongestBracket || files.size() % length != 0) return {files};
  std::vector<Headers> brackets(files.size() / length);
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!alike(i, i % length) || (i > 0 && alike(i, i - 1))) return {files};
    brackets[i / length].push_back(files[i]);
  }
  return brackets;
}

/// Nothing unless every file's name makes it one of several slices. A camera's names may look like that.
std::vector<Headers> split_into_volumes(const Headers& files) {
  if (std::ranges::any_of(files, [](const auto& file) { return !file->camera.empty(); })) return {};
  std::vector<Headers> volumes =
      split_by(files, [](const FileHeader& file) { return volume_named_by(file.path).value_or(""); });
  const auto is_volume = [](const Headers& slices) { return name_one_volume(paths_of(slices)); };
  return std::ranges::all_of(volumes, is_volume) ? volumes : std::vector<Headers>();
}

}  // namespace

std::string target_of(const FileHeader& file) {
  static const std::set<std::string> kPlaceholders{"",      "unknown", "none", "object",  "target",
                                                   "light", "na",      "fov",  "snapshot"};
  return kPlaceholders.contains(bare(file.capture.target)) ? "" : file.capture.target;
}

std::vector<Alike> split_by_headers(const Headers& lights) {
  std::vector<Alike> parts;
  for (const Headers& same_kind : split_by(lights, equipment_key)) {
    const bool named = !target_of(*same_kind.front()).empty();
    for (const Alike& labelled : split_by_names(same_kind)) {
      const std::vector<Headers> volumes = split_into_volumes(labelled.files);
      for (const Headers& slices : volumes) parts.push_back({slices, labelled.label, true});
      if (!volumes.empty()) continue;
      for (const Headers& field : split_by_pointing(labelled.files)) {
        for (const Headers& burst : split_at_pauses(field)) {
          for (Headers& bracket : split_into_brackets(burst))
            parts.push_back({std::move(bracket), labelled.label, named});
        }
      }
    }
  }
  return parts;
}

bool continues_the_run(const Headers& run, const SharedHeader& file) {
  // A label in the names shows only among several.
  constexpr std::size_t kLatest = 8;
  Headers latest;
  for (auto one = run.rbegin(); one != run.rend() && latest.size() < kLatest; ++one) {
    if ((*one)->problem.empty()) latest.insert(latest.begin(), *one);
  }
  if (latest.empty() || file->role != Role::light || !file->problem.empty() ||
      file->exposure != latest.back()->exposure)
    return false;
  latest.push_back(file);
  return split_by_headers(latest).size() == 1;
}

}  // namespace cairn
