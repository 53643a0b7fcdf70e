#pragma once

#include <vector>

#include "core/ops/footprint.hpp"
#include "core/steps/effect.hpp"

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

/// Flat greyscale morphology, on each channel. See Edit for the members.
struct Morph {
  MorphOp op = MorphOp::erode;
  Footprint footprint = Footprint::disc;
  int radius = 1;

  static std::vector<Morph> kinds();
  Choice name() const { return about(op); }
  void parameters(const auto& visit) {
    visit("radius", radius, 0, kMaxRadius);
    visit("shape", footprint);
  }
  Effect effect(const Shape& shape) const;
  int reach() const;
  Morph reduced(int factor) const;
  void run(const EditWork& work) const;

  bool operator==(const Morph&) const = default;
};

}  // namespace cairn
