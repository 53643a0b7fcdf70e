#pragma once

#include "core/recipe/inputs.hpp"
#include "core/runtime/runtime.hpp"
#include "core/stack/depth.hpp"
#include "core/steps/series.hpp"

namespace cairn {

/// The depth to save at, given what the job would keep if the format allowed. Throws UsageError for a name or
/// a depth that Cairn cannot write.
SampleType saved_depth(const Output& output, SampleType gained);

/// Those of the file, for a result with these. Throws Error if it lacks the page that the output asks for.
Axes saved_axes(const Output& output, const Axes& axes);

/// Makes a folder for results, and its parents. Throws FileError, with the remedy.
void make_folder(const std::filesystem::path& folder, const std::string& remedy = {});

/// Levels for one curve that cuts off no image's shadows or highlights.
Levels spanning(std::vector<Levels> images);

/// Takes images through their edits to the depth of one file, and warns about what that loses.
class Finisher {
 public:
  /// A sum `keeps_numbers` at any depth.
  Finisher(Runtime& runtime, std::span<const Edit> edits, const Output& output, SampleType saved,
           bool keeps_numbers = false)
      : runtime_(runtime),
        edits_(keeps_released_bits(edits) ? edits : edits.first(0)),
        steps_(edits.subspan(edits_.size())),
        output_(output),
        saved_(saved),
        keeps_numbers_(keeps_numbers) {}

  SampleType depth() const { return saved_; }

  /// Whether a tone curve comes last. The image must then keep its full depth until it does.
  bool applies_curve(const Metadata& metadata) const;

  /// Whether the steps want the unrounded result.
  bool takes_floats() const { return !steps_.empty(); }

  /// Pages share one stretch, so that they stay comparable; if there is to be one, this looks at them. A
  /// float page knows its full scale.
  void open(const Axes& axes, FrameSource pages);
  std::shared_ptr<const Image> finish(std::int64_t page);

 private:
  StagedPage stage(std::int64_t page);
  std::shared_ptr<const Image> through_steps(std::int64_t page);
  void warn_of_clipping(const Converted& converted);
  std::shared_ptr<const Image> finished(std::shared_ptr<const Image> image, bool stretch);
  std::shared_ptr<const Image> unstretched(std::shared_ptr<const Image> image);
  bool may_stretch_dark() const;
  std::shared_ptr<Image> edited(const Image& image);
  void warn_if_dark(const Image& image);

  Runtime& runtime_;
  /// One of these is empty. Edits are applied at the saved depth, and steps before it.
  std::span<const Edit> edits_;
  std::span<const Edit> steps_;
  const Output& output_;
  SampleType saved_;
  bool keeps_numbers_;
  FrameSource pages_;
  bool one_page_ = true;
  std::optional<Series> series_;
  /// The steps have made the picture fit to look at, so it is not stretched again.
  bool toned_ = false;
  std::optional<ToneCurve> stretch_;
  /// What Output::stretch_if_dark came to, for all pages alike.
  std::optional<bool> dark_;
};

}  // namespace cairn
