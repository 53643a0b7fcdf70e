#pragma once

#include "core/catalog/catalog.hpp"
#include "core/io/capture.hpp"

namespace cairn {

/// What the headers of a stack's frames say together. It warns where they do not belong together.
class CaptureSurvey {
 public:
  /// `evens_exposures` says that frames of any exposure are brought to one scale.
  explicit CaptureSurvey(bool evens_exposures) : evens_exposures_(evens_exposures) {}

  void add(const Frame& frame, const std::shared_ptr<const Metadata>& metadata, Diagnostics& diagnostics);

  /// The exposure that the result's values stand for, if each frame's is known. `weights` may be empty, and
  /// `common` is the exposure that gains brought them all to.
  std::optional<double> exposure_of(StackMethod method, std::span<const float> weights,
                                    std::optional<double> common) const;
  /// Makes one frame's cards true of them all.
  void correct(Metadata& metadata) const;

 private:
  /// The first value that a frame stated.
  template <class Value>
  struct Stated {
    std::optional<Value> value;
    std::filesystem::path path;
    bool mixed = false;
  };

  void add_times(const Capture& capture, double exposure);

  bool evens_exposures_;
  std::shared_ptr<const Metadata> last_;
  Stated<std::string> filter_;
  Stated<std::string> target_;
  Stated<double> exposure_;
  /// NaN where unknown.
  std::vector<double> exposures_;
  std::optional<double> first_start_;
  std::optional<double> last_start_;
  std::optional<double> last_end_;
};

}  // namespace cairn
