#pragma once

#include "core/align/sketch.hpp"
#include "core/catalog/catalog.hpp"

namespace cairn {

/// Decoded frames and their sketches, kept for their next use as far as a budget allows. Any thread may call
/// it.
class DecodeCache {
 public:
  void keep(const FrameKey& frame, Image image, const Budget& budget);
  void keep(const FrameKey& frame, const std::shared_ptr<const align::Sketch>& sketch, const Budget& budget);
  /// The frame is then no longer kept.
  std::optional<Image> take(const FrameKey& frame);
  /// Null if it is not kept.
  std::shared_ptr<const align::Sketch> sketch(const FrameKey& frame);
  std::int64_t bytes();
  /// Lets go of every sketch, and of all frames but these.
  void keep_only(std::span<const Frame> frames);

 private:
  std::mutex mutex_;
  std::map<FrameKey, Image> images_;
  std::map<FrameKey, std::shared_ptr<const align::Sketch>> sketches_;
  std::int64_t image_bytes_ = 0;
  std::int64_t sketch_bytes_ = 0;
};

}  // namespace cairn
