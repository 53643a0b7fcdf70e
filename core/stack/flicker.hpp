#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/image/image.hpp"

namespace cairn {

/// A frame's light in a coarse grid of cells, from which a change in exposure can be told whatever is in
/// focus.
class LightGrid {
 public:
  /// Gives an image that holds row `y` of the frame, and the number of its own first row.
  using Rows = std::function<std::pair<const Image*, std::int64_t>(std::int64_t y)>;

  /// Samples from `ceiling` up count as saturated.
  LightGrid(const Shape& frame, const Rows& rows, float ceiling);

  bool has_saturated_samples() const;
  std::vector<double> channel_means() const;
  /// The factor for each channel that takes this frame to the other's exposure. It is exactly 1 unless most
  /// of the picture agrees on it: a slice through a specimen is brighter or darker in places, and must stay
  /// so.
  std::vector<float> gains_to(const LightGrid& other) const;

 private:
  struct Cell {
    double mean = 0;
    /// Shares of its samples.
    double present = 0;
    double saturated = 0;
  };

  template <class T>
  void add_row(const Image& band, std::int64_t y, std::int64_t first_cell, float ceiling);
  float gain_to(const LightGrid& other, std::size_t channel) const;

  std::int64_t columns_;
  std::int64_t rows_;
  std::vector<std::vector<Cell>> channels_;
};

/// Whether frames' brightness rises and falls as a curve does, where flicker would jump.
bool changes_smoothly(std::span<const double> means);

}  // namespace cairn
