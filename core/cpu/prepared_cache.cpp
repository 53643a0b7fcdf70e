#include "core/cpu/prepared_cache.hpp"

#include "core/ops/host_planes.hpp"

namespace cairn::cpu {

PreparedCache::PreparedCache(const FrameSet& frames, const Rect& area, std::int64_t bytes)
    : revision_(frames.revision()),
      area_(area),
      size_(frames.size()),
      shape_(frames.shape()),
      cells_(WarpPlan::cells_under(area)) {
  const std::int64_t rows = cells_.pixels() * kCellHeight;
  const std::int64_t each = byte_count(rows * kCellWidth * shape_.channels, shape_.type);
  for (int frame = 0; frame < std::min<std::int64_t>(size_, bytes / each); ++frame)
    kept_.push_back({platform::allocate_bytes(each), std::vector<std::atomic<State>>(rows)});
}

std::int64_t PreparedCache::row_index(int column, int y) const {
  return (std::int64_t{y / kCellHeight - cells_.y} * cells_.width + column - cells_.x) * kCellHeight +
         y % kCellHeight;
}

Planes PreparedCache::cell_planes(const Kept& kept, int column, int row) const {
  const std::int64_t first = row_index(column, row * kCellHeight) * kCellWidth * shape_.channels;
  return Planes::packed(kept.samples.get() + byte_count(first, shape_.type), WarpPlan::pixels_of(column, row),
                        shape_.channels, shape_.type);
}

bool PreparedCache::has(int frame, const Rect& part) const {
  if (frame >= std::ssize(kept_)) return false;
  const Rect cells = WarpPlan::cells_under(part);
  for (int column = cells.x; column < cells.right(); ++column) {
    for (int y = part.y; y < part.bottom(); ++y) {
      if (kept_[frame].rows[row_index(column, y)].load(std::memory_order_acquire) != State::filled)
        return false;
    }
  }
  return true;
}

void PreparedCache::read(int frame, const Preparation& preparation, TilePreparer& preparer,
                         const Planes& target) {
  const bool known = has(frame, target.area());
  if (!known) preparer.prepare(preparation, target);
  if (frame >= std::ssize(kept_)) return;
  Kept& kept = kept_[frame];
  const Rect cells = WarpPlan::cells_under(target.area());
  for (int row = cells.y; row < cells.bottom(); ++row) {
    for (int column = cells.x; column < cells.right(); ++column) {
      const Planes cell = cell_planes(kept, column, row);
      const Rect part = cell.area().clipped(target.area());
      for (int channel = 0; known && channel < target.channels; ++channel)
        copy_samples(cell[channel].cropped(part), target[channel].cropped(part));
      if (known || part.width < cell.area().clipped(area_).width) continue;
      for (Rect line{part.x, part.y, part.width, 1}; line.y < part.bottom(); ++line.y) {
        std::atomic<State>& state = kept.rows[row_index(column, line.y)];
        if (State before = State::empty; !state.compare_exchange_strong(before, State::claimed)) continue;
        for (int channel = 0; channel < target.channels; ++channel)
          copy_samples(target[channel].cropped(line), cell[channel].cropped(line));
        state.store(State::filled, std::memory_order_release);
      }
    }
  }
}

}  // namespace cairn::cpu
