#include "core/align/background.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace cairn::align {
namespace {

/// Neighbouring pixels are alike after softening, so one in nine is enough.
constexpr int kStride = 3;

/// Replaces `values` with value(x, y) over a tile, where that is not missing.
template <class Value>
void gather(const Raster& raster, int column, int row, std::vector<float>& values, const Value& value) {
  constexpr int kTile = Background::kTile;
  values.clear();
  for (int y = row * kTile; y < std::min((row + 1) * kTile, raster.height); y += kStride) {
    for (int x = column * kTile; x < std::min((column + 1) * kTile, raster.width); x += kStride) {
      const float one = value(x, y);
      if (!std::isnan(one)) values.push_back(one);
    }
  }
}

}  // namespace

Background::Background(const Raster& raster)
    : levels_(std::max(raster.width / kTile, 1), std::max(raster.height / kTile, 1)),
      spreads_(levels_),
      dents_(levels_) {
  std::vector<float> values;
  for (int row = 0; row < levels_.height; ++row) {
    for (int column = 0; column < levels_.width; ++column) {
      gather(raster, column, row, values, [&](int x, int y) { return raster.at(x, y); });
      levels_.row(row)[column] = values.empty() ? NAN : quantile(values, 0.5);
    }
  }
  close_holes(levels_);

  std::vector<float> spreads;
  for (int row = 0; row < levels_.height; ++row) {
    for (int column = 0; column < levels_.width; ++column) {
      // Within a tile the level is nearly a plane, which is quicker to evaluate.
      const int left = column * kTile;
      const int top = row * kTile;
      const float middle = level(left + kTile / 2, top + kTile / 2);
      const float across = (level(left + kTile, top + kTile / 2) - level(left, top + kTile / 2)) / kTile;
      const float down = (level(left + kTile / 2, top + kTile) - level(left + kTile / 2, top)) / kTile;
      const float corner = middle - (across + down) * kTile / 2;
      gather(raster, column, row, values, [&](int x, int y) {
        return raster.at(x, y) -
               (corner + across * static_cast<float>(x - left) + down * static_cast<float>(y - top));
      });
      if (values.empty()) continue;
      dents_.row(row)[column] = -*std::ranges::min_element(values);
      for (float& value : values) value = std::abs(value);
      spreads.push_back(1.4826F * quantile(values, 0.5));
      spreads_.row(row)[column] = spreads.back();
    }
  }
  typical_spread_ = quantile(spreads, 0.5);
}

float Background::level(int x, int y) const {
  // Beyond the outer tiles' centres the slope goes on.
  const auto between = [](int pixel, int tiles) {
    const float place = static_cast<float>(pixel + 1) / kTile - 0.5F;
    const int first = std::clamp(static_cast<int>(place), 0, std::max(tiles - 2, 0));
    return std::tuple(first, std::min(first + 1, tiles - 1), place - static_cast<float>(first));
  };
  const auto [left, right, across] = between(x, levels_.width);
  const auto [top, bottom, down] = between(y, levels_.height);
  const float upper = levels_.at(left, top) + across * (levels_.at(right, top) - levels_.at(left, top));
  const float lower =
      levels_.at(left, bottom) + across * (levels_.at(right, bottom) - levels_.at(left, bottom));
  return upper + down * (lower - upper);
}

float Background::spread(int x, int y) const {
  return spreads_.at(std::min(x / kTile, spreads_.width - 1), std::min(y / kTile, spreads_.height - 1));
}

std::int64_t Background::dented_tiles(float depth) const {
  return std::ranges::count_if(dents_.values, [&](float dent) { return dent > depth; });
}

}  // namespace cairn::align
