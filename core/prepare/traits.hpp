#pragma once

#include "core/catalog/catalog.hpp"
#include "core/ops/tone.hpp"

namespace cairn {

/// What a stack needs to know of a frame besides its samples.
struct Traits {
  /// The pages of a file may share it.
  std::shared_ptr<const Metadata> metadata;
  /// For float samples that record no full scale.
  std::optional<FullScaleGuess> guess = {};
};

Traits traits_of(const Image& image);

/// Works out the full scale that a batch of float frames shares.
class ScaleSurvey {
 public:
  void add(const Frame& frame, const Traits& traits);
  /// For the frames that record none. Warns if they seem to be in different units.
  double guess(Diagnostics& diagnostics, Concern concern) const;
  /// For all of them together, given the guess. Warns if recorded scales differ.
  double shared(Diagnostics& diagnostics, std::optional<double> guessed) const;

 private:
  FullScaleGuess guess_;
  /// The first frame that by itself would get each guess.
  std::map<double, std::filesystem::path> alone_;
  std::set<double> recorded_;
};

}  // namespace cairn
