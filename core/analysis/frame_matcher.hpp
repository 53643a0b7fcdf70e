#pragma once

#include "core/align/align.hpp"
#include "core/analysis/survey.hpp"

namespace cairn {

/// Matches the frames of a stack with one reference. Any number of threads may share it.
class FrameMatcher {
 public:
  FrameMatcher(const Survey& survey, const Frame& reference, Alignment method, std::size_t frames)
      : reference_(survey.loader.sketch(reference, method)), method_(method), stop_(survey.runtime.stop()) {
    // A long run that is to be bent needs no exact transforms, which take most of the time.
    constexpr std::size_t kLongRun = 24;
    if (survey.goes_on_locally && frames > kLongRun && !reference_->lone_body && method != Alignment::stars)
      loosely_.emplace(*reference_);
  }

  const align::Sketch& reference() const { return *reference_; }
  bool is_loose() const { return loosely_.has_value(); }

  align::Match match(const align::Sketch& frame) const {
    const std::optional<align::Match> loose = loosely_ ? loosely_->match(frame) : std::nullopt;
    return loose ? *loose : align::match_frames(*reference_, frame, method_, stop_);
  }

 private:
  std::shared_ptr<const align::Sketch> reference_;
  Alignment method_;
  std::stop_token stop_;
  std::optional<align::LooseMatcher> loosely_;
};

}  // namespace cairn
