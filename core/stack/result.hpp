#pragma once

#include "core/stack/depth.hpp"
#include "core/stack/integration.hpp"

// From combined samples to an image with a depth, a full scale and metadata.

namespace cairn {

/// The depth that keeps what the method gains from frames of this type.
inline SampleType gained_depth(StackMethod method, SampleType frames) {
  return std::max(frames, about(method).depth);
}

/// That depth, except that a single frame keeps its own, and that most steps take floats.
std::function<StackDepth(const Admission&)> viewing_depth(const Recipe& recipe);

/// What one stack's result is to be, once its frames are known.
class ResultLayout {
 public:
  /// Throws if no frame was admitted.
  ResultLayout(const Integration& work, const Admission& admission);

  const Rescale& rescale() const { return change_.rescale; }
  Shape shape() const {
    return {work_.plan.area.width, work_.plan.area.height, work_.plan.shape.channels, change_.type};
  }
  const Metadata& metadata() const { return metadata_; }
  /// Its samples are yet to be written.
  Integrated blank() const;
  /// From the plan's area of an uncropped float image.
  Integrated converted(const Image& floats) const;
  /// With these samples, which are of its depth.
  Integrated holding(Image image) const;
  /// For a float result that has its own metadata and size.
  Image at_depth(Image floats) const;
  void warn_of(const Tally<std::int64_t>& tally) const;

 private:
  const Integration& work_;
  const Admission& admission_;
  double full_scale_ = 1;
  DepthChange change_;
  Metadata metadata_;
};

Diagnostic clipping(std::int64_t samples, SampleType type);

/// A copy of part of an image, without metadata or alpha.
Image cut_out(const Image& image, const Rect& area);

/// 16-bit shares of rejected frames at 8 bits, rounded up so that a single frame still shows.
Image narrowed_shares(const Image& shares);

}  // namespace cairn
