#pragma once

#include "core/analysis/planner.hpp"
#include "core/stack/admission.hpp"
#include "core/stack/depth.hpp"

// From combined samples to an image with a depth, a full scale and metadata.

namespace cairn {

/// A stack's sample type, and whether it is divided by its full scale.
struct StackDepth {
  SampleType type = SampleType::u16;
  bool unit_range = false;
};
using ChooseDepth = std::function<StackDepth(const Admission&)>;

/// The depth that keeps what the method gains from frames of this type.
SampleType gained_depth(StackMethod method, SampleType frames);
/// That depth, except that a single frame keeps its own.
ChooseDepth viewing_depth(StackMethod method, SampleType frames);

/// What one stack's result is to be, once its frames are known.
class StackResult {
 public:
  /// `guessed_scale` is the full scale of float frames that record none, if it was guessed from the whole
  /// batch. Throws if no frame was admitted.
  StackResult(JobLog& log, const Catalog& batch, const Plan& plan, const Admission& records,
              const ChooseDepth& choose_depth, std::optional<double> guessed_scale);

  const DepthChange& change() const { return change_; }
  /// Of the frames as they are combined.
  double full_scale() const { return full_scale_; }
  Shape shape() const { return {area_.width, area_.height, channels_, change_.type}; }
  const Metadata& metadata() const { return metadata_; }
  /// With its metadata; the samples are yet to be written.
  Image blank() const;
  /// The plan's area of an uncropped float image, as the result.
  Image converted(const Image& floats) const;
  void warn_of(const Tally<std::int64_t>& tally) const;

 private:
  JobLog& log_;
  Rect area_;
  int channels_;
  double full_scale_ = 1;
  DepthChange change_;
  Metadata metadata_;
};

/// A copy of part of an image, without metadata or alpha.
Image cut_out(const Image& image, const Rect& area);

/// 16-bit shares of rejected frames at 8 bits, rounded up so that a single frame still shows.
Image narrowed_shares(const Image& shares);

}  // namespace cairn
