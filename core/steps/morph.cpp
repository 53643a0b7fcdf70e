#include "core/steps/morph.hpp"

#include "core/ops/footprint_plan.hpp"
#include "core/steps/sheet.hpp"

namespace cairn {

std::vector<Morph> Morph::kinds() {
  std::vector<Morph> all;
  for (const MorphOp one : every<MorphOp>()) all.push_back({one});
  return all;
}

Effect Morph::effect(const Shape& shape) const {
  const std::int64_t bytes = shape.bytes() * (op == MorphOp::erode || op == MorphOp::dilate ? 1 : 2);
  if (is_solid(footprint)) {
    if (radius > kMaxSolidRadius)
      throw UsageError("the radius is out of range",
                       "In three dimensions, use 0 to " + std::to_string(kMaxSolidRadius) + ".");
    return {shape, bytes * (radius + 2), bytes * radius * (footprint == Footprint::cube ? 2 : 3 * radius)};
  }
  const FootprintPlan plan = plan_footprint(footprint, radius);
  Effect all{shape, bytes * ((plan.box > 0 ? 2 : 0) + std::ssize(plan.passes))};
  for (const std::vector<Tap>& taps : plan.passes) all.bytes_tapped += bytes * std::ssize(taps);
  return all;
}

void Morph::check(const Metadata& metadata, std::int64_t slices) const {
  if (is_solid(footprint) && slices == 1)
    throw Error("it works through a file's slices, and here there is only one", "Use a disc or a square.");
  const PixelSize size = metadata.pixel_size.value_or(PixelSize());
  if (footprint == Footprint::sphere && !(size.width > 0 && size.depth > 0))
    throw Error("the file does not say how far apart its pixels and slices are", "Use a ball.");
}

void Morph::bind(Sheet& sheet) const {
  sheet.passes.push_back(std::make_shared<const Pass>(morphology_pass(sheet.shape, op, footprint, radius)));
}

void Morph::apply(Volume& volume) const {
  const Metadata& metadata = volume.slices.front()->metadata;
  check(metadata, std::ssize(volume.slices));
  const double spacing =
      footprint == Footprint::sphere ? metadata.pixel_size->depth / metadata.pixel_size->width : 1;
  volume.slices = morph_volume(volume.backend, volume.slices, op,
                               {footprint == Footprint::cube, radius, spacing}, volume.stop);
}

}  // namespace cairn
