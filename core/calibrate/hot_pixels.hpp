#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/ops/preparation.hpp"

namespace cairn {

/// The samples that stand far above their neighbours in a master dark.
///
/// Subtracting the dark mends most of them. Some flicker, or fill up and lose the light that fell on them;
/// only those are repaired, so a sample that the dark got right keeps its value.
class HotPixels {
 public:
  HotPixels() = default;
  /// `dark` is float, with its full scale recorded. With a mosaic, neighbours are those of the same colour.
  HotPixels(const Image& dark, const std::optional<Mosaic>& mosaic, const std::stop_token& stop);

  /// The share of them that stand out in a light too, or in its rows from the bottom up. Nothing if they are
  /// too few to tell. `dark_gain` takes the dark to the light's units.
  std::optional<double> share_seen_in(const Image& light, float dark_gain, bool upside_down) const;
  /// The median of its sound neighbours for each hot sample that is at the top of the light's range, or still
  /// stands out from them once calibrated. The light has its masters.
  std::vector<Repair> repairs_for(const Undeveloped& light, double full_scale,
                                  const std::stop_token& stop) const;

 private:
  struct Hot {
    /// Among all of the image's samples.
    std::int64_t index = 0;
    float excess = 0;
    /// A bit for each of the 5 × 5 places around it.
    std::uint32_t neighbours = 0;
  };

  std::vector<Hot> hot_;
};

}  // namespace cairn
