#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/align/matchers.hpp"

namespace cairn::align {
namespace {

constexpr int kLargestSide = 1024;
constexpr int kPeaks = 3;

struct Spectrum {
  Raster real;
  Raster imaginary;
};

/// The Fourier transform of every column at once, so that the inner loops run along rows.
void transform_columns(Spectrum& data) {
  const int width = data.real.width;
  const int height = data.real.height;
  for (int y = 1, mirrored = 0; y < height; ++y) {
    int bit = height / 2;
    for (; (mirrored & bit) != 0; bit /= 2) mirrored ^= bit;
    mirrored ^= bit;
    if (y >= mirrored) continue;
    for (Raster* part : {&data.real, &data.imaginary})
      std::swap_ranges(part->row(y), part->row(y) + width, part->row(mirrored));
  }
  for (int half = 1; half < height; half *= 2) {
    for (int k = 0; k < half; ++k) {
      const auto cosine = static_cast<float>(std::cos(std::numbers::pi * k / half));
      const auto sine = static_cast<float>(-std::sin(std::numbers::pi * k / half));
      for (int y = k; y < height; y += 2 * half) {
        float* __restrict a_real = data.real.row(y);
        float* __restrict a_imaginary = data.imaginary.row(y);
        float* __restrict b_real = data.real.row(y + half);
        float* __restrict b_imaginary = data.imaginary.row(y + half);
        for (int x = 0; x < width; ++x) {
          const float real = cosine * b_real[x] - sine * b_imaginary[x];
          const float imaginary = cosine * b_imaginary[x] + sine * b_real[x];
          b_real[x] = a_real[x] - real;
          b_imaginary[x] = a_imaginary[x] - imaginary;
          a_real[x] += real;
          a_imaginary[x] += imaginary;
        }
      }
    }
  }
}

Raster transposed(const Raster& raster) {
  constexpr int kBand = 8;
  Raster result(raster.height, raster.width);
  for (int top = 0; top < raster.height; top += kBand) {
    for (int x = 0; x < raster.width; ++x) {
      for (int y = top; y < top + kBand; ++y) result.row(x)[y] = raster.at(x, y);
    }
  }
  return result;
}

/// The result is transposed; a second call turns it back.
void transform(Spectrum& data) {
  transform_columns(data);
  data = {transposed(data.real), transposed(data.imaginary)};
  transform_columns(data);
}

int padded(int side) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp(side, 8, kLargestSide))));
}

/// The raster's detail alone, which is 0 on average and so needs no window, at a mean magnitude of 1.
Raster detail(const Raster& raster) {
  constexpr int kReach = 3;
  Raster result(padded(raster.width), padded(raster.height));
  double sum = 0;
  for (int y = kReach; y < std::min(raster.height - kReach, result.height); ++y) {
    for (int x = kReach; x < std::min(raster.width - kReach, result.width); ++x) {
      const float value = 4 * raster.at(x, y) - raster.at(x - kReach, y) - raster.at(x + kReach, y) -
                          raster.at(x, y - kReach) - raster.at(x, y + kReach);
      // The root keeps a few bright things from outvoting everything else.
      const float root = std::isnan(value) ? 0 : std::sqrt(std::abs(value));
      result.row(y)[x] = std::copysign(root, value);
      sum += root;
    }
  }
  const auto gain = static_cast<float>(sum > 0 ? static_cast<double>(result.values.size()) / sum : 0);
  for (float& value : result.values) value *= gain;
  return result;
}

Raster correlate(const Raster& reference, const Raster& frame) {
  // Two real images share one complex transform, and are told apart by its symmetry.
  Spectrum both{detail(reference), detail(frame)};
  transform(both);
  const int width = both.real.width;
  const int height = both.real.height;
  Spectrum cross{Raster(width, height), Raster(width, height)};
  for (int y = 0; y < height; ++y) {
    const int v = (height - y) & (height - 1);
    for (int x = 0; x < width; ++x) {
      const int u = (width - x) & (width - 1);
      const float a_real = both.real.at(x, y) + both.real.at(u, v);
      const float a_imaginary = both.imaginary.at(x, y) - both.imaginary.at(u, v);
      const float b_real = both.imaginary.at(x, y) + both.imaginary.at(u, v);
      const float b_imaginary = both.real.at(u, v) - both.real.at(x, y);
      const float real = a_real * b_real + a_imaginary * b_imaginary;
      const float imaginary = a_imaginary * b_real - a_real * b_imaginary;
      // Only half whitened: wholly, frequencies that hold nothing but noise would count as much as any.
      const float weight = 1 / (std::sqrt(std::sqrt(real * real + imaginary * imaginary)) + 1e-6F);
      cross.real.row(y)[x] = real * weight;
      cross.imaginary.row(y)[x] = imaginary * weight;
    }
  }
  transform(cross);
  return std::move(cross.real);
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
        surface.row(v & (surface.height - 1))[u & (surface.width - 1)] = 0;
    }
  }
  return shifts;
}

}  // namespace cairn::align
