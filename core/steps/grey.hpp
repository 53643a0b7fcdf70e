#pragma once

#include <vector>

#include "core/ops/choice.hpp"
#include "core/steps/effect.hpp"

namespace cairn {

/// RGB to its luma, with the weights of ITU-R BT.601. Grey passes through. See Edit for the members.
struct Grey {
  static std::vector<Grey> kinds() { return {Grey{}}; }
  static Choice name() { return {"grey", "Greyscale", "Turn the result grey", "gray"}; }
  static void parameters(const auto& /*visit*/) {}
  static Effect effect(const Shape& shape);
  static int reach() { return 0; }
  static Grey reduced(int /*factor*/) { return {}; }
  static void run(const EditWork& work);

  bool operator==(const Grey&) const = default;
};

}  // namespace cairn
