#include "core/steps/saturation.hpp"

#include "core/steps/grey.hpp"
#include "core/steps/sheet.hpp"

namespace cairn::step {

Effect Saturation::effect(const Shape& shape) {
  require_colour(shape);
  return in_float(shape, 1);
}

void Saturation::bind(Sheet& sheet) const {
  if (factor == 1) return;
  sheet.add([own = static_cast<float>(factor)](const PassWork& work) {
    work.make_channels(3, [&](std::size_t channel) {
      formula::Mixed mixed{{work.channel(0), work.channel(1), work.channel(2)}, {}};
      for (std::size_t from = 0; from < 3; ++from)
        mixed.weights[from] = (1 - own) * kLumaWeights[from] + (from == channel ? own : 0);
      return mixed;
    });
  });
}

}  // namespace cairn::step
