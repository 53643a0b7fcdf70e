// Phase correlation: Kuglin and Hines, "The phase correlation image alignment method", 1975.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/align/matchers.hpp"
#include "core/align/opencv.hpp"

namespace cairn::align {
namespace {

constexpr int kLargestSide = 1024;
constexpr int kPeaks = 3;

/// The next size that has only small factors, for which the transform is quick.
int padded(int side) {
  return with_opencv([&] { return cv::getOptimalDFTSize(std::clamp(side, 8, kLargestSide)); });
}

/// The raster's Laplacian, scaled to a mean magnitude of 1. Its mean is 0, so its edges need no window.
Raster detail(const Raster& raster) {
  constexpr int kReach = 3;
  Raster result(padded(raster.width), padded(raster.height));
  double sum = 0;
  for (int y = kReach; y < std::min(raster.height - kReach, result.height); ++y) {
    for (int x = kReach; x < std::min(raster.width - kReach, result.width); ++x) {
      const float value = 4 * raster.at(x, y) - raster.at(x - kReach, y) - raster.at(x + kReach, y) -
                          raster.at(x, y - kReach) - raster.at(x, y + kReach);
      // The square root keeps a few bright things from dominating the correlation.
      const float root = std::isnan(value) ? 0 : std::sqrt(std::abs(value));
      result.row(y)[x] = std::copysign(root, value);
      sum += root;
    }
  }
  const auto gain = static_cast<float>(sum > 0 ? static_cast<double>(result.values.size()) / sum : 0);
  for (float& value : result.values) value *= gain;
  return result;
}

/// The correlation at every shift. cv::phaseCorrelate would give only the highest peak, fully whitened.
Raster correlate(const Raster& reference, const Raster& frame) {
  Raster other = detail(reference);
  Raster surface = detail(frame);
  with_opencv([&] {
    cv::Mat cross = as_mat(surface);
    cv::Mat factor = as_mat(other);
    // The rows of padding hold zeros, and need no transform.
    const int rows = std::min(frame.height, surface.height);
    cv::dft(cross, cross, 0, rows);
    cv::dft(factor, factor, 0, rows);
    cv::mulSpectrums(cross, factor, cross, 0, true);
    // A spectrum times its own conjugate is its power, with 0 for each imaginary part.
    cv::mulSpectrums(cross, cross, factor, 0, true);
    // Whitening only by the root of the magnitude keeps frequencies that hold just noise from counting fully.
    for (float& power : other.values) power = power > 0 ? 1 / (std::sqrt(std::sqrt(power)) + 1e-6F) : 0;
    cv::mulSpectrums(cross, factor, cross, 0);
    cv::dft(cross, cross, cv::DFT_INVERSE | cv::DFT_REAL_OUTPUT);
  });
  return surface;
}

}  // namespace

std::vector<Transform> phase_correlate(const Raster& reference, const Raster& frame) {
  constexpr int kPeakReach = 4;
  Raster surface = correlate(reference, frame);
  // The surface wraps around, so a far peak stands for a shift either way.
  const auto readings = [](int place, int period, int side) {
    std::vector<int> shifts;
    for (const int shift : {place, place - period}) {
      if (std::abs(shift) <= 0.7 * std::min(side, period)) shifts.push_back(shift);
    }
    return shifts;
  };
  std::vector<Transform> shifts;
  const float highest = std::ranges::max(surface.values);
  for (int peak = 0; peak < kPeaks; ++peak) {
    const auto top = std::ranges::max_element(surface.values);
    if (!(*top > 0.3F * highest)) break;
    const auto x = static_cast<int>((top - surface.values.begin()) % surface.width);
    const auto y = static_cast<int>((top - surface.values.begin()) / surface.width);
    for (const int down : readings(y, surface.height, reference.height)) {
      for (const int across : readings(x, surface.width, reference.width))
        shifts.push_back(translation(across, down));
    }
    for (int v = y - kPeakReach; v <= y + kPeakReach; ++v) {
      for (int u = x - kPeakReach; u <= x + kPeakReach; ++u)
        surface.row((v + surface.height) % surface.height)[(u + surface.width) % surface.width] = 0;
    }
  }
  return shifts;
}

}  // namespace cairn::align
