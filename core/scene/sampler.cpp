#include "core/scene/sampler.hpp"

#include "core/scene/tint.hpp"

namespace cairn {
namespace scene {

Sampler::Sampler(const Recipe& recipe, const JobContext& context)
    : debayer_(recipe.debayer), silent_{context.devices, context.device, context.stop} {
  try {
    catalog_.sort_into_stacks(catalog_.list(recipe, runtime_), recipe, runtime_.diagnostics);
  } catch (const Error&) {
    catalog_ = Catalog(true);
  }
}

void Sampler::visit(std::span<const Frame> frames, const std::function<InTurn(const Frame&, Image&)>& use) {
  const std::int64_t room = runtime_.budget.room_for(2 * catalog_.shape.bytes());
  catalog_.for_each(frames, runtime_, room, [&](const Frame& frame, const Warn& warn) {
    Image image = decoder_.decode(frame, warn, runtime_.stop());
    return use(frame, image);
  });
}

align::Sketch Sampler::sketch_of(Image frame) const {
  frame.metadata.mosaic = mosaic_of(frame.shape(), frame.metadata, debayer_);
  if (frame.metadata.mosaic) remove_tint(frame, runtime_.stop());
  return align::sketch_frame(frame, runtime_.stop());
}

std::size_t Sampler::digest_of(const Image& frame) const {
  constexpr std::int64_t kBytesAtOnce = 16 << 20;
  std::size_t digest = 0;
  const auto add = [&](const std::byte* bytes, std::int64_t count) {
    const std::string_view all(reinterpret_cast<const char*>(bytes), count);
    for (std::int64_t first = 0; first < count; first += kBytesAtOnce) {
      throw_if_cancelled(runtime_.stop());
      digest = 31 * digest + std::hash<std::string_view>()(all.substr(first, kBytesAtOnce));
    }
  };
  add(frame.bytes(), frame.shape().bytes());
  if (frame.has_alpha()) add(frame.alpha_bytes(), frame.shape().plane_bytes());
  return digest;
}

}  // namespace scene

SceneReading recognise_scene(const Recipe& recipe, const JobContext& context) {
  scene::Sampler sampler(recipe, context);
  return scene::recognise(recipe, sampler);
}

std::vector<UnfitFrame> screen_frames(const Recipe& recipe, const JobContext& context) {
  scene::Sampler sampler(recipe, context);
  return scene::screen(recipe, sampler, context);
}

void look_at_frames(Recipe& recipe, const JobContext& context,
                    const std::function<void(SceneReading)>& decide) {
  scene::Sampler sampler(recipe, context);
  decide(scene::recognise(recipe, sampler));
  set_aside(recipe, scene::screen(recipe, sampler, context));
}

}  // namespace cairn
