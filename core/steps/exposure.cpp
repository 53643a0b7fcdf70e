#include "core/steps/exposure.hpp"

#include "core/image/maths.hpp"
#include "core/steps/light.hpp"

namespace cairn::step {

void Exposure::bind(Sheet& sheet) const {
  apply_gains(sheet, std::vector(sheet.shape.channels, maths::exp2(stops)));
}

}  // namespace cairn::step
