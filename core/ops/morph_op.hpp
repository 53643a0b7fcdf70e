#pragma once

#include "core/ops/choice.hpp"

namespace cairn {

enum class MorphOp { erode, dilate, open, close, gradient, tophat, blackhat };

constexpr Choice about(MorphOp op) {
  switch (op) {
    case MorphOp::erode: return {"erode", "Erode", "Shrinks bright things, such as stars and specks."};
    case MorphOp::dilate: return {"dilate", "Dilate", "Grows bright things and shrinks dark ones."};
    case MorphOp::open: return {"open", "Open", "Removes bright things smaller than the shape."};
    case MorphOp::close: return {"close", "Close", "Fills dark gaps smaller than the shape."};
    case MorphOp::gradient: return {"gradient", "Gradient", "Leaves only the edges."};
    case MorphOp::tophat:
      return {"tophat", "Top-hat", "Keeps small bright things and removes the background."};
    case MorphOp::blackhat: return {"blackhat", "Black-hat", "Keeps small dark things, shown bright."};
  }
  return {};
}

inline constexpr auto kMorphOpNames = words_of<MorphOp>();

constexpr bool subtracts(MorphOp op) {
  return op == MorphOp::gradient || op == MorphOp::tophat || op == MorphOp::blackhat;
}

/// How many extremes it takes, one of the other.
constexpr int depth_of(MorphOp op) {
  return op == MorphOp::erode || op == MorphOp::dilate || op == MorphOp::gradient ? 1 : 2;
}

}  // namespace cairn
