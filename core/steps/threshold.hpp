#pragma once

#include "core/steps/step.hpp"

namespace cairn::step {

/// The full scale above a level, else 0.
struct Threshold {
  /// In the stored numbers.
  double level = 128;

  static Choice name() {
    return {"threshold", "Threshold", "Makes all above a level white, and the rest black."};
  }
  void parameters(const auto& visit) { visit("level", level, Dial{-1e30, 1e30, 0, 65535}); }
  void bind(Sheet& sheet) const;

  bool operator==(const Threshold&) const = default;
};

/// At the level that Otsu's method finds for each channel of a whole volume.
struct Otsu {
  static Choice name() {
    return {"threshold:otsu", "Automatic threshold", "Splits objects from background, by Otsu's method.",
            "threshold:auto"};
  }
  static Extent extent() { return Extent::volume; }
  static void apply(Volume& volume);

  bool operator==(const Otsu&) const = default;
};

}  // namespace cairn::step
