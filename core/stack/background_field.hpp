#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/image/plane.hpp"
#include "core/image/shape.hpp"
#include "core/ops/transform.hpp"

namespace cairn {

/// Smooth surfaces over frames of one size: uniform cubic B-splines, given by their nodes row by row. Recipes
/// store nodes, so their layout must not change.
class BackgroundField {
 public:
  struct Sample {
    Point place;
    double value = 0;
    double weight = 1;
  };

  explicit BackgroundField(const Shape& shape) : across_(shape.width, shape), down_(shape.height, shape) {}

  std::size_t nodes() const { return std::size_t{1} * across_.nodes() * down_.nodes(); }
  /// Eilers and Marx's penalised spline, no more bent than the samples call for. Zeros if they are too few.
  std::vector<double> fit(std::vector<Sample> samples) const;
  /// Adds the surface to one channel's samples over `area`.
  void add(std::span<const float> surface, const Rect& area, float* samples) const;

 private:
  /// Four nodes from `first` on bear on a place.
  struct Basis {
    int first = 0;
    std::array<float, 4> weights{};
  };

  struct Axis {
    Axis(std::int64_t pixels, const Shape& shape);
    int nodes() const { return spans + 3; }
    Basis at(double pixel) const;

    std::int64_t length;
    int spans;
  };

  struct Equations;

  Equations equations_for(const std::vector<Sample>& samples) const;
  std::vector<double> solve(Equations equations, double stiffness) const;
  double value_at(const std::vector<double>& surface, const Point& place) const;

  Axis across_;
  Axis down_;
};

}  // namespace cairn
