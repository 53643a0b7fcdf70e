#include "ui/models/histogram.hpp"

#include <QRgb>

namespace cairn::ui {

Histogram count_levels(std::span<const std::uint32_t> pixels, int width) {
  constexpr std::size_t kEnough = 100'000;
  Histogram counts{};
  const std::size_t step = (1 + pixels.size() / kEnough) * width;
  for (std::size_t row = 0; row < pixels.size(); row += step) {
    for (const std::uint32_t pixel : pixels.subspan(row, width)) {
      if (qAlpha(pixel) == 0) continue;
      ++counts[0][qRed(pixel)];
      ++counts[1][qGreen(pixel)];
      ++counts[2][qBlue(pixel)];
    }
  }
  return counts;
}

}  // namespace cairn::ui
