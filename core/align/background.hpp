#pragma once

#include "core/align/raster.hpp"

namespace cairn::align {

/// What lies under the stars, measured in tiles.
class Background {
 public:
  explicit Background(const Raster& raster);

  /// Smooth from tile to tile.
  float level(int x, int y) const;
  /// The standard deviation about that level, in the pixel's tile and in a typical one.
  float spread(int x, int y) const;
  float typical_spread() const { return typical_spread_; }
  /// How many tiles hold something darker than the level by `depth`, as a sky's do not.
  std::int64_t dented_tiles(float depth) const;
  std::int64_t tiles() const { return std::ssize(levels_.values); }

  /// Pixels along a tile's side.
  static constexpr int kTile = 32;

 private:
  Raster levels_;
  Raster spreads_;
  Raster dents_;
  float typical_spread_ = 0;
};

}  // namespace cairn::align
