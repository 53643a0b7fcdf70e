#include "core/io/meta/icc.hpp"

#include <algorithm>
#include <array>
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
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> line(cmsBuildGamma(nullptr, 1),
                                                                        cmsFreeToneCurve);
  if (!line) throw std::bad_alloc();
  const cmsCIExyY white{0.3127, 0.3290, 1};
  const cmsCIExyYTRIPLE primaries{{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
  const std::array curves{line.get(), line.get(), line.get()};
  const Profile profile(channels == 1 ? cmsCreateGrayProfile(cmsD50_xyY(), line.get())
                                      : cmsCreateRGBProfile(&white, &primaries, curves.data()));
  return bytes_of(profile, channels == 1 ? "Linear grey" : "Linear sRGB");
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
