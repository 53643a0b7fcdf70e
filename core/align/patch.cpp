#include "core/align/patch.hpp"

#include <algorithm>
#include <cmath>

namespace cairn::align {
namespace {

using Values = std::vector<float>;

constexpr double kLeastCorrelation = 0.45;
/// The error that remains in the position of even the clearest patch, in pixels.
constexpr double kLeastError = 0.04;
/// By what part of its size detail may seem to move when it is blurred much more.
constexpr double kBlurError = 0.25;
/// How many softened pixels share their noise.
constexpr double kPixelsPerSample = 6;
/// Curvature along an edge, up to this share of that across it, comes from noise or the pixel grid and says
/// nothing about position (the aperture problem).
constexpr double kAlongEdge = 0.03;

double product(const Values& a, const Values& b, int side) {
  return dot(whole(a, side), whole(b, side));
}

void add_times(Values& sum, double factor, const Values& part) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += static_cast<float>(factor) * part[i];
}

/// Removes from `change` what a change of brightness, slope or contrast could explain. False if a value is
/// missing.
bool isolate(const Values& change, const Patch& patch, int side, Values& result) {
  const double energy = flatten(whole(change, side), result);
  add_times(result, -product(result, patch.values, side), patch.values);
  return std::isfinite(energy);
}

}  // namespace

std::optional<Patch> cut_patch(const Raster& raster, int left, int top, int side) {
  const Square square{raster.row(top) + left, raster.width, side};
  Patch patch{left, top};
  const double gain = 1 / std::sqrt(flatten(square, patch.values));
  for (float& value : patch.values) value *= static_cast<float>(gain);
  Values change;
  laplacian(square, gain, change);
  if (!isolate(change, patch, side, patch.blurring)) return std::nullopt;
  differentiate(square, 1, 0, gain, change);
  isolate(change, patch, side, patch.across);
  differentiate(square, 0, 1, gain, change);
  isolate(change, patch, side, patch.down);
  return patch;
}

std::optional<Located> Locator::locate(const Patch& patch, const Square& seen) {
  const int side = seen.side;
  const auto times = [&](const Values& a, const Values& b) { return product(a, b, side); };
  const double gain = 1 / std::sqrt(flatten(seen, values_));
  const double alike = times(patch.values, values_) * gain;
  if (!(alike > kLeastCorrelation)) return std::nullopt;

  // One Lucas-Kanade step: Lucas and Kanade, "An iterative image registration technique", 1981. The curvature
  // multiplies one frame's derivatives by the other's, so that their independent noise averages out.
  differentiate(seen, 1, 0, gain, across_);
  differentiate(seen, 0, 1, gain, down_);
  const Certainty curvature{times(patch.across, across_),
                            (times(patch.across, down_) + times(patch.down, across_)) / 2,
                            times(patch.down, down_)};
  if (!(curvature.xx + curvature.yy > 1e-6)) return std::nullopt;
  Point slope{gain * times(patch.across, values_), gain * times(patch.down, values_)};

  const double own = times(patch.across, patch.across) + times(patch.down, patch.down);
  const double other = flat_energy(whole(across_, side)) + flat_energy(whole(down_, side));
  const double refocused = std::abs(own - other) / (own + other);
  if (refocused > 0.08) {
    // Blur spills light over the patch's edge, which looks like movement, so its share is subtracted.
    laplacian(seen, gain, scratch_);
    isolate(scratch_, patch, side, blurring_);
    add_times(blurring_, 1, patch.blurring);
    const double blur = gain * times(blurring_, values_) / (times(blurring_, blurring_) + 1e-12);
    slope = {slope.x - blur * times(patch.across, blurring_), slope.y - blur * times(patch.down, blurring_)};
  }

  const Certainty inverse = with_eigenvalues(
      curvature, [](double value, double larger) { return 1 / std::max(value, kAlongEdge * larger); });
  const double clarity = (curvature.xx + curvature.yy) / (own + other) * side * side /
                         (kPixelsPerSample * std::max(1 - alike, 1e-6));
  const double least_variance = kLeastError * kLeastError + kBlurError * kBlurError * refocused * refocused /
                                                                std::max(std::min(own, other), 1e-6);
  const Certainty certainty = with_eigenvalues(curvature, [&](double value, double larger) {
    return 1 / (1 / (clarity * std::max(value - kAlongEdge * larger, 1e-6 * larger)) + least_variance);
  });
  return Located{{-inverse.xx * slope.x - inverse.xy * slope.y, -inverse.xy * slope.x - inverse.yy * slope.y},
                 certainty,
                 refocused};
}

}  // namespace cairn::align
