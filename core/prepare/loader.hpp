#pragma once

#include "core/prepare/cache.hpp"
#include "core/prepare/job_developer.hpp"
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
  /// As Metadata::covered, before any crop.
  std::optional<Rect> covered = {};
  /// For a nightscape, with a node for each pixel.
  Shared<Stencil> sky = {};
};

/// Takes a catalog's frames from their files to what is integrated: calibrated, developed and warped.
class Loader {
 public:
  /// It may move from the image.
  using Use = std::function<void(const Frame&, Image&)>;

  /// A loaded frame, with its stored samples if they were read just now. They stay in memory while this
  /// lives.
  struct Opened {
    std::shared_ptr<const Loaded> loaded;
    std::shared_ptr<const Image> stored = nullptr;
    /// Set if it was decoded just now, and is not kept.
    std::shared_ptr<Image> decoded = nullptr;
  };
  /// What becomes of a frame's samples after this use.
  enum class Keep { no, if_there_is_room, always };

  Loader(Runtime& runtime, Catalog& catalog, FrameCache& kept, Debayer way)
      : debayer(way), cache(kept), developer(runtime.device), runtime_(runtime), catalog_(catalog) {}

  // Any thread may call these. They throw FileError.

  /// Decodes the frame only if it is not kept.
  Opened open(const Frame& frame, const Warn& warn, Keep keep, bool with_saturation);
  /// Not warped. A calibrated frame is float, with its full scale recorded.
  Image read(const Frame& frame, const Warn& warn);
  /// Enough of the frame for aligning it in that way, or for its quality. Unless that is all, the sketch is
  /// kept for its next use if there is room.
  std::shared_ptr<const align::Sketch> sketch(const Frame& frame, Alignment use);
  std::shared_ptr<const align::Sketch> sketch(const Frame& frame, const Opened& opened, Alignment use);
  /// As a sketch's finest level, and at the frame's own size. Both are in the frame's units.
  align::Level luminance(const Frame& frame, const Warn& warn);
  align::Raster full_luminance(const Frame& frame, const Warn& warn);

  /// Plans for `count` of these frames to be held within the budget, and claims scratch space for those that
  /// fit neither there nor in their files. Throws NoScratchSpace.
  void make_room(std::span<const Frame> frames, std::int64_t count, const Budget& budget);
  /// Whether that would take no scratch space.
  bool can_hold(std::span<const Frame> frames, const Budget& budget);
  /// How many frames may be open at once, each with this many bytes more.
  std::int64_t room_for_opening(std::int64_t beside);
  /// What the masters and the cache leave of a budget.
  Budget left_of(const Budget& budget) const {
    return budget.less(cache.bytes() + (masters ? masters->bytes() : 0));
  }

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
  FrameCache& cache;
  JobDeveloper developer;

 private:
  /// Of a typical frame.
  struct Storage {
    std::int64_t bytes = 0;
    bool in_file = false;
  };

  const Storage& storage();
  Opened load(const Frame& frame, Keep keep, bool with_saturation);
  /// In float, with its full scale and saturation recorded.
  Image read_moved(const Frame& frame, const Warn& warn, Developer& on);

  Runtime& runtime_;
  Catalog& catalog_;
  Decoder decoder_;
  std::optional<Storage> storage_;
  /// Every frame that is opened will be held.
  bool holds_all_ = false;
};

/// Nothing for a frame that is used as it lies.
std::optional<WarpPlan> warp_of(const Frame& frame);
Preparation preparation_of(std::shared_ptr<const Undeveloped> undeveloped, const Frame& frame);

/// The full scale of those float frames that record none, from a pass over all of them.
double guess_full_scale(std::span<const Frame> frames, Catalog& catalog, Loader& loader, Runtime& runtime);

}  // namespace cairn
