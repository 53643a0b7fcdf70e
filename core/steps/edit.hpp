#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "core/image/shape.hpp"

namespace cairn {

inline constexpr int kMaxRadius = 1000;

enum class MorphOp { erode, dilate, open, close, gradient, tophat, blackhat };
enum class Footprint { disc, square, diamond };
enum class StackMethod { mean, sum, min, max, median, stddev, sigma, winsor, robust, focus };

/// The command line's names, in the order of each enum.
inline constexpr std::array<std::string_view, 7> kMorphOpNames{"erode",    "dilate", "open",    "close",
                                                               "gradient", "tophat", "blackhat"};
inline constexpr std::array<std::string_view, 3> kFootprintNames{"disc", "square", "diamond"};
inline constexpr std::array<std::string_view, 10> kStackMethodNames{
    "mean", "sum", "min", "max", "median", "stddev", "sigma", "winsor", "robust", "focus"};

struct Grey {
  bool operator==(const Grey&) const = default;
};

struct Morph {
  MorphOp op = MorphOp::erode;
  Footprint footprint = Footprint::disc;
  int radius = 1;

  bool operator==(const Morph&) const = default;
};

/// One change to a finished image. It keeps the image's size, depth and alpha.
using Edit = std::variant<Grey, Morph>;

/// "grey", "erode:5", "tophat:20:square".
std::string to_text(const Edit& edit);

/// How far from a pixel the edits look.
int reach(const Edit& edit);
int reach(std::span<const Edit> edits);

/// The shape after the edits. Throws Error if they cannot be applied to it.
Shape edited_shape(Shape shape, std::span<const Edit> edits);

/// The footprint's half-width `row` rows from its centre, for |row| ≤ radius.
int half_width(Footprint footprint, int radius, int row);

}  // namespace cairn
