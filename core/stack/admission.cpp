#include "core/stack/admission.hpp"

#include <cmath>

#include "core/io/display_colour.hpp"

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

Traits traits_of(const Image& image) {
  Traits facts{image.metadata};
  if (image.type() == SampleType::f32 && !image.metadata.full_scale) facts.guess.emplace().add(image);
  return facts;
}

void ScaleSurvey::add(const Frame& frame, const Image& image) {
  add(frame, traits_of(image));
}

void ScaleSurvey::add(const Frame& frame, const Traits& facts) {
  if (facts.metadata.full_scale) recorded_.insert(*facts.metadata.full_scale);
  if (!facts.guess) return;
  guess_.add(*facts.guess);
  alone_.emplace(facts.guess->value(), frame.path);
}

double ScaleSurvey::guess(JobLog& log) const {
  if (alone_.size() > 1) {
    log.warn("The numbers in " + alone_.begin()->second.string() + " seem to run from 0 to 1, but those in " +
             alone_.rbegin()->second.string() +
             " to 65535. All were taken as they are; if their units differ, save them with one range.");
  }
  return guess_.value();
}

double ScaleSurvey::shared(JobLog& log, std::optional<double> guessed) const {
  std::set<double> scales = recorded_;
  if (!alone_.empty()) scales.insert(guessed ? *guessed : guess(log));
  if (scales.size() > 1) {
    log.warn(
        "The frames' numbers have different full scales, and were stacked as they are. Save them with one "
        "range.");
  }
  return *scales.rbegin();
}

bool Admission::admit(const Frame& frame, const Image& image) {
  return admit(frame, traits_of(image));
}

bool Admission::admit(const Frame& frame, const Traits& facts) {
  const Metadata& metadata = facts.metadata;
  if (frames_ == 0) {
    first_ = metadata;
    first_path_ = frame.path;
  }
  const std::string name = frame.path.string();
  const std::string first_name = first_path_.string();
  if (metadata.mosaic != first_.mosaic) {
    log_.set_aside(frame.entry, {frame.path, "its colour pattern is " + describe_pattern(metadata.mosaic) +
                                                 ", but that of " + first_name + " is " +
                                                 describe_pattern(first_.mosaic)});
    log_.stop_if_any_is_bad();
    return false;
  }
  if (!same_colour_profile(metadata.icc_profile, first_.icc_profile) || metadata.linear != first_.linear) {
    warn_once("profile", "The colour profile of " + name + " differs from that of " + first_name +
                             ", and the result carries only one. Export all frames with one profile.");
  }
  if (is_stack(metadata) != is_stack(first_)) {
    warn_once("stack", (is_stack(metadata) ? name : first_name) +
                           " is itself a stack, and was counted as one more frame.");
  }
  if (!seen_.emplace(std::filesystem::absolute(frame.path).lexically_normal(), frame.page).second) {
    warn_once("repeat", name + " is listed more than once, and counts each time.");
  }
  ++frames_;
  exposures_ += metadata.frame_count.value_or(1);
  exposure_seconds_ += metadata.exposure_seconds.value_or(std::nan(""));
  scales_.add(frame, facts);
  if (frame.page == reference_key_.page && frame.path == reference_key_.path) reference_ = metadata;
  return true;
}

Metadata Admission::result(StackMethod method) const {
  Metadata metadata = reference_.value_or(first_);
  metadata.history =
      word_for(method) + " of " + std::to_string(frames_) + (frames_ == 1 ? " frame" : " frames");
  metadata.recipe.clear();
  metadata.frame_count = exposures_;
  metadata.exposure_seconds = std::isnan(exposure_seconds_) ? std::nullopt : std::optional(exposure_seconds_);
  return metadata;
}

void Admission::warn_once(const char* topic, const std::string& message) {
  if (topics_.insert(topic).second) log_.warn(message);
}

}  // namespace cairn
