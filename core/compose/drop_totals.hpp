#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/ops/lattice.hpp"
#include "core/recipe/compatibility.hpp"

namespace cairn {

/// What square drops leave in the pixels of a tile. Places count from its corner, in its pixels.
class DropTotals {
 public:
  struct Total {
    double sum = 0;
    double weight = 0;
  };

  DropTotals(const Rect& tile, int channels, float side)
      : half_(side / 2),
        taps_(static_cast<int>(std::ceil(side)) + 1),
        end_{static_cast<float>(tile.width) + half_, static_cast<float>(tile.height) + half_},
        pitch_(tile.width + 2 * kMargin),
        plane_(pitch_ * (tile.height + 2 * kMargin)),
        totals_(plane_ * channels) {}

  bool is_reached_from(Shift centre) const {
    return centre.x > -half_ && centre.y > -half_ && centre.x < end_.x && centre.y < end_.y;
  }

  /// The drop must reach the tile.
  void add(Shift centre, int channel, float value, float weight) {
    const Overlap across = overlap(centre.x);
    const Overlap down = overlap(centre.y);
    Total* const corner = &totals_[channel * plane_ + down.first * pitch_ + across.first];
    const Total whole{1.0 * weight * value, weight};
    taps_ == 2   ? spread<2>(whole, across, down, corner)
    : taps_ == 3 ? spread<3>(whole, across, down, corner)
                 : spread<kMostTaps>(whole, across, down, corner);
  }

  const Total& at(int x, int y, int channel) const {
    return totals_[channel * plane_ + (y + kMargin) * pitch_ + x + kMargin];
  }

 private:
  static constexpr int kMostTaps = kFinestDrizzle + 1;
  /// With it, a drop at an edge needs no care.
  static constexpr int kMargin = kMostTaps + 1;

  /// The pixels that a drop may cover along one side, and by how much.
  struct Overlap {
    int first;
    std::array<float, kMostTaps> shares;
  };

  Overlap overlap(float centre) const {
    const float start = centre - half_ + kMargin;
    Overlap found{static_cast<int>(start), {}};
    const float from = start - static_cast<float>(found.first);
    const float to = from + 2 * half_;
    for (int i = 0; i < kMostTaps; ++i) {
      const auto edge = static_cast<float>(i);
      found.shares[i] = std::max(std::min(to, edge + 1) - std::max(from, edge), 0.0F);
    }
    return found;
  }

  template <int kTaps>
  void spread(Total whole, const Overlap& across, const Overlap& down, Total* totals) const {
    for (int row = 0; row < kTaps; ++row, totals += pitch_) {
      const Total in_row{whole.sum * down.shares[row], whole.weight * down.shares[row]};
      for (int column = 0; column < kTaps; ++column) {
        totals[column].sum += in_row.sum * across.shares[column];
        totals[column].weight += in_row.weight * across.shares[column];
      }
    }
  }

  float half_;
  int taps_;
  Shift end_;
  std::int64_t pitch_;
  std::int64_t plane_;
  std::vector<Total> totals_;
};

}  // namespace cairn
