#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

struct Exposure {
  double stops = 0;

  static Choice name() { return {"exposure", "Exposure", "Brightens or darkens, in stops."}; }
  void parameters(const auto& visit) { visit("stops", stops, Dial{-20, 20, -4, 4}); }
  void bind(Sheet& sheet) const;

  bool operator==(const Exposure&) const = default;
};

}  // namespace cairn::step
