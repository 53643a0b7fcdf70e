#include "core/align/flow.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "core/align/flow_hwy.hpp"
#include "core/image/error.hpp"

namespace cairn::align {
namespace {

/// Softened noise is alike over about this many pixels.
constexpr double kNoiseArea = 7;
/// How far neighbouring nodes' shifts are expected to differ, in pixels. Found on generated frames.
constexpr double kAirSlack = 0.8;
constexpr double kDepthSlack = 0.25;
constexpr int kAirTiers = 3;
constexpr int kShortestTier = 24;

/// From sums over cells, each kept at its top-left node, to sums over the four cells around each node.
template <std::size_t kCount>
std::vector<std::array<float, kCount>> around_nodes(const std::vector<std::array<float, kCount>>& cells,
                                                    const Lattice& lattice) {
  std::vector<std::array<float, kCount>> nodes(cells.size());
  for (int row = 0; row < lattice.rows; ++row) {
    for (int column = 0; column < lattice.columns; ++column) {
      for (int corner = 0; corner < 4; ++corner) {
        if (column < corner % 2 || row < corner / 2) continue;
        const auto& cell = cells[lattice.index(column - corner % 2, row - corner / 2)];
        for (std::size_t i = 0; i < kCount; ++i) nodes[lattice.index(column, row)][i] += cell[i];
      }
    }
  }
  return nodes;
}

Shift flow_at(const Flow& flow, float column, float row) {
  const Lattice& lattice = flow.lattice;
  const int left = std::min(static_cast<int>(column), lattice.columns - 1);
  const int top = std::min(static_cast<int>(row), lattice.rows - 1);
  const auto in_column = [&](int at) {
    return mixed(flow.shifts[lattice.index(at, top)],
                 flow.shifts[lattice.index(at, std::min(top + 1, lattice.rows - 1))],
                 row - static_cast<float>(top));
  };
  return mixed(in_column(left), in_column(std::min(left + 1, lattice.columns - 1)),
               column - static_cast<float>(left));
}

/// For each node, sums over its four cells of the terms that add_row(y, columns) adds to each column. A cell
/// has a node at each corner, and the last ones also hold the pixels on their far sides.
template <std::size_t kCount, class AddRow>
std::vector<std::array<float, kCount>> sums_around_nodes(const Lattice& lattice, int width, int height,
                                                         const AddRow& add_row) {
  std::vector<std::array<float, kCount>> cells(lattice.size());
  std::array<std::vector<float>, kCount> columns;
  const int last_row = std::max(lattice.rows - 2, 0);
  const int last_column = std::max(lattice.columns - 2, 0);
  for (int row = 0; row <= last_row; ++row) {
    for (std::vector<float>& sums : columns) sums.assign(width, 0);
    for (int y = row * lattice.spacing; y < (row == last_row ? height : (row + 1) * lattice.spacing); ++y)
      add_row(y, columns);
    for (int column = 0; column <= last_column; ++column) {
      const int first = column * lattice.spacing;
      const int end = column == last_column ? width : first + lattice.spacing;
      for (std::size_t i = 0; i < kCount; ++i)
        cells[lattice.index(column, row)][i] =
            std::accumulate(columns[i].begin() + first, columns[i].begin() + end, 0.0F);
    }
  }
  return around_nodes(cells, lattice);
}

Flow twice_as_fine(const Flow& coarse, const Lattice& lattice) {
  Flow fine{lattice};
  for (int row = 0; row < lattice.rows; ++row) {
    for (int column = 0; column < lattice.columns; ++column) {
      const Shift shift = flow_at(coarse, static_cast<float>(column) / 2, static_cast<float>(row) / 2);
      fine.shifts[lattice.index(column, row)] = {2 * shift.x, 2 * shift.y};
    }
  }
  return fine;
}

/// Gives a node the shift, in whole pixels, with which its surroundings agree clearly best.
class ShiftSearch {
 public:
  ShiftSearch(const Raster& reference, const Raster& frame, Flow& flow)
      : reference_(reference), frame_(frame), flow_(flow) {}

  void sweep(int reach, const std::stop_token& stop) {
    if (std::min(frame_.width, frame_.height) < kSide) return;
    const std::int64_t count = flow_.lattice.size();
    for (std::int64_t node = 0; node < count; ++node) {
      throw_if_cancelled(stop);
      improve(node, -1, reach);
    }
    for (std::int64_t node = count; node-- > 0;) improve(node, 1, 0);
  }

 private:
  static constexpr int kSide = 16;

  /// The variance of the difference.
  float cost(int left, int top, int across, int down) const {
    if (!Rect{0, 0, frame_.width, frame_.height}.contains({left + across, top + down, kSide, kSide}))
      return INFINITY;
    std::array<float, kSide> sums{};
    std::array<float, kSide> squares{};
    for (int y = top; y < top + kSide; ++y) {
      const float* const own = reference_.row(y) + left;
      const float* const other = frame_.row(y + down) + left + across;
      for (int i = 0; i < kSide; ++i) {
        const float difference = own[i] - other[i];
        sums[i] += difference;
        squares[i] += difference * difference;
      }
    }
    const float sum = std::accumulate(sums.begin(), sums.end(), 0.0F);
    return std::accumulate(squares.begin(), squares.end(), 0.0F) - sum * sum / (kSide * kSide);
  }

  void improve(std::int64_t node, int way, int reach) {
    // Noise alone seldom gives a lower share of the cost than this.
    constexpr float kClearlyBetter = 0.6F;
    const Lattice& lattice = flow_.lattice;
    const auto column = static_cast<int>(node % lattice.columns);
    const auto row = static_cast<int>(node / lattice.columns);
    const int left = std::clamp(column * lattice.spacing - kSide / 2, 0, frame_.width - kSide);
    const int top = std::clamp(row * lattice.spacing - kSide / 2, 0, frame_.height - kSide);
    const auto cost_of = [&](const Shift& shift) {
      return cost(left, top, static_cast<int>(std::floor(shift.x + 0.5F)),
                  static_cast<int>(std::floor(shift.y + 0.5F)));
    };
    const Shift own = flow_.shifts[node];
    const float own_cost = cost_of(own);
    if (std::isinf(own_cost)) return;
    Shift best = own;
    float least = own_cost;
    const auto consider = [&](const Shift& shift) {
      if (std::max(std::abs(shift.x - best.x), std::abs(shift.y - best.y)) < 0.5F) return;
      if (const float one = cost_of(shift); one < least) std::tie(best, least) = std::pair(shift, one);
    };
    for (const int distance : {1, 3}) {
      consider(flow_.shifts[lattice.index(std::clamp(column + way * distance, 0, lattice.columns - 1), row)]);
      consider(flow_.shifts[lattice.index(column, std::clamp(row + way * distance, 0, lattice.rows - 1))]);
    }
    consider({});
    const Shift centre = best;
    for (int down = -reach; down <= reach; ++down) {
      for (int across = -reach; across <= reach; ++across)
        consider({centre.x + static_cast<float>(across), centre.y + static_cast<float>(down)});
    }
    if (least < kClearlyBetter * own_cost) flow_.shifts[node] = best;
  }

  const Raster& reference_;
  const Raster& frame_;
  Flow& flow_;
};

}  // namespace

FlowMatcher::FlowMatcher(const Raster& reference, int spacing, double noise, Cause cause) : cause_(cause) {
  add_tier(reference, spacing, noise);
  while (std::min(tiers_.back().reference.width, tiers_.back().reference.height) >= 2 * kShortestTier &&
         (cause == Cause::depth || std::ssize(tiers_) < kAirTiers))
    add_tier(halved(tiers_.back().reference), spacing, noise /= 2);
}

void FlowMatcher::add_tier(Raster reference, int spacing, double noise) {
  const int width = reference.width;
  const int height = reference.height;
  const double slack = cause_ == Cause::air ? kAirSlack : kDepthSlack;
  Tier tier{std::move(reference),
            Raster(width, height),
            Raster(width, height),
            Lattice::over({0, 0, width, height}, spacing),
            {},
            {},
            static_cast<float>(kNoiseArea * noise * noise / (slack * slack))};
  const Raster& own = tier.reference;
  const auto nodes = sums_around_nodes<8>(tier.lattice, width, height, [&](int y, auto& columns) {
    for (int x = 0; x < width; ++x) {
      const float across = tier.slope_x.row(y)[x] =
          (own.at(std::min(x + 1, width - 1), y) - own.at(std::max(x - 1, 0), y)) / 2;
      const float down = tier.slope_y.row(y)[x] =
          (own.at(x, std::min(y + 1, height - 1)) - own.at(x, std::max(y - 1, 0))) / 2;
      const std::array terms{1.0F,          across,      down,         across * across,
                             across * down, down * down, own.at(x, y), own.at(x, y) * own.at(x, y)};
      for (std::size_t i = 0; i < terms.size(); ++i) columns[i][x] += terms[i];
    }
  });
  for (const auto& [count, x, y, xx, xy, yy, sum, squares] : nodes) {
    tier.structures.push_back({count, x, y, std::max(xx - x * x / count, 0.0F), xy - x * y / count,
                               std::max(yy - y * y / count, 0.0F)});
    tier.contrasts.push_back(std::max(squares - sum * sum / count, 0.0F) / count);
  }
  tiers_.push_back(std::move(tier));
}

void FlowMatcher::refine(const Tier& tier, const Raster& frame, Flow& flow) const {
  const Lattice& lattice = tier.lattice;
  Raster band = band_for(frame, lattice);
  const auto nodes = sums_around_nodes<4>(lattice, frame.width, frame.height, [&](int y, auto& columns) {
    if (y % lattice.spacing == 0) follow_flow(frame, flow, y / lattice.spacing, band);
    add_differences(band.row(y % lattice.spacing),
                    {tier.reference.row(y), tier.slope_x.row(y), tier.slope_y.row(y)}, columns);
  });

  constexpr float kLongestStep = 1.5F;
  const std::vector<Shift> before = flow.shifts;
  const auto solve = [&](int column, int row) {
    const std::int64_t node = lattice.index(column, row);
    const Structure& own = tier.structures[node];
    const auto& [sum, along_x, along_y, squares] = nodes[node];
    flow.misfits[node] = std::max(squares - sum * sum / own.count, 0.0F) / own.count;
    // A little damping keeps the step finite along an edge.
    double held = 0.01 * (own.xx + own.yy) + 1e-3 * tier.stiffness;
    double pull_x = sum * own.x / own.count - along_x;
    double pull_y = sum * own.y / own.count - along_y;
    for (const auto& [across, down] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      if (!Rect{0, 0, lattice.columns, lattice.rows}.contains({column + across, row + down, 1, 1})) continue;
      const Shift& other = flow.shifts[lattice.index(column + across, row + down)];
      const Shift apart{other.x - before[node].x, other.y - before[node].y};
      const float tear = cause_ == Cause::depth ? 1 + 2 * (apart.x * apart.x + apart.y * apart.y) : 1;
      held += tier.stiffness / tear;
      pull_x += tier.stiffness / tear * apart.x;
      pull_y += tier.stiffness / tear * apart.y;
    }
    const double determinant = (own.xx + held) * (own.yy + held) - 1.0 * own.xy * own.xy;
    if (!(determinant > 0)) return;
    const auto moved = [&](float from, double way) {
      return std::isfinite(way)
                 ? from + std::clamp(static_cast<float>(way / determinant), -kLongestStep, kLongestStep)
                 : from;
    };
    flow.shifts[node] = {moved(before[node].x, (own.yy + held) * pull_x - own.xy * pull_y),
                         moved(before[node].y, (own.xx + held) * pull_y - own.xy * pull_x)};
  };
  // Gauss and Seidel's sweeps, each solving a node's two equations with its neighbours as they stand. In the
  // order of a chessboard's colours, no node waits for the one before it.
  constexpr int kSweeps = 4;
  for (int half = 0; half < 2 * kSweeps; ++half) {
    for (int row = 0; row < lattice.rows; ++row) {
      for (int column = (row + half) % 2; column < lattice.columns; column += 2) solve(column, row);
    }
  }
}

Flow FlowMatcher::match(const Raster& frame, const std::stop_token& stop) const {
  std::vector<Raster> smaller;
  for (std::size_t tier = 1; tier < tiers_.size(); ++tier)
    smaller.push_back(halved(tier == 1 ? frame : smaller.back()));
  Flow flow{tiers_.back().lattice};
  for (std::size_t index = tiers_.size(); index-- > 0;) {
    const Tier& tier = tiers_[index];
    const Raster& own = index == 0 ? frame : smaller[index - 1];
    if (index + 1 < tiers_.size()) flow = twice_as_fine(flow, tier.lattice);
    if (cause_ == Cause::depth) ShiftSearch(tier.reference, own, flow).sweep(index >= 2 ? 4 : 1, stop);
    // The air leaves little for the finer tiers, which take most of the time.
    const int rounds = cause_ == Cause::depth ? 4 : index + 1 < tiers_.size() ? 2 : 3;
    for (int round = 0; round < rounds; ++round) {
      throw_if_cancelled(stop);
      refine(tier, own, flow);
    }
  }
  return flow;
}

Raster unbent(const Raster& frame, const Flow& flow) {
  Raster result(frame.width, frame.height);
  Raster band = band_for(frame, flow.lattice);
  for (int y = 0; y < frame.height; ++y) {
    if (y % band.height == 0) follow_flow(frame, flow, y / band.height, band);
    std::copy_n(band.row(y % band.height), frame.width, result.row(y));
  }
  return result;
}

std::vector<float> detail_around(const Raster& raster, const Lattice& lattice) {
  // A Laplacian two pixels wide, which sees what the air blurs first but little of the noise.
  constexpr int kReach = 2;
  Raster soft = raster;
  soften(soft);
  const auto nodes = sums_around_nodes<1>(lattice, soft.width, soft.height, [&](int y, auto& columns) {
    if (y < kReach || y + kReach >= soft.height) return;
    for (int x = kReach; x < soft.width - kReach; ++x) {
      const float curve = 4 * soft.at(x, y) - soft.at(x - kReach, y) - soft.at(x + kReach, y) -
                          soft.at(x, y - kReach) - soft.at(x, y + kReach);
      columns[0][x] += curve * curve;
    }
  });
  Raster energies(lattice.columns, lattice.rows);
  std::ranges::transform(nodes, energies.values.begin(), [](const auto& sums) { return sums[0]; });
  soften(energies);
  return {energies.values.begin(), energies.values.end()};
}

}  // namespace cairn::align
