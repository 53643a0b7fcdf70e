#include "core/align/raster.hpp"

#include <algorithm>
#include <cmath>

#include "core/ops/quantile.hpp"

namespace cairn::align {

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
