#pragma once

#include <cmath>

namespace cairn::align {

/// Of pairs of values, without those that are missing.
struct PairMoments {
  double count = 0;
  double a = 0;
  double b = 0;
  double aa = 0;
  double ab = 0;
  double bb = 0;

  void add(double x, double y) {
    if (std::isnan(x + y)) return;
    count += 1;
    a += x;
    b += y;
    aa += x * x;
    ab += x * y;
    bb += y * y;
  }
  /// Pearson's; 0 if either is flat.
  double correlation() const {
    const double spreads = (aa * count - a * a) * (bb * count - b * b);
    return spreads > 0 ? (ab * count - a * b) / std::sqrt(spreads) : 0;
  }
};

}  // namespace cairn::align
