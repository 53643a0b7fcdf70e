#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace cairn::io {

/// Whether the bytes are a profile for grey (one channel) or RGB (three).
bool profile_fits(std::span<const std::uint8_t> profile, int channels);

/// sRGB's white and primaries with no tone curve, for one channel or three. Always the same bytes.
std::vector<std::uint8_t> linear_profile(int channels);

/// A file's own account of its colours, where it has no profile.
struct ColourSpace {
  /// x and y of white, red, green and blue. By default sRGB's.
  std::array<double, 8> chromaticities{0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06};
  /// The power that takes a sample to light; 0 for sRGB's curve.
  double gamma = 0;
};
inline constexpr ColourSpace kAdobeRgb{{0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06}, 563.0 / 256};

/// Empty if the space is as good as sRGB, or makes no sense. Always the same bytes.
std::vector<std::uint8_t> profile_for(const ColourSpace& space, int channels, const char* name);
/// From the code points of ITU-T H.273, which video and HEIF use.
std::vector<std::uint8_t> profile_for_code_points(int primaries, int transfer, int channels);
/// PQ and HLG.
inline bool is_high_dynamic_range(int transfer) {
  return transfer == 16 || transfer == 18;
}

/// The profile's own name, such as "Adobe RGB (1998)"; empty if it is broken.
std::string profile_name(std::span<const std::uint8_t> profile);

}  // namespace cairn::io
