#include "core/steps/degreen.hpp"

#include "core/steps/sheet.hpp"

namespace cairn::step {

Effect Degreen::effect(const Shape& shape) {
  require_colour(shape);
  return in_float(shape, 1);
}

void Degreen::bind(Sheet& sheet) {
  sheet.add([](const PassWork& work) {
    work.layers.channels[1] =
        work.compute(formula::Degreened{work.channel(0), work.channel(1), work.channel(2)}, work.area,
                     work.destination(1));
  });
}

}  // namespace cairn::step
