#include "core/compose/comet_track.hpp"

#include <cmath>
#include <numeric>

#include <numbers>
#include "core/align/filters.hpp"
#include "core/align/fit.hpp"
#include "core/image/maths.hpp"
#include "core/io/capture.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

using align::distance;
using align::Raster;

constexpr std::size_t kFramesSearched = 7;
constexpr std::size_t kFramesMeasured = 15;
constexpr std::size_t kPeaksSeen = 400;
constexpr std::size_t kPeaksKept = 12;
/// How often peaks at random places may line up as well as a track's do.
constexpr double kLikeliestByChance = 1e-3;

std::optional<double> time_of(const Metadata& metadata, std::int64_t page) {
  const std::optional<double> start = capture_of(metadata).start;
  if (!start && !metadata.frame_interval_seconds) return std::nullopt;
  return start.value_or(0) + metadata.frame_exposure_seconds.value_or(0) / 2 +
         static_cast<double>(page) * metadata.frame_interval_seconds.value_or(0);
}

/// Evenly through the time that they span.
std::vector<std::size_t> spread_in_time(std::span<const double> times, std::size_t most) {
  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t frame) { return times[frame]; });
  std::vector<std::size_t> picked(std::min(most, order.size()));
  for (std::size_t i = 0; i < picked.size(); ++i)
    picked[i] = order[i * (order.size() - 1) / (picked.size() - 1)];
  return picked;
}

/// A frame's light over its sky, in squares of `bin` pixels.
Raster light_above_sky(const Composition& frames, std::size_t frame, int bin) {
  const Rect whole = bounds(frames.work.plan.shape);
  Image squares({whole.width / bin, whole.height / bin, frames.channels() + 1, SampleType::f32});
  Preparation own = frames.preparation(frame);
  own.witnesses.clear();
  frames.work.loader.developer.measure(
      own, {bin, 0, Planes::packed(squares.bytes(), bounds(squares.shape()), squares.channels())},
      frames.stop());
  Raster light = channel_of(squares, 0);
  for (int channel = 1; channel < frames.channels(); ++channel)
    std::ranges::transform(light.values, squares.plane<float>(channel), light.values.begin(), std::plus());
  constexpr int kSkyCell = 48;
  Raster cells = align::cell_medians(light, kSkyCell);
  align::fill_all_holes(cells);
  std::ranges::transform(light.values, align::from_cells(cells, kSkyCell, light.width, light.height).values,
                         light.values.begin(),
                         [](float value, float sky) { return std::isfinite(value - sky) ? value - sky : 0; });
  return align::gaussian_blur(light, 1);
}

struct Blip {
  Point place;
  float strength;
  /// It is wider than a hot pixel would be.
  bool diffuse;
  Point on_sensor = {};
};

/// The peaks that one frame has and most others lack.
std::vector<Blip> blips_in(const Raster& light, const Raster& usual, const Raster& stars, int bin) {
  constexpr int kMargin = 3;
  Raster excess = light;
  std::ranges::transform(light.values, usual.values, excess.values.begin(), std::minus());
  const float noise = align::lower_spread(excess);
  const Raster highest = align::dilated(excess, 2);
  std::vector<Blip> blips;
  for (int y = kMargin; y + kMargin < light.height; ++y) {
    for (int x = kMargin; x + kMargin < light.width; ++x) {
      const float peak = excess.at(x, y);
      // A star's own changes with the seeing.
      const float strength = peak / (5 * noise + 0.4F * std::max(stars.at(x, y), 0.0F));
      if (!(strength > 1) || peak < highest.at(x, y)) continue;
      // On three sides, since one may be another hot pixel.
      const int lit_sides = static_cast<int>(
          std::ranges::count_if(std::array{light.at(x - kMargin, y), light.at(x + kMargin, y),
                                           light.at(x, y - kMargin), light.at(x, y + kMargin)},
                                [&](float side) { return side > 0.1F * light.at(x, y); }));
      blips.push_back({{(x + 0.5) * bin - 0.5, (y + 0.5) * bin - 0.5}, strength, lit_sides >= 3});
    }
  }
  std::ranges::stable_sort(blips, std::greater(), &Blip::strength);
  blips.resize(std::min(blips.size(), kPeaksSeen));
  return blips;
}

/// A hot pixel stays in its place on the sensor. So does a comet that the telescope follows, but it is wider.
bool are_one_flaw(const Blip& one, const Blip& other, int bin) {
  return !(one.diffuse && other.diffuse) && distance(one.on_sensor, other.on_sensor) < 2 * bin;
}

/// Each frame's strongest blips, which hot pixels would otherwise crowd out.
std::vector<std::vector<Blip>> without_flaws(const std::vector<std::vector<Blip>>& blips, int bin) {
  std::vector<std::vector<Blip>> kept(blips.size());
  for (std::size_t own = 0; own < blips.size(); ++own) {
    for (const Blip& blip : blips[own]) {
      const auto repeats = [&](const Blip& other) { return are_one_flaw(blip, other, bin); };
      // A slow asteroid has left its place only by the far end.
      const auto& far = 2 * own < blips.size() ? blips.back() : blips.front();
      if (kept[own].size() < kPeaksKept && std::ranges::none_of(far, repeats)) kept[own].push_back(blip);
    }
  }
  return kept;
}

Track through(const Point& first, double first_time, const Point& last, double last_time) {
  const double span = last_time - first_time;
  return {first_time, first.x, first.y, (last.x - first.x) / span, (last.y - first.y) / span};
}

/// The top that is reached by climbing from `near`.
std::optional<Point> peak_near(const Composition& frames, std::size_t frame, const Point& near) {
  constexpr int kReach = 16;
  if (!(distance(near, {}) < 2 * kMaxSide)) return std::nullopt;
  const Rect part =
      Rect{static_cast<int>(std::lround(near.x)), static_cast<int>(std::lround(near.y)), 1, 1}.grown(kReach);
  if (!bounds(frames.work.plan.shape).contains(part)) return std::nullopt;
  Raster light = luminance_of(frames.read(frame, part), NAN);
  align::fill_all_holes(light);
  light = align::gaussian_blur(light, 1.5);
  for (int x = kReach, y = kReach; std::max(std::abs(x - kReach), std::abs(y - kReach)) < kReach - 4;) {
    const Spot from{x, y};
    for (int i = 0; i < 9; ++i) {
      if (light.at(from.x + i % 3 - 1, from.y + i / 3 - 1) > light.at(x, y))
        std::tie(x, y) = std::pair(from.x + i % 3 - 1, from.y + i / 3 - 1);
    }
    if (x != from.x || y != from.y) continue;
    const auto vertex = [top = light.at(x, y)](double before, double after) {
      return 2 * top > before + after ? (after - before) / (2 * (2 * top - before - after)) : 0;
    };
    return Point{part.x + x + vertex(light.at(x - 1, y), light.at(x + 1, y)),
                 part.y + y + vertex(light.at(x, y - 1), light.at(x, y + 1))};
  }
  return std::nullopt;
}

/// Theil and Sen's line through the peaks, unless they say no more than the rough track does.
Track refined(const Composition& frames, std::span<const double> times, const Track& rough) {
  std::vector<std::pair<double, Point>> peaks;
  for (const std::size_t frame : spread_in_time(times, kFramesMeasured)) {
    if (const auto peak = peak_near(frames, frame, rough.at(times[frame])))
      peaks.emplace_back(times[frame] - rough.time, *peak);
  }
  if (peaks.size() < 3) return rough;
  const auto median_of = [&](const auto& figure) {
    std::vector<float> values;
    for (const auto& peak : peaks) figure(peak, values);
    return static_cast<double>(align::quantile(values, 0.5));
  };
  Track line = rough;
  for (const auto& [side, speed, start] :
       {std::tuple(&Point::x, &line.speed_x, &line.x), std::tuple(&Point::y, &line.speed_y, &line.y)}) {
    const double slope = *speed = median_of([&, of = side](const auto& one, auto& values) {
      for (const auto& other : peaks) {
        if (other.first > one.first)
          values.push_back((other.second.*of - one.second.*of) / (other.first - one.first));
      }
    });
    *start = median_of([&, of = side](const auto& one, auto& values) {
      values.push_back(one.second.*of - slope * one.first);
    });
  }
  const auto miss_of = [&](const Track& track) {
    return median_of([&](const auto& one, auto& values) {
      values.push_back(distance(track.at(one.first + rough.time), one.second));
    });
  };
  return miss_of(line) < 1.5 && miss_of(line) < 0.75 * miss_of(rough) ? line : rough;
}

}  // namespace

void check_times(std::span<const Frame> frames) {
  std::set<double> times;
  for (const Frame& frame : {frames.front(), frames.back()}) {
    const std::optional<double> time = time_of(open_frame(frame)->info().metadata, frame.page);
    if (!time)
      throw FileError(frame.path,
                      "it does not say when it was taken, and a comet is moved by the frames' times",
                      "Use the camera's own files, which have a DATE-OBS card or an EXIF date.");
    times.insert(*time);
  }
  if (times.size() < 2)
    throw Error("The first and the last frame have the same time, and a comet is moved by the frames' times");
}

std::optional<std::vector<double>> times_of(const Composition& frames) {
  std::vector<double> times;
  for (std::size_t frame = 0; frame < frames.frames().size(); ++frame) {
    const std::optional<double> time =
        time_of(*frames.held.traits_of(frames.slot(frame)).metadata, frames.frames()[frame].page);
    if (!time) return std::nullopt;
    times.push_back(*time);
  }
  return std::ranges::min(times) < std::ranges::max(times) ? std::optional(times) : std::nullopt;
}

std::optional<Track> find_moving_object(const Composition& frames, std::span<const double> times) {
  const std::vector<std::size_t> picked = spread_in_time(times, kFramesSearched);
  const Rect whole = bounds(frames.work.plan.shape);
  const int bin = std::max(2, divide_up(std::max(whole.width, whole.height), 1200));
  if (picked.size() < 3 || std::min(whole.width, whole.height) < 16 * bin) return std::nullopt;
  std::vector<Raster> lights(picked.size());
  frames.work.runtime.workers.in_parallel(
      picked.size(), [&](std::size_t i) { lights[i] = light_above_sky(frames, picked[i], bin); });
  frames.work.loader.developer.rest();
  Raster usual = lights.front();
  std::vector<float> values(lights.size());
  for (std::size_t i = 0; i < usual.values.size(); ++i) {
    std::ranges::transform(lights, values.begin(), [i](const Raster& light) { return light.values[i]; });
    usual.values[i] = align::quantile(values, 0.5);
  }
  const Raster stars = align::dilated(usual, 1);
  std::vector<std::vector<Blip>> blips;
  blips.reserve(lights.size());
  for (std::size_t i = 0; i < lights.size(); ++i) {
    const std::optional<WarpPlan>& warp = frames.preparation(picked[i]).warp;
    for (Blip& blip : blips.emplace_back(blips_in(lights[i], usual, stars, bin)))
      blip.on_sensor = warp ? warp->in_frame(blip.place) : blip.place;
  }
  blips = without_flaws(blips, bin);

  const auto share_within = [&](double radius) {
    return std::numbers::pi * radius * radius / static_cast<double>(whole.pixels());
  };
  const auto support_of = [&](const Track& track, double travel) {
    double support = 0;
    std::size_t met = 0;
    std::optional<Point> counted;
    // Any two blips make a line.
    double chance = 1 / (share_within(bin) * share_within(bin));
    for (std::size_t i = 0; i < picked.size(); ++i) {
      const Point wanted = track.at(times[picked[i]]);
      const auto near = std::ranges::find_if(blips[i], [&](const Blip& blip) {
        return distance(blip.place, wanted) < 1.5 * bin + 0.03 * travel;
      });
      if (near == blips[i].end()) {
        chance *= static_cast<double>(picked.size());
        continue;
      }
      ++met;
      support += maths::log(2 * near->strength);
      // Frames so close in time that it stands still in them say no more than one does.
      if (counted && distance(wanted, *counted) < bin) continue;
      counted = wanted;
      const auto as_strong = static_cast<double>(near - blips[i].begin() + 1);
      chance *= as_strong * share_within(std::max<double>(distance(near->place, wanted), bin));
    }
    const bool often = met >= std::max<std::size_t>(3, picked.size() - picked.size() / 3);
    return often && chance < kLikeliestByChance ? support : 0;
  };
  std::optional<Track> best;
  double most = 0;
  for (const auto& [first, last] :
       {std::pair(std::size_t{0}, picked.size() - 1), {1, picked.size() - 1}, {0, picked.size() - 2}}) {
    for (const Blip& from : times[picked[first]] < times[picked[last]] ? blips[first] : std::vector<Blip>()) {
      for (const Blip& to : blips[last]) {
        const double travel = distance(from.place, to.place);
        const Track track = through(from.place, times[picked[first]], to.place, times[picked[last]]);
        if (const double support =
                travel > 4 * bin && !are_one_flaw(from, to, bin) ? support_of(track, travel) : 0;
            support > most)
          std::tie(best, most) = std::pair(track, support);
      }
    }
  }
  return best;
}

double moment_to_show(const Composition& frames, std::span<const double> times, const Track& track) {
  if (const std::optional<Frame>& grid = frames.work.plan.grid) {
    const std::optional<double> time = time_of(open_frame(*grid)->info().metadata, grid->page);
    const Rect& area = frames.area();
    const Point head = track.at(time.value_or(0));
    if (time && head.x >= area.x && head.y >= area.y && head.x < area.right() && head.y < area.bottom())
      return *time;
  }
  return times[frames.reference().value_or(times.size() / 2)];
}

Track track_of_comet(const Composition& frames, std::span<const double> times) {
  std::optional<Track> rough;
  if (const auto& places = frames.recipe.comet) {
    // The user's first and last frame, whether or not they take part.
    const std::vector<Frame>& all = frames.work.catalog.stacks.front();
    const auto on_reference = [&](const Frame& frame, double x, double y) {
      const auto found = frames.findings.frames.find(frame);
      const std::optional<double> time = time_of(open_frame(frame)->info().metadata, frame.page);
      if (found == frames.findings.frames.end() || !found->second.transform || !time)
        throw FileError(frame.path, "the comet's place is given in this frame, but it cannot be aligned",
                        "Leave it out, and give the place in its neighbour.");
      return std::pair((*found->second.transform)({x, y}), *time);
    };
    const auto [first, first_time] = on_reference(all.front(), (*places)[0], (*places)[1]);
    const auto [last, last_time] = on_reference(all.back(), (*places)[2], (*places)[3]);
    rough = through(first, first_time, last, last_time);
  } else {
    rough = find_moving_object(frames, times);
  }
  if (!rough)
    throw Error("Cairn finds nothing that moves steadily among the stars",
                "Give the comet's place in the first frame and in the last.");
  return refined(frames, times, refined(frames, times, *rough));
}

}  // namespace cairn
