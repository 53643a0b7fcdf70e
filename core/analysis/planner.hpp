#pragma once

#include "core/prepare/loader.hpp"

namespace cairn {

class DecodeCache;

/// Which frames go into one stack, and how they look once prepared.
struct Plan {
  /// In input order, without those that were set aside or are not among the best.
  std::vector<Frame> frames;
  /// The frame whose geometry, level and metadata the result takes. It need not be among `frames`, nor even
  /// in the batch: it then has no entry in the report (see kNotReported), though stream() still takes it.
  Frame reference;
  /// Of every prepared frame: the batch's size, and float if any frame is calibrated or warped.
  Shape shape;
  /// The part of the prepared frames that the result keeps.
  Rect area;
  /// Whether preparing changes no sample, so that the files' own may stand in.
  bool as_stored = true;
};

/// Takes frames from their files to what is combined: calibrated, developed and aligned.
class Planner {
 public:
  /// It may move from the image.
  using Use = std::function<void(const Frame&, Image&)>;

  Planner(JobLog& log, const Catalog& batch);
  ~Planner();

  Loader& reader() { return reader_; }

  /// Picks the reference, and works out the quality and transforms that the recipe needs and the report's
  /// findings lack. It reads no frame if they lack nothing.
  Plan plan(const std::vector<Frame>& frames);

  /// Hands over these frames of the plan, uncropped and of the plan's shape, as Loader::stream() does.
  /// A float frame made from integers records their full scale.
  void stream(const Plan& plan, std::span<const Frame> frames, Backend& backend, std::int64_t spare_bytes,
              const Use& use);

 private:
  /// The plan's frames and reference.
  Plan select(const std::vector<Frame>& frames);
  std::optional<Frame> known_reference(const std::vector<Frame>& frames);
  /// Returns the reference, which it chooses if there is none yet.
  Frame align(const std::vector<Frame>& frames, const std::optional<Frame>& reference);
  /// Reports what was found, and leaves out the worst frames and those that cannot be aligned.
  std::vector<Frame> keep_usable(const std::vector<Frame>& frames);
  /// Nothing for a frame that is used as it is.
  std::optional<Transform> movement(const Frame& frame) const;
  Rect common_area(std::span<const Frame> frames) const;

  JobLog& log_;
  const Catalog& batch_;
  Loader reader_;
  std::unique_ptr<DecodeCache> supply_;
  /// The first entry of each stack that has been through keep_usable().
  std::set<std::size_t> selected_;
  std::optional<Rect> shared_area_;
};

}  // namespace cairn
