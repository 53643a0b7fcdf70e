#include "core/align/raster.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include "core/align/interruptible.hpp"
#include "core/ops/quantile.hpp"

namespace cairn::align {

void soften(Raster& raster) {
  Interruptible::check();
  const int width = raster.width;
  std::vector<float> above(raster.row(0), raster.row(0) + width);
  std::vector<float> sums(width + 2);
  for (int y = 0; y < raster.height; ++y) {
    float* row = raster.row(y);
    const float* below = raster.row(std::min(y + 1, raster.height - 1));
    for (int x = 0; x < width; ++x) sums[x + 1] = above[x] + 2 * row[x] + below[x];
    sums.front() = sums[1];
    sums.back() = sums[width];
    std::copy_n(row, width, above.begin());
    for (int x = 0; x < width; ++x) row[x] = (sums[x] + 2 * sums[x + 1] + sums[x + 2]) / 16;
  }
}

Raster halved(const Raster& raster) {
  const int width = raster.width;
  Raster half(width / 2, raster.height / 2);
  std::vector<float> padded(width + 4);
  float* sums = padded.data() + 2;
  const auto binomial = [](float a, float b, float c, float d, float e, float f) {
    return (a + f + 5 * (b + e) + 10 * (c + d)) / 32;
  };
  for (int y = 0; y < half.height; ++y) {
    std::array<const float*, 6> rows{};
    for (int i = 0; i < 6; ++i) rows[i] = raster.row(std::clamp(2 * y - 2 + i, 0, raster.height - 1));
    for (int x = 0; x < width; ++x)
      sums[x] = binomial(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]);
    sums[-2] = sums[-1] = sums[0];
    sums[width + 1] = sums[width] = sums[width - 1];
    float* result = half.row(y);
    for (std::int64_t x = 0; x < half.width; ++x) {
      const float* at = sums + 2 * x;
      result[x] = binomial(at[-2], at[-1], at[0], at[1], at[2], at[3]);
    }
  }
  return half;
}

void close_holes(Raster& raster) {
  int holes = 0;
  for (const float value : raster.values) holes += std::isnan(value) ? 1 : 0;
  if (holes == 0) return;
  const Raster before = raster;
  for (int y = 0; y < raster.height; ++y) {
    for (int x = 0; x < raster.width; ++x) {
      if (!std::isnan(before.at(x, y))) continue;
      float sum = 0;
      int count = 0;
      for (int v = std::max(y - 1, 0); v <= std::min(y + 1, raster.height - 1); ++v) {
        for (int u = std::max(x - 1, 0); u <= std::min(x + 1, raster.width - 1); ++u) {
          if (std::isnan(before.at(u, v))) continue;
          sum += before.at(u, v);
          ++count;
        }
      }
      if (count > 0) raster.row(y)[x] = sum / count;
    }
  }
}

float quantile(std::span<float> values, double share) {
  if (values.empty()) return 0;
  const std::size_t place = std::lround(share * static_cast<double>(values.size() - 1));
  select_nth(values, place);
  return values[place];
}

}  // namespace cairn::align
