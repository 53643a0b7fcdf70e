#include "core/catalog/matching.hpp"

#include <algorithm>
#include <cmath>

#include "core/catalog/filters.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

/// Without a bias to scale it by, a dark that is this much longer or shorter does more harm than good.
constexpr double kMostExposureRatio = 1.5;

/// How badly a kind of master fits. The least wins, figure by figure.
struct Misfit {
  bool unsuited = false;
  std::array<double, 4> figures{};

  auto operator<=>(const Misfit&) const = default;
};

const FileHeader& typical(const Headers& kind) {
  return *kind[kind.size() / 2];
}

bool differ(const std::optional<double>& one, const std::optional<double>& other, double share = 0.001) {
  return one && other && std::abs(*one - *other) > share * std::max(std::abs(*one), std::abs(*other));
}

double distance(const std::optional<double>& one, const std::optional<double>& other) {
  return one && other ? std::abs(*one - *other) : 0;
}

bool other_sensor(const FileHeader& one, const FileHeader& other) {
  const auto size = [](const Shape& shape) { return std::minmax(shape.width, shape.height); };
  // Programs spell a camera with its maker or without.
  const std::string name = bare(one.camera);
  const std::string other_name = bare(other.camera);
  return size(one.stored) != size(other.stored) || one.stored.channels != other.stored.channels ||
         differ(one.capture.binning, other.capture.binning) ||
         (name.find(other_name) == std::string::npos && other_name.find(name) == std::string::npos);
}

bool other_setting(const FileHeader& one, const FileHeader& other) {
  return other_sensor(one, other) || differ(one.gain, other.gain) ||
         differ(one.capture.offset, other.capture.offset);
}

/// 1 if they count as the same, or either is unknown.
double exposure_ratio(const FileHeader& one, const FileHeader& other) {
  if (!one.exposure || !other.exposure || same_exposure(*one.exposure, *other.exposure)) return 1;
  return std::max(*one.exposure, *other.exposure) / std::max(1e-6, std::min(*one.exposure, *other.exposure));
}

/// Less for files whose paths share more folders. Among equally near kinds, less for the one with more
/// frames.
double remoteness(const Headers& kind, const FileHeader& light) {
  const std::string& path = platform::spelling(light.path);
  const std::string& other = platform::spelling(typical(kind).path);
  const auto shared = std::ranges::mismatch(path, other).in1;
  return 1 / static_cast<double>(kind.size() + 1) -
         static_cast<double>(std::count(path.begin(), shared, '/'));
}

Misfit misfit_of_dark(const Headers& kind, const FileHeader& light, bool scalable) {
  const FileHeader& dark = typical(kind);
  const double ratio = exposure_ratio(dark, light);
  return {other_setting(dark, light) || (!scalable && ratio > kMostExposureRatio),
          {ratio, dark.exposure || !light.exposure ? 0.0 : 1.0,
           std::round(distance(dark.temperature, light.temperature) / 2), remoteness(kind, light)}};
}

/// The kinds of master of one role.
class Shelf {
 public:
  Shelf(const Headers& files, Role role) : kinds_(master_kinds(files, role)) {}

  const std::vector<Headers>& kinds() const { return kinds_; }

  /// Null for none.
  const Headers* best(const std::function<Misfit(const Headers&)>& misfit) {
    if (kinds_.empty()) return nullptr;
    const Headers& found = *std::ranges::min_element(kinds_, {}, misfit);
    const bool suits = !misfit(found).unsuited;
    has_suited_ |= suits;
    return suits || forced_ ? &found : nullptr;
  }

  /// From now on it gives the nearest kind, if none has suited so far. Returns whether that is a change.
  bool force() { return !has_suited_ && !kinds_.empty() && !std::exchange(forced_, true); }

 private:
  std::vector<Headers> kinds_;
  bool has_suited_ = false;
  bool forced_ = false;
};

class Matcher {
 public:
  explicit Matcher(Library library)
      : darks_(library[Role::dark], Role::dark),
        flats_(library[Role::flat], Role::flat),
        biases_(library[Role::bias], Role::bias),
        flat_darks_(library[Role::flat_dark], Role::flat_dark) {
    for (const Headers& kind : flats_.kinds()) flat_filters_.insert(bare(typical(kind).filter));
  }

  std::vector<CalibrationSet> match(const Headers& lights) {
    // A night's lights share their flats, even if the first lie nearer to those of the morning before.
    std::map<const FileHeader*, std::optional<double>> midnight;
    for (const Headers& night : cut_into_nights(lights)) {
      const auto [first, last] =
          std::ranges::minmax(night, {}, [](const auto& one) { return one->capture.start; });
      for (const SharedHeader& light : night) {
        if (first->capture.start) midnight[light.get()] = (*first->capture.start + *last->capture.start) / 2;
      }
    }
    std::vector<CalibrationSet> sets;
    std::map<Picks, std::size_t> places;
    for (const SharedHeader& light : lights) {
      if (!light->problem.empty()) continue;
      const Picks picks = pick(*light, midnight[light.get()]);
      const auto [place, is_new] = places.emplace(picks, sets.size());
      if (is_new) {
        const auto paths = [](const Headers* kind) { return kind == nullptr ? Paths() : paths_of(*kind); };
        sets.push_back({{},
                        {paths(picks.dark), paths(picks.flat), paths(picks.bias), paths(picks.flat_dark)},
                        picks.scaled_to});
      }
      sets[place->second].lights.push_back(light);
    }
    return sets;
  }

  bool force_unsuited() {
    return std::ranges::count(
               std::array{darks_.force(), flats_.force(), biases_.force(), flat_darks_.force()}, true) > 0;
  }

 private:
  struct Picks {
    const Headers* dark = nullptr;
    const Headers* flat = nullptr;
    const Headers* bias = nullptr;
    const Headers* flat_dark = nullptr;
    std::optional<double> scaled_to = {};

    auto operator<=>(const Picks&) const = default;
  };

  Misfit misfit_of_flat(const Headers& kind, const FileHeader& light,
                        const std::optional<double>& midnight) const {
    const FileHeader& flat = typical(kind);
    const bool same_filter = bare(flat.filter) == bare(light.filter);
    const bool may_be_same = flat.filter.empty() || (light.filter.empty() && flat_filters_.size() == 1);
    const bool other_lens = differ(flat.capture.focal_length_mm, light.capture.focal_length_mm, 0.15);
    return {other_sensor(flat, light) || other_lens || !(same_filter || may_be_same),
            {same_filter ? 0.0 : 1.0, midnight && !flat.capture.start ? 1.0 : 0.0,
             std::round(distance(flat.capture.start, midnight) / 3600), remoteness(kind, light)}};
  }

  const Headers* bias_for(const FileHeader& frame) {
    return biases_.best([&](const Headers& kind) {
      return Misfit{other_setting(typical(kind), frame), {remoteness(kind, frame)}};
    });
  }

  Picks pick(const FileHeader& light, const std::optional<double>& midnight) {
    Picks picks;
    picks.bias = bias_for(light);
    picks.dark =
        darks_.best([&](const Headers& kind) { return misfit_of_dark(kind, light, picks.bias != nullptr); });
    if (picks.dark != nullptr && picks.bias != nullptr && exposure_ratio(typical(*picks.dark), light) != 1) {
      // Cameras log one exposure with slight differences, which would give each light a master of its own.
      const auto known =
          std::ranges::find_if(scaled_, [&](double one) { return same_exposure(one, *light.exposure); });
      picks.scaled_to = known == scaled_.end() ? scaled_.emplace_back(*light.exposure) : *known;
    }
    picks.flat = flats_.best([&](const Headers& kind) { return misfit_of_flat(kind, light, midnight); });
    if (picks.flat == nullptr) return picks;

    const FileHeader& flat = typical(*picks.flat);
    const auto as_flat_dark = [&](const Headers& kind) { return misfit_of_dark(kind, flat, false); };
    picks.flat_dark = flat_darks_.best(as_flat_dark);
    // Many capture programs call the darks of flats just darks.
    for (const Headers& kind : darks_.kinds()) {
      const FileHeader& dark = typical(kind);
      if (picks.flat_dark == nullptr && dark.exposure && flat.exposure && exposure_ratio(dark, flat) == 1 &&
          !other_setting(dark, flat))
        picks.flat_dark = &kind;
    }
    const bool lights_need_bias = picks.dark == nullptr || picks.scaled_to;
    if (picks.flat_dark == nullptr && !lights_need_bias) {
      if (const Headers* own = bias_for(flat)) picks.bias = own;
    }
    return picks;
  }

  Shelf darks_;
  Shelf flats_;
  Shelf biases_;
  Shelf flat_darks_;
  std::set<std::string> flat_filters_;
  std::vector<double> scaled_;
};

}  // namespace

std::vector<CalibrationSet> match_calibration(const Headers& lights, const Library& library,
                                              Unsuited unsuited) {
  Matcher matcher(library);
  std::vector<CalibrationSet> sets = matcher.match(lights);
  return unsuited == Unsuited::used && matcher.force_unsuited() ? matcher.match(lights) : sets;
}

Matched match_with_choices(const Headers& lights, const Library& library,
                           const std::map<Role, Paths>& chosen) {
  const auto among = [&](Role role, const Paths& paths) {
    std::set<std::string> wanted;
    for (const std::filesystem::path& path : paths) wanted.insert(platform::spelling(path));
    Headers files;
    for (const auto& [shelf, all] : library) {
      if (shelf == role || (shelf == Role::dark && role == Role::flat_dark))
        std::ranges::copy_if(all, std::back_inserter(files), [&](const auto& file) {
          return wanted.contains(platform::spelling(file->path));
        });
    }
    return files;
  };
  Library offered = library;
  for (const auto& [role, paths] : chosen) offered[role] = among(role, paths);
  Matched matched{{}, match_calibration(lights, offered, Unsuited::left_out)};
  matched.files = files_in(matched.sets);
  if (chosen.empty()) return matched;
  for (const Role role : kCalibrationRoles) {
    Paths& files = matched.files.*about(role).list;
    if (chosen.contains(role)) files = chosen.at(role);
    offered[role] = among(role, files);
  }
  matched.sets = match_calibration(lights, offered, Unsuited::used);
  return matched;
}

Calibration files_in(std::span<const CalibrationSet> sets) {
  Calibration all;
  for (const auto list : Calibration::kLists) {
    std::set<std::string> listed;
    for (const CalibrationSet& set : sets) {
      std::ranges::copy_if(
          set.files.*list, std::back_inserter(all.*list),
          [&](const std::filesystem::path& path) { return listed.insert(platform::spelling(path)).second; });
    }
  }
  return all;
}

std::size_t count_lacking(std::span<const CalibrationSet> sets, Role role) {
  std::size_t count = 0;
  for (const CalibrationSet& set : sets)
    count += (set.files.*about(role).list).empty() ? set.lights.size() : 0;
  return count;
}

}  // namespace cairn
