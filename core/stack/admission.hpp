#pragma once

#include "core/catalog/catalog.hpp"
#include "core/ops/tone.hpp"

namespace cairn {

/// What a stack needs to know of a frame besides its samples.
struct Traits {
  Metadata metadata;
  /// For float samples that record no full scale.
  std::optional<FullScaleGuess> guess = {};
};

Traits traits_of(const Image& image);

/// Works out the full scale that a batch of float frames shares.
class ScaleSurvey {
 public:
  void add(const Frame& frame, const Image& image);
  void add(const Frame& frame, const Traits& facts);
  /// For the frames that record none. Warns if they seem to be in different units.
  double guess(JobLog& log) const;
  /// For all of them together, given the guess. Warns if recorded scales differ.
  double shared(JobLog& log, std::optional<double> guessed) const;

 private:
  FullScaleGuess guess_;
  /// The first frame that by itself would get each guess.
  std::map<double, std::filesystem::path> alone_;
  std::set<double> recorded_;
};

/// Gathers a stack's metadata from its frames, and notices where they disagree.
class Admission {
 public:
  explicit Admission(JobLog& log) : log_(log) {}
  /// The result takes its metadata from the reference, if that is admitted, instead of the first frame.
  Admission(JobLog& log, const Frame& reference)
      : log_(log), reference_key_{reference.path, reference.page} {}

  /// False if the frame cannot join the ones before it; it is then set aside.
  bool admit(const Frame& frame, const Image& image);
  bool admit(const Frame& frame, const Traits& facts);

  std::int64_t frames() const { return frames_; }
  const Metadata& first() const { return first_; }
  bool has_reference() const { return reference_.has_value(); }
  const ScaleSurvey& scales() const { return scales_; }
  Metadata result(StackMethod method) const;

 private:
  void warn_once(const char* topic, const std::string& message);

  JobLog& log_;
  FrameKey reference_key_;
  std::optional<Metadata> reference_;
  std::int64_t frames_ = 0;
  Metadata first_;
  std::filesystem::path first_path_;
  std::int64_t exposures_ = 0;
  double exposure_seconds_ = 0;
  ScaleSurvey scales_;
  std::set<std::pair<std::filesystem::path, std::int64_t>> seen_;
  std::set<std::string> topics_;
};

}  // namespace cairn
