#include "core/ops/transform.hpp"

namespace cairn {
namespace {

Transform normalised(Transform transform) {
  const double last = transform.matrix.back();
  if (last == 0) return transform;
  for (double& entry : transform.matrix) entry = entry / last + 0.0;
  return transform;
}

}  // namespace

Point Transform::operator()(const Point& point) const {
  const auto row = [&](std::size_t first) {
    return matrix[first] * point.x + matrix[first + 1] * point.y + matrix[first + 2];
  };
  return {row(0) / row(6), row(3) / row(6)};
}

Transform Transform::inverse() const {
  const auto [a, b, c, d, e, f, g, h, i] = matrix;
  return normalised({{e * i - f * h, c * h - b * i, b * f - c * e, f * g - d * i, a * i - c * g,
                      c * d - a * f, d * h - e * g, b * g - a * h, a * e - b * d}});
}

Transform Transform::after(const Transform& first) const {
  Transform product{{}};
  for (std::size_t entry = 0; entry < product.matrix.size(); ++entry) {
    for (std::size_t k = 0; k < 3; ++k)
      product.matrix[entry] += matrix[entry / 3 * 3 + k] * first.matrix[3 * k + entry % 3];
  }
  return normalised(product);
}

Transform translation(double x, double y) {
  return {{1, 0, x, 0, 1, y, 0, 0, 1}};
}

}  // namespace cairn
