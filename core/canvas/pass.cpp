#include "core/canvas/pass.hpp"

#include <algorithm>

namespace cairn {

HeldPlane PassWork::compute(const formula::Any& formula, const Rect& part, const Plane& place) const {
  HeldPlane result = target(part, SampleType::f32, place);
  run(FormulaStep{formula, result.plane});
  return result;
}

void PassWork::make_channels(std::size_t count,
                             const std::function<formula::Any(std::size_t)>& formula) const {
  std::vector<HeldPlane> made(count);
  for (std::size_t place = 0; place < count; ++place)
    made[place] = compute(formula(place), area, destination(place));
  layers.channels = std::move(made);
}

void PassWork::change_channels(const std::function<formula::Any(const Plane&, std::size_t)>& formula) const {
  for (std::size_t place = 0; place < layers.channels.size(); ++place)
    layers.channels[place] = compute(formula(channel(place), place), area, destination(place));
}

HeldPlane PassWork::bring(std::span<const float> values, const Rect& part) const {
  const Plane host{reinterpret_cast<std::byte*>(const_cast<float*>(values.data())), part.width, part,
                   SampleType::f32};
  if (processor.works_in_host_memory()) return {host};
  HeldPlane copy = pool.acquire(part, SampleType::f32);
  processor.upload(host, copy.plane);
  return copy;
}

Rect bounds_at(const Shape& shape, int scale) {
  return {0, 0, divide_up(static_cast<int>(shape.width), scale),
          divide_up(static_cast<int>(shape.height), scale)};
}

std::vector<Rect> areas_for(const Passes& passes, const Rect& source, const Rect& area, int scale) {
  std::vector<Rect> areas(passes.size() + 1, area);
  for (std::size_t i = passes.size(); i-- > 0;) {
    const Rect image = i == 0 ? source : bounds_at(passes[i - 1]->shape, scale);
    const Rect read = passes[i]->reads ? passes[i]->reads(areas[i + 1], scale) : areas[i + 1];
    // The corner of a turned image reads nothing, but a plane holds a pixel at least.
    const int left = std::clamp(read.x, 0, image.width - 1);
    const int top = std::clamp(read.y, 0, image.height - 1);
    areas[i] = {left, top, std::clamp(read.right(), left + 1, image.width) - left,
                std::clamp(read.bottom(), top + 1, image.height) - top};
  }
  return areas;
}

}  // namespace cairn
