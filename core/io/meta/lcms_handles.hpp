#pragma once

#include <lcms2.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace cairn::io {

struct CloseProfile {
  void operator()(cmsHPROFILE profile) const { cmsCloseProfile(profile); }
};
using Profile = std::unique_ptr<void, CloseProfile>;

/// Null if the bytes are no profile.
inline Profile open_profile(std::span<const std::uint8_t> bytes) {
  return Profile(bytes.empty() ? nullptr : cmsOpenProfileFromMem(bytes.data(), bytes.size()));
}

/// A new profile under this name. Always the same bytes.
std::vector<std::uint8_t> bytes_of(const Profile& profile, const char* name);

}  // namespace cairn::io
