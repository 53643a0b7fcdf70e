#include "core/align/patches.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/align/rows_hwy.hpp"

namespace cairn::align {
namespace {

struct Place {
  int left = 0;
  int top = 0;
  double energy = 0;
};

/// The squares of a grid that hold more detail than noise would give.
std::vector<Place> detailed_places(const Level& level, int side, int step) {
  const Raster& raster = level.raster;
  const int spare_x = raster.width - 2 * kPatchBorder - side;
  const int spare_y = raster.height - 2 * kPatchBorder - side;
  std::vector<Place> places;
  if (spare_x < 0 || spare_y < 0) return places;
  std::vector<float> flat;
  std::vector<float> energies;
  for (int top = kPatchBorder + spare_y % step / 2; top <= kPatchBorder + spare_y; top += step) {
    for (int left = kPatchBorder + spare_x % step / 2; left <= kPatchBorder + spare_x; left += step) {
      const double energy = flatten({raster.row(top) + left, raster.width, side}, flat) / (side * side);
      const double rounding = 1e-5 * raster.at(left, top);
      if (!(energy > 1.8 * level.noise * level.noise + rounding * rounding)) continue;
      places.push_back({left, top, energy});
      energies.push_back(static_cast<float>(energy));
    }
  }
  // Compression makes the noise measure too low, so squares far fainter than the best are dropped too.
  const double faintest = 3e-4 * quantile(energies, 0.97);
  std::erase_if(places, [&](const Place& place) { return place.energy < faintest; });
  return places;
}

/// The most detailed place of each cell, in cells just large enough to leave few enough.
std::vector<Place> spread_out(const std::vector<Place>& places, int step, std::size_t most) {
  for (double cell = step * std::max(std::sqrt(1.0 * places.size() / most), 1.0);; cell *= 1.15) {
    std::map<std::pair<int, int>, Place> best;
    for (const Place& place : places) {
      Place& kept = best[{static_cast<int>(place.top / cell), static_cast<int>(place.left / cell)}];
      if (place.energy > kept.energy) kept = place;
    }
    if (best.size() > most) continue;
    std::vector<Place> spread;
    spread.reserve(best.size());
    for (const auto& [key, place] : best) spread.push_back(place);
    return spread;
  }
}

/// A frame around a patch, in the reference's geometry.
class Surroundings {
 public:
  Surroundings(int side, int border)
      : side_(side),
        border_(border),
        values_((side + 2 * border + kLineStep - 1) / kLineStep * kLineStep, side + 2 * border) {}

  /// False if the frame does not cover the patch.
  bool sample(const Raster& frame, const Transform& to_frame, int left, int top) {
    for (const int y : {top, top + side_ - 1}) {
      for (const int x : {left, left + side_ - 1}) {
        const Point at = to_frame({1.0 * x, 1.0 * y});
        if (!(at.x >= 1 && at.y >= 1 && at.x <= frame.width - 2 && at.y <= frame.height - 2)) return false;
      }
    }
    const int width = values_.width;
    for (int y = 0; y < values_.height; ++y) {
      // A row is so short that even steps along it are exact enough under perspective.
      const Point first = to_frame({1.0 * left - border_, 1.0 * top - border_ + y});
      const Point last = to_frame({1.0 * left - border_ + width, 1.0 * top - border_ + y});
      interpolate(frame, first, {(last.x - first.x) / width, (last.y - first.y) / width}, width,
                  values_.row(y));
    }
    const float middle = values_.at(values_.height / 2, values_.height / 2);
    int missing = 0;
    for (float& value : values_.values) {
      value -= middle;
      missing += std::isnan(value) ? 1 : 0;
    }
    return missing == 0;
  }

  Square at(int across, int down) const {
    return Square{values_.row(0), values_.width, side_}.moved(border_ + across, border_ + down);
  }

 private:
  int side_;
  int border_;
  Raster values_;
};

double normalised_cross_correlation(const Square& patch, const Square& seen) {
  const double product = dot(patch, seen);
  const double energy = flat_energy(seen);
  return energy > 0 ? std::clamp(product / std::sqrt(energy), -1.0, 1.0) : 0;
}

/// The offset in whole pixels with the best correlation. Distance costs a little, so that a patch does not
/// slide along an edge.
std::pair<int, int> best_offset(const Square& patch, const Surroundings& around, int reach, double centred) {
  std::pair<int, int> best;
  double highest = centred;
  double least_product = std::max(dot(patch, around.at(0, 0)), 0.0);
  for (int down = -reach; down <= reach; ++down) {
    for (int across = -reach; across <= reach; ++across) {
      // Contrast changes little over so few pixels, so a low product rules an offset out without normalising
      // it.
      if (dot(patch, around.at(across, down)) < 0.8 * least_product) continue;
      const double found = normalised_cross_correlation(patch, around.at(across, down));
      const double score = found - (0.001 + 0.01 * (1 - found)) * (across * across + down * down);
      if (score <= highest) continue;
      highest = score;
      least_product = dot(patch, around.at(across, down));
      best = {across, down};
    }
  }
  return best;
}

/// A certainty at `point`, along the axes that `transform` leads to.
Certainty turned(const Certainty& certainty, const Transform& transform, Point point) {
  const Point from = transform(point);
  const Point to = transform({point.x + 1, point.y});
  const double cosine = (to.x - from.x) / distance(from, to);
  const double sine = (to.y - from.y) / distance(from, to);
  return {certainty.weigh(cosine, -sine),
          (certainty.xx - certainty.yy) * cosine * sine + certainty.xy * (cosine * cosine - sine * sine),
          certainty.weigh(sine, cosine)};
}

}  // namespace

Patches::Patches(const Level& level, bool finest, std::size_t most)
    : side_(level.raster.values.size() > (finest ? 150'000 : 400'000) ? 32 : 16) {
  int step = side_;
  std::vector<Place> places = detailed_places(level, side_, step);
  if (places.size() < 24) {
    step /= 2;
    redundancy_ = 3;
    places = detailed_places(level, side_, step);
  }
  for (const Place& place : spread_out(places, step, most)) {
    if (auto patch = cut_patch(level.raster, place.left, place.top, side_))
      patches_.push_back(std::move(*patch));
  }
}

PatchMatches Patches::find(const Raster& frame, const Transform& to_frame, int reach) const {
  PatchMatches matches;
  Surroundings around(side_, reach == 0 ? 0 : reach + kPatchBorder);
  Locator locator;
  std::vector<float> focus_changes;
  for (const Patch& patch : patches_) {
    if (!around.sample(frame, to_frame, patch.left, patch.top)) continue;
    const Square values = whole(patch.values, side_);
    const double centred = normalised_cross_correlation(values, around.at(0, 0));
    ++matches.tried;
    matches.agreement += centred;
    if (reach == 0) continue;

    const auto [x, y] = centred > 0.97 ? std::pair(0, 0) : best_offset(values, around, reach, centred);
    const std::optional<Located> found = locator.locate(patch, around.at(x, y));
    if (!found || distance(found->offset, {}) > reach + 1) continue;
    focus_changes.push_back(static_cast<float>(found->focus_change));
    const Point centre{patch.left + (side_ - 1) / 2.0, patch.top + (side_ - 1) / 2.0};
    matches.pairs.push_back({centre,
                             to_frame({centre.x + x + found->offset.x, centre.y + y + found->offset.y}),
                             turned(found->certainty, to_frame, centre)});
  }
  matches.agreement /= std::max(matches.tried, 1);
  matches.focus_change = quantile(focus_changes, 0.5);
  return matches;
}

}  // namespace cairn::align
