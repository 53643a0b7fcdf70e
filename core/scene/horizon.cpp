#include "core/scene/horizon.hpp"

#include <algorithm>

#include "core/ops/quantile.hpp"

namespace cairn::scene {
namespace {

constexpr int kGridColumns = 32;
constexpr int kGridRows = 48;

/// The median of each cell down one column of the grid, which stars do not move.
std::vector<double> column_of_medians(const Image& picture, int column) {
  constexpr int kSamples = 7;
  const auto green = picture.plane<std::uint8_t>(picture.channels() / 2);
  std::vector<double> medians(kGridRows);
  for (int row = 0; row < kGridRows; ++row) {
    std::vector<float> cell(std::size_t{kSamples} * kSamples);
    for (int i = 0; i < std::ssize(cell); ++i) {
      const std::int64_t x = picture.width() * (column * kSamples + i % kSamples) / kGridColumns / kSamples;
      const std::int64_t y = picture.height() * (row * kSamples + i / kSamples) / kGridRows / kSamples;
      cell[i] = green[y * picture.width() + x];
    }
    medians[row] = quantile(cell, 0.5);
  }
  return medians;
}

/// A vignette falls off too slowly for this, and the border of an aligned frame is too thin.
bool falls_to_ground(std::span<const double> medians) {
  constexpr std::size_t kEdgeRows = 2;
  constexpr std::size_t kFewestGroundRows = 4;
  for (std::size_t row = 0; row + kEdgeRows + kFewestGroundRows <= medians.size(); ++row) {
    const double sky = medians[row];
    if (std::ranges::max(medians.subspan(row + kEdgeRows)) < std::min(0.75 * sky, sky - 5)) return true;
  }
  return false;
}

}  // namespace

bool has_horizon(const Image& picture) {
  int edges = 0;
  for (int column = 0; column < kGridColumns; ++column)
    edges += static_cast<int>(falls_to_ground(column_of_medians(picture, column)));
  return 5 * edges > 3 * kGridColumns;
}

}  // namespace cairn::scene
