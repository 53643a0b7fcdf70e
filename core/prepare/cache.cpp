#include "core/prepare/cache.hpp"

#include <utility>

namespace cairn {

void FrameCache::keep(const Frame& frame, Decoded decoded, const Budget& budget) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t bytes = decoded.image.shape().bytes();
  if (budget.holds(shelf.bytes_in_memory() + decoded_bytes_ + bytes) &&
      decoded_.try_emplace(frame, frame.stamp, std::move(decoded)).second)
    decoded_bytes_ += bytes;
}

std::optional<Decoded> FrameCache::take_decoded(const Frame& frame) {
  const std::scoped_lock lock(mutex_);
  auto kept = decoded_.extract(frame);
  if (!kept) return std::nullopt;
  auto& [stamp, decoded] = kept.mapped();
  decoded_bytes_ -= decoded.image.shape().bytes();
  return stamp == frame.stamp ? std::optional(std::move(decoded)) : std::nullopt;
}

FrameCache::Entry& FrameCache::entry_of(const Frame& frame) {
  Entry& entry = entries_[frame];
  if (entry.stamp == frame.stamp) return entry;
  if (entry.sketch) sketch_bytes_ -= entry.sketch->bytes();
  return entry = {frame.stamp, nullptr, nullptr};
}

void FrameCache::keep(const Frame& frame, std::shared_ptr<const Loaded> loaded) {
  const std::scoped_lock lock(mutex_);
  entry_of(frame).loaded = std::move(loaded);
}

std::shared_ptr<const Loaded> FrameCache::loaded(const Frame& frame) {
  const std::scoped_lock lock(mutex_);
  return entry_of(frame).loaded;
}

void FrameCache::keep(const Frame& frame, std::shared_ptr<const align::Sketch> sketch, const Budget& budget) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entry_of(frame);
  const std::int64_t bytes = sketch_bytes_ + sketch->bytes() - (entry.sketch ? entry.sketch->bytes() : 0);
  if (!budget.holds(bytes)) return;
  sketch_bytes_ = bytes;
  entry.sketch = std::move(sketch);
}

std::shared_ptr<const align::Sketch> FrameCache::sketch(const Frame& frame) {
  const std::scoped_lock lock(mutex_);
  return entry_of(frame).sketch;
}

void FrameCache::forget_sketch(const Frame& frame) {
  const std::scoped_lock lock(mutex_);
  if (const auto kept = std::exchange(entry_of(frame).sketch, nullptr)) sketch_bytes_ -= kept->bytes();
}

std::int64_t FrameCache::bytes() {
  const std::scoped_lock lock(mutex_);
  return shelf.bytes_in_memory() + decoded_bytes_ + sketch_bytes_;
}

void FrameCache::keep_only(std::span<const Frame> frames) {
  const std::scoped_lock lock(mutex_);
  std::map<FrameKey, Entry> before = std::exchange(entries_, {});
  for (const Frame& frame : frames) entries_.insert(before.extract(frame));
  for (auto& [key, entry] : entries_) entry.sketch.reset();
  decoded_.clear();
  decoded_bytes_ = sketch_bytes_ = 0;
}

void FrameCache::forget_developed() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
  sketch_bytes_ = 0;
  shelf.forget_scratch();
}

}  // namespace cairn
