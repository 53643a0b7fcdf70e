#pragma once

#include "core/cpu/tile_developer.hpp"

namespace cairn::cpu {

/// Takes parts of frames all the way from their stored samples into a stack. One thread may use it at a time.
class TilePreparer {
 public:
  explicit TilePreparer(const SharedWindows* shared = nullptr) : shared_(shared), developer_(shared) {}

  /// Fills planes of any size. They are float, unless the frame's samples stay whole numbers.
  void prepare(const Preparation& frame, const Planes& target) { prepare(frame, target, true); }

 private:
  struct BurntPixel {
    int x;
    int y;
    Burn burn;
  };

  void prepare(const Preparation& frame, const Planes& target, bool gives_way);
  void prepare_piece(const Preparation& frame, const Planes& target, bool gives_way);
  void sample(const Preparation& frame, const Planes& target, bool notes_burns);
  void warp_part(const Preparation& frame, const WarpCell& cell, const Planes& target, bool notes_burns);
  void note_burns(const Preparation& frame, const Planes& developed, const WarpCell* cell, const Rect& area);
  void give_way(const Preparation& frame, const Planes& target);

  const SharedWindows* shared_;
  TileDeveloper developer_;
  Scratchpad taps_;
  Scratchpad bends_;
  Scratchpad uneven_;
  Scratchpad floats_;
  std::vector<BurntPixel> burnt_;
  std::unique_ptr<TilePreparer> for_witnesses_;
};

}  // namespace cairn::cpu
