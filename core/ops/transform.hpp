#pragma once

#include <array>

namespace cairn {

struct Point {
  double x = 0;
  double y = 0;
};

/// A homography, row by row, that takes a frame's (x, y, 1) to the reference's. (0, 0) is the centre of the
/// top-left pixel as displayed.
struct Transform {
  std::array<double, 9> matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};

  Point operator()(const Point& point) const;
  Transform inverse() const;
  /// This transform after `first`.
  Transform after(const Transform& first) const;
  bool is_identity() const { return *this == Transform(); }

  bool operator==(const Transform&) const = default;
};

Transform translation(double x, double y);

}  // namespace cairn
