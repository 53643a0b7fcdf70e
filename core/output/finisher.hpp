#pragma once

#include "core/recipe/inputs.hpp"
#include "core/runtime/runtime.hpp"
#include "core/stack/depth.hpp"

namespace cairn {

/// The depth to save at, given what the job would keep if the format allowed. Throws UsageError for a name or
/// a depth that Cairn cannot write.
SampleType saved_depth(const Output& output, SampleType gained);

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
      : runtime_(runtime), edits_(edits), output_(output), saved_(saved), keeps_numbers_(keeps_numbers) {}

  SampleType depth() const { return saved_; }

  /// Whether a tone curve comes last. The image must then keep its full depth until it does.
  bool applies_curve(const Metadata& metadata) const;

  /// Pages share one stretch, so that they stay comparable; if there is to be one, this looks at them all.
  void measure_pages(std::int64_t pages, const FrameSource& page);

  /// A float image knows its full scale.
  std::shared_ptr<const Image> finish(std::shared_ptr<const Image> image);

 private:
  std::shared_ptr<const Image> finished(std::shared_ptr<const Image> image, bool stretch);
  std::shared_ptr<const Image> unstretched(std::shared_ptr<const Image> image);
  bool may_stretch_dark() const;
  std::shared_ptr<Image> edited(const Image& image);
  void warn_if_dark(const Image& image);

  Runtime& runtime_;
  std::span<const Edit> edits_;
  const Output& output_;
  SampleType saved_;
  bool keeps_numbers_;
  std::optional<ToneCurve> stretch_;
  /// What Output::stretch_if_dark came to, for all pages alike.
  std::optional<bool> dark_;
};

}  // namespace cairn
