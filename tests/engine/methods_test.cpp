#include <fstream>

#include "core/io/stored_frame.hpp"
#include "core/platform/memory_ceiling.hpp"
#include "tests/engine/painted_job.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

struct Errors {
  double typical = 0;
  double worst = 0;
};

Errors errors_of(const Image& image, const Painter& truth) {
  Errors errors;
  for (int channel = 0; channel < image.channels(); ++channel) {
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        const double error = std::abs(image.at(x, y, channel) - truth(x, y, channel));
        errors.typical += error * error / static_cast<double>(image.shape().samples());
        errors.worst = std::max(errors.worst, error);
      }
    }
  }
  errors.typical = std::sqrt(errors.typical);
  return errors;
}

}  // namespace

class MethodsTest : public QObject {
  Q_OBJECT

 private slots:
  void parts_read_in_place_equal_the_decoded_frame() {
    const ScratchFolder folder;
    int files = 0;
    for (const char* extension : {".tif", ".fits"}) {
      for (const SampleType type : kAllTypes) {
        for (const Shape shape :
             {Shape{53, 31, 1, type}, Shape{53, 31, 3, type}, Shape{40'000, 3, 2, type}}) {
          const std::array pages{random_image(shape, 1), random_image(shape, 2)};
          const auto path = folder / (std::to_string(++files) + extension);
          save_pages(path, {2, 1}, pages);
          const auto stored = io::StoredFrame::locate(*open_image(path), 1);
          if (!stored) QFAIL(path.string().c_str());
          for (const Rect& area :
               {bounds(shape), Rect{5, 1, 40, 2}, Rect{0, 1, static_cast<int>(shape.width), 2}}) {
            Image part({area.width, area.height, shape.channels, type});
            Image wanted(part.shape());
            stored->read(stored->open(), area, part.bytes(), area.pixels());
            for (int channel = 0; channel < shape.channels; ++channel)
              copy_samples(channel_plane(pages[1], channel).cropped(area), channel_plane(wanted, channel));
            COMPARE_IMAGES_IN(part, wanted, path.string());
          }
        }
      }
    }
  }

  void real_files_read_in_place_equal_their_decoding() {
    const QByteArray data = qgetenv("CAIRN_TEST_DATA");
    if (data.isEmpty()) QSKIP("CAIRN_TEST_DATA is not set.");
    int located = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(data.toStdString())) {
      std::unique_ptr<ImageReader> reader;
      try {
        reader = open_image(entry.path());
      } catch (const FileError&) {
        continue;
      }
      const std::int64_t last = reader->info().axes.frames() - 1;
      const auto stored = io::StoredFrame::locate(*reader, last);
      if (!stored) continue;
      ++located;
      Image whole(stored->shape());
      stored->read(stored->open(), bounds(whole.shape()), whole.bytes(), whole.shape().pixels());
      COMPARE_IMAGES_IN(whole, reader->read(last, {}, {}), entry.path().string());
    }
    QVERIFY(located > 20);
  }

  void formats_budgets_and_threads_change_nothing() {
    for (const char* extension : {".fits", ".tif", ".png"}) {
      PaintedJob job;
      for (int i = 0; i < 11; ++i) job.paint(kGrey16, slope, i == 4 ? 15 : 3, extension);
      job.recipe.rejection = {2.2, 1.9, 1};
      for (int number = 0; number < static_cast<int>(StackMethod::focus); ++number) {
        const auto method = static_cast<StackMethod>(number);
        const Image ample = job.floats(method);
        if (method != StackMethod::robust) QCOMPARE(mismatch(ample, job.wanted(method)), "");
        for (const Resources& resources : {Resources{1, 0, 1}, Resources{40'000, 0, 3}})
          COMPARE_IMAGES_IN(job.floats(method, resources), ample, extension + std::to_string(number));
      }
    }
  }

  void transparent_pixels_take_no_part() {
    PaintedJob job;
    std::vector<Image> floats;
    for (int i = 0; i < 10; ++i) {
      Image frame = random_image(kColour8, i);
      punch_holes(frame, i == 0 ? 0 : 0.9, i);
      if (i == 0) frame.add_alpha();
      if (i == 0) frame.alpha<std::uint8_t>()[0] = 0;
      floats.push_back(transparent_as_nan(frame));
      job.add(std::move(frame), ".png");
    }
    job.frames = std::move(floats);
    for (const StackMethod method :
         {StackMethod::min, StackMethod::max, StackMethod::median, StackMethod::stddev})
      QCOMPARE(mismatch(job.floats(method), job.wanted(method)), "");
  }

  void the_default_depth_follows_the_method() {
    PaintedJob job;
    for (int i = 0; i < 4; ++i) job.paint(kColour8, slope, 4, ".png");
    const auto saved = [&](StackMethod method, const char* name) {
      job.recipe.method = method;
      save_stack(job.recipe, {job.folder / name}, job.context, job.report);
      return load(job.folder / name);
    };
    QCOMPARE(saved(StackMethod::max, "max.fits").type(), SampleType::u8);
    QCOMPARE(saved(StackMethod::stddev, "stddev.tif").type(), SampleType::f32);
    QCOMPARE(saved(StackMethod::median, "median.fits").type(), SampleType::f32);
    QCOMPARE(mismatch(saved(StackMethod::median, "median.tif"), job.wanted(StackMethod::median), 257), "");
  }

  void robust_drops_any_minority_in_all_channels() {
    for (const int count : {3, 4, 5, 9, 21}) {
      PaintedJob job;
      for (int i = 0; i < count; ++i) {
        // Red differs clearly, and green by too little to be noticed alone.
        const auto with_visitor = [&](int x, int y, int channel) {
          const bool there = (i + x / 8) % count < (count - 1) / 2;
          return slope(x, y, channel) + (!there ? 0 : channel == 0 ? 50 + i : channel == 1 ? 4 : 0);
        };
        job.paint(kColour8, with_visitor, 2);
      }
      const Errors errors = errors_of(job.floats(StackMethod::robust), slope);
      const int clean = count / 2 + 1;
      QVERIFY2(errors.worst < 8 && errors.typical < 1.15 * 2 / std::sqrt(clean),
               qPrintable(QString("%1: %2, %3").arg(count).arg(errors.typical).arg(errors.worst)));
    }
  }

  void robust_costs_clean_frames_little() {
    struct Case {
      Shape shape;
      double noise;
      int step;
    };
    const Painter between_steps = [](int x, int y, int channel) {
      return slope(x, y, channel) + (x * 7 + y) % 10 / 10.0;
    };
    for (const Case& kind : {Case{kColour8, 0.4, 1}, Case{kColour8, 5, 1}, Case{kGrey16, 0.5, 257},
                             Case{{64, 48, 1, SampleType::f32}, 0.01, 1}}) {
      for (const int count : {3, 4, 8, 40}) {
        PaintedJob job;
        std::normal_distribution<double> normal;
        const auto noisy = [&](int x, int y, int channel) {
          // Noise that grows with brightness, as a sensor's does.
          const double level = between_steps(x, y, channel);
          const double value = level + kind.noise * level / 120 * normal(job.random);
          return kind.step == 1 ? value : kind.step * std::round(value);
        };
        for (int i = 0; i < count; ++i) job.paint(kind.shape, noisy, 0);
        const auto truth = [&](int x, int y, int channel) {
          return kind.step * between_steps(x, y, channel);
        };
        const double ratio = errors_of(job.floats(StackMethod::robust), truth).typical /
                             errors_of(job.floats(StackMethod::mean), truth).typical;
        QVERIFY2(ratio < 1.06,
                 qPrintable(QString("%1 frames, noise %2: %3").arg(count).arg(kind.noise).arg(ratio)));
      }
    }
  }

  void methods_say_when_they_cannot_work() {
    PaintedJob job;
    for (int i = 0; i < 7; ++i) job.paint(kGrey16, slope, 0.3);
    job.floats(StackMethod::sigma);
    QVERIFY(job.warned("can reject nothing from 7 frames"));
    job.floats(StackMethod::winsor);
    QVERIFY(job.warned("under one level") && job.warned("robust"));
    job.paint(kGrey16, slope, 0.3);
    job.floats(StackMethod::sigma);
    QVERIFY(job.report.warnings.empty());
    job.recipe.rejection.low = 0;
    QVERIFY_THROWS_EXCEPTION(UsageError, job.floats(StackMethod::sigma));
  }

  void the_map_and_the_report_show_what_was_rejected() {
    PaintedJob job;
    for (int i = 0; i < 5; ++i)
      job.paint(
          kGrey16, [&](int x, int y, int) { return i == 2 && x == 20 && y == 30 ? 9000 : 100; }, 0);
    job.recipe.rejection.grow = 2;
    Output output{job.folder / "out.tif"};
    output.rejection_map = job.folder / "map.fits";
    QVERIFY_THROWS_EXCEPTION(UsageError, save_stack(job.recipe, output, job.context, job.report));
    job.recipe.method = StackMethod::robust;
    save_stack(job.recipe, output, job.context, job.report);
    const auto disc = [](int x, int y, int) {
      return (x - 20) * (x - 20) + (y - 30) * (y - 30) <= 4 ? 65535 / 5 : 0;
    };
    QCOMPARE(errors_of(load(output.rejection_map), disc).worst, 0.0);
    QCOMPARE(job.report.frames[2].rejected, 13.0 / (64 * 48));
    QCOMPARE(job.report.frames[1].rejected, 0.0);

    output.path = job.folder / "other.tif";
    QVERIFY_THROWS_EXCEPTION(FileError, save_stack(job.recipe, output, job.context, job.report));
    output.save.overwrite = true;
    output.rejection_map = job.recipe.inputs[0].path;
    QVERIFY_THROWS_EXCEPTION(FileError, save_stack(job.recipe, output, job.context, job.report));
    job.recipe.reference = FrameKey{output.rejection_map = job.folder / "out.tif"};
    QVERIFY_THROWS_EXCEPTION(FileError, save_stack(job.recipe, output, job.context, job.report));
    QVERIFY(!std::filesystem::exists(output.path));
  }

  void normalising_matches_each_channel_to_the_reference() {
    for (const Normalize normalize : {Normalize::offset, Normalize::gain}) {
      PaintedJob job;
      const auto lit = [&](int frame) -> Painter {
        return [=](int x, int y, int channel) {
          const int change = frame * (channel + 1);
          return normalize == Normalize::offset ? slope(x, y, channel) + 300 * change
                                                : slope(x, y, channel) * (1 + change);
        };
      };
      for (int i = 0; i < 4; ++i) job.paint({64, 48, 3, SampleType::u16}, lit(i), 0);
      job.recipe.normalize = normalize;
      QVERIFY(errors_of(job.floats(StackMethod::mean), lit(0)).worst < 1e-3);
      // The findings of one reference must not serve another.
      job.recipe.findings = job.report.findings;
      job.recipe.reference = FrameKey{job.recipe.inputs[2].path};
      QVERIFY(errors_of(job.floats(StackMethod::max), lit(2)).worst < 1e-3);
    }
    PaintedJob job;
    job.paint(kGrey16, slope, 0);
    job.paint(
        {64, 48, 1, SampleType::u16},
        [](int x, int y, int /*channel*/) { return x < 16 && y > 4 ? x + y : 0; }, 0);
    job.recipe.normalize = Normalize::gain;
    QCOMPARE(mismatch(job.floats(StackMethod::mean), job.wanted(StackMethod::mean)), "");
    QVERIFY(job.warned("1.tif cannot be matched"));
  }

  void weights_are_the_inverse_variances() {
    PaintedJob job;
    const auto bright = [](int x, int y, int channel) { return 1000 + slope(x, y, channel); };
    for (const double noise : {10, 10, 20, 40})
      job.paint({200, 100, 1, SampleType::u16}, bright, noise, ".png");
    job.recipe.weight = Weighting::noise;
    const double best = 1 / std::sqrt(2 / 100.0 + 1 / 400.0 + 1 / 1600.0);
    QVERIFY(errors_of(job.floats(StackMethod::mean), bright).typical < 1.03 * best);
    QVERIFY(std::abs(job.report.frames[2].weight.value_or(0) - 0.25) < 0.02);
  }

  void noise_under_a_step_neither_weighs_nor_rejects_wildly() {
    for (const int step : {1, 257}) {
      PaintedJob job;
      std::normal_distribution<double> normal;
      for (int i = 0; i < 8; ++i) {
        const auto quiet = [&](int /*x*/, int y, int /*channel*/) {
          return step * std::round(60 + y + 0.1 * (i % 3) + (0.26 + 0.01 * i) * normal(job.random));
        };
        job.paint(kGrey16, quiet, 0);
      }
      job.recipe.weight = Weighting::noise;
      job.recipe.normalize = Normalize::offset;
      job.floats(StackMethod::robust);
      for (const FrameReport& frame : job.report.frames)
        QVERIFY(frame.weight.value_or(0) > 0.8 && frame.rejected.value_or(1) < 0.001);
    }
  }

  void a_reference_that_is_not_among_the_best_still_sets_the_level() {
    for (const char* extension : {".tif", ".png"}) {
      PaintedJob job;
      const auto checks = [](int x, int y, int /*channel*/) { return 5000 + (x / 4 + y / 4) % 2 * 2000 + x; };
      for (int i = 0; i < 3; ++i) job.paint(kGrey16, checks, 5, extension);
      job.paint(
          kGrey16, [](int x, int /*y*/, int /*channel*/) { return 20'000 + x; }, 5, extension);
      job.recipe.reference = FrameKey{job.recipe.inputs[3].path};
      job.recipe.keep_best = 50;
      job.recipe.normalize = Normalize::offset;
      QVERIFY(job.floats(StackMethod::mean).at(0, 0) > 18'000);
      QVERIFY(!job.report.frames[3].used);
    }
  }

  void open_files_do_not_limit_the_frames() {
    SKIP_ON_WINDOWS("Windows has no limit on open files");
    PaintedJob job;
    for (int i = 0; i < 150; ++i) job.paint({8, 8, 1, SampleType::u16}, slope, 9, ".fits");
    const Limit files(Limit::open_files, 48);
    QCOMPARE(mismatch(job.floats(StackMethod::median), job.wanted(StackMethod::median)), "");
  }

  void too_little_scratch_space_is_found_before_any_frame_is_read() {
    SKIP_ON_WINDOWS("Windows cannot limit a file's size");
    PaintedJob job;
    for (int i = 0; i < 6; ++i) job.paint(kGrey16, slope, 2, ".png");
    job.recipe.method = StackMethod::median;
    DevicePool small(nullptr, {1, 0, 1});
    JobContext context{small};
    bool read = false;
    context.progress = [&](Stage stage, std::int64_t, std::int64_t) { read |= stage != Stage::checking; };
    std::string message;
    try {
      const Limit size(Limit::file_size, 5 * kGrey16.bytes());
      stack_in_float(job.recipe, context, job.report);
    } catch (const Error& error) {
      message = error.message();
    }
    QVERIFY2(message.find("36 KB of scratch space") != std::string::npos, message.c_str());
    QVERIFY(!read);
  }

  void a_file_that_changes_under_a_stack_is_named() {
    PaintedJob job;
    for (int i = 0; i < 4; ++i) job.paint(kGrey16, slope, 2, ".fits");
    job.recipe.method = StackMethod::median;
    job.context.progress = [&](Stage stage, std::int64_t, std::int64_t) {
      if (stage == Stage::stacking) std::ofstream(job.recipe.inputs[2].path, std::ios::app) << ' ';
    };
    try {
      stack_in_float(job.recipe, job.context, job.report);
      QFAIL("The change went unnoticed.");
    } catch (const FileError& error) {
      QCOMPARE(error.path(), job.recipe.inputs[2].path);
    }
  }

  void images_beyond_the_ceiling_keep_their_samples() {
    const Image wanted = random_image({2048, 1100, 1, SampleType::u16}, 1);
    const platform::MemoryCeiling ceiling(1);
    const Image spilled = wanted.clone();
    QTest::qSleep(20);
    COMPARE_IMAGES(spilled, wanted);
  }

  void images_beyond_the_ceiling_need_room_on_disk() {
    SKIP_ON_WINDOWS("Windows cannot limit a file's size");
    const Image wanted = random_image({2048, 1100, 1, SampleType::u16}, 1);
    const platform::MemoryCeiling ceiling(1);
    const Image spilled = wanted.clone();
    std::ifstream maps("/proc/self/maps");
    QVERIFY(std::string(std::istreambuf_iterator<char>(maps), {}).find("(deleted)") != std::string::npos);
    const Limit size(Limit::file_size, 1 << 20);
    QVERIFY_THROWS_EXCEPTION(platform::NoRoomOnDisk, wanted.clone());
  }

  void every_gpu_failure_leaves_the_same_stack() {
    PaintedJob job;
    for (int i = 0; i < 4; ++i) job.paint({16, 9, 3, SampleType::u8}, slope, 4, ".png");
    job.recipe.rejection = {1.5, 1.5, 1};
    const Image wanted = job.floats(StackMethod::robust);
    const GpuSetup setup;
    DevicePool devices(test_gpu_driver(setup));
    const JobContext context{devices, {"cuda", true}};
    stack_in_float(job.recipe, context, job.report);
    const std::int64_t before = setup.faults->calls;
    COMPARE_IMAGES(*stack_in_float(job.recipe, context, job.report), wanted);
    QCOMPARE(job.report.device, "cuda:0");
    const std::int64_t calls = setup.faults->calls - before;
    for (std::int64_t call = 1; call <= calls; ++call) {
      setup.faults->failing_call = setup.faults->calls + call;
      COMPARE_IMAGES_IN(*stack_in_float(job.recipe, context, job.report), wanted, std::to_string(call));
    }
  }
};

CAIRN_SUITE(MethodsTest, QCoreApplication)
#include "methods_test.moc"
