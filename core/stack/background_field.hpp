#pragma once

#include <vector>

#include "core/image/shape.hpp"
#include "core/ops/level_maths.hpp"
#include "core/ops/transform.hpp"

namespace cairn {

/// Fits smooth surfaces over frames of one size, and gives their nodes in a FieldGrid.
class BackgroundField {
 public:
  struct Sample {
    Point place;
    double value = 0;
    double weight = 1;
  };

  explicit BackgroundField(const Shape& shape);

  std::size_t nodes() const { return grid_.nodes(); }
  /// Eilers and Marx's penalised spline, no more bent than the samples call for. Zeros if they are too few.
  std::vector<double> fit(std::vector<Sample> samples) const;

 private:
  struct Equations;

  Equations equations_for(const std::vector<Sample>& samples) const;
  std::vector<double> solve(Equations equations, double stiffness) const;
  double value_at(const std::vector<double>& surface, const Point& place) const;

  FieldGrid grid_;
};

}  // namespace cairn
