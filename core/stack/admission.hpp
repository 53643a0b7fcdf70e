#pragma once

#include "core/prepare/loader.hpp"
#include "core/prepare/traits.hpp"
#include "core/stack/captures.hpp"

namespace cairn {

/// Lets frames into one stack. It gathers the result's metadata from them, and notices where they disagree.
class Admission {
 public:
  /// The result takes its metadata from the reference, if that is admitted, instead of the first frame.
  Admission(Catalog& catalog, Diagnostics& diagnostics, FrameKey reference, bool evens_exposures)
      : catalog_(catalog),
        diagnostics_(diagnostics),
        reference_key_(std::move(reference)),
        captures_(evens_exposures) {}

  /// False if the frame cannot join the ones before it; it is then set aside.
  bool admit(const Frame& frame, const Traits& traits);
  void warn_of_black_borders(const Frame& frame);
  /// As for CaptureSurvey::exposure_of(), once the frames are levelled.
  void describe_scale(std::vector<float> weights, std::optional<double> common_exposure);

  const std::vector<Frame>& frames() const { return frames_; }
  const Metadata& first() const { return *first_; }
  bool has_reference() const { return reference_ != nullptr; }
  const ScaleSurvey& scales() const { return scales_; }
  Metadata result(StackMethod method) const;
  /// Makes the exposure, the dates and the names in one frame's header true of the stack.
  void correct_header(StackMethod method, Metadata& metadata) const;

 private:
  enum class Mismatch { profile, stack, repeat, borders };

  void warn_once(Mismatch mismatch, const Frame& frame, const std::string& text);

  Catalog& catalog_;
  Diagnostics& diagnostics_;
  FrameKey reference_key_;
  CaptureSurvey captures_;
  std::vector<float> weights_;
  std::optional<double> common_exposure_;
  std::shared_ptr<const Metadata> reference_;
  std::shared_ptr<const Metadata> first_;
  std::vector<Frame> frames_;
  std::int64_t exposures_ = 0;
  double exposure_seconds_ = 0;
  ScaleSurvey scales_;
  std::set<FrameKey> seen_;
  std::set<Mismatch> told_;
};

}  // namespace cairn
