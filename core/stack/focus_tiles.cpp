#include "core/stack/focus_tiles.hpp"

#include <algorithm>

#include "core/ops/focus_merger.hpp"

namespace cairn {
namespace {

/// Smaller tiles would be nearly all margin.
constexpr int kSmallestStep = 256;
// As shares of the time that merging a pixel takes.
constexpr double kOutliningCost = 0.7;
constexpr double kReadingCost = 0.5;

/// One side of the image, cut into windows of one length that start on the grid and overlap by two margins.
struct Cut {
  Cut(std::int64_t side, int parts, bool outlined)
      : length(static_cast<int>(side)),
        margin(outlined ? FocusMerger::kOutlineMargin : FocusMerger::kMargin) {
    const int grid = outlined ? FocusMerger::kOutlineGrid : FocusMerger::kGrid;
    const int beside_steps = 2 * margin + length % grid;
    step = std::max(divide_up(length - beside_steps, parts * grid) * grid, kSmallestStep);
    window = std::min(step + beside_steps, length);
    count = 1 + divide_up(length - window, step);
  }

  bool is_finest() const { return step == kSmallestStep; }
  int window_start(int index) const { return std::min(index * step, length - window); }
  int core_start(int index) const {
    if (index == 0) return 0;
    return index == count ? length : index * step + margin;
  }

  int length;
  int margin;
  int step = 0;
  int window = 0;
  int count = 0;
};

struct Layout {
  Layout(const FocusWork& work, int columns, int rows, bool with_outlines)
      : across(work.shape.width, columns, with_outlines),
        down(work.shape.height, rows, with_outlines),
        outlined(with_outlines) {
    const Shape& all = work.shape;
    const Shape tile{across.window, down.window, work.channels_together, SampleType::f32};
    const Rect whole{0, 0, outlined ? across.length : across.window, outlined ? down.length : down.window};
    const int mergers = all.channels / work.channels_together;
    const Shape outline = FocusMerger::outline_shape({all.width, all.height, tile.channels, all.type});
    bytes =
        mergers * (FocusMerger::bytes_for({tile, whole}) + (outlined ? work.frames * outline.bytes() : 0)) +
        (work.in_parts ? mergers : 1) * tile.bytes() +
        byte_count(all.samples() + (work.with_depth_map ? mergers * all.pixels() : 0), SampleType::f32);

    const double tiles = static_cast<double>(across.count) * down.count;
    const double readings = work.in_parts ? 0 : tiles + (outlined ? 1 : 0);
    cost = tiles * static_cast<double>(tile.pixels()) * (outlined ? 1 + kOutliningCost : 1) +
           readings * static_cast<double>(all.pixels()) * kReadingCost;
  }

  bool is_better_than(const Layout& other, std::int64_t limit) const {
    return bytes <= limit && other.bytes <= limit ? cost < other.cost : bytes < other.bytes;
  }

  Cut across;
  Cut down;
  bool outlined;
  std::int64_t bytes = 0;
  double cost = 0;
};

Layout best_layout(const FocusWork& work, std::int64_t limit) {
  Layout best(work, 1, 1, false);
  if (best.bytes <= limit) return best;
  for (const bool outlined : {false, true}) {
    for (int columns = 1;; ++columns) {
      Layout next(work, columns, 1, outlined);
      for (int rows = 2; next.bytes > limit && !next.down.is_finest(); ++rows)
        next = Layout(work, columns, rows, outlined);
      if (next.is_better_than(best, limit)) best = next;
      if (next.across.is_finest()) break;
    }
  }
  return best;
}

}  // namespace

FocusTiling choose_focus_tiles(const FocusWork& work, std::int64_t bytes) {
  const Layout layout = best_layout(work, bytes);
  const Cut& across = layout.across;
  const Cut& down = layout.down;
  FocusTiling tiling{{}, layout.outlined, layout.bytes};
  for (int row = 0; row < down.count; ++row) {
    for (int column = 0; column < across.count; ++column) {
      const int x = across.core_start(column);
      const int y = down.core_start(row);
      tiling.tiles.push_back(
          {{across.window_start(column), down.window_start(row), across.window, down.window},
           {x, y, across.core_start(column + 1) - x, down.core_start(row + 1) - y}});
    }
  }
  return tiling;
}

}  // namespace cairn
