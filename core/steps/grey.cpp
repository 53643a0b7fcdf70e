#include "core/steps/grey.hpp"

#include "core/io/display_colour.hpp"
#include "core/steps/sheet.hpp"

namespace cairn {

Effect Grey::effect(const Shape& shape) {
  if (shape.channels == 1 || shape.channels == 3)
    return {{shape.width, shape.height, 1, shape.type}, shape.bytes()};
  throw Error("Greyscale needs an RGB or grey image, and this one has " + std::to_string(shape.channels) +
                  " channels",
              "Put the step colours before it, or leave it off to keep the channels apart.");
}

void Grey::bind(Sheet& sheet) {
  if (sheet.shape.channels != 3) return;
  if (sheet.unrounded) sheet.widen();
  sheet.shape.channels = 1;
  sheet.metadata.icc_profile = grey_profile_for(sheet.metadata.icc_profile);
  sheet.metadata.channels.clear();
  const auto run = [](const PassWork& work) {
    const HeldPlane grey = work.target(work.area, work.channel(0).type, work.destination(0));
    work.run(GreyStep{work.channel(0), work.channel(1), work.channel(2), grey.plane});
    work.layers.channels = {grey};
  };
  sheet.passes.push_back(std::make_shared<const Pass>(Pass{run, {}, sheet.shape}));
}

}  // namespace cairn
