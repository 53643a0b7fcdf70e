#include "core/io/meta/sky_coordinates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/image/maths.hpp"

namespace cairn::io {
namespace {

/// Row by row.
using Linear = std::array<double, 4>;

Linear product(const Linear& a, const Linear& b) {
  return {a[0] * b[0] + a[1] * b[2], a[0] * b[1] + a[1] * b[3], a[2] * b[0] + a[3] * b[2],
          a[2] * b[1] + a[3] * b[3]};
}

std::string entry_key(std::string_view matrix, int entry, const std::string& suffix) {
  return fmt::format("{}{}_{}{}", matrix, entry / 2 + 1, entry % 2 + 1, suffix);
}

/// A header gives degrees for each pixel as CD, as CDELT with PC, or as CDELT with CROTA2.
void turn_matrix(FitsCards& cards, const std::string& suffix, const Linear& to_old) {
  const auto has = [&](std::string_view matrix) {
    return std::ranges::any_of(std::array{0, 1, 2, 3},
                               [&](int entry) { return cards.has(entry_key(matrix, entry, suffix)); });
  };
  const std::array step{cards.number("CDELT1" + suffix).value_or(1),
                        cards.number("CDELT2" + suffix).value_or(1)};
  const double angle = cards.number("CROTA2" + suffix).value_or(0) * std::numbers::pi / 180;
  Linear degrees{step[0] * maths::cos(angle), -step[1] * maths::sin(angle), step[0] * maths::sin(angle),
                 step[1] * maths::cos(angle)};
  for (int entry = 0; entry < 4; ++entry) {
    if (has("PC")) {
      degrees[entry] =
          step[entry / 2] * cards.number(entry_key("PC", entry, suffix)).value_or(entry % 3 == 0 ? 1 : 0);
    } else if (has("CD")) {
      degrees[entry] = cards.number(entry_key("CD", entry, suffix)).value_or(0);
    }
  }
  cards.remove(
      fmt::format("CDELT1{0} CDELT2{0} CROTA1{0} CROTA2{0} PC1_1{0} PC1_2{0} PC2_1{0} PC2_2{0}", suffix));
  degrees = product(degrees, to_old);
  for (int entry = 0; entry < 4; ++entry)
    cards.set_number(entry_key("CD", entry, suffix), degrees[entry] + 0.0);
}

/// The distortion is a pair of polynomials in the distance from the reference pixel, named A and B, or AP and
/// BP for the way back. Each becomes to_new × f(to_old × distance).
void turn_distortion(FitsCards& cards, const std::array<std::string, 2>& names, const Linear& to_old,
                     const Linear& to_new) {
  constexpr int kHighestOrder = 9;
  const auto order_of = [&](int axis) {
    return std::clamp(cards.number(names[axis] + "_ORDER").value_or(0), 0.0, 1.0 * kHighestOrder);
  };
  const auto order = static_cast<int>(std::max(order_of(0), order_of(1)));
  if (order == 0) return;
  for (int degree = 0; degree <= order; ++degree) {
    const auto key = [&](int axis, int q) { return fmt::format("{}_{}_{}", names[axis], degree - q, q); };
    std::array<std::array<double, kHighestOrder + 1>, 2> moved{};
    for (int q = 0; q <= degree; ++q) {
      // The old term's expansion, by powers of the new second coordinate.
      std::array<double, kHighestOrder + 2> terms{1};
      for (int factor = 0; factor < degree; ++factor) {
        const int row = factor < q ? 2 : 0;
        for (int k = degree; k >= 0; --k)
          terms[k] = terms[k] * to_old[row] + (k > 0 ? terms[k - 1] * to_old[row + 1] : 0);
      }
      for (int entry = 0; entry < 4; ++entry) {
        for (int k = 0; k <= degree; ++k)
          moved[entry / 2][k] += to_new[entry] * cards.number(key(entry % 2, q)).value_or(0) * terms[k];
      }
    }
    for (int axis = 0; axis < 2; ++axis) {
      cards.set_integer(names[axis] + "_ORDER", order);
      for (int q = 0; q <= degree; ++q) {
        if (moved[axis][q] != 0 || cards.has(key(axis, q)))
          cards.set_number(key(axis, q), moved[axis][q] + 0.0);
      }
    }
  }
}

}  // namespace

void move_sky_coordinates(FitsCards& cards, const std::array<double, 6>& m) {
  const Linear to_old{m[0], m[1], m[3], m[4]};
  const double area = m[0] * m[4] - m[1] * m[3];
  const Linear to_new{m[4] / area, -m[1] / area, -m[3] / area, m[0] / area};
  const bool only_shifts = to_old == Linear{1, 0, 0, 1};
  // A letter after the key marks an alternative coordinate system.
  for (char letter = 'A' - 1; letter <= 'Z'; ++letter) {
    const std::string suffix = letter < 'A' ? "" : std::string(1, letter);
    const std::array keys{"CRPIX1" + suffix, "CRPIX2" + suffix};
    if (!cards.has(keys[0]) && !cards.has(keys[1])) continue;
    const double x = cards.number(keys[0]).value_or(0) - m[2];
    const double y = cards.number(keys[1]).value_or(0) - m[5];
    for (int axis = 0; axis < 2; ++axis) {
      const double moved = to_new[2 * axis] * x + to_new[2 * axis + 1] * y;
      if (cards.number(keys[axis]).value_or(only_shifts ? moved : NAN) != moved)
        cards.set_number(keys[axis], moved, "reference pixel, after cropping or turning");
    }
    if (!only_shifts) turn_matrix(cards, suffix, to_old);
  }
  if (only_shifts) return;
  turn_distortion(cards, {"A", "B"}, to_old, to_new);
  turn_distortion(cards, {"AP", "BP"}, to_old, to_new);
  const std::array growth{maths::hypot(m[0], m[3]), maths::hypot(m[1], m[4])};
  for (const auto& [key, axis] :
       {std::pair("XPIXSZ", 0), {"YPIXSZ", 1}, {"PIXSIZE1", 0}, {"PIXSIZE2", 1}, {"PIXSCALE", 0}}) {
    if (const auto size = cards.number(key); size && std::abs(growth[axis] - 1) > 1e-6)
      cards.set_number(key, *size * growth[axis]);
  }
}

}  // namespace cairn::io
