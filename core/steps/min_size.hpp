#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct MinSize {
  int pixels = 20;

  static Choice name() {
    return {"min-size", "Remove small objects", "Keeps a thresholded image's objects of this size or more."};
  }
  void parameters(const auto& visit) { visit("pixels", pixels, 0, 2'000'000'000); }
  static Extent extent() { return Extent::volume; }
  void apply(Volume& volume) const;

  bool operator==(const MinSize&) const = default;
};

}  // namespace cairn::step
