#pragma once

#include <filesystem>

#include "core/image/metadata.hpp"
#include "core/recipe/recipe.hpp"

namespace cairn {

/// What a frame is for: the picture, or one of the kinds that calibrate it.
enum class Role { light, dark, flat, bias, flat_dark };

struct RoleRow : Choice {
  /// Null for lights.
  std::vector<std::filesystem::path> Calibration::*list = nullptr;
};

constexpr RoleRow about(Role role) {
  switch (role) {
    case Role::light: return {{"light", "Lights", "The frames of your subject"}};
    case Role::dark:
      return {
          {"dark", "Darks", "Taken with the cap on, as long as the lights. They remove hot pixels and glow."},
          &Calibration::darks};
    case Role::flat:
      return {{"flat", "Flats", "Taken of an even light. They remove dust and dark corners."},
              &Calibration::flats};
    case Role::bias:
      return {{"bias", "Bias", "The shortest exposure, with the cap on. They remove the sensor's offset."},
              &Calibration::biases};
    case Role::flat_dark:
      return {{"flat dark", "Flat darks", "Taken with the cap on, as long as the flats"},
              &Calibration::flat_darks};
  }
  return {};
}

inline constexpr std::array kCalibrationRoles{Role::dark, Role::flat, Role::bias, Role::flat_dark};

/// The role that the frame type in a file's header names, else its folder ("Darks", "flat_Ha"), else a file
/// name such as "master_dark.tif" or "bias_003.fits"; otherwise light. It opens nothing.
Role role_of(const std::filesystem::path& path, const Metadata& metadata = {});

/// What a folder's own name says of the frames in it.
std::optional<Role> role_of_folder(const std::filesystem::path& folder);

/// Whether it holds only numbers, roles and settings, and so names no subject.
bool is_generic_name(const std::filesystem::path& name);

}  // namespace cairn
