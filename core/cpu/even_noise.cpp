#include "core/cpu/even_noise.hpp"

#include <cmath>
#include <vector>

#include "core/ops/warp_maths.hpp"

namespace cairn::cpu {
namespace {

constexpr int kPhases = 32;

/// The variance that the warp's spline, and then taking away `damping` times the fourth difference, leave of
/// white noise.
double variance_left(float phase, double damping) {
  const SplineWeights spline = spline_weights(phase);
  const std::array filter{-damping, 4 * damping, 1 - 6 * damping, 4 * damping, -damping};
  std::array<double, kWarpTaps + 2 * kEveningReach> joined{};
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

void even_out_noise(const Planes& warped, const Transform& to_frame, const Rect& frame,
                    const Planes& target) {
  const Rect& area = target.area();
  const Rect& wide = warped.area();
  std::vector<float> room(wide.pixels() * (target.channels + 1));
  const Planes across = Planes::packed(room.data(), wide, target.channels + 1);
  const Plane down_dampings = across[target.channels];
  // After a quarter turn, the frame's columns run along the result's rows.
  const bool sideways = std::abs(to_frame.matrix[1]) > std::abs(to_frame.matrix[0]);
  for (int y = wide.y; y < wide.bottom(); ++y) {
    for (int x = area.x; x < area.right(); ++x) {
      const Point source = to_frame({static_cast<double>(x), static_cast<double>(y)});
      const float damping = damping_at(sideways ? source.y : source.x);
      *down_dampings.at<float>(x, y) = damping_at(sideways ? source.x : source.y);
      const bool inside = x >= kEveningReach && x + kEveningReach < frame.width;
      for (int channel = 0; channel < target.channels; ++channel) {
        const float* const sample = warped.at(x, y, channel);
        *across.at(x, y, channel) = inside ? damped(sample, 1, damping) : *sample;
      }
    }
  }
  for (int channel = 0; channel < target.channels; ++channel) {
    for (int y = area.y; y < area.bottom(); ++y) {
      const bool inside = y >= kEveningReach && y + kEveningReach < frame.height;
      for (int x = area.x; x < area.right(); ++x) {
        const float* const sample = across.at(x, y, channel);
        *target.at(x, y, channel) =
            inside ? damped(sample, wide.width, *down_dampings.at<float>(x, y)) : *sample;
      }
    }
  }
}

}  // namespace cairn::cpu
