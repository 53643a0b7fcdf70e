#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct Flip {
  bool vertical = false;

  static std::vector<Flip> kinds() { return {{false}, {true}}; }
  Choice name() const {
    return vertical ? Choice{"flip:v", "Flip top to bottom", "Swaps top and bottom.", "flip:vertical"}
                    : Choice{"flip:h", "Flip left to right", "Swaps left and right.", "flip:horizontal"};
  }
  void bind(Sheet& sheet) const;

  bool operator==(const Flip&) const = default;
};

}  // namespace cairn::step
