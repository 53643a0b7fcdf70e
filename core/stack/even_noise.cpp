#include "core/stack/even_noise.hpp"

#include <cmath>

#include "core/ops/host_planes.hpp"
#include "core/ops/warp_maths.hpp"

namespace cairn {
namespace {

constexpr int kPhases = 32;
constexpr int kDampingReach = 2;

/// The variance that the warp's spline, and then taking away `damping` times the fourth difference, leave of
/// white noise.
double variance_left(float phase, double damping) {
  const SplineWeights spline = spline_weights(phase);
  const std::array filter{-damping, 4 * damping, 1 - 6 * damping, 4 * damping, -damping};
  std::array<double, kWarpTaps + 2 * kDampingReach> joined{};
  for (int tap = 0; tap < kWarpTaps; ++tap) {
    for (std::size_t i = 0; i < filter.size(); ++i) joined[tap + i] += spline.taps[tap] * filter[i];
  }
  double variance = 0;
  for (const double weight : joined) variance += weight * weight;
  return variance;
}

/// For each phase, by bisection.
std::array<float, kPhases> find_dampings() {
  std::array<float, kPhases> dampings{};
  for (int phase = 0; phase < kPhases; ++phase) {
    double low = 0;
    double high = 1.0 / 16;
    for (int step = 0; step < 20; ++step) {
      const double middle = (low + high) / 2;
      (variance_left((static_cast<float>(phase) + 0.5F) / kPhases, middle) > variance_left(0.5F, 0) ? low
                                                                                                    : high) =
          middle;
    }
    dampings[phase] = static_cast<float>(low);
  }
  return dampings;
}

float damping_at(double position) {
  static const std::array<float, kPhases> kDampings = find_dampings();
  const double phase = (position - std::floor(position)) * kPhases;
  return phase >= 0 && phase < kPhases ? kDampings[static_cast<int>(phase)] : kDampings[0];
}

/// A fourth difference leaves stars nearly as they are. A sample next to a missing one stays.
float damped(const float* sample, std::int64_t step, float damping) {
  const float fourth =
      (sample[-2 * step] + sample[2 * step]) - 4 * (sample[-step] + sample[step]) + 6 * sample[0];
  return is_finite(fourth) ? *sample - damping * fourth + 0.0F : *sample;
}

}  // namespace

bool has_uneven_noise(const Transform& movement, const Shape& shape) {
  const Point origin = movement({0, 0});
  const auto strays = [&](double x, double y) {
    const Point moved = movement({x, y});
    return std::abs(moved.x - origin.x - x) + std::abs(moved.y - origin.y - y) > 0.1;
  };
  return strays(static_cast<double>(shape.width), 0) || strays(0, static_cast<double>(shape.height));
}

void read_with_even_noise(const Store& store, int frame, const Transform& movement, const Rect& area,
                          float* samples, std::int64_t pitch) {
  const Shape shape = store.shape();
  const Rect wide = area.grown(kDampingReach).clipped(bounds(shape));
  std::vector<float> stored(wide.pixels() * shape.channels);
  store.read_floats(frame, wide, stored.data(), wide.pixels(), false);
  std::vector<float> across(stored.size());
  std::vector<float> down_dampings(wide.pixels());
  const Transform back = movement.inverse();
  // After a quarter turn, the frame's columns run along the result's rows.
  const bool sideways = std::abs(back.matrix[1]) > std::abs(back.matrix[0]);
  const auto index_of = [&](int x, int y) { return std::int64_t{y - wide.y} * wide.width + x - wide.x; };
  for (int y = wide.y; y < wide.bottom(); ++y) {
    for (int x = area.x; x < area.right(); ++x) {
      const Point source = back({static_cast<double>(x), static_cast<double>(y)});
      const float damping = damping_at(sideways ? source.y : source.x);
      down_dampings[index_of(x, y)] = damping_at(sideways ? source.x : source.y);
      const bool inside = x >= kDampingReach && x + kDampingReach < shape.width;
      for (std::int64_t i = index_of(x, y); i < std::ssize(stored); i += wide.pixels())
        across[i] = inside ? damped(&stored[i], 1, damping) : stored[i];
    }
  }
  for (int channel = 0; channel < shape.channels; ++channel) {
    float* out = samples + channel * pitch;
    for (int y = area.y; y < area.bottom(); ++y) {
      const bool inside = y >= kDampingReach && y + kDampingReach < shape.height;
      for (int x = area.x; x < area.right(); ++x) {
        const float* const sample = &across[channel * wide.pixels() + index_of(x, y)];
        *out++ = inside ? damped(sample, wide.width, down_dampings[index_of(x, y)]) : *sample;
      }
    }
  }
}

}  // namespace cairn
