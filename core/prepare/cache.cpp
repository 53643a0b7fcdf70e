#include "core/prepare/cache.hpp"

namespace cairn {
namespace {

/// What stacking itself may need for each sample of a frame: totals, a result and frames on their way.
constexpr std::int64_t kStackingBytes = 32;
/// Two sketches, and what comparing them takes.
constexpr std::int64_t kMatchingBytes = 64 << 20;
/// More sketches than a focus bracket has are rarely asked for twice.
constexpr std::int64_t kMostSketchBytes = 1 << 30;

std::int64_t bytes_of(const Image& image) {
  return image.shape().bytes() + (image.has_alpha() ? image.shape().plane_bytes() : 0);
}

}  // namespace

DecodeCache::DecodeCache(JobLog& log, Loader& reader, const Shape& shape)
    : log_(log),
      reader_(reader),
      shape_(shape),
      limit_(std::max<std::int64_t>(log.resources().memory - kStackingBytes * shape.samples(), 0) / 2) {}

std::shared_ptr<const align::Sketch> DecodeCache::sketch(const Frame& frame) {
  const FrameKey key = key_of(frame);
  if (const std::scoped_lock lock(mutex_); sketches_.contains(key)) return sketches_[key];
  Image image = take(frame, log_.warner());
  if (image.metadata.mosaic && log_.recipe().align != Alignment::none) {
    throw Error("Aligning " + frame.path.string() + " as a mosaic would mix its colours",
                "Leave out --debayer none, so that frames are demosaiced first.");
  }
  auto sketch = std::make_shared<const align::Sketch>(align::sketch_frame(image, log_.stop()));

  const std::scoped_lock lock(mutex_);
  const auto fits = [&](std::int64_t bytes) { return image_bytes_ + sketch_bytes_ + bytes <= limit_; };
  if (const std::int64_t bytes = bytes_of(image);
      fits(bytes) && images_.emplace(key, std::move(image)).second)
    image_bytes_ += bytes;
  // A sky is matched by its stars, and seldom twice.
  const bool worth_keeping =
      log_.recipe().align != Alignment::none && (!sketch->is_sky() || sketches_.size() < 5);
  if (worth_keeping && fits(sketch->bytes()) && sketch_bytes_ < kMostSketchBytes &&
      sketches_.emplace(key, sketch).second)
    sketch_bytes_ += sketch->bytes();
  return sketch;
}

Image DecodeCache::take(const Frame& frame, const Warn& warn) {
  if (const std::scoped_lock lock(mutex_); auto kept = images_.extract(key_of(frame))) {
    image_bytes_ -= bytes_of(kept.mapped());
    return std::move(kept.mapped());
  }
  return reader_.read(frame, warn);
}

std::int64_t DecodeCache::room() const {
  const std::int64_t matching = std::min(kMatchingBytes, 20 * shape_.pixels());
  return (log_.resources().memory - limit_) / (2 * shape_.bytes() + matching);
}

std::int64_t DecodeCache::bytes_kept() {
  const std::scoped_lock lock(mutex_);
  return image_bytes_ + sketch_bytes_;
}

void DecodeCache::keep_only(std::span<const Frame> frames) {
  const std::scoped_lock lock(mutex_);
  std::map<FrameKey, Image> wanted;
  image_bytes_ = 0;
  for (const Frame& frame : frames) {
    auto kept = images_.extract(key_of(frame));
    if (!kept) continue;
    image_bytes_ += bytes_of(kept.mapped());
    wanted.insert(std::move(kept));
  }
  images_ = std::move(wanted);
  sketches_.clear();
  sketch_bytes_ = 0;
}

}  // namespace cairn
