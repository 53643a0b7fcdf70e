#pragma once

#include "core/align/sketch.hpp"
#include "core/prepare/cache.hpp"
#include "core/scene/scene.hpp"

namespace cairn::scene {

/// A recipe's ticked frames, as the pipeline would sort them, to be looked at without a word to the user: the
/// job that follows gives the warnings.
class Sampler {
 public:
  /// Frames that took decoding go to the cache, if there is one.
  Sampler(const Recipe& recipe, const JobContext& context, FrameCache* cache = nullptr);

  /// It has no stacks if there is nothing to stack, or too much.
  const Catalog& catalog() const { return catalog_; }
  const Workers& workers() const { return runtime_.workers; }

  /// Gives `use` each frame as it is stored, on the thread that read it. Unreadable ones are set aside.
  void visit(std::span<const Frame> frames, const std::function<InTurn(const Frame&, Image&)>& use);
  /// A colour sensor's mosaic is sketched without its tint, which spares demosaicing it.
  align::Sketch sketch_of(Image frame) const;

 private:
  Debayer debayer_;
  FrameCache* cache_;
  JobContext silent_;
  Runtime runtime_{silent_};
  Catalog catalog_{true};
  Decoder decoder_;
};

/// Equal for equal pixels in every `step`th row. It is not to be stored.
std::size_t digest_of(const Image& frame, int step, const std::stop_token& stop);

SceneReading recognise(const Recipe& recipe, Sampler& sampler);

}  // namespace cairn::scene
