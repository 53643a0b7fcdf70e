#include "core/prepare/cache.hpp"

#include <utility>

namespace cairn {
namespace {

/// More sketches than a focus bracket has are rarely asked for twice.
constexpr std::int64_t kMostSketchBytes = 1 << 30;
/// A sky is matched by its stars, and only the candidates for its reference are matched twice.
constexpr std::size_t kMostSkies = 5;

std::int64_t bytes_of(const Image& image) {
  return image.shape().bytes() + (image.has_alpha() ? image.shape().plane_bytes() : 0);
}

}  // namespace

void DecodeCache::keep(const FrameKey& frame, Image image, const Budget& budget) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t bytes = bytes_of(image);
  if (budget.holds(image_bytes_ + sketch_bytes_ + bytes) && images_.emplace(frame, std::move(image)).second)
    image_bytes_ += bytes;
}

void DecodeCache::keep(const FrameKey& frame, const std::shared_ptr<const align::Sketch>& sketch,
                       const Budget& budget) {
  const std::scoped_lock lock(mutex_);
  if ((sketch->is_sky() && sketches_.size() >= kMostSkies) || sketch_bytes_ >= kMostSketchBytes) return;
  if (budget.holds(image_bytes_ + sketch_bytes_ + sketch->bytes()) && sketches_.emplace(frame, sketch).second)
    sketch_bytes_ += sketch->bytes();
}

std::optional<Image> DecodeCache::take(const FrameKey& frame) {
  const std::scoped_lock lock(mutex_);
  auto kept = images_.extract(frame);
  if (!kept) return std::nullopt;
  image_bytes_ -= bytes_of(kept.mapped());
  return std::move(kept.mapped());
}

std::shared_ptr<const align::Sketch> DecodeCache::sketch(const FrameKey& frame) {
  const std::scoped_lock lock(mutex_);
  return sketches_.contains(frame) ? sketches_[frame] : nullptr;
}

std::int64_t DecodeCache::bytes() {
  const std::scoped_lock lock(mutex_);
  return image_bytes_ + sketch_bytes_;
}

void DecodeCache::keep_only(std::span<const Frame> frames) {
  const std::scoped_lock lock(mutex_);
  std::map<FrameKey, Image> before = std::exchange(images_, {});
  for (const Frame& frame : frames) images_.insert(before.extract(frame));
  for (const auto& [key, dropped] : before) image_bytes_ -= bytes_of(dropped);
  sketches_.clear();
  sketch_bytes_ = 0;
}

}  // namespace cairn
