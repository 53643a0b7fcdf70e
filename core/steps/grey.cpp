#include "core/steps/grey.hpp"

#include "core/steps/edit_runner.hpp"

namespace cairn {

Effect Grey::effect(const Shape& shape) {
  if (shape.channels == 1 || shape.channels == 3)
    return {{shape.width, shape.height, 1, shape.type}, shape.bytes()};
  throw Error("Greyscale needs an RGB or grey image, and this one has " + std::to_string(shape.channels) +
                  " channels",
              "Leave greyscale off to keep the channels apart.");
}

void Grey::run(const EditWork& work) {
  std::vector<HeldPlane>& channels = work.layers.channels;
  if (channels.size() != 3) return;
  const HeldPlane grey = work.runner.target(work.area, channels[0].plane.type, work.destination(0));
  work.runner.run(GreyStep{channels[0].plane, channels[1].plane, channels[2].plane, grey.plane});
  channels = {grey};
}

}  // namespace cairn
