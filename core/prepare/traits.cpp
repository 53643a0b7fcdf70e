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

double guess_full_scale(std::span<const Frame> frames, Catalog& catalog, Loader& loader, Runtime& runtime) {
  ScaleSurvey scales;
  const Frame& largest =
      *std::ranges::max_element(frames, {}, [](const Frame& one) { return one.shape.bytes(); });
  catalog.for_each(frames, runtime, runtime.budget.room_for(largest.shape.bytes()),
                   [&](const Frame& frame, const Warn& warn) {
                     return [&, traits = traits_of(loader.read(frame, warn))] { scales.add(frame, traits); };
                   });
  return scales.guess(runtime.diagnostics, Concern::file);
}

}  // namespace cairn
