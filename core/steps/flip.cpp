#include "core/steps/flip.hpp"

#include "core/steps/geometry.hpp"

namespace cairn::step {

void Flip::bind(Sheet& sheet) const {
  const auto [width, height, channels, type] = sheet.shape;
  const auto far = static_cast<double>((vertical ? height : width) - 1);
  move_exactly(
      sheet, vertical ? Transform{{1, 0, 0, 0, -1, far, 0, 0, 1}} : Transform{{-1, 0, far, 0, 1, 0, 0, 0, 1}},
      width, height);
}

}  // namespace cairn::step
