#pragma once

#include <filesystem>
#include <vector>

#include "core/image/image.hpp"
#include "core/image/plane.hpp"

// Small batches with a known truth. Frames are written as 1.tif, 2.tif, … into a folder, made if need be.

namespace cairn::test {

std::vector<Image> write_noise(const std::filesystem::path& folder, int count, const Shape& shape);

/// Where the passer-by is in a frame of write_square(), counted from 0.
Rect passer_by(int frame);
/// A fixed camera on a textured scene, 320 × 240 in 8-bit RGB, with a white box that crosses it.
std::vector<Image> write_square(const std::filesystem::path& folder, int count);

inline constexpr int kSkyDrift = 5;
/// Stars that drift right by kSkyDrift pixels a frame, 400 × 300 in 16-bit grey. Frame `blurred` has wider
/// ones.
std::vector<Image> write_sky(const std::filesystem::path& folder, int count, int blurred = -1);

}  // namespace cairn::test
