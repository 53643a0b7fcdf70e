#include "core/steps/lettering.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/image/maths.hpp"

namespace cairn {
namespace {

/// Draws in a box with y upward, where a digit is 0.56 wide and 1 high.
class Pen {
 public:
  void line(double x0, double y0, double x1, double y1) {
    strokes.push_back({{left + x0, y0}, {left + x1, y1}});
  }
  /// Of an ellipse, with angles in degrees.
  void arc(double x, double y, double across, double up, double from, double to) {
    constexpr int kPieces = 16;
    const auto angle = [&](int piece) {
      return std::lerp(from, to, 1.0 * piece / kPieces) * std::numbers::pi / 180;
    };
    for (int piece = 0; piece < kPieces; ++piece) {
      line(x + across * maths::cos(angle(piece)), y + up * maths::sin(angle(piece)),
           x + across * maths::cos(angle(piece + 1)), y + up * maths::sin(angle(piece + 1)));
    }
  }
  void hump(double x, double width) {
    arc(x + width / 2, 0.46, width / 2, 0.24, 180, 0);
    line(x + width, 0.46, x + width, 0);
  }

  /// Returns the letter's width.
  double draw(char letter) {
    // clang-format off
    switch (letter) {
      case '0': arc(0.28, 0.5, 0.28, 0.5, 0, 360); break;
      case '1': line(0.1, 0.8, 0.34, 1); line(0.34, 1, 0.34, 0); break;
      case '2': arc(0.28, 0.73, 0.26, 0.27, 170, -40); line(0.479, 0.556, 0, 0); line(0, 0, 0.56, 0); break;
      case '5': line(0.52, 1, 0.1, 1); line(0.1, 1, 0.05, 0.54); arc(0.26, 0.32, 0.3, 0.32, 135, -150); break;
      case '.': line(0.05, 0.02, 0.05, 0.03); return 0.1;
      case 'n': line(0, 0.7, 0, 0); hump(0, 0.48); return 0.48;
      case 'm': line(0, 0.7, 0, 0); hump(0, 0.4); hump(0.4, 0.4); return 0.8;
      // The last byte of "µ".
      case '\xB5': line(0, 0.7, 0, -0.28); arc(0.24, 0.24, 0.24, 0.24, 180, 360); line(0.48, 0.7, 0.48, 0); return 0.48;
      case '\xC2': return -kGap;
      default: return 0.15;
    }
    // clang-format on
    return 0.56;
  }

  explicit Pen(std::string_view text) {
    for (const char letter : text) left += draw(letter) + kGap;
  }

  static constexpr double kGap = 0.25;
  double left = 0;
  std::vector<PenLine> strokes;
};

}  // namespace

double width_of(std::string_view text) {
  return Pen(text).left - Pen::kGap;
}

std::vector<PenLine> strokes_of(std::string_view text, const Point& start, double height) {
  std::vector<PenLine> strokes = Pen(text).strokes;
  for (PenLine& stroke : strokes) {
    for (Point* end : {&stroke.from, &stroke.to})
      *end = {start.x + end->x * height, start.y - end->y * height};
  }
  return strokes;
}

double distance_to(std::span<const PenLine> strokes, const Point& point) {
  double nearest = 1e18;
  for (const auto& [from, to] : strokes) {
    const Point along{to.x - from.x, to.y - from.y};
    const Point off{point.x - from.x, point.y - from.y};
    const double share =
        std::clamp((off.x * along.x + off.y * along.y) / (along.x * along.x + along.y * along.y), 0.0, 1.0);
    const Point gap{off.x - share * along.x, off.y - share * along.y};
    nearest = std::min(nearest, gap.x * gap.x + gap.y * gap.y);
  }
  return std::sqrt(nearest);
}

}  // namespace cairn
