#include "core/scene/sampler.hpp"

#include "core/scene/tint.hpp"

namespace cairn {
namespace scene {

Sampler::Sampler(const Recipe& recipe, const JobContext& context, FrameCache* cache)
    : debayer_(recipe.debayer), cache_(cache), silent_{context.devices, context.device, context.stop} {
  try {
    catalog_.sort_into_stacks(catalog_.list(recipe, runtime_), recipe, runtime_.diagnostics);
  } catch (const Error&) {
    catalog_ = Catalog(true);
  }
}

void Sampler::visit(std::span<const Frame> frames, const std::function<InTurn(const Frame&, Image&)>& use) {
  const std::int64_t room = runtime_.budget.room_for(2 * catalog_.shape.bytes());
  catalog_.for_each(frames, runtime_, room, [&](const Frame& frame, const Warn& /*warn*/) {
    Decoded decoded = decoder_.decode(frame, cache_ != nullptr, runtime_.stop());
    if (cache_ != nullptr && !decoded.place)
      cache_->keep(frame, {decoded.image.clone(), {}, decoded.warnings},
                   runtime_.budget.for_cache(catalog_.shape));
    return use(frame, decoded.image);
  });
}

align::Sketch Sampler::sketch_of(Image frame) const {
  frame.metadata.mosaic = mosaic_of(frame.shape(), frame.metadata, debayer_);
  if (frame.metadata.mosaic) remove_tint(frame, runtime_.stop());
  return align::sketch_frame(frame, runtime_.stop());
}

std::size_t digest_of(const Image& frame, int step, const std::stop_token& stop) {
  const std::int64_t row_bytes = byte_count(frame.width(), frame.type());
  std::size_t digest = 0;
  const auto add = [&](const std::byte* bytes, std::int64_t rows) {
    for (std::int64_t row = 0; row < rows; row += step) {
      throw_if_cancelled(stop);
      const std::string_view samples(reinterpret_cast<const char*>(bytes + row * row_bytes), row_bytes);
      digest = 31 * digest + std::hash<std::string_view>()(samples);
    }
  };
  add(frame.bytes(), frame.height() * frame.channels());
  if (frame.has_alpha()) add(frame.alpha_bytes(), frame.height());
  return digest;
}

}  // namespace scene

SceneReading recognise_scene(const Recipe& recipe, const JobContext& context) {
  scene::Sampler sampler(recipe, context);
  return scene::recognise(recipe, sampler);
}

}  // namespace cairn
