#include "core/stack/admission.hpp"

#include <cmath>

#include "core/io/display_colour.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

std::string describe_pattern(const std::optional<Mosaic>& mosaic) {
  if (!mosaic) return "none";
  if (mosaic->period != 2) return "X-Trans";
  std::string letters;
  for (int i = 0; i < 4; ++i) letters += "RGB"[mosaic->colour_at(i % 2, i / 2)];
  return letters;
}

bool is_stack(const Metadata& metadata) {
  return metadata.frame_count.value_or(1) > 1;
}

}  // namespace

bool Admission::admit(const Frame& frame, const Traits& traits) {
  const Metadata& metadata = *traits.metadata;
  if (frames_.empty()) first_ = traits.metadata;
  const std::string& name = platform::spelling(frame.path);
  const std::string& first_name = platform::spelling((frames_.empty() ? frame : frames_.front()).path);
  if (metadata.mosaic != first_->mosaic) {
    catalog_.set_aside(
        frame.entry,
        {frame.path, "its colour pattern is " + describe_pattern(metadata.mosaic) + ", but that of " +
                         first_name + " is " + describe_pattern(first_->mosaic)},
        diagnostics_);
    catalog_.stop_if_any_is_bad();
    return false;
  }
  if (!same_colour_profile(metadata.icc_profile, first_->icc_profile) || metadata.linear != first_->linear) {
    warn_once(Mismatch::profile, frame,
              "The colour profile of " + name + " differs from that of " + first_name +
                  ", and the result carries only one. Export all frames with one profile.");
  }
  if (is_stack(metadata) != is_stack(*first_)) {
    warn_once(
        Mismatch::stack, frame,
        (is_stack(metadata) ? name : first_name) + " is itself a stack, and was counted as one more frame.");
  }
  if (!seen_.insert({platform::tidy_path(frame.path), frame.page}).second)
    warn_once(Mismatch::repeat, frame, name + " is listed more than once, and counts each time.");
  if (metadata.black_borders) warn_of_black_borders(frame);

  frames_.push_back(frame);
  captures_.add(frame, traits.metadata, diagnostics_);
  exposures_ += metadata.frame_count.value_or(1);
  exposure_seconds_ += metadata.exposure_seconds.value_or(std::nan(""));
  scales_.add(frame, traits);
  if (frame == reference_key_) reference_ = traits.metadata;
  return true;
}

void Admission::warn_of_black_borders(const Frame& frame) {
  warn_once(
      Mismatch::borders, frame,
      frame.path.string() +
          " has black borders, as an earlier alignment leaves them. They were stacked as they are, which "
          "can darken the edges in steps; they can be ignored instead.");
}

void Admission::describe_scale(std::vector<float> weights, std::optional<double> common_exposure) {
  weights_ = std::move(weights);
  common_exposure_ = common_exposure;
}

void Admission::correct_header(StackMethod method, Metadata& metadata) const {
  captures_.correct(metadata);
  if (const auto seconds = captures_.exposure_of(method, weights_, common_exposure_))
    record_exposure(metadata, *seconds);
}

Metadata Admission::result(StackMethod method) const {
  Metadata metadata = *(reference_ ? reference_ : first_);
  metadata.history = word_for(method) + " of " + std::to_string(frames_.size()) +
                     (frames_.size() == 1 ? " frame" : " frames");
  metadata.recipe.clear();
  metadata.saturation.reset();
  metadata.black_borders = false;
  metadata.frame_count = exposures_;
  metadata.exposure_seconds = std::isnan(exposure_seconds_) ? std::nullopt : std::optional(exposure_seconds_);
  return metadata;
}

void Admission::warn_once(Mismatch mismatch, const Frame& frame, const std::string& text) {
  if (told_.insert(mismatch).second) diagnostics_.warn({Concern::result, text, frame.path});
}

}  // namespace cairn
