// The picture is what stands still, with little noise, plus the brightest of what each frame adds to that.
// Light counts only if the frame before or after shows it too, one turn of the sky away.

#include <cmath>
#include <deque>

#include "core/align/align.hpp"
#include "core/align/filters.hpp"
#include "core/align/interruptible.hpp"
#include "core/compose/composers.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

using align::Raster;

/// In deviations of the softened noise.
constexpr float kFaintestStar = 3.2F;
/// A star twinkles by less than this factor from one frame to the next.
constexpr float kMostTwinkle = 1.6F;
/// Light that is broader than this is cloud, twilight or a flash.
constexpr int kGlowCell = 32;

/// What a frame adds to the standing picture.
struct Excess {
  /// The softened luminance's highest nearby, and its noise.
  Raster peaks;
  float noise = 0;
  /// The pixels that may be a star's, and their light in each channel.
  std::vector<std::int64_t> pixels;
  std::vector<float> light;
  align::Sketch sketch;
};

/// Above 0 in the cells where leaves have swayed. They leave places both much darker and much brighter than
/// the standing picture, which no star and no flash does.
Raster swaying_cells(const Raster& frame, const Raster& standing, float noise, int cell) {
  Raster darker(divide_up(frame.width, cell), divide_up(frame.height, cell));
  Raster brighter = darker;
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      const float change = frame.at(x, y) - standing.at(x, y);
      if (std::abs(change) > std::max(8 * noise, 0.15F * standing.at(x, y)))
        (change < 0 ? darker : brighter).row(y / cell)[x / cell] += 1;
    }
  }
  const float many = 0.06F * static_cast<float>(cell * cell);
  std::ranges::transform(
      darker.values, brighter.values, darker.values.begin(),
      [&](float dark, float bright) { return std::min(dark, bright) > many ? 1.0F : 0.0F; });
  return align::dilated(darker, 1);
}

Excess excess_of(const Composition& frames, std::size_t frame, const Image& standing) {
  Image image = frames.read(frame, frames.area());
  const Rect size = bounds(image.shape());
  const Raster own_light = luminance_of(image, 0);
  frames.work.runtime.workers.in_parallel(image.channels(), [&](std::size_t index) {
    const align::Interruptible interruptible(frames.stop());
    const auto channel = static_cast<int>(index);
    const std::span<float> plane = image.plane<float>(channel);
    std::ranges::transform(plane, standing.plane<float>(channel), plane.begin(), std::minus());
    Raster cells = align::cell_medians(channel_of(image, channel), kGlowCell);
    align::fill_all_holes(cells);
    std::ranges::transform(
        plane, align::from_cells(cells, kGlowCell, size.width, size.height).values, plane.begin(),
        [](float value, float glow) { return std::isfinite(value - glow) ? value - glow : 0; });
  });
  Raster soft = luminance_of(image, 0);
  align::soften(soft);
  // A flash on the ground has edges too sharp to go with the glow, but is wider than any star.
  const int widest = std::max(4, std::max(size.width, size.height) / 300);
  const Raster broad = align::dilated(align::eroded(soft, widest), widest + 1);
  for (std::int64_t i = 0; i < size.pixels(); ++i) {
    if (broad.values[i] <= 0) continue;
    soft.values[i] -= broad.values[i];
    for (int channel = 0; channel < image.channels(); ++channel)
      image.plane<float>(channel)[i] -= broad.values[i];
  }
  Excess excess{
      align::dilated(soft, 2), align::lower_spread(soft), {}, {}, align::sketch_frame(image, frames.stop())};
  const int cell = std::max(16, 2 * widest);
  const Raster swaying = swaying_cells(own_light, luminance_of(standing, 0), excess.noise, cell);
  for (std::int64_t i = 0; i < size.pixels(); ++i) {
    if (!(excess.peaks.values[i] > kFaintestStar * excess.noise)) continue;
    if (swaying.at(static_cast<int>(i % size.width) / cell, static_cast<int>(i / size.width) / cell) > 0)
      continue;
    excess.pixels.push_back(i);
    for (int channel = 0; channel < image.channels(); ++channel)
      excess.light.push_back(image.plane<float>(channel)[i]);
  }
  return excess;
}

/// From the later frame's pixels to the earlier one's. Long streaks are no stars to the first matcher.
std::optional<Transform> turn_between(const Excess& earlier, const Excess& later,
                                      const std::stop_token& stop) {
  for (const Alignment method : {Alignment::stars, Alignment::features}) {
    const align::Match match = align::match_frames(earlier.sketch, later.sketch, method, stop);
    if (match.transform && !match.rough &&
        align::largest_movement(*match.transform, later.sketch.width, later.sketch.height) > 0.3)
      return match.transform;
  }
  return std::nullopt;
}

/// Whether a frame lies beside the stars' paths, while the frames on both sides of it lie on them. Along the
/// paths it may only have been early or late.
bool was_knocked(const Transform& usual, const Transform& to_earlier, const Transform& from_later,
                 const Rect& area) {
  const Point middle{area.width / 2.0, area.height / 2.0};
  const Point way{usual(middle).x - middle.x, usual(middle).y - middle.y};
  const auto strays = [&](const Transform& turn) {
    const Point moved{turn(middle).x - middle.x, turn(middle).y - middle.y};
    // The paths curve a little.
    const double allowed = 1.5 + 0.1 * align::distance(moved, {});
    return std::abs(moved.x * way.y - moved.y * way.x) > allowed * align::distance(way, {});
  };
  return strays(to_earlier) && strays(from_later) && !strays(to_earlier.after(from_later));
}

struct Neighbour {
  const Excess& excess;
  Transform to_it;
};

/// Without neighbours all light counts.
void add_confirmed(const Excess& own, std::span<const Neighbour> neighbours, const Raster& standing,
                   Image& trails) {
  const std::int64_t width = trails.width();
  for (std::size_t i = 0; i < own.pixels.size(); ++i) {
    const std::int64_t pixel = own.pixels[i];
    const std::int64_t row = pixel / width;
    float share = neighbours.empty() ? 1 : 0;
    for (const auto& [other, to_it] : neighbours) {
      const Point there = to_it({static_cast<double>(pixel % width), static_cast<double>(row)});
      if (!(there.x > -1 && there.y > -1 && there.x < other.peaks.width && there.y < other.peaks.height))
        continue;
      const auto at = [&](const Raster& raster) {
        return align::sample_of(raster, static_cast<float>(there.x), static_cast<float>(there.y));
      };
      // A star that has gone behind the ground does not vouch for a flash on it.
      if (at(standing) - standing.values[pixel] > std::max(5 * own.noise, 0.25F * at(standing))) continue;
      const float seen = at(other.peaks);
      if (seen > kFaintestStar * other.noise)
        share = std::max(share, std::min(1.0F, kMostTwinkle * seen / own.peaks.values[pixel]));
    }
    for (int channel = 0; share > 0 && channel < trails.channels(); ++channel) {
      float& most = trails.plane<float>(channel)[pixel];
      most = std::max(most, share * own.light[i * trails.channels() + channel]);
    }
  }
}

/// The brightest of the picture as it moves through one whole turn.
Image swept(const Composition& frames, const Image& picture, const Transform& turn) {
  Image all = picture.clone();
  Image moved(picture.shape());
  const Rect size = bounds(picture.shape());
  const double length = align::largest_movement(turn, size.width, size.height);
  for (int halvings = 1; std::ldexp(length, 1 - halvings) > 1; ++halvings) {
    Transform part;
    for (std::size_t i = 0; i < part.matrix.size(); ++i)
      part.matrix.at(i) += std::ldexp(turn.matrix.at(i) - part.matrix.at(i), -halvings);
    frames.work.runtime.device.run([&](Backend& backend) { backend.warp(all, part, moved, frames.stop()); });
    std::ranges::transform(all.samples<float>(), moved.samples<float>(), all.samples<float>().begin(),
                           [](float own, float other) { return other > own ? other : own; });
  }
  return all;
}

/// A closing along the stars' paths, which lengthens no trail. It leaves a dark branch in front of them
/// alone.
void close_gaps(const Composition& frames, const Transform& turn, const Raster& light, Image& trails) {
  const Image onward = swept(frames, trails, turn);
  const Image backward = swept(frames, trails, turn.inverse());
  const Raster sky = align::gaussian_blur(light, 6);
  Raster relief = light;
  std::ranges::transform(light.values, sky.values, relief.values.begin(), std::minus());
  const float noise = align::lower_spread(relief);
  for (int channel = 0; channel < trails.channels(); ++channel) {
    const std::span<float> own = trails.plane<float>(channel);
    const std::span<const float> ahead = onward.plane<float>(channel);
    const std::span<const float> behind = backward.plane<float>(channel);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (relief.values[i] > -std::max(5 * noise, 0.25F * sky.values[i]))
        own[i] = std::min(ahead[i], behind[i]);
    }
  }
}

/// The usual turn from frame to frame, or the one across a frame that is missing.
Transform turn_to_bridge(std::vector<Transform> turns, const Rect& area) {
  const auto length = [&](const Transform& turn) {
    return align::largest_movement(turn, area.width, area.height);
  };
  std::ranges::sort(turns, {}, length);
  const Transform usual = turns[turns.size() / 2];
  const Transform longest = *(std::ranges::upper_bound(turns, 2.5 * length(usual), {}, length) - 1);
  return length(longest) > 1.5 * length(usual) ? longest : usual;
}

}  // namespace

Image draw_trails(const Composition& frames) {
  const std::size_t count = frames.frames().size();
  const Store still = frames.restacked([](std::size_t /*frame*/, Preparation& /*as_it_is*/) {});
  Image standing = frames.combined(still, still, count > 2 ? StackMethod::robust : StackMethod::min);
  const Stopwatch watch(frames.work.runtime.timings, "stack");
  const Raster light = align::gaussian_blur(luminance_of(standing, 0), 0.7);
  Image trails(standing.shape());
  std::ranges::fill(trails.samples<float>(), 0.0F);

  // The frame before, this one and the next, with the turn from each to the one before it.
  std::deque<std::pair<Excess, std::optional<Transform>>> window;
  std::vector<Transform> turns;
  for (std::size_t next = 0; next <= count; ++next) {
    frames.work.runtime.progress(Stage::stacking, static_cast<std::int64_t>(next),
                                 static_cast<std::int64_t>(count));
    if (next < count) window.emplace_back(excess_of(frames, next, standing), std::nullopt);
    if (next == 0) continue;
    if (next < count) {
      if (const auto turn = turn_between(window[window.size() - 2].first, window.back().first, frames.stop()))
        turns.push_back(*turn);
      // A cloud may hide the stars that would tell.
      if (!turns.empty()) window.back().second = turns.back();
    }
    const std::size_t own = next == 1 ? 0 : 1;
    std::vector<Neighbour> neighbours;
    if (own == 1 && window[1].second) neighbours.push_back({window[0].first, *window[1].second});
    if (next < count && window.back().second)
      neighbours.push_back({window.back().first, window.back().second->inverse()});
    if (const std::size_t known = turns.size();
        known >= 3 && neighbours.size() == 2 &&
        was_knocked(turns[known - 3], turns[known - 2], turns[known - 1], frames.area())) {
      // Its stars would be a dot beside each trail. Its gap is closed as a missing frame's is.
      turns[known - 2] = turns[known - 2].after(turns.back());
      turns.pop_back();
      frames.work.runtime.diagnostics.warn(
          {Concern::result, "The camera had moved for " + frames.frames()[next - 1].path.filename().string() +
                                ", so its stars were left out."});
    } else {
      add_confirmed(window[own].first, neighbours, light, trails);
    }
    if (own == 1) window.pop_front();
  }

  if (!turns.empty()) {
    close_gaps(frames, turn_to_bridge(std::move(turns), frames.area()), light, trails);
  } else if (count > 1) {
    frames.work.runtime.diagnostics.warn({Concern::result,
                                          "The stars could not be followed from frame to frame, so gaps in "
                                          "the trails stay open, and aircraft stay in."});
  }
  std::ranges::transform(standing.samples<float>(), trails.samples<float>(),
                         standing.samples<float>().begin(),
                         [top = still.frame(0).frame->possible_samples().high](float ground, float stars) {
                           return std::min(ground + stars, top);
                         });
  return standing;
}

}  // namespace cairn
