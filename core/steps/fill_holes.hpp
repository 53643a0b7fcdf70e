#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct FillHoles {
  static Choice name() {
    return {"fill-holes", "Fill holes", "Fills what the objects of a thresholded image enclose."};
  }
  static Extent extent() { return Extent::volume; }
  static void apply(Volume& volume);

  bool operator==(const FillHoles&) const = default;
};

}  // namespace cairn::step
