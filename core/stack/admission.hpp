#pragma once

#include "core/prepare/traits.hpp"

namespace cairn {

/// Lets frames into one stack. It gathers the result's metadata from them, and notices where they disagree.
class Admission {
 public:
  /// The result takes its metadata from the reference, if that is admitted, instead of the first frame.
  Admission(Catalog& catalog, Diagnostics& diagnostics, FrameKey reference)
      : catalog_(catalog), diagnostics_(diagnostics), reference_key_(std::move(reference)) {}

  /// False if the frame cannot join the ones before it; it is then set aside.
  bool admit(const Frame& frame, const Traits& traits);

  const std::vector<Frame>& frames() const { return frames_; }
  const Metadata& first() const { return *first_; }
  bool has_reference() const { return reference_ != nullptr; }
  const ScaleSurvey& scales() const { return scales_; }
  Metadata result(StackMethod method) const;

 private:
  enum class Mismatch { profile, stack, repeat };

  void warn_once(Mismatch mismatch, const Frame& frame, const std::string& text);

  Catalog& catalog_;
  Diagnostics& diagnostics_;
  FrameKey reference_key_;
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
