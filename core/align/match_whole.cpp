#include <algorithm>
#include <cmath>
#include <map>

#include "core/align/matchers.hpp"
#include "core/image/error.hpp"

namespace cairn::align {
namespace {

constexpr int kLargestWholeSide = 512;
constexpr double kLeastWholeCorrelation = 0.6;
/// A shift must remove this share of the frames' difference. A smaller gain may come from a change in the
/// specimen.
constexpr double kLeastGain = 0.25;

/// The raster less the mean of a wide square around each pixel, which holds the lighting. Missing is 0.
Raster without_lighting(const Raster& raster) {
  const int reach = std::clamp(std::min(raster.width, raster.height) / 10, 2, 12);
  Raster means = raster;
  for (const int down : {0, 1}) {
    const Raster before = means;
    for (int y = 0; y < raster.height; ++y) {
      for (int x = 0; x < raster.width; ++x) {
        // Narrower towards an edge, so that it stays centred and a slope leaves nothing.
        const int room = std::min(
            reach, down == 1 ? std::min(y, raster.height - 1 - y) : std::min(x, raster.width - 1 - x));
        float sum = 0;
        for (int i = -room; i <= room; ++i) sum += before.at(x + i * (1 - down), y + i * down);
        means.row(y)[x] = sum / static_cast<float>(2 * room + 1);
      }
    }
  }
  std::ranges::transform(raster.values, means.values, means.values.begin(),
                         [](float value, float mean) { return std::isnan(mean) ? 0 : value - mean; });
  return means;
}

class Correlation {
 public:
  Correlation(const Raster& reference, const Raster& frame)
      : reference_(without_lighting(reference)), frame_(without_lighting(frame)) {}

  /// The normalised cross-correlation at a shift. It is divided by the whole frames' energy, so a shift that
  /// moves detail out of view scores less.
  double at(int across, int down) {
    const auto [known, is_new] = known_.try_emplace({across, down}, 0);
    if (!is_new) return known->second;
    for (int y = std::max(0, -down); y < frame_.height - std::max(0, down); ++y) {
      for (int x = std::max(0, -across); x < frame_.width - std::max(0, across); ++x)
        known->second += reference_.at(x, y) * frame_.at(x + across, y + down);
    }
    return known->second = lengths_ > 0 ? known->second / lengths_ : 0;
  }

  std::pair<int, int> hill_climb(int x, int y, const std::stop_token& stop) {
    for (bool higher = true; higher;) {
      throw_if_cancelled(stop);
      higher = false;
      for (const auto& [across, down] :
           {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}) {
        if (at(x + across, y + down) <= at(x, y)) continue;
        x += across;
        y += down;
        higher = true;
      }
    }
    return {x, y};
  }

 private:
  static double length(const Raster& raster) {
    double squares = 0;
    for (const float value : raster.values) squares += value * value;
    return std::sqrt(squares);
  }

  Raster reference_;
  Raster frame_;
  double lengths_ = length(reference_) * length(frame_);
  std::map<std::pair<int, int>, double> known_;
};

}  // namespace

Match match_whole(const Sketch& reference, const Sketch& frame, const std::stop_token& stop) {
  const std::size_t index = reference.level_within(kLargestWholeSide);
  const Level& level = reference.levels[index];
  const Raster& other = frame.levels[index].raster;
  if (std::min(other.width, other.height) < 32) return {};
  Correlation correlation(level.raster, other);
  auto [x, y] = correlation.hill_climb(0, 0, stop);
  for (const Transform& shift : phase_correlate(level.raster, other)) {
    const auto [u, v] =
        correlation.hill_climb(static_cast<int>(shift.matrix[2]), static_cast<int>(shift.matrix[5]), stop);
    if (correlation.at(u, v) > correlation.at(x, y)) std::tie(x, y) = std::pair(u, v);
  }
  const double top = correlation.at(x, y);
  if (top < kLeastWholeCorrelation) return {};

  // A parabola through the peak and its neighbours gives the fraction of a pixel, on each axis.
  double peak = top;
  const auto vertex = [&](double before, double after) {
    const double offset = 2 * top > before + after ? (after - before) / (2 * (2 * top - before - after)) : 0;
    peak += offset * (after - before) / 4;
    return offset;
  };
  const double across = x + vertex(correlation.at(x - 1, y), correlation.at(x + 1, y));
  const double down = y + vertex(correlation.at(x, y - 1), correlation.at(x, y + 1));
  const double still = correlation.at(0, 0);
  if (peak - still < kLeastGain * (1 - still)) return {Transform(), {}, still, 0, true};
  return {translation(-across * level.scale, -down * level.scale), {}, top, 0, true};
}

}  // namespace cairn::align
