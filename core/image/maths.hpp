#pragma once

#include <cmath>

// C libraries differ in these functions' last bits, and so would Cairn's results between systems. These use
// only arithmetic that IEEE 754 defines exactly. They are right to within 4 units in the last place; pow()
// loses one more for each doubling of its result.
namespace cairn::maths {

double exp(double x);
double exp2(double x);
double log(double x);
double log2(double x);
/// For a base that is not negative, or a whole exponent.
double pow(double base, double exponent);
/// For angles up to a million.
double sin(double angle);
double cos(double angle);
double atan2(double y, double x);

inline double hypot(double x, double y) {
  return std::sqrt(x * x + y * y);
}

}  // namespace cairn::maths
