#include "core/engine/live_stack.hpp"

#include "tests/engine/painted_job.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

/// A grid of stars with peaks from 100 to 1,100.
double star_light(double x, double y) {
  const double across = std::remainder(x - 12, 24);
  const double down = std::remainder(y - 12, 24);
  const int star = static_cast<int>(x / 24) + 5 * static_cast<int>(y / 24);
  return (100 + 100 * (star * 7 % 11)) * std::exp(-(across * across + down * down) / 5);
}

}  // namespace

class LiveStackTest : public QObject {
  Q_OBJECT

 private slots:
  void a_live_stack_equals_a_fresh_job_and_reads_nothing_twice() {
    for (const char* device : {"cpu", "cuda"}) {
      PaintedJob job;
      for (int i = 0; i < 9; ++i)
        job.paint(
            kColour8, [&](int x, int y, int c) { return slope(x, y, c) + 2 * i; }, 3, ".png");
      DevicePool devices(test_gpu_driver());
      JobContext context{devices, {device}};
      std::int64_t decoded = 0;
      context.progress = [&](Stage stage, std::int64_t done, std::int64_t) {
        decoded += stage == Stage::reading && done > 0 ? 1 : 0;
      };
      LiveStack live;
      for (int round = 0; round < 30; ++round) {
        Recipe& recipe = job.recipe;
        recipe.method = static_cast<StackMethod>(job.random() % 9);
        recipe.rejection = {1.0 + round % 3, 2, round % 2};
        recipe.normalize = static_cast<Normalize>(job.random() % 5);
        recipe.weight = static_cast<Weighting>(job.random() % 2);
        if (round % 3 == 1) recipe.inputs[job.random() % 4].ticked ^= true;
        Report report;
        const LiveResult result = live.stack(recipe, context, report);
        Recipe saved = recipe;
        saved.findings = report.findings;
        COMPARE_IMAGES_IN(*result.image, *stack_for_viewing(saved, job.context, job.report),
                          std::to_string(round));
        QCOMPARE(report.frames.back().rejected, job.report.frames.back().rejected);
        QCOMPARE(report.warnings, job.report.warnings);
      }
      QCOMPARE(decoded, 9);
    }
  }

  void matched_light_is_the_same_live_on_any_device_and_in_any_budget() {
    PaintedJob job;
    job.add(constant_image({120, 96, 3, SampleType::u16}, 0), ".png");
    for (const int seconds : {90, 20, 90, 60, 20, 5}) {
      const auto sky = [&](int x, int y, int c) {
        return std::min(65535.0, 500 + seconds * (star_light(x, y) + 10 + c) + 1.0 * x * y / seconds);
      };
      job.paint({120, 96, 3, SampleType::u16}, sky, 0, ".png");
    }
    DevicePool cramped(nullptr, {1 << 20, 0, 1});
    for (const char* device : {"cpu", "cuda"}) {
      DevicePool devices(test_gpu_driver());
      LiveStack live;
      for (int round = 0; round < 8; ++round) {
        Recipe& recipe = job.recipe;
        recipe.method = std::array{StackMethod::robust, StackMethod::mean, StackMethod::median}.at(round % 3);
        recipe.normalize = round % 2 == 0 ? Normalize::flux : Normalize::local;
        recipe.weight = Weighting::noise;
        recipe.inputs[6].ticked = round < 4;
        const LiveResult result = live.stack(recipe, {devices, {device}}, job.report);
        QVERIFY(job.warned("0.png: it is black"));
        QVERIFY(job.report.findings.frames.at({recipe.inputs[1].path}).light.value().burnt);
        COMPARE_IMAGES_IN(*result.image, *stack_for_viewing(recipe, {cramped}, job.report),
                          std::to_string(round));
      }
    }
  }

  void a_stack_that_is_cancelled_as_it_chooses_frames_leaves_no_choice_behind() {
    PaintedJob job;
    for (int frame = 0; frame < 8; ++frame) {
      // The last is another sky. It is the sharpest, so that it is tried and then set aside.
      std::mt19937 places(frame == 7 ? 2 : 1);
      std::vector<Point> stars(30);
      for (Point& star : stars) star = {10.0 + places() % 140 + frame, 10.0 + places() % 100};
      const auto sky = [&](int x, int y, int) {
        double light = 1000;
        for (const Point& star : stars)
          light +=
              9000 * std::exp(-(std::pow(x - star.x, 2) + std::pow(y - star.y, 2)) / (frame == 7 ? 3 : 5));
        return light;
      };
      job.paint({170, 120, 1, SampleType::u16}, sky, 10);
    }
    job.recipe.align = Alignment::stars;
    job.recipe.keep_best = 50;
    job.recipe.skip_bad = true;
    std::stop_source stopper;
    JobContext stopping = job.context;
    stopping.stop = stopper.get_token();
    stopping.warn = [&](const std::string&) { stopper.request_stop(); };
    LiveStack live;
    QVERIFY_THROWS_EXCEPTION(Cancelled, live.stack(job.recipe, stopping, job.report));
    const LiveResult result = live.stack(job.recipe, job.context, job.report);
    QCOMPARE(std::ranges::count_if(job.report.frames, &FrameReport::used), 4);
    COMPARE_IMAGES(*result.image, *stack_for_viewing(job.recipe, job.context, job.report));
  }

  void the_noise_figure_is_true_or_absent() {
    const auto figure = [](const std::vector<double>& noises, int drift, Weighting weight) {
      PaintedJob job;
      for (const double noise : noises) {
        const int frame = static_cast<int>(job.frames.size());
        const auto sky = [&](int x, int y, int) {
          return 2000 + 30 * frame + star_light(x + drift * frame, y);
        };
        job.paint({480, 96, 1, SampleType::u16}, sky, noise);
      }
      job.recipe.weight = weight;
      return LiveStack().stack(job.recipe, job.context, job.report).noise_gain;
    };
    const std::vector<double> equal(7, 10);
    const double plain = figure(equal, 0, Weighting::none).value_or(0);
    QVERIFY(plain > 2.5 && plain <= std::sqrt(7.0));
    QVERIFY(!figure(equal, 8, Weighting::none));
    QVERIFY(!figure(equal, 3, Weighting::none));
    QVERIFY(!figure({10, 80, 80, 10}, 0, Weighting::none));
    QVERIFY(std::abs(figure({10, 80, 80, 10}, 0, Weighting::noise).value_or(0) - std::sqrt(2.0)) < 0.15);
  }

  void a_live_stack_notices_a_changed_file() {
    PaintedJob job;
    for (const int value : {10, 20}) job.add(constant_image(kGrey16, value), ".png");
    LiveStack live;
    QCOMPARE(live.stack(job.recipe, job.context, job.report).image->at(0, 0), 15.0);
    const std::filesystem::path& path = job.recipe.inputs[1].path;
    save_image(path, constant_image(kGrey16, 30), {true});
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) + std::chrono::seconds(1));
    QCOMPARE(live.stack(job.recipe, job.context, job.report).image->at(0, 0), 20.0);
  }

  void slight_clipping_is_reported_without_a_message() {
    PaintedJob job;
    for (const int level : {1000, 500, 500}) {
      job.paint(
          {200, 150, 1, SampleType::u16}, [&](int x, int y, int) { return x == 7 && y == 9 ? 65535 : level; },
          0);
    }
    job.recipe.normalize = Normalize::offset;
    job.recipe.reference = {job.recipe.inputs.front().path};
    int messages = 0;
    job.context.warn = [&](const std::string&) { ++messages; };
    LiveStack().stack(job.recipe, job.context, job.report);
    QVERIFY(job.warned("1 sample was clipped"));
    QCOMPARE(messages, 0);
  }

  void a_live_stack_explains_itself_and_shows_the_visible_part_first() {
    PaintedJob job;
    const auto level = [](int, int, int) { return 1000; };
    for (int i = 0; i < 16; ++i) {
      job.paint(
          {900, 500, 1, SampleType::u16},
          [&](int x, int y, int c) { return level(x, y, c) + (i == 3 && x == 7 && y == 9 ? 500 : 0); }, 10);
    }
    DevicePool one_thread(nullptr, {0, 0, 1});
    LiveStack live;
    const LiveResult mean = live.stack(job.recipe, {one_thread}, job.report);
    QVERIFY(std::abs(mean.noise_gain.value_or(0) - 4) < 0.2);

    job.recipe.method = StackMethod::winsor;
    LiveResult first;
    const LiveResult whole =
        live.stack(job.recipe, {one_thread}, job.report,
                   {{0, 0, 20, 20}, true, [&](const LiveResult& part) { first = part; }});
    QVERIFY(first.image && first.rejected);
    QVERIFY(whole.image->at(7, 9) < mean.image->at(7, 9) - 20);
    QCOMPARE(first.image->at(7, 9), whole.image->at(7, 9));
    QCOMPARE(first.image->at(400, 300), mean.image->at(400, 300));
    QVERIFY(whole.rejected->at(7, 9) >= 16);

    const PixelStory story = live.explain(7, 9).value_or(PixelStory());
    QCOMPARE(story.samples.size(), 16U);
    QCOMPARE(std::round(story.result[0]), whole.image->at(7, 9));
    QVERIFY(story.samples[3].rejected);
    for (int i = 0; i < 16; ++i) {
      const PixelStory::Sample& sample = story.samples[i];
      QCOMPARE(sample.values[0], job.frames[i].at(7, 9));
      QCOMPARE(sample.rejected, sample.values[0] < story.low[0] || sample.values[0] > story.high[0]);
    }
    QVERIFY(!live.explain(900, 0));
    COMPARE_IMAGES(*live.aligned_frame({job.recipe.inputs[3].path}), job.frames[3]);
  }
};

CAIRN_SUITE(LiveStackTest, QCoreApplication)
#include "live_stack_test.moc"
