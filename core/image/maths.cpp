#include "core/image/maths.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace cairn::maths {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// Cody and Waite's reduction: each first part is short enough for its multiples to be exact.
constexpr double kLn2First = 0x1.62e42feep-1;
constexpr double kLn2Rest = 0x1.a39ef35793c76p-33;
constexpr double kQuarterTurnFirst = 0x1.921fb544p0;
constexpr double kQuarterTurnRest = 0x1.0b4611a626331p-34;
/// Past this power of two every result is 0 or infinite.
constexpr double kBeyondRange = 1100;

constexpr auto kInverseFactorials = [] {
  std::array<double, 18> inverses{};
  double factorial = 1;
  for (std::size_t n = 0; n < inverses.size(); factorial *= static_cast<double>(++n))
    inverses[n] = 1 / factorial;
  return inverses;
}();

/// Taylor's series of exp(x), or every other term of it, by Horner's rule.
double factorial_series(double x, int first, int last, int step) {
  double sum = 0;
  for (int n = last; n >= first; n -= step) sum = sum * x + kInverseFactorials[n];
  return sum;
}

/// 1 + x / 3 + x² / 5 + …, the series of atanh and atan, for an x within 0.04 of 0.
double odd_series(double x) {
  constexpr auto kInverses = [] {
    std::array<double, 12> inverses{};
    for (std::size_t n = 0; n < inverses.size(); ++n) inverses[n] = 1 / static_cast<double>(23 - 2 * n);
    return inverses;
  }();
  double sum = 0;
  for (const double inverse : kInverses) sum = sum * x + inverse;
  return sum;
}

double scaled_exp(double small, double doublings) {
  return std::ldexp(factorial_series(small, 0, 13, 1), static_cast<int>(doublings));
}

struct Logarithm {
  int doublings = 0;
  double rest = 0;
};

Logarithm split_logarithm(double x) {
  if (x == 0) return {0, -std::numeric_limits<double>::infinity()};
  if (x < 0) return {0, std::numeric_limits<double>::quiet_NaN()};
  if (!std::isfinite(x)) return {0, x};
  int doublings = 0;
  double near_one = std::frexp(x, &doublings);
  if (near_one < std::numbers::sqrt2 / 2) {
    near_one *= 2;
    --doublings;
  }
  const double ratio = (near_one - 1) / (near_one + 1);
  return {doublings, 2 * ratio * odd_series(ratio * ratio)};
}

double sine_ahead(double angle, int quarter_turns) {
  if (!std::isfinite(angle)) return std::numeric_limits<double>::quiet_NaN();
  const double turns = std::round(angle / (pi / 2));
  const double small = angle - turns * kQuarterTurnFirst - turns * kQuarterTurnRest;
  const int quadrant = (static_cast<int>(std::fmod(turns, 4)) + 4 + quarter_turns) % 4;
  const double value = quadrant % 2 == 0 ? small * factorial_series(-small * small, 1, 17, 2)
                                         : factorial_series(-small * small, 0, 16, 2);
  return quadrant < 2 ? value : -value;
}

/// For a slope from 0 to 1. Halving the angle twice brings it within the series' reach.
double angle_of(double slope) {
  for (int halvings = 0; halvings < 2; ++halvings) slope /= 1 + std::sqrt(1 + slope * slope);
  return 4 * slope * odd_series(-slope * slope);
}

}  // namespace

double exp(double x) {
  if (std::isnan(x)) return x;
  x = std::clamp(x, -kBeyondRange, kBeyondRange);
  const double doublings = std::floor(x / ln2 + 0.5);
  return scaled_exp(x - doublings * kLn2First - doublings * kLn2Rest, doublings);
}

double exp2(double x) {
  if (std::isnan(x)) return x;
  x = std::clamp(x, -kBeyondRange, kBeyondRange);
  const double doublings = std::floor(x + 0.5);
  return scaled_exp((x - doublings) * ln2, doublings);
}

double log(double x) {
  const auto [doublings, rest] = split_logarithm(x);
  return doublings * kLn2First + (doublings * kLn2Rest + rest);
}

double log2(double x) {
  const auto [doublings, rest] = split_logarithm(x);
  return doublings + rest / ln2;
}

double pow(double base, double exponent) {
  constexpr double kMostFactors = 22;
  if (exponent != std::floor(exponent) || std::abs(exponent) > kMostFactors) {
    const bool negative = base < 0 && std::abs(std::fmod(exponent, 2)) == 1;
    return (negative ? -1 : 1) *
           exp(exponent * log(exponent == std::floor(exponent) ? std::abs(base) : base));
  }
  // Squares and powers of ten come out exact this way.
  double product = 1;
  for (int factor = 0; factor < std::abs(exponent); ++factor) product *= base;
  return exponent < 0 ? 1 / product : product;
}

double sin(double angle) {
  return sine_ahead(angle, 0);
}

double cos(double angle) {
  return sine_ahead(angle, 1);
}

double atan2(double y, double x) {
  const double across = std::abs(x);
  const double up = std::abs(y);
  const double acute = up == 0 ? 0 : up <= across ? angle_of(up / across) : pi / 2 - angle_of(across / up);
  return std::copysign(std::signbit(x) ? pi - acute : acute, y);
}

}  // namespace cairn::maths
