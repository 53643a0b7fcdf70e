#include "core/prepare/loader.hpp"

#include "core/calibrate/saturation.hpp"
#include "core/prepare/borders.hpp"

namespace cairn {
namespace {

Image warped(Image frame, const std::optional<Transform>& movement, const Shape& shape, Backend& backend,
             const std::stop_token& stop) {
  if (!movement && frame.type() == shape.type) return frame;
  if (!frame.metadata.saturation) frame.metadata.saturation = saturation_of(frame);
  Image result(shape);
  backend.warp(frame, movement.value_or(Transform()), result, stop);
  if (frame.type() != SampleType::f32) frame.metadata.full_scale = opaque_value(frame.type());
  result.metadata = std::move(frame.metadata);
  return result;
}

}  // namespace

Image Loader::read(const Frame& frame, const Warn& warn) {
  if (std::optional<Image> kept = cache_.take(frame)) return std::move(*kept);
  Image image = decoder_.decode(frame, warn, runtime_.stop());
  const SampleType stored = image.type();
  const bool developed = image.metadata.raw || mosaic_of(image.shape(), image.metadata, debayer);
  if (masters || developed) image.metadata.saturation = saturation_of(image);
  if (!developed && has_black_borders(image)) {
    if (ignores_borders) hide_black_borders(image);
    image.metadata.black_borders = !ignores_borders;
  }
  if (masters) image = masters->of(frame).apply(image, frame.path, runtime_.stop());
  image = develop(std::move(image), debayer, leader, runtime_.stop());
  if (const Shape shape{image.width(), image.height(), image.channels(), stored}; shape != frame.shape)
    throw FileError(frame.path, "the file changed while Cairn worked, to " + describe(shape), "Try again.");
  return image;
}

std::shared_ptr<const align::Sketch> Loader::sketch(const Frame& frame, bool for_aligning) {
  if (auto kept = cache_.sketch(frame)) return kept;
  Image image = read(frame, runtime_.diagnostics.warner(Concern::file, frame.path));
  if (image.metadata.mosaic && for_aligning)
    throw Error("Aligning " + frame.path.string() + " as a mosaic would mix its colours", Advice::demosaic);
  auto sketch = std::make_shared<const align::Sketch>(align::sketch_frame(image, runtime_.stop()));
  const Budget budget = runtime_.budget.for_cache(catalog_.shape);
  cache_.keep(frame, std::move(image), budget);
  if (for_aligning) cache_.keep(frame, sketch, budget);
  return sketch;
}

void Loader::stream(const Plan& plan, std::span<const Frame> frames, Backend& backend, const Budget& budget,
                    const Use& use) {
  const std::int64_t room = budget.less(cache_.bytes() + (masters ? masters->bytes() : 0))
                                .room_for(catalog_.shape.bytes() + (plan.as_stored ? 0 : plan.shape.bytes()));
  catalog_.for_each(frames, runtime_, room, [&](const Frame& frame, const Warn& warn) {
    auto image = std::make_shared<Image>(
        warped(read(frame, warn), frame.movement, plan.shape, backend, runtime_.stop()));
    return [&, image] {
      // Moved out, so that it is freed before the next frame's turn.
      Image handed = std::move(*image);
      use(frame, handed);
    };
  });
}

}  // namespace cairn
