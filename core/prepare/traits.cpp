#include "core/prepare/traits.hpp"

namespace cairn {

Traits traits_of(const Image& image) {
  Traits traits{std::make_shared<const Metadata>(image.metadata)};
  if (image.type() == SampleType::f32 && !image.metadata.full_scale) traits.guess.emplace().add(image);
  return traits;
}

void ScaleSurvey::add(const Frame& frame, const Traits& traits) {
  if (traits.metadata->full_scale) recorded_.insert(*traits.metadata->full_scale);
  if (!traits.guess) return;
  guess_.add(*traits.guess);
  alone_.emplace(traits.guess->value(), frame.path);
}

double ScaleSurvey::guess(Diagnostics& diagnostics, Concern concern) const {
  if (alone_.size() > 1) {
    diagnostics.warn(
        {concern,
         "The numbers in " + alone_.begin()->second.string() + " seem to run from 0 to 1, but those in " +
             alone_.rbegin()->second.string() +
             " to 65535. All were taken as they are; if their units differ, save them with one range."});
  }
  return guess_.value();
}

double ScaleSurvey::shared(Diagnostics& diagnostics, std::optional<double> guessed) const {
  std::set<double> scales = recorded_;
  if (!alone_.empty()) scales.insert(guessed ? *guessed : guess(diagnostics, Concern::result));
  if (scales.size() > 1) {
    diagnostics.warn(
        {Concern::result,
         "The frames' numbers have different full scales, and were stacked as they are. Save them "
         "with one range."});
  }
  return *scales.rbegin();
}

}  // namespace cairn
