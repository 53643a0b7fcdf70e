#pragma once

#include "core/ops/footprint.hpp"
#include "core/steps/step.hpp"

namespace cairn::step {

/// Opening or closing by reconstruction, with a disc, 8-connected, in each slice.
struct Reconstruction {
  bool closes = false;
  int radius = 3;

  static std::vector<Reconstruction> kinds() { return {{false}, {true}}; }
  Choice name() const {
    return closes ? Choice{"close-rec", "Close by reconstruction",
                           "Fills small dark things, and keeps every other outline."}
                  : Choice{"open-rec", "Open by reconstruction",
                           "Removes small bright things, and keeps every other outline."};
  }
  void parameters(const auto& visit) { visit("radius", radius, 0, kMaxRadius); }
  static Extent extent() { return Extent::slice; }
  void apply(Volume& volume) const;

  bool operator==(const Reconstruction&) const = default;
};

}  // namespace cairn::step
