#include "core/align/patch_maths.hpp"

#include <array>
#include <cmath>

#include "core/align/rows_hwy.hpp"

namespace cairn::align {
namespace {

/// A constant and two ramps, each of length 1 and at right angles to the others.
using Basis = std::array<std::vector<float>, 3>;

Basis make_basis(int side) {
  const double length = side * std::sqrt((side * side - 1) / 12.0);
  Basis basis;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      basis[0].push_back(1.0F / side);
      basis[1].push_back(static_cast<float>((x - (side - 1) / 2.0) / length));
      basis[2].push_back(static_cast<float>((y - (side - 1) / 2.0) / length));
    }
  }
  return basis;
}

const Basis& basis_for(int side) {
  static const std::array bases{make_basis(16), make_basis(32)};
  return bases[side == 16 ? 0 : 1];
}

}  // namespace

Square whole(const std::vector<float>& values, int side) {
  return {values.data(), side, side};
}

double dot(const Square& a, const Square& b) {
  return dot(a.corner, a.pitch, b.corner, b.pitch, a.side);
}

double flatten(const Square& square, std::vector<float>& flat) {
  const int side = square.side;
  flat.resize(static_cast<std::size_t>(side) * side);
  const float first = *square.corner;
  for (int y = 0; y < side; ++y) {
    const float* row = square.moved(0, y).corner;
    float* target = flat.data() + y * side;
    for (int x = 0; x < side; ++x) target[x] = row[x] - first;
  }
  for (const std::vector<float>& part : basis_for(side)) {
    const auto amount = static_cast<float>(dot(whole(flat, side), whole(part, side)));
    for (std::size_t i = 0; i < flat.size(); ++i) flat[i] -= amount * part[i];
  }
  return dot(whole(flat, side), whole(flat, side));
}

double flat_energy(const Square& square) {
  double energy = dot(square, square);
  for (const std::vector<float>& part : basis_for(square.side)) {
    const double amount = dot(square, whole(part, square.side));
    energy -= amount * amount;
  }
  return energy;
}

void laplacian(const Square& square, double gain, std::vector<float>& result) {
  const int side = square.side;
  const int down = 2 * square.pitch;
  result.resize(static_cast<std::size_t>(side) * side);
  for (int y = 0; y < side; ++y) {
    const float* row = square.moved(0, y).corner;
    float* target = result.data() + y * side;
    for (int x = 0; x < side; ++x)
      target[x] =
          static_cast<float>(gain) * (row[x - 2] + row[x + 2] + row[x - down] + row[x + down] - 4 * row[x]);
  }
}

void differentiate(const Square& square, int across, int down, double gain, std::vector<float>& derivative) {
  const int side = square.side;
  derivative.resize(static_cast<std::size_t>(side) * side);
  const auto half = static_cast<float>(gain / 2);
  for (int y = 0; y < side; ++y) {
    const float* ahead = square.moved(across, y + down).corner;
    const float* behind = square.moved(-across, y - down).corner;
    float* target = derivative.data() + y * side;
    for (int x = 0; x < side; ++x) target[x] = half * (ahead[x] - behind[x]);
  }
}

}  // namespace cairn::align
