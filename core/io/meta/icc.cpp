#include "core/io/meta/icc.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <new>

#include "core/io/bytes.hpp"
#include "core/io/meta/lcms_handles.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::size_t kHeaderSize = 128;
constexpr std::size_t kColourSpaceOffset = 16;
constexpr std::size_t kDateOffset = 24;
constexpr std::size_t kSignatureOffset = 36;

void set_name(const Profile& profile, const char* name) {
  const std::unique_ptr<cmsMLU, decltype(&cmsMLUfree)> text(cmsMLUalloc(nullptr, 1), cmsMLUfree);
  if (!text || !cmsMLUsetASCII(text.get(), "en", "US", name) ||
      !cmsWriteTag(profile.get(), cmsSigProfileDescriptionTag, text.get())) {
    throw std::bad_alloc();
  }
}

}  // namespace

bool profile_fits(std::span<const std::uint8_t> profile, int channels) {
  const std::string_view header = as_text(profile);
  if (header.size() < kHeaderSize || header.substr(kSignatureOffset, 4) != "acsp") return false;
  const std::string_view space = header.substr(kColourSpaceOffset, 4);
  return (channels == 1 && space == "GRAY") || (channels == 3 && space == "RGB ");
}

std::vector<std::uint8_t> linear_profile(int channels) {
  return profile_for({.gamma = 1}, channels, channels == 1 ? "Linear grey" : "Linear sRGB");
}

std::vector<std::uint8_t> profile_for(const ColourSpace& space, int channels, const char* name) {
  const auto& at = space.chromaticities;
  const auto close = [](double one, double other) { return std::abs(one - other) < 0.005; };
  const bool srgb_curve = space.gamma == 0 || std::abs(space.gamma - 2.2) < 0.05;
  if (srgb_curve && (channels == 1 || std::ranges::equal(at, ColourSpace().chromaticities, close))) return {};
  if (space.gamma != 0 && !(space.gamma > 0.1 && space.gamma < 10)) return {};

  constexpr std::array kSrgbCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> curve(
      space.gamma == 0 ? cmsBuildParametricToneCurve(nullptr, 4, kSrgbCurve.data())
                       : cmsBuildGamma(nullptr, space.gamma),
      cmsFreeToneCurve);
  if (!curve) throw std::bad_alloc();
  if (channels == 1) return bytes_of(Profile(cmsCreateGrayProfile(cmsD50_xyY(), curve.get())), name);
  const double spanned = (at[4] - at[2]) * (at[7] - at[3]) - (at[6] - at[2]) * (at[5] - at[3]);
  if (!(std::abs(spanned) > 0.01 && at[0] > 0.1 && at[1] > 0.1 && at[0] + at[1] < 0.9)) return {};
  const cmsCIExyY white{at[0], at[1], 1};
  const cmsCIExyYTRIPLE primaries{{at[2], at[3], 1}, {at[4], at[5], 1}, {at[6], at[7], 1}};
  const std::array curves{curve.get(), curve.get(), curve.get()};
  return bytes_of(Profile(cmsCreateRGBProfile(&white, &primaries, curves.data())), name);
}

std::vector<std::uint8_t> profile_for_code_points(int primaries, int transfer, int channels) {
  constexpr int kRec2020 = 9;
  constexpr int kDisplayP3 = 12;
  constexpr int kLinear = 8;
  // Screens show the other curves and the primaries of television as they do sRGB.
  ColourSpace space{.gamma = transfer == kLinear ? 1.0 : 0.0};
  if (primaries == kRec2020)
    space.chromaticities = {0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046};
  if (primaries == kDisplayP3)
    space.chromaticities = {0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060};
  const std::string name =
      std::string(transfer == kLinear ? "Linear " : "") + (primaries == kRec2020     ? "Rec. 2020"
                                                           : primaries == kDisplayP3 ? "Display P3"
                                                                                     : "sRGB");
  return profile_for(space, channels, name.c_str());
}

std::vector<std::uint8_t> bytes_of(const Profile& profile, const char* name) {
  if (!profile) throw std::bad_alloc();
  set_name(profile, name);

  cmsUInt32Number size = 0;
  if (!cmsSaveProfileToMem(profile.get(), nullptr, &size)) throw std::bad_alloc();
  std::vector<std::uint8_t> bytes(size);
  if (!cmsSaveProfileToMem(profile.get(), bytes.data(), &size)) throw std::bad_alloc();
  // lcms stamps the current time, which would make two saves of one result differ. This is 1 January 2000.
  constexpr std::array<std::uint8_t, 12> kFixedDate{0x07, 0xD0, 0, 1, 0, 1};
  std::ranges::copy(kFixedDate, bytes.begin() + kDateOffset);
  return bytes;
}

std::string profile_name(std::span<const std::uint8_t> profile) {
  const Profile opened = open_profile(profile);
  if (!opened) return {};
  std::array<char, 256> name{};
  cmsGetProfileInfoASCII(opened.get(), cmsInfoDescription, "en", "US", name.data(), name.size() - 1);
  return escape(trimmed(name.data()), Alphabet::utf8);
}

}  // namespace cairn::io
