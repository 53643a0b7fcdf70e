#pragma once

#include "core/catalog/decoder.hpp"
#include "core/prepare/cache.hpp"
#include "core/prepare/master_sets.hpp"

namespace cairn {

/// Which frames go into one stack, and how they look once prepared.
struct Plan {
  /// In input order, without those that were set aside or are not among the best.
  std::vector<Frame> frames;
  /// The frame whose geometry, level and metadata the result takes. It need not be among `frames`.
  Frame reference;
  /// Of every prepared frame: the catalog's size, and float if any frame is calibrated or warped.
  Shape shape;
  /// The part of the prepared frames that the result keeps.
  Rect area = {};
  /// Whether preparing changes no sample, so that the files' own may stand in.
  bool as_stored = true;
  /// Set if the frames are aligned to one of another filter. That gives the geometry, in place of the
  /// reference.
  std::optional<Frame> grid = {};
};

/// Takes a catalog's frames from their files to what is integrated: calibrated, developed and warped.
class Loader {
 public:
  /// It may move from the image.
  using Use = std::function<void(const Frame&, Image&)>;

  Loader(Runtime& runtime, Catalog& catalog, Debayer way)
      : debayer(way), runtime_(runtime), catalog_(catalog) {}

  /// Not warped. A calibrated frame is float, with its full scale recorded. Any thread may call it, and the
  /// next. Both throw FileError.
  Image read(const Frame& frame, const Warn& warn);
  /// The frame is kept for its next use if there is room, and so is a sketch that is `for_aligning`.
  std::shared_ptr<const align::Sketch> sketch(const Frame& frame, bool for_aligning);
  void keep_only(std::span<const Frame> frames) { cache_.keep_only(frames); }

  /// Prepares these frames of the plan on all threads, as many at once as the budget allows, and hands them
  /// over in order, uncropped. Bad ones are set aside.
  void stream(const Plan& plan, std::span<const Frame> frames, Backend& backend, const Budget& budget,
              const Use& use);

  const Debayer debayer;
  /// RAW frames are developed as this one is; by default each by its own settings.
  Metadata leader;
  /// As Recipe::ignore_borders.
  bool ignores_borders = false;
  /// Null for no calibration.
  std::shared_ptr<const MasterSets> masters;

 private:
  Runtime& runtime_;
  Catalog& catalog_;
  Decoder decoder_;
  DecodeCache cache_;
};

}  // namespace cairn
