#include <QRegularExpression>
#include <QTest>
#include <algorithm>
#include <random>

#include "core/ops/backend.hpp"
#include "core/ops/footprint_plan.hpp"
#include "core/ops/window_plan.hpp"
#include "gpu/launch_plan.hpp"
#include "gpu/requirements.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::gpu;

class PlansTest : public QObject {
  Q_OBJECT

 private slots:
  void every_disc_is_exactly_its_squares_and_tips() {
    for (int radius = 0; radius <= kMaxRadius; radius += test::kSanitized && radius >= 100 ? 36 : 1) {
      const FootprintPlan plan = plan_footprint(Footprint::disc, radius);
      QCOMPARE(plan.passes.size(), 1);
      std::vector<Rect> squares;
      for (const Tap& tap : plan.passes[0]) squares.push_back(Rect{tap.dx, tap.dy, 1, 1}.grown(plan.box));
      for (const Tap& tip : plan.tips) squares.push_back({tip.dx, tip.dy, 1, 1});
      std::ranges::sort(squares, {}, &Rect::x);

      // From left to right, each square must join what its rows have so far.
      constexpr int kEmpty = -2 * kMaxRadius;
      std::vector<int> lefts(2 * radius + 1, kEmpty);
      std::vector<int> rights = lefts;
      bool gaps = false;
      for (const Rect& square : squares) {
        if (square.y < -radius || square.bottom() > radius + 1) QFAIL("A square lies outside the disc");
        for (int row = square.y + radius; row < square.bottom() + radius; ++row) {
          if (lefts[row] == kEmpty) lefts[row] = rights[row] = square.x;
          gaps |= square.x > rights[row] + 1;
          rights[row] = std::max(rights[row], square.right() - 1);
        }
      }
      for (int y = -radius; y <= radius; ++y) {
        const int right = rights[y + radius];
        const bool exact = !gaps && lefts[y + radius] == -right && right * right + y * y <= radius * radius &&
                           (right + 1) * (right + 1) + y * y > radius * radius;
        if (!exact) QFAIL(qPrintable(QString("radius %1, row %2").arg(radius).arg(y)));
      }
    }
  }

  void a_disc_costs_about_its_radius_not_its_area() {
    for (const int radius : {10, 50, 250, 1000})
      QVERIFY(std::ssize(plan_footprint(Footprint::disc, radius).passes[0]) < 3 * radius);
  }

  void diamonds_reach_their_radius_in_few_passes() {
    for (int radius = 0; radius <= kMaxRadius; ++radius) {
      const FootprintPlan plan = plan_footprint(Footprint::diamond, radius);
      int reached = 0;
      for (const auto& taps : plan.passes) reached += tap_reach(taps.data(), int(taps.size()));
      QCOMPARE(reached, radius);
      QVERIFY(plan.passes.size() <= 10);
    }
  }

  void every_window_covers_its_length() {
    for (int radius = 1; radius <= kMaxRadius; ++radius) {
      const WindowPlan plan = plan_window(radius);
      int covered = 1;
      for (const WindowPlan::Pass& pass : std::span(plan.passes, plan.count)) {
        QCOMPARE(pass.offsets[0], 0);
        for (int k = 1; k < pass.count; ++k) QVERIFY(pass.offsets[k] - pass.offsets[k - 1] <= covered);
        covered += pass.offsets[pass.count - 1];
      }
      QCOMPARE(covered, 2 * radius + 1);
    }
  }

  void launches_cover_every_block_once_within_the_limits() {
    std::mt19937 random(1);
    const auto up_to = [&](int most) { return 1 + int(random() % most); };
    for (int round = 0; round < 300; ++round) {
      const GpuLimits limits{31 + up_to(1000),
                             {31 + up_to(1000), 1, 1},
                             {up_to(60), up_to(60), 1},
                             1024,
                             up_to(4),
                             7,
                             5,
                             true,
                             ""};
      const Work work{up_to(70), up_to(70), block_threads(limits, 512), 1024, std::int64_t{1} << up_to(32)};
      std::vector<int> visits(std::size_t(work.blocks_x) * work.blocks_y);
      for (const Launch& launch : plan_launches(limits, work)) {
        QVERIFY(launch.grid_x <= limits.grid_size[0] && launch.grid_y <= limits.grid_size[1]);
        QVERIFY(launch.threads <= std::min({512, limits.threads_per_block, limits.block_size[0]}));
        const int blocks = launch.grid_x * launch.grid_y;
        QVERIFY(blocks == 1 || blocks * work.block_traffic <= std::int64_t{2} << 30);
        for (int i = 0; i < blocks; ++i)
          ++visits.at((launch.first_y + i / launch.grid_x) * work.blocks_x + launch.first_x +
                      i % launch.grid_x);
      }
      QCOMPARE(std::ranges::count(visits, 1), std::ssize(visits));
    }
  }

  void blocks_beyond_the_limits_are_refused() {
    const GpuLimits limits{1024, {1024, 1024, 64}, {65535, 65535, 1}, 48 << 10, 8, 7, 5, false, ""};
    QVERIFY_THROWS_EXCEPTION(DeviceError, plan_launches(limits, {1, 1, 6144, 0, 1}));
    QVERIFY_THROWS_EXCEPTION(DeviceError, plan_launches(limits, {1, 1, 256, 49 << 10, 1}));
  }

  void each_reason_for_having_no_gpu_is_told_apart() {
    const auto told = [](const std::optional<Error>& problem) {
      return QString::fromStdString(problem ? problem->message() : "");
    };
    const CudaBuild twelve{12090, {60, 90}};
    const CudaBuild thirteen{13000, {75}};
    const DeviceInfo pascal{
        "cuda:0", "GeForce GTX 1060", 0, 0, 0, "", GpuLimits{1024, {}, {}, 0, 10, 6, 1, true, ""}};
    QVERIFY(told(driver_problem(twelve, 0)).startsWith("No NVIDIA driver"));
    QVERIFY(told(driver_problem(thirteen, 12020)).contains(QRegularExpression("too old.*12\\.2.*580")));
    QCOMPARE(told(driver_problem(twelve, 12020)), "");
    QVERIFY(told(card_problem(thirteen, pascal))
                .contains(QRegularExpression("GTX 1060 is too old.*6\\.1.*CUDA 12")));
    QCOMPARE(told(card_problem(twelve, pascal)), "");
  }
};

CAIRN_SUITE(PlansTest, QCoreApplication)
#include "plans_test.moc"
