#pragma once

#include "core/io/writer.hpp"
#include "core/steps/edit.hpp"
#include "core/steps/gauge.hpp"

namespace cairn {

/// Runs work on some back end, perhaps twice.
using OnDevice = std::function<void(const std::function<void(Backend&)>&)>;

/// A page, with the work that needs whole images done, and the rest ready to be done in tiles.
struct StagedPage {
  std::shared_ptr<const Image> image;
  Sheet sheet;
  /// The edits that the sheet's passes stand for.
  std::vector<Edit> edits;
  /// Measures `image`.
  std::shared_ptr<Gauge> gauge;
  /// What the last step levels among the edits starts from.
  std::optional<Sheet> before_levels = {};
};

/// The pages of one file on their way through edits. They share what is measured, on the middle slice of the
/// first time point, so that they stay comparable. Work is kept for as long as the edits before it stay the
/// same. One thread may use it at a time.
class Series {
 public:
  Series(const Axes& axes, FrameSource pages, Tones tones = Tones::kept);
  /// Of one image, which must outlive it.
  explicit Series(const Image& image);
  ~Series();

  std::int64_t lead() const { return axes_.slices / 2; }
  /// Throws as check_edits() does, and Cancelled.
  StagedPage stage(std::int64_t page, std::span<const Edit> edits, const OnDevice& device,
                   const std::stop_token& stop);

 private:
  class Page;
  struct Call {
    bool unrounded = false;
    OnDevice device;
    std::stop_token stop;
  };

  StagedPage stage(std::int64_t page, std::span<const Edit> edits, const Call& call);
  Page& open(std::int64_t page);
  const Sheet& sheet_of(std::int64_t page, std::span<const Edit> edits);
  std::shared_ptr<const Image> after_whole_step(std::int64_t page);

  Axes axes_;
  FrameSource pages_;
  Tones tones_;
  Call call_;
  std::unique_ptr<Page> lead_;
  std::unique_ptr<Page> other_;

  /// Up to and with the first step that needs whole images; then the pages that it last made, and the series
  /// that goes on from them.
  std::vector<Edit> done_;
  std::int64_t first_made_ = 0;
  Slices made_;
  std::unique_ptr<Series> rest_;
};

bool removes_background(std::span<const Edit> edits);
/// The stretch for an image with these levels, once it has been through edits that keep its tones.
ToneCurve stretch_after(std::span<const Edit> edits, const Levels& levels);
/// The automatic stretch for a page as it is edited. Where the edits keep the levels it goes by `unedited`,
/// so that the picture holds steady while they are tuned.
ToneCurve stretch_for(const StagedPage& page, const Levels& unedited);
/// The same for showing it as it is.
ToneCurve plain_curve_for(const StagedPage& page);

/// The edited image, with its metadata.
Image apply_edits(Backend& backend, const Image& image, std::span<const Edit> edits,
                  const std::stop_token& stop = {});

}  // namespace cairn
