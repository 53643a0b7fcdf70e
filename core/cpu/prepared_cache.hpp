#pragma once

#include <atomic>

#include "core/cpu/tile_preparer.hpp"
#include "core/ops/combiner.hpp"
#include "core/ops/preparation.hpp"

namespace cairn::cpu {

/// Keeps what has been prepared of the first frames of a set, so that another method or threshold need not
/// prepare it again. Its memory is touched only as it fills. Any number of threads may share it.
class PreparedCache {
 public:
  /// For as many frames as `bytes` hold.
  PreparedCache(const FrameSet& frames, const Rect& area, std::int64_t bytes);

  bool suits(const FrameSet& frames, const Rect& area) const {
    return revision_ == frames.revision() && area_ == area && size_ == frames.size();
  }
  bool has(int frame, const Rect& part) const;
  /// Fills the planes from what it has, or else prepares them, and keeps that.
  void read(int frame, const Preparation& preparation, TilePreparer& preparer, const Planes& target);

 private:
  enum class State : std::uint8_t { empty, claimed, filled };

  /// Cell by cell. Each row of a cell has its own state.
  struct Kept {
    platform::Bytes samples;
    std::vector<std::atomic<State>> rows;
  };

  std::int64_t row_index(int column, int y) const;
  Planes cell_planes(const Kept& kept, int column, int row) const;

  std::uint64_t revision_;
  Rect area_;
  int size_;
  Shape shape_;
  Rect cells_;
  std::vector<Kept> kept_;
};

}  // namespace cairn::cpu
