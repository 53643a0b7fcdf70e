#pragma once

#include <vector>

#include "core/align/fit.hpp"

namespace cairn::align {

/// A square of values within a larger array. Its side is 16 or 32.
struct Square {
  const float* corner = nullptr;
  int pitch = 0;
  int side = 0;

  Square moved(int across, int down) const { return {corner + down * pitch + across, pitch, side}; }
};

Square whole(const std::vector<float>& values, int side);
double dot(const Square& a, const Square& b);

/// Copies the square without its mean and its slope, and returns the sum of squares that is left.
double flatten(const Square& square, std::vector<float>& flat);

/// What flatten() would return. It loses precision unless the mean is near 0.
double flat_energy(const Square& square);

/// The derivative along (across, down), times `gain`. It reads one pixel beyond the square.
void differentiate(const Square& square, int across, int down, double gain, std::vector<float>& derivative);

/// What a little more blur would add, times `gain`. It reads two pixels beyond the square.
void laplacian(const Square& square, double gain, std::vector<float>& result);

/// The symmetric matrix with the same axes whose eigenvalues are change(eigenvalue, the larger one).
template <class Change>
Certainty with_eigenvalues(const Certainty& matrix, const Change& change) {
  const double mean = (matrix.xx + matrix.yy) / 2;
  const double half_gap = distance({matrix.xx, matrix.xy}, {mean, 0});
  const double larger = change(mean + half_gap, mean + half_gap);
  const double smaller = change(mean - half_gap, mean + half_gap);
  const double stretch = half_gap > 0 ? (larger - smaller) / (2 * half_gap) : 0;
  return {(larger + smaller) / 2 + stretch * (matrix.xx - mean), stretch * matrix.xy,
          (larger + smaller) / 2 + stretch * (matrix.yy - mean)};
}

}  // namespace cairn::align
