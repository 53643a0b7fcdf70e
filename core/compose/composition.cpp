#include "core/compose/composition.hpp"

#include <numeric>

#include "core/align/interruptible.hpp"
#include "core/cpu/tile_preparer.hpp"
#include "core/ops/host_planes.hpp"
#include "core/stack/integrate.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

Wishes in_float(bool with_map) {
  return {[](const Admission& /*frames*/) { return StackDepth{SampleType::f32}; }, with_map};
}

Integration wishing(const Integration& work, const Wishes& wishes) {
  return {work.runtime, work.catalog, work.loader, work.plan, work.settings, wishes, work.guessed_scale};
}

}  // namespace

std::optional<std::size_t> Composition::reference() const {
  const auto found = std::ranges::find(frames(), work.plan.reference);
  if (found == frames().end()) return std::nullopt;
  return found - frames().begin();
}

Integrated Composition::plain_stack() const {
  return integrate(wishing(work, in_float(work.wishes.map)), held, levelled);
}

Integrated Composition::holding(Image image) const {
  Integrated result =
      ResultLayout(wishing(work, in_float(false)), levelled.admission).holding(std::move(image));
  result.combination = levelled.combination;
  result.left_out = levelled.left_out;
  return result;
}

Store Composition::restacked(const std::function<void(std::size_t, Preparation&)>& change) const {
  Store store({work.plan.shape.width, work.plan.shape.height, channels(), SampleType::f32});
  for (std::size_t frame = 0; frame < frames().size(); ++frame) {
    Preparation own = preparation(frame);
    own.witnesses.clear();
    change(frame, own);
    store.add(std::move(own));
  }
  store.set_room(held.store.room());
  return store;
}

Image Composition::combined(const FrameSet& set, const Store& noisy, StackMethod method) const {
  const Stopwatch watch(work.runtime.timings, "stack");
  Combination combination = levelled.combination;
  combination.method = method;
  std::iota(combination.frames.begin(), combination.frames.end(), 0);
  if (!has(method, kTakesWeights)) combination.weights.clear();
  if (has(method, kNeedsNoise))
    combination.floors = measure_stack_noise(noisy, combination, work.catalog.shape.type != SampleType::f32,
                                             work.runtime.workers)
                             .floors;
  Image image({area().width, area().height, channels(), SampleType::f32});
  work.runtime.device.run([&](Backend& backend) {
    Combined into{&image};
    backend.start_combiner()->combine(set, combination, area(), into, stop());
  });
  return image;
}

Image Composition::read(Preparation own, const Rect& part) const {
  own.part = {};
  if (own.warp) own.warp = own.warp->with_all_usable();
  own.witnesses.clear();
  Image image({part.width, part.height, channels(), SampleType::f32});
  const Planes all = Planes::packed(image.bytes(), part, channels());
  work.runtime.workers.in_parallel(divide_up(part.height, kCellHeight), [&](std::size_t band) {
    cpu::TilePreparer().prepare(
        own, all.cropped(
                 Rect{part.x, part.y + static_cast<int>(band) * kCellHeight, part.width, kCellHeight}.clipped(
                     part)));
  });
  own.frame->samples->require_unchanged();
  return image;
}

void Composition::each_row(const std::function<void(int)>& work_on) const {
  work.runtime.workers.in_parallel(area().height, [&](std::size_t y) { work_on(static_cast<int>(y)); });
}

align::Raster luminance_of(const Image& image, float instead) {
  align::Raster light = channel_of(image, 0);
  for (int channel = 1; channel < image.channels(); ++channel)
    std::ranges::transform(light.values, image.plane<float>(channel), light.values.begin(), std::plus());
  align::Interruptible::check();
  const float share = 1.0F / static_cast<float>(image.channels());
  for (float& value : light.values) value = is_finite(value) ? value * share : instead;
  return light;
}

align::Raster channel_of(const Image& image, int channel) {
  align::Interruptible::check();
  align::Raster raster(static_cast<int>(image.width()), static_cast<int>(image.height()));
  std::ranges::copy(image.plane<float>(channel), raster.values.begin());
  return raster;
}

}  // namespace cairn
