#pragma once

#include "core/stack/cells.hpp"

namespace cairn {

/// Compares frames' light with one reference's, for Normalize::flux and local. Any number of threads may
/// share one.
class LightMeter {
 public:
  LightMeter(const HeldFrames& held, int reference, std::stop_token stop);

  /// Whether the reference has stars, a subject or detail to compare.
  bool sees_light() const { return filled_ || !subject_.empty() || lights_.size() >= kFewestLights; }
  LightMatch match(int slot, bool with_field) const;

 private:
  /// Fewer may be cosmic rays, or a satellite's glints.
  static constexpr std::size_t kFewestLights = 3;

  /// A gain for each channel, and the cells in which the offset is to be measured.
  struct Gains {
    std::vector<double> each;
    std::vector<int> ground;
    /// As in CommonRatio.
    double error = 0;
  };

  std::optional<Gains> gains_of_subject(const Cells& own) const;
  std::optional<Gains> gains_of_apertures(const Cells& own, std::span<const int> places,
                                          std::span<const int> reference_places) const;
  std::optional<Gains> gains_of_stars(const Cells& own) const;
  std::optional<Gains> gains_of_picture(const Cells& own) const;
  std::optional<Gains> gains_of(const Cells& own) const;
  std::vector<int> cells_sound_in_both(const Cells& own) const;
  std::vector<double> fit_field(const Cells& own, const LightMatch& match) const;

  const HeldFrames& held_;
  int slot_;
  std::stop_token stop_;
  Cells reference_;
  std::vector<bool> subject_;
  bool filled_;
  std::vector<int> lights_;
  std::vector<int> isolated_lights_;
};

}  // namespace cairn
