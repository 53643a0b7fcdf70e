#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "core/image/image.hpp"

// A frame's brightness on a coarse grid, by which empty and lit-up frames are told from the rest.

namespace cairn::scene {

struct Outlook {
  static constexpr int kColumns = 20;
  static constexpr int kRows = 14;
  using Grid = std::array<float, std::size_t{kColumns} * kRows>;

  /// `saturation` is as Metadata::saturation.
  Outlook(const Image& frame, double saturation);

  /// Why the frame can show nothing at all, as a phrase.
  std::optional<std::string> blank() const;
  /// The grid's median.
  double level() const;
  /// Between the grid's darkest and brightest parts.
  double contrast() const;

  /// Medians, which stars and their trails leave alone. NaN where all is missing.
  Grid levels{};
  double noise = 0;
  /// Of all samples: whether any is there, whether those differ, and the share that is saturated.
  bool has_samples = false;
  bool varies = false;
  double burnt_share = 0;
};

/// What most frames of one exposure look like. Both questions give a reason as a phrase, or nothing.
class UsualOutlook {
 public:
  explicit UsualOutlook(std::span<const Outlook* const> frames);

  std::optional<std::string> lacks_the_picture(const Outlook& frame) const;
  /// For a fixed camera.
  std::optional<std::string> is_lit(const Outlook& frame) const;

 private:
  bool has_majority_;
  Outlook::Grid levels_{};
  /// The median distance of the frames' levels from those.
  Outlook::Grid changes_{};
  double contrast_ = 0;
  double noise_ = 0;
};

}  // namespace cairn::scene
