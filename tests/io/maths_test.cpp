#include "core/image/maths.hpp"

#include <numbers>
#include <random>

#include "tests/support/suite.hpp"

using namespace cairn;

/// The reference is the C library in long double.
class MathsTest : public QObject {
  Q_OBJECT

  /// `least` spares the sines near 0, where the x87's own are too coarse to judge by.
  static double units_off(double value, long double truth, long double least = 0) {
    return static_cast<double>(std::abs(value - truth) / std::max(std::abs(truth), least)) /
           std::numeric_limits<double>::epsilon();
  }

 private slots:
  void each_function_is_within_four_units() {
    // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
    std::mt19937_64 random(1);
    for (int round = 0; round < 20'000; ++round) {
      const double x = std::uniform_real_distribution(-30.0, 30.0)(random);
      const double y = maths::exp(std::uniform_real_distribution(-3.0, 3.0)(random));
      const long double wide_x = x;
      const long double wide_y = y;
      for (const double off :
           {units_off(maths::exp(x), std::exp(wide_x)), units_off(maths::exp2(x), std::exp2(wide_x)),
            units_off(maths::log(y), std::log(wide_y)), units_off(maths::log2(y), std::log2(wide_y)),
            units_off(maths::sin(x), std::sin(wide_x), 0.01),
            units_off(maths::cos(x), std::cos(wide_x), 0.01),
            units_off(maths::atan2(x, 1 - y), std::atan2(wide_x, static_cast<long double>(1 - y))),
            units_off(maths::pow(y, 0.4), std::pow(wide_y, static_cast<long double>(0.4)))})
        QVERIFY2(off <= 4, qPrintable(QString("%1 units at %2, %3").arg(off).arg(x).arg(y)));
    }
  }

  void exact_answers_are_exact() {
    QVERIFY(maths::exp(0) == 1 && maths::exp2(-3) == 0.125 && maths::log(1) == 0 && maths::log2(1024) == 10);
    QVERIFY(maths::pow(10, 3) == 1000 && maths::pow(-3, 2) == 9 && maths::pow(1, 2.4) == 1 &&
            maths::pow(0, 2.4) == 0);
    QVERIFY(maths::sin(0) == 0 && maths::cos(0) == 1 && maths::atan2(0, -1) == std::numbers::pi);
    QVERIFY(maths::exp(-1e9) == 0 && std::isinf(maths::exp(1e9)) && std::isinf(maths::log(0)));
    QVERIFY(std::isnan(maths::log(-1)) && std::isnan(maths::pow(-1, 0.5)) &&
            std::isnan(maths::sin(INFINITY)));
  }
};

CAIRN_SUITE(MathsTest, QCoreApplication)
#include "maths_test.moc"
