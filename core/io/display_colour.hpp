#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace cairn {

/// Takes screen pixels from an image's ICC profile to sRGB.
class DisplayColour {
 public:
  /// An empty, broken or sRGB profile leaves pixels as they are.
  explicit DisplayColour(std::span<const std::uint8_t> icc_profile);

  /// Pixels are 0xAARRGGBB; alpha is kept.
  void to_srgb(std::span<std::uint32_t> pixels) const;

 private:
  std::function<void(std::span<std::uint32_t>)> convert_;
};

/// Whether two ICC profiles give numbers the same colours. No profile counts as sRGB.
bool same_colour_profile(std::span<const std::uint8_t> first, std::span<const std::uint8_t> second);

/// The light that even steps of a channel's numbers stand for, from 0 to 1. Empty for sRGB, and for a profile
/// without such curves.
std::vector<float> light_curve(std::span<const std::uint8_t> icc_profile, int channel);

/// A grey profile with an RGB one's tone curve. Empty where that is sRGB's, which needs none.
std::vector<std::uint8_t> grey_profile_for(std::span<const std::uint8_t> icc_profile);

}  // namespace cairn
