#pragma once

#include "core/align/sketch.hpp"
#include "core/prepare/loader.hpp"
#include "core/runtime/workers.hpp"

namespace cairn {

/// Frames and their sketches, kept for their next use as far as the memory budget allows. Any thread may call
/// it. Reading throws FileError.
class DecodeCache {
 public:
  DecodeCache(JobLog& log, Loader& reader, const Shape& shape);

  std::shared_ptr<const align::Sketch> sketch(const Frame& frame);
  /// The frame as Loader::read() gives it. It is no longer kept.
  Image take(const Frame& frame, const Warn& warn);

  /// How many frames there is room to work on at once.
  std::int64_t room() const;
  std::int64_t bytes_kept();
  /// Lets go of every sketch, and of all frames but these.
  void keep_only(std::span<const Frame> frames);

 private:
  JobLog& log_;
  Loader& reader_;
  Shape shape_;
  std::int64_t limit_;
  std::mutex mutex_;
  std::map<FrameKey, Image> images_;
  std::map<FrameKey, std::shared_ptr<const align::Sketch>> sketches_;
  std::int64_t image_bytes_ = 0;
  std::int64_t sketch_bytes_ = 0;
};

}  // namespace cairn
