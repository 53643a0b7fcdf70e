#include "core/engine/scene.hpp"

#include <cmath>

#include "core/engine/live_stack.hpp"
#include "core/io/inputs.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;
namespace fs = std::filesystem;

namespace {

struct Drop {
  explicit Drop(const Frames& frames = {}) {
    for (const Image& frame : frames) add(frame);
  }
  fs::path add(const Image& frame, const std::string& extension = ".tif") {
    recipe.inputs.push_back({folder / (std::to_string(recipe.inputs.size()) + extension)});
    save_image(recipe.inputs.back().path, frame);
    return recipe.inputs.back().path;
  }
  void add_pages(const Axes& axes, const Frames& frames) {
    recipe.inputs.push_back({folder / "pages.tif"});
    save_pages(recipe.inputs.back().path, axes, frames);
  }
  SceneReading read() {
    SceneReading reading = recognise_scene(recipe, context);
    apply_scene(recipe, reading.scene, reading);
    return reading;
  }

  ScratchFolder folder;
  Recipe recipe;
  DevicePool devices{nullptr};
  JobContext context{devices};
};

/// Such as "night-sky robust stars".
QString choice(Drop&& drop) {
  const SceneReading reading = drop.read();
  return QString::fromStdString(std::string(kSceneNames.at(std::size_t(reading.scene))) + " " +
                                std::string(kStackMethodNames.at(std::size_t(drop.recipe.method))) + " " +
                                std::string(kAlignmentNames.at(std::size_t(drop.recipe.align))));
}

bool says(const UnfitFrame& frame, std::size_t input, const std::string& words) {
  return frame.input == input && frame.reason.find(words) != std::string::npos;
}

}  // namespace

class SceneTest : public QObject {
  Q_OBJECT

 private slots:
  void each_scene_is_recognised() {
    QCOMPARE(choice(Drop(sky_frames(5, {}))), "night-sky robust stars");
    QCOMPARE(choice(Drop(sky_frames(5, {.drift = 0.5}))), "night-sky robust stars");
    QCOMPARE(choice(Drop(sky_frames(5, {.drift = 3, .landscape = true}))), "nightscape robust nightscape");
    QCOMPARE(choice(Drop(sky_frames(12, {.drift = 3, .landscape = true}))), "star-trails trails none");
    QCOMPARE(choice(Drop(sky_frames(12, {.degrees = 2}))), "star-trails trails none");
    QCOMPARE(choice(Drop(sky_frames(2, {.drift = 4}))), "night-sky mean stars");
    QCOMPARE(choice(Drop(photo_frames(5, 4))), "handheld robust features");
    QCOMPARE(choice(Drop(photo_frames(5, 4, true))), "handheld robust features");
    QCOMPARE(choice(Drop(photo_frames(7, 0, true))), "moving-subjects robust none");
    QCOMPARE(choice(Drop(focus_frames(5))), "focus-bracket focus none");
    QCOMPARE(choice(Drop(slice_frames(12))), "microscope max none");
  }

  void a_passer_by_in_one_frame_of_many_is_found() {
    Frames frames = photo_frames(12, 0);
    frames[2] = photo_frames(1, 0, true).front().clone();
    QCOMPARE(choice(Drop(frames)), "moving-subjects robust none");
  }

  void a_stranger_among_still_frames_is_not_averaged_in() {
    Frames frames = photo_frames(5, 0);
    frames.back() = random_image(frames.back().shape(), 1);
    QCOMPARE(choice(Drop(frames)), "moving-subjects robust none");
  }

  void a_developed_result_among_its_mosaics_misleads_nothing() {
    for (const int place : {0, 2, 4}) {
      Drop drop;
      const Frames frames = photo_frames(5, 0);
      for (int i = 0; i < 5; ++i) {
        Image mosaic({frames[i].width(), frames[i].height(), 1, frames[i].type()});
        std::copy_n(frames[i].bytes(), mosaic.shape().bytes(), mosaic.bytes());
        mosaic.metadata.mosaic = Mosaic{2, {0, 1, 1, 2}};
        drop.add(i == place ? frames[i] : mosaic, ".fits");
      }
      QCOMPARE(choice(std::move(drop)), "plain mean none");
    }
  }

  void shadows_of_dust_are_no_landscape() {
    Frames frames = sky_frames(5, {.drift = 5});
    for (Image& frame : frames) {
      for (int i = 0; i < frame.shape().pixels(); ++i) {
        const int row = i / 240;
        if (std::abs(std::hypot(i % 240 - 90, row - 80) - 35) < 10)
          set_sample(frame, i % 240, row, 0, 0.8 * frame.at(i % 240, row));
      }
    }
    QCOMPARE(choice(Drop(frames)), "night-sky robust stars");
  }

  void a_drifting_sky_offers_trails_even_through_cloud() {
    const SceneReading reading = Drop(sky_frames(5, {.drift = 4, .clouded = 2})).read();
    QVERIFY(reading.scene == Scene::night_sky && reading.other == Scene::star_trails);
    QVERIFY(QString::fromStdString(reading.reason).contains("stars drift by up to"));
  }

  void split_evidence_comes_with_a_picture_of_each_candidate() {
    const SceneReading reading = Drop(sky_frames(5, {.drift = 4, .landscape = true})).read();
    QVERIFY(reading.split && reading.landscape && reading.other == Scene::star_trails);
    const auto lit = [](const SceneThumbnail& picture) {
      return std::ranges::count_if(picture.greys, [](std::uint8_t grey) { return grey > 200; });
    };
    const auto& [points, trails] = reading.thumbnails;
    QCOMPARE(std::ssize(points.greys), points.width * points.height);
    QVERIFY(lit(points) > 0 && lit(trails) > 2 * lit(points));
    QVERIFY(!Drop(photo_frames(5, 4)).read().split);
  }

  void a_planets_share_of_frames_goes_with_the_scene() {
    Recipe recipe;
    apply_scene(recipe, Scene::planet);
    QCOMPARE(recipe.keep_best, 50);
    apply_scene(recipe, Scene::handheld);
    QCOMPARE(recipe.keep_best, 100);
    recipe.keep_best = 80;
    apply_scene(recipe, Scene::night_sky);
    QCOMPARE(recipe.keep_best, 80);
  }

  void following_a_live_stacks_advice_ends_its_warning() {
    Drop drop(photo_frames(4, 8));
    apply_scene(drop.recipe, Scene::plain);
    std::vector<Advice> advised;
    drop.context.diagnose = [&](const Diagnostic& one) { advised.push_back(one.advice); };
    LiveStack live;
    Report report;
    live.stack(drop.recipe, drop.context, report, {});
    QVERIFY(advised == std::vector{Advice::align_frames});

    const Recipe before = drop.recipe;
    QVERIFY(!follow(Advice::stack_one_view, drop.recipe) && drop.recipe == before);
    QVERIFY(follow(Advice::align_frames, drop.recipe) && drop.recipe.set_by_user.contains(Setting::align));
    advised.clear();
    live.stack(drop.recipe, drop.context, report, {});
    QVERIFY(advised.empty());
  }

  void a_microscope_file_is_read_along_its_axis() {
    const auto pages = [](const Axes& axes, const Frames& frames) {
      Drop drop;
      drop.add_pages(axes, frames);
      return choice(std::move(drop));
    };
    QCOMPARE(pages({6, 1}, slice_frames(6)), "microscope max none");
    QCOMPARE(pages({5, 1}, focus_frames(5)), "microscope focus none");
    QCOMPARE(pages({1, 5}, photo_frames(5, 0)), "microscope mean none");
    QCOMPARE(pages({1, 5}, photo_frames(5, 3)), "microscope mean shift");
    QCOMPARE(pages({2, 3}, slice_frames(6)), "microscope max none");
  }

  void anything_else_is_plain() {
    QCOMPARE(choice(Drop()), "plain mean none");
    QCOMPARE(choice(Drop(sky_frames(1, {}))), "plain mean none");
    QCOMPARE(choice(Drop(photo_frames(4, 0))), "plain mean none");
    for (const SampleType type : kAllTypes) {
      for (const Shape& shape : {Shape{1, 1, 1, type}, Shape{33, 700, 3, type}, Shape{90, 64, 2, type}}) {
        Drop noise;
        Drop flat;
        for (int i = 0; i < 4; ++i) {
          Image frame = random_image(shape, i);
          if (shape.channels == 3) punch_holes(frame, i / 3.0, i);
          noise.add(frame);
          flat.add(constant_image(shape, i));
        }
        QVERIFY(noise.read().settings.align == Alignment::none);
        QVERIFY(flat.read().settings.align == Alignment::none);
      }
    }
  }

  void the_users_settings_stand() {
    Recipe recipe;
    recipe.method = StackMethod::sum;
    recipe.rejection.high = 5;
    recipe.set_by_user = {Setting::method, Setting::threshold};
    apply_scene(recipe, Scene::night_sky);
    QVERIFY(recipe.method == StackMethod::sum && recipe.rejection.high == 5 &&
            recipe.align == Alignment::stars);
    QVERIFY(recipe.normalize == Normalize::none && recipe.weight == Weighting::none);

    recipe.findings.alignment = Alignment::stars;
    recipe.set_by_user = {Setting::align};
    apply_scene(recipe, Scene::star_trails);
    QVERIFY(recipe.method == StackMethod::max && recipe.align == Alignment::stars &&
            recipe.findings.alignment);
    recipe.set_by_user.clear();
    apply_scene(recipe, Scene::handheld);
    QVERIFY(recipe.scene == Scene::handheld && recipe.findings == Findings());
  }

  void unfit_frames_are_set_aside_with_their_reasons() {
    const Frames frames = sky_frames(7, {.drift = 2, .clouded = 4});
    Drop drop(frames);
    drop.add(frames[1], ".png");
    drop.add(constant_image({50, 40, 1, SampleType::u16}, 0));
    const fs::path cut = drop.add(frames[2], ".png");
    fs::resize_file(cut, fs::file_size(cut) / 2);
    Image saved = sky_frames(1, {}).front().clone();
    set_sample(saved, 0, 0, 0, 1);
    saved.metadata.frame_count = 7;
    saved.metadata.history = "mean of 7 frames";
    drop.add(saved);
    drop.recipe.inputs.push_back(drop.recipe.inputs[6]);
    drop.recipe.inputs[3].ticked = false;

    QVERIFY(drop.read().scene == Scene::night_sky);
    const std::vector<UnfitFrame> unfit = screen_frames(drop.recipe, drop.context);
    QCOMPARE(unfit.size(), 6);
    QVERIFY(says(unfit[0], 4, "clouded") && says(unfit[1], 7, "same pixels as 1.tif"));
    QVERIFY(says(unfit[2], 8, "50 × 40") && says(unfit[3], 9, "ends early"));
    QVERIFY(says(unfit[4], 10, "a stack") && says(unfit[5], 11, "same pixels as 6.tif"));

    set_aside(drop.recipe, unfit);
    QVERIFY(screen_frames(drop.recipe, drop.context).empty());
    Report report;
    QCOMPARE(stack_for_viewing(drop.recipe, drop.context, report)->metadata.frame_count, 5);
    QCOMPARE(
        std::ranges::count_if(report.frames, [](const FrameReport& one) { return one.reason.has_value(); }),
        6);
  }

  void a_short_exposure_is_not_cloud() {
    Frames frames = sky_frames(6, {.drift = 2, .clouded = 4});
    for (int i = 0; i < 6; ++i) frames[i].metadata.frame_exposure_seconds = i == 4 ? 12 : 120;
    Drop drop(frames);
    drop.read();
    QVERIFY(screen_frames(drop.recipe, drop.context).empty());
  }

  void a_repeated_page_is_a_duplicate_but_not_in_a_microscope() {
    Frames frames = photo_frames(4, 0);
    frames[3] = frames[1].clone();
    Drop drop;
    drop.add_pages({1, 4}, frames);
    drop.recipe.inputs[0].left_out = {0};
    const std::vector<UnfitFrame> unfit = screen_frames(drop.recipe, drop.context);
    QVERIFY(unfit.size() == 1 && unfit[0].page == 3 && says(unfit[0], 0, "page 2 of pages.tif"));
    drop.recipe.scene = Scene::microscope;
    QVERIFY(screen_frames(drop.recipe, drop.context).empty());
  }

  void a_microscopes_blank_slices_stay_also_as_separate_files() {
    Frames frames = slice_frames(8);
    frames[0] = constant_image(frames[0].shape(), 0);
    frames[7] = frames[0].clone();
    Drop drop(frames);
    drop.recipe.scene = Scene::microscope;
    QVERIFY(screen_frames(drop.recipe, drop.context).empty());
  }

  void looking_can_be_cancelled() {
    Drop drop(photo_frames(3, 2));
    const std::stop_source stop;
    stop.request_stop();
    drop.context.stop = stop.get_token();
    QVERIFY_THROWS_EXCEPTION(Cancelled, recognise_scene(drop.recipe, drop.context));
    QVERIFY_THROWS_EXCEPTION(Cancelled, screen_frames(drop.recipe, drop.context));
  }

  void real_batches_are_recognised() {
    const fs::path data = qEnvironmentVariable("CAIRN_TEST_DATA").toStdString();
    if (data.empty()) QSKIP("CAIRN_TEST_DATA is not set");
    const std::map<std::string, Scene> batches{{"night-sky", Scene::night_sky},
                                               {"handheld", Scene::handheld},
                                               {"passers-by", Scene::moving_subjects},
                                               {"focus", Scene::focus_bracket},
                                               {"smart-telescope", Scene::night_sky},
                                               {"exposure-bracket", Scene::exposure_bracket},
                                               {"planets/jupiter_sample_frames", Scene::planet},
                                               {"planets/saturn_sample_frames", Scene::planet},
                                               {"planets/moon_sample_frames", Scene::planet},
                                               {"microscopy/xyzc_16bit__spots.tif", Scene::microscope}};
    for (const auto& [name, scene] : batches) {
      Drop drop;
      for (const fs::path& path : expand_inputs(std::array{data / name}))
        drop.recipe.inputs.push_back({path});
      QVERIFY2(drop.read().scene == scene && screen_frames(drop.recipe, drop.context).empty(), name.c_str());
    }
  }
};

CAIRN_SUITE(SceneTest, QCoreApplication)
#include "scene_test.moc"
