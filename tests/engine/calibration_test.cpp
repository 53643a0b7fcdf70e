#include "core/catalog/role.hpp"
#include "core/engine/job.hpp"
#include "core/engine/live_stack.hpp"
#include "tests/support/bracket.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr Shape kSensor{40, 30, 1, SampleType::u16};
constexpr Shape kMaster{40, 30, 1, SampleType::f32};
constexpr Mosaic kRggb{2, {0, 1, 1, 2}};

// A sensor whose every part is known.
double bias(int x, int y) {
  return 500 + (7 * x + 3 * y) % 20;
}
double dark(int x, int y) {
  return bias(x, y) + 40 + (x * y) % 9;
}
/// Its mean is 1.
double vignette(int x, int y) {
  return 1 + (x - 19.5) / 100 + (y - 14.5) / 200;
}
double sky(int x, int y) {
  return 2000 + 400 * ((x / 8 + y / 8) % 3);
}

Image frame_of(const std::function<double(int x, int y)>& value, const Shape& shape = kSensor) {
  return painted(shape, [&](int x, int y, int) { return value(x, y); });
}

Image mosaic(Image frame) {
  frame.metadata.mosaic = kRggb;
  return frame;
}

/// As a mosaic is saved, since masters are matched to lights in the order of their stored rows.
Image top_down(Image frame) {
  frame.metadata.fits = FitsHeader{{}, true};
  return frame;
}

struct Session {
  std::filesystem::path file(const Image& frame, const std::string& extension = ".fits") {
    std::filesystem::path path = folder / (std::to_string(files++) + extension);
    save_image(path, frame);
    return path;
  }
  void add_light(const Image& frame) { recipe.inputs.push_back({file(frame)}); }

  Image stack() { return stack_in_float(recipe, context, report)->clone(); }
  QString failure() {
    try {
      stack();
    } catch (const Error& error) {
      return QString::fromStdString(error.message());
    }
    return "no failure";
  }
  QString warnings() const {
    QString all;
    for (const std::string& warning : report.warnings) all += QString::fromStdString(warning) + '\n';
    return all;
  }

  ScratchFolder folder;
  int files = 0;
  Recipe recipe;
  Calibration& calibration = recipe.calibration;
  DevicePool devices{nullptr};
  JobContext context{devices};
  Report report;
};

}  // namespace

class CalibrationTest : public QObject {
  Q_OBJECT

 private slots:
  void each_mix_of_masters_gives_back_the_sky() {
    for (int mix = 1; mix < 16; ++mix) {
      const bool darks = (mix & 1) != 0;
      const bool flats = (mix & 2) != 0;
      const bool biases = (mix & 4) != 0;
      const bool flat_darks = (mix & 8) != 0;
      const auto light_offset = [&](int x, int y) { return darks ? dark(x, y) : biases ? bias(x, y) : 0; };
      const auto flat_offset = [&](int x, int y) {
        return flat_darks ? bias(x, y) + 900 : biases ? bias(x, y) : 0;
      };
      Session session;
      session.add_light(frame_of(
          [&](int x, int y) { return sky(x, y) * (flats ? vignette(x, y) : 1) + light_offset(x, y); }));
      if (darks) session.calibration.darks = {session.file(frame_of(dark))};
      if (flats)
        session.calibration.flats = {
            session.file(frame_of([&](int x, int y) { return 20000 * vignette(x, y) + flat_offset(x, y); }))};
      if (biases) session.calibration.biases = {session.file(frame_of(bias))};
      if (flat_darks) session.calibration.flat_darks = {session.file(frame_of(flat_offset))};
      const Image result = session.stack();
      QCOMPARE_LT(rms_error(result, frame_of(sky)), 1e-3);
      QCOMPARE(result.metadata.full_scale, 65535);
      QCOMPARE(session.warnings().contains("no flats"), flat_darks && !flats);
    }
  }

  void negatives_stay_and_a_ready_master_is_brought_to_scale() {
    Session session;
    session.add_light(frame_of([](int x, int y) { return dark(x, y) + x - 20; }));
    session.calibration.darks = {
        session.file(frame_of([](int x, int y) { return dark(x, y) / 65535; }, kMaster))};
    QCOMPARE_LT(rms_error(session.stack(), frame_of([](int x, int) { return x - 20; }, kMaster)), 1e-3);

    session.recipe.inputs.clear();
    session.add_light(frame_of([](int x, int y) { return 0.25 + dark(x, y) / 65535; }, kMaster));
    session.calibration.darks = {session.file(frame_of(dark))};
    const Image result = session.stack();
    QCOMPARE_LT(rms_error(result, constant_image(kMaster, 0.25)), 1e-6);
    QCOMPARE(result.metadata.full_scale, 1);
  }

  void masters_drop_cosmic_rays_and_flats_are_matched_in_gain() {
    Session session;
    session.add_light(frame_of([](int x, int y) { return sky(x, y) * vignette(x, y) + dark(x, y); }));
    session.calibration.biases = {session.file(frame_of(bias))};
    for (int i = 0; i < 5; ++i) {
      const auto ray = [i](int x, int y) { return x == 5 * i && y == 7 ? 9000 : 0; };
      session.calibration.darks.push_back(
          session.file(frame_of([&](int x, int y) { return dark(x, y) + ray(x, y); })));
      session.calibration.flats.push_back(session.file(
          frame_of([&](int x, int y) { return 8000 * (i + 1) * vignette(x, y) + bias(x, y) + ray(y, x); })));
    }
    QCOMPARE_LT(rms_error(session.stack(), frame_of(sky)), 0.1);
    QCOMPARE(session.warnings(), "");
  }

  void a_colour_sensor_is_calibrated_on_its_mosaic_and_keeps_its_colour() {
    const auto tinted = [](int x, int y, const std::array<double, 3>& tint) {
      return tint.at(kRggb.colour_at(x, y));
    };
    const auto dust = [](int x, int y) { return x == 11 && y == 11 ? 0.5 : x == 21 && y == 11 ? 1.5 : 1; };
    Session session;
    session.add_light(mosaic(frame_of([&](int x, int y) {
      return tinted(x, y, {3000, 2000, 1000}) * dust(x, y) + dark(x, y);
    })));
    session.calibration.darks = {session.file(top_down(frame_of(dark)))};
    session.calibration.flats = {session.file(mosaic(frame_of([&](int x, int y) {
      return tinted(x, y, {5000, 30000, 20000}) * dust(x, y);
    })))};
    QCOMPARE_LT(rms_error(session.stack(), painted({40, 30, 3, SampleType::f32},
                                                   [](int, int, int c) { return 3000 - 1000 * c; })),
                0.01);

    session.recipe.debayer = Debayer::none;
    const Image kept = session.stack();
    QCOMPARE(kept.metadata.mosaic, kRggb);
    QCOMPARE_LT(rms_error(kept, frame_of([&](int x, int y) {
                            return tinted(x, y, {3000, 2000, 1000});
                          })),
                0.01);

    session.calibration.darks = {session.file(constant_image({40, 30, 3, SampleType::u16}, 500))};
    QVERIFY(session.failure().contains("--debayer none"));
  }

  void only_hot_pixels_that_the_dark_fails_to_mend_are_repaired() {
    for (const bool colour : {false, true}) {
      const auto level = [&](int x, int y) {
        return 1000.0 + (colour ? 700 * kRggb.colour_at(x, y) : 0) + (x + 2 * y) % 5;
      };
      Image master = frame_of(dark);
      Image light = frame_of([&](int x, int y) { return level(x, y) + dark(x, y); });
      const auto heat = [&](int x, int y, double in_dark, double in_light) {
        set_sample(master, x, y, 0, std::min(65535.0, master.at(x, y) + in_dark));
        set_sample(light, x, y, 0, std::min(65535.0, light.at(x, y) + in_light));
      };
      heat(5, 5, 9000, 9000);
      heat(0, 0, 70000, 70000);
      heat(20, 10, 5000, 8000);
      heat(22, 10, 5000, 3000);
      heat(30, 20, 0, 20000);  // A star of one pixel.
      Session session;
      session.recipe.debayer = Debayer::none;
      if (colour) light = mosaic(std::move(light));
      if (colour) master = top_down(std::move(master));
      session.add_light(light);
      session.calibration.darks = {session.file(master)};
      const Image result = session.stack();
      for (int i = 0; i < kSensor.pixels(); ++i) {
        const auto [y, x] = std::div(i, 40);
        const bool repaired = i == 0 || (y == 10 && (x == 20 || x == 22));
        QCOMPARE_LE(std::abs(result.at(x, y) - level(x, y) - (x == 30 && y == 20 ? 20000 : 0)),
                    repaired ? 4 : 0);
      }
    }
  }

  void what_a_flat_leaves_unlit_is_missing() {
    Session session;
    session.add_light(frame_of(sky));
    session.calibration.flats = {session.file(frame_of([](int x, int) { return x == 0 ? 0 : 9000; }))};
    const Image result = session.stack();
    QVERIFY(std::isnan(result.at(0, 3)) && std::isfinite(result.at(1, 3)));
    QVERIFY(session.warnings().contains("30 samples"));
    session.calibration.biases = session.calibration.flats;
    QVERIFY(session.failure().contains("holds no light"));
  }

  void a_wrong_size_or_a_damaged_file_stops_the_job_by_name() {
    Session session;
    session.add_light(frame_of(sky));
    session.calibration.darks = {session.file(constant_image({41, 30, 1, SampleType::u16}, 9))};
    for (const bool skip_bad : {false, true}) {
      session.recipe.skip_bad = skip_bad;
      QVERIFY(session.failure().contains("1.fits: this dark is 41 × 30, but the lights are 40 × 30"));
    }
    session.calibration.darks = {session.folder / "cut.fits", session.file(frame_of(bias))};
    write_file(session.calibration.darks[0], read_file(session.calibration.darks[1]).substr(0, 3000));
    QCOMPARE(session.stack().at(0, 0), sky(0, 0) - bias(0, 0));
    QVERIFY(session.warnings().contains("cut.fits"));
    session.recipe.skip_bad = false;
    QVERIFY(session.failure().contains("cut.fits"));
  }

  void other_camera_settings_give_a_warning_each() {
    const auto taken = [](double exposure, double gain, double temperature) {
      Image frame = frame_of(dark);
      frame.metadata.fits =
          FitsHeader{{"EXPTIME = " + std::to_string(exposure), "GAIN    = " + std::to_string(gain),
                      "CCD-TEMP= " + std::to_string(temperature)}};
      return frame;
    };
    Session session;
    session.add_light(taken(120, 100, -10));
    session.add_light(taken(120, 100, -9.5));
    session.calibration.flats = {session.file(taken(0.5, 100, 20))};
    session.calibration.darks = {session.file(taken(120.2, 100, -10.4))};
    session.stack();
    QCOMPARE(session.warnings(), "");
    session.calibration.darks = {session.file(taken(60, 200, 5))};
    session.stack();
    QCOMPARE(session.report.warnings.size(), 3);
    for (const char* words : {"exposure", "is 60 s", "gain", "is 200", "temperature", "is -10 °C"})
      QVERIFY2(session.warnings().contains(words), words);
    session.calibration.darks.clear();
    session.calibration.biases = {session.file(frame_of(bias))};
    session.calibration.flat_darks = {session.file(taken(2, 100, 20))};
    Image flat = frame_of(sky);
    flat.metadata = taken(0.5, 100, 20).metadata;
    session.calibration.flats = {session.file(flat)};
    session.stack();
    QCOMPARE(session.report.warnings.size(), 1);
    QVERIFY(session.warnings().startsWith("In the flats: The exposure of the dark"));
  }

  void a_live_stack_keeps_its_calibrated_frames() {
    Session session;
    for (const int extra : {0, 90})
      session.add_light(frame_of([&](int x, int y) { return sky(x, y) + dark(x, y) + extra; }));
    session.calibration.darks = {session.file(frame_of(dark))};
    session.recipe.measure_quality = true;
    LiveStack live;
    QCOMPARE(live.stack(session.recipe, session.context, session.report).image->at(0, 0), sky(0, 0) + 45);
    QVERIFY(session.report.seconds.contains("calibrate"));
    session.recipe.inputs[1].ticked = false;
    QCOMPARE(live.stack(session.recipe, session.context, session.report).image->at(0, 0), sky(0, 0));
    QVERIFY(!session.report.seconds.contains("calibrate"));
  }

  void a_calibration_file_is_never_replaced() {
    Session session;
    session.add_light(frame_of(sky));
    Output output{session.file(frame_of(bias))};
    output.save.overwrite = true;
    for (auto group :
         {&Calibration::darks, &Calibration::flats, &Calibration::biases, &Calibration::flat_darks}) {
      session.calibration = {};
      session.calibration.*group = {output.path};
      QVERIFY_THROWS_EXCEPTION(FileError,
                               save_stack(session.recipe, output, session.context, session.report));
    }
    COMPARE_IMAGES(load(output.path), frame_of(bias));
  }

  void frames_sort_themselves_by_header_then_by_name() {
    using enum Role;
    const std::vector<std::tuple<const char*, const char*, Role>> cases{
        {"m27/1.fits", "Dark Frame", dark},
        {"m27/1.fits", "FLAT FIELD", flat},
        {"m27/1.fits", "zero", bias},
        {"m27/1.fits", "DARKFLAT", flat_dark},
        {"darks/1.fits", "Light Frame", light},
        {"Flat Darks/1.fits", "Dark", flat_dark},
        {"Darks_120s_ISO800/1.cr2", "", dark},
        {"flats-Ha/1.cr2", "", flat},
        {"Biases/1.cr2", "", bias},
        {"offsets/1.cr2", "", bias},
        {"m27/masterDark.tif", "", dark},
        {"m27/flat_003.fits", "", flat},
        {"darks/m27/1.cr2", "", light},
        {"Dark Shark/1.cr2", "", light},
        {"salt flats/1.jpg", "", light},
        {"darkfield/1.tif", "", light},
        {"dark sky 2024/1.nef", "", light},
        {"photos/flatiron.jpg", "", light}};
    for (const auto& [path, type, group] : cases) {
      Metadata metadata;
      metadata.frame_type = type;
      QVERIFY2(role_of(path, metadata) == group, path);
    }
  }
};

CAIRN_SUITE(CalibrationTest, QCoreApplication)
#include "calibration_test.moc"
