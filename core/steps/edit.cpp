#include "core/steps/edit.hpp"

#include <cmath>

#include "core/image/error.hpp"

namespace cairn {

std::string to_text(const Edit& edit) {
  const auto* morph = std::get_if<Morph>(&edit);
  if (morph == nullptr) return "grey";
  std::string text(kMorphOpNames.at(static_cast<std::size_t>(morph->op)));
  text += ":" + std::to_string(morph->radius);
  if (morph->footprint != Footprint::disc) {
    text.append(":").append(kFootprintNames.at(static_cast<std::size_t>(morph->footprint)));
  }
  return text;
}

int reach(const Edit& edit) {
  const auto* morph = std::get_if<Morph>(&edit);
  if (morph == nullptr) return 0;
  const bool one_pass =
      morph->op == MorphOp::erode || morph->op == MorphOp::dilate || morph->op == MorphOp::gradient;
  return one_pass ? morph->radius : 2 * morph->radius;
}

int reach(std::span<const Edit> edits) {
  int total = 0;
  for (const Edit& edit : edits) total += reach(edit);
  return total;
}

Shape edited_shape(Shape shape, std::span<const Edit> edits) {
  for (const Edit& edit : edits) {
    if (const auto* morph = std::get_if<Morph>(&edit)) {
      if (morph->radius < 0 || morph->radius > kMaxRadius) {
        throw UsageError("The radius " + std::to_string(morph->radius) + " is out of range",
                         "Use 0 to " + std::to_string(kMaxRadius) + ".");
      }
    } else if (shape.channels == 1 || shape.channels == 3) {
      shape.channels = 1;
    } else {
      throw Error("Greyscale needs an RGB or grey image, and this one has " + std::to_string(shape.channels) +
                      " channels",
                  "Leave greyscale off to keep the channels apart.");
    }
  }
  return shape;
}

int half_width(Footprint footprint, int radius, int row) {
  if (footprint == Footprint::square) return radius;
  if (footprint == Footprint::diamond) return radius - std::abs(row);
  return static_cast<int>(std::sqrt(radius * radius - row * row));
}

}  // namespace cairn
