#pragma once

#include "core/engine/frame_stream.hpp"

namespace cairn {

/// Which frames go into one stack, and how they look once prepared.
struct StackPlan {
  /// In input order, without those that were set aside or are not among the best.
  std::vector<FrameRef> frames;
  /// The frame whose geometry, level and metadata the result takes. It need not be among `frames`.
  FrameRef reference;
  /// Of every prepared frame: the batch's size, and float if any frame is calibrated or warped.
  Shape shape;
  /// The part of the prepared frames that the result keeps.
  Rect area;
  /// Whether preparing changes no sample, so that the files' own may stand in.
  bool as_stored = true;
};

/// Takes frames from their files to what is combined: calibrated, developed and aligned.
class FramePreparer {
 public:
  using Use = std::function<void(const FrameRef&, const Image&)>;

  FramePreparer(JobLog& log, const Batch& batch);

  FrameReader& reader() { return reader_; }

  /// Picks the reference, and works out the quality and transforms that the recipe needs and the report's
  /// findings lack. It reads no frame if they lack nothing.
  StackPlan plan(const std::vector<FrameRef>& frames);

  /// Hands over these frames of the plan, uncropped and of the plan's shape, as FrameReader::stream() does.
  /// A float frame made from integers records their full scale.
  void stream(const StackPlan& plan, std::span<const FrameRef> frames, Backend& backend,
              std::int64_t spare_bytes, const Use& use);

 private:
  JobLog& log_;
  const Batch& batch_;
  FrameReader reader_;
};

}  // namespace cairn
