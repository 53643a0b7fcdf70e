#include "core/io/display_colour.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "core/io/meta/icc.hpp"
#include "core/io/meta/lcms_handles.hpp"

namespace cairn {
namespace {

using Convert = std::function<void(std::span<std::uint32_t>)>;

std::shared_ptr<void> transform_to_srgb(const io::Profile& source, cmsUInt32Number format,
                                        cmsUInt32Number flags) {
  const io::Profile srgb(cmsCreate_sRGBProfile());
  if (!source || !srgb) return nullptr;
  cmsHTRANSFORM transform = cmsCreateTransform(source.get(), format, srgb.get(), TYPE_BGRA_8,
                                               INTENT_RELATIVE_COLORIMETRIC, flags | cmsFLAGS_NOCACHE);
  if (transform == nullptr) return nullptr;
  return {transform, cmsDeleteTransform};
}

Convert rgb_conversion(const io::Profile& profile) {
  const auto transform = transform_to_srgb(profile, TYPE_BGRA_8, 0);
  if (!transform) return {};
  // lcms leaves the output's alpha bytes alone, so converting in place keeps them.
  return [transform](std::span<std::uint32_t> pixels) {
    cmsDoTransform(transform.get(), pixels.data(), pixels.data(), pixels.size());
  };
}

Convert grey_conversion(const io::Profile& profile) {
  // The optimised transform interpolates a coarse table, which is far off in linear shadows.
  const auto transform = transform_to_srgb(profile, TYPE_GRAY_8, cmsFLAGS_NOOPTIMIZE);
  if (!transform) return {};
  std::array<std::uint8_t, 256> curve{};
  for (int level = 0; level < 256; ++level) {
    const auto grey = static_cast<std::uint8_t>(level);
    std::uint32_t pixel = 0;
    cmsDoTransform(transform.get(), &grey, &pixel, 1);
    curve[level] = pixel >> 8 & 0xFF;
  }
  return [curve](std::span<std::uint32_t> pixels) {
    for (std::uint32_t& pixel : pixels) {
      pixel = (pixel & 0xFF000000) | curve[pixel >> 16 & 0xFF] << 16 | curve[pixel >> 8 & 0xFF] << 8 |
              curve[pixel & 0xFF];
    }
  };
}

/// Whether two conversions (empty for none) agree within rounding. sRGB profiles come in many spellings.
bool agree(const Convert& first, const Convert& second) {
  std::vector<std::uint32_t> left;
  for (std::uint32_t red = 0; red < 256; red += 51) {
    for (std::uint32_t green = 0; green < 256; green += 51) {
      for (std::uint32_t blue = 0; blue < 256; blue += 51) left.push_back(red << 16 | green << 8 | blue);
    }
  }
  for (std::uint32_t grey = 0; grey < 51; grey += 5) left.push_back(grey * 0x010101);
  std::vector<std::uint32_t> right = left;
  if (first) first(left);
  if (second) second(right);
  return std::ranges::equal(std::as_bytes(std::span(left)), std::as_bytes(std::span(right)),
                            [](std::byte a, std::byte b) {
                              return std::abs(std::to_integer<int>(a) - std::to_integer<int>(b)) <= 2;
                            });
}

/// It belongs to the profile. Null if there is none.
const cmsToneCurve* tone_curve_of(const io::Profile& profile, int channel) {
  constexpr std::array kTags{cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
  if (!profile) return nullptr;
  const bool grey = cmsGetColorSpace(profile.get()) == cmsSigGrayData;
  return static_cast<const cmsToneCurve*>(
      cmsReadTag(profile.get(), grey ? cmsSigGrayTRCTag : kTags[channel % 3]));
}

}  // namespace

std::vector<float> light_curve(std::span<const std::uint8_t> icc_profile, int channel) {
  constexpr int kSteps = 4096;
  if (same_colour_profile(icc_profile, {})) return {};
  const io::Profile profile = io::open_profile(icc_profile);
  const cmsToneCurve* const curve = tone_curve_of(profile, channel);
  if (curve == nullptr) return {};
  std::vector<float> light(kSteps + 1);
  for (int step = 1; step <= kSteps; ++step)
    light[step] = std::max(light[step - 1], cmsEvalToneCurveFloat(curve, static_cast<float>(step) / kSteps));
  return light;
}

std::vector<std::uint8_t> grey_profile_for(std::span<const std::uint8_t> icc_profile) {
  if (!io::profile_fits(icc_profile, 3)) return {};
  const io::Profile profile = io::open_profile(icc_profile);
  const cmsToneCurve* const curve = tone_curve_of(profile, 1);
  if (curve == nullptr) return {};
  std::vector<std::uint8_t> grey =
      io::bytes_of(io::Profile(cmsCreateGrayProfile(cmsD50_xyY(), curve)), "Grey");
  return same_colour_profile(grey, {}) ? std::vector<std::uint8_t>() : grey;
}

DisplayColour::DisplayColour(std::span<const std::uint8_t> icc_profile) {
  if (io::profile_fits(icc_profile, 3)) convert_ = rgb_conversion(io::open_profile(icc_profile));
  if (io::profile_fits(icc_profile, 1)) convert_ = grey_conversion(io::open_profile(icc_profile));
  if (convert_ && agree(convert_, {})) convert_ = {};
}

void DisplayColour::to_srgb(std::span<std::uint32_t> pixels) const {
  if (convert_) convert_(pixels);
}

bool same_colour_profile(std::span<const std::uint8_t> first, std::span<const std::uint8_t> second) {
  if (std::ranges::equal(first, second)) return true;
  const DisplayColour left(first);
  const DisplayColour right(second);
  return agree([&](auto pixels) { left.to_srgb(pixels); }, [&](auto pixels) { right.to_srgb(pixels); });
}

}  // namespace cairn
