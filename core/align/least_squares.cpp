#include <array>
#include <cmath>

#include "core/align/fit.hpp"
#include "core/align/opencv.hpp"

namespace cairn::align {
namespace {

constexpr int kMostUnknowns = 8;
using Vector = std::array<double, kMostUnknowns>;

/// Normal equations. The matrix is symmetric, so only its lower triangle is filled.
struct Equations {
  int unknowns = 0;
  cv::Matx<double, kMostUnknowns, kMostUnknowns> matrix{};
  Vector right{};

  /// `across` and `down` say how each unknown moves the point, which should move by `wanted`.
  void add(const Vector& across, const Vector& down, Point wanted, const Certainty& certainty,
           double weight) {
    for (int i = 0; i < unknowns; ++i) {
      const double x = weight * (certainty.xx * across[i] + certainty.xy * down[i]);
      const double y = weight * (certainty.xy * across[i] + certainty.yy * down[i]);
      right[i] += x * wanted.x + y * wanted.y;
      for (int j = i; j < unknowns; ++j) matrix(j, i) += x * across[j] + y * down[j];
    }
  }

  /// By Cholesky decomposition, in place. Nothing if an unknown is not determined.
  std::optional<Vector> solve() {
    const double negligible = 1e-11 * (matrix(0, 0) + matrix(1, 1));
    const bool solved = with_opencv(
        [&] { return cv::Cholesky(matrix.val, sizeof(Vector), unknowns, right.data(), sizeof(double), 1); });
    if (!solved) return std::nullopt;
    // OpenCV's own limit for a pivot is absolute, so under large weights it accepts rounding errors.
    for (int i = 0; i < unknowns; ++i) {
      if (!(matrix(i, i) * matrix(i, i) > negligible)) return std::nullopt;
    }
    return right;
  }
};

}  // namespace

std::optional<Transform> least_squares(std::span<const Pair> pairs, std::span<const double> weights,
                                       Motion motion) {
  if (motion == Motion::none) return Transform();
  if (pairs.empty()) return std::nullopt;
  // Points are centred and scaled first, which keeps the equations well conditioned: Hartley, "In defense of
  // the eight-point algorithm", 1997.
  const auto count = static_cast<double>(pairs.size());
  Point centre;
  for (const Pair& pair : pairs) centre = {centre.x + pair.from.x / count, centre.y + pair.from.y / count};
  double size = 1;
  for (const Pair& pair : pairs)
    size += (std::abs(pair.from.x - centre.x) + std::abs(pair.from.y - centre.y)) / count;

  // The unknowns: shift across and down, scale, turn, two of shear and two of perspective.
  Equations equations{2 * static_cast<int>(motion)};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (weights[i] <= 0) continue;
    const Pair& pair = pairs[i];
    const double x = (pair.from.x - centre.x) / size;
    const double y = (pair.from.y - centre.y) / size;
    const double u = (pair.to.x - centre.x) / size;
    const double v = (pair.to.y - centre.y) / size;
    equations.add({1, 0, x, -y, x, y, -x * u, -y * u}, {0, 1, y, x, -y, x, -x * v, -y * v}, {u - x, v - y},
                  pair.certainty, weights[i]);
  }
  const std::optional<Vector> solution = equations.solve();
  if (!solution) return std::nullopt;
  const auto [across, down, scale, turn, stretch, shear, tilt_x, tilt_y] = *solution;
  if (motion == Motion::shift) return translation(across * size, down * size);
  const Transform centred{{1 + scale + stretch, shear - turn, across * size, shear + turn,
                           1 + scale - stretch, down * size, tilt_x / size, tilt_y / size, 1}};
  return translation(centre.x, centre.y).after(centred.after(translation(-centre.x, -centre.y)));
}

}  // namespace cairn::align
