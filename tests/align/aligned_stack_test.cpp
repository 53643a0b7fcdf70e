#include <cmath>

#include "core/engine/pipeline.hpp"
#include "core/ops/host_planes.hpp"
#include "tests/align/views.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;
namespace fs = std::filesystem;

namespace {

constexpr View kView{.width = 320, .height = 240};

View shot(int index, double degrees = 0.3) {
  View view = kView;
  view.to_scene = moved(view, 3.3 * index, -1.7 * index, degrees * index);
  view.seed = index + 1;
  return view;
}

/// Files in a folder of their own, and jobs on them.
struct Rig {
  ScratchFolder folder;
  Recipe recipe{.inputs = {}, .edits = {}, .align = Alignment::automatic};
  Report report;
  Resources resources;

  void add(const Image& frame, const std::string& extension = ".tif") {
    recipe.inputs.push_back({folder / (std::to_string(recipe.inputs.size()) + extension)});
    save_image(recipe.inputs.back().path, frame);
  }
  void add_pictures(int count) {
    for (int i = 0; i < count; ++i) add(draw_picture(1, shot(i)));
  }
  void refer_to(std::size_t frame) { recipe.reference = FrameKey{recipe.inputs[frame].path}; }

  std::shared_ptr<const Image> stack() {
    DevicePool devices(nullptr, resources);
    return stack_in_float(recipe, {devices}, report);
  }
  void save(const Output& output) {
    DevicePool devices(nullptr, resources);
    save_stack(recipe, output, {devices}, report);
  }
  /// `between` runs once the headers have been read.
  std::vector<Plan> plan(const std::function<void()>& between = [] {}) {
    DevicePool devices(nullptr, resources);
    std::vector<Plan> plans;
    run_once(recipe, {devices}, report, [&](Pipeline& pipeline) {
      plans.resize(pipeline.sort_frames().stacks.size());
      between();
      for (std::size_t stack = 0; stack < plans.size(); ++stack) plans[stack] = pipeline.plan(stack);
    });
    return plans;
  }

  std::string used() const {
    std::string marks;
    for (const FrameReport& frame : report.frames) marks += frame.used ? 'x' : '.';
    return marks;
  }
  double error(std::size_t frame, const Transform& truth) const {
    const std::optional<Transform>& found = report.frames[frame].transform;
    return found ? corner_error(*found, truth, kView) : INFINITY;
  }
};

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.message();
  }
  return "no failure";
}

/// Away from the edges, as a share of the full scale.
double root_mean_square(const Image& image, const Image& truth) {
  double sum = 0;
  for (int y = 30; y < 210; ++y) {
    for (int x = 30; x < 290; ++x) sum += std::pow(image.at(x, y) - truth.at(x, y), 2);
  }
  return std::sqrt(sum / (180 * 260)) / 65535;
}

}  // namespace

#define VERIFY_HAS(text, part)                                      \
  do {                                                              \
    const std::string whole = (text);                               \
    QVERIFY2(whole.find(part) != std::string::npos, whole.c_str()); \
  } while (false)

class AlignedStackTest : public QObject {
  Q_OBJECT

 private slots:
  void auto_picks_the_method_and_the_stack_beats_a_frame() {
    for (const Alignment method : {Alignment::stars, Alignment::features, Alignment::shift}) {
      const auto draw = [&](const View& view) {
        Image frame = method == Alignment::stars ? draw_sky({.stars = 40, .star_width = 4}, view)
                                                 : draw_picture(1, view);
        if (method == Alignment::shift) frame.metadata.pixel_size = PixelSize{1, 1, 0, "µm"};
        return frame;
      };
      const double degrees = method == Alignment::shift ? 0 : 0.3;
      Rig rig;
      for (int i = 0; i < 6; ++i) rig.add(draw(shot(i, degrees)));
      rig.refer_to(0);
      const auto result = rig.stack();
      QCOMPARE(rig.report.findings.alignment, method);
      for (int i = 0; i < 6; ++i) QVERIFY(rig.error(i, shot(i, degrees).to_scene) < 0.1);
      QVERIFY(root_mean_square(*result, draw({.width = 320, .height = 240, .noise = 0})) < 0.5 * kView.noise);
      QVERIFY(!has_missing_samples(*result));
      QCOMPARE(result->metadata.full_scale, 65535);
    }
  }

  void threads_memory_and_findings_change_no_bit() {
    Rig rig;
    rig.add_pictures(7);
    const auto expected = rig.stack();
    const Findings findings = rig.report.findings;
    for (const Resources& resources : {Resources{.threads = 1}, Resources{.memory = 4 << 20, .threads = 5}}) {
      rig.resources = resources;
      COMPARE_IMAGES(*rig.stack(), *expected);
      QVERIFY(rig.report.findings == findings);
    }
    rig.recipe.findings = findings;
    COMPARE_IMAGES(*rig.stack(), *expected);
  }

  void complete_findings_need_no_file_and_outlast_the_references_tick() {
    Rig rig;
    rig.add_pictures(5);
    rig.recipe.keep_best = 99;
    rig.recipe.crop = Crop::common;
    const fs::path reference = rig.plan().front().reference.path;
    QCOMPARE(reference, rig.recipe.inputs[2].path);
    rig.recipe.findings = rig.report.findings;
    rig.recipe.inputs.erase(rig.recipe.inputs.begin() + 2);
    const Plan plan = rig.plan([&] { fs::remove_all(rig.folder.path()); }).front();
    QCOMPARE(plan.reference.path, reference);
    QCOMPARE(plan.frames.size(), 4U);
    QVERIFY(rig.report.findings == rig.recipe.findings);
  }

  void another_reference_outdates_the_findings() {
    Rig rig;
    rig.add_pictures(4);
    rig.stack();
    rig.recipe.findings = rig.report.findings;
    rig.recipe.reference = FrameKey{rig.folder / "." / "3.tif"};
    rig.stack();
    QVERIFY(rig.error(0, shot(3).to_scene.inverse()) < 0.1);

    rig.recipe.reference = FrameKey{rig.folder / "outside.tif"};
    VERIFY_HAS(failure_of([&] { rig.stack(); }), "outside.tif");
    save_image(rig.recipe.reference->path, draw_picture(1, shot(5)));
    QVERIFY(has_missing_samples(*rig.stack()));
    QVERIFY(rig.error(0, shot(5).to_scene.inverse()) < 0.1);
    save_image(rig.recipe.reference->path, draw_picture(1, {}), {.overwrite = true});
    VERIFY_HAS(failure_of([&] { rig.stack(); }), "the reference is 640 × 480");
  }

  void a_stranger_in_the_middle_is_named_and_is_never_the_reference() {
    for (const bool sky : {false, true}) {
      Rig rig;
      for (int i = 0; i < 5; ++i) {
        const int scene = i == 2 ? 7 : 1;
        rig.add(sky ? draw_sky({.seed = scene, .stars = 40}, shot(i)) : draw_picture(scene, shot(i)));
      }
      VERIFY_HAS(failure_of([&] { rig.stack(); }), "2.tif: it cannot be aligned: ");
      rig.recipe.skip_bad = true;
      rig.stack();
      QCOMPARE(rig.used(), "xx.xx");
      QVERIFY(!rig.report.frames[2].transform);
      VERIFY_HAS(rig.report.warnings.at(0), "2.tif");
    }
  }

  void a_damaged_frame_is_named_once() {
    Rig rig;
    for (int i = 0; i < 5; ++i) rig.add(draw_picture(1, shot(i)), ".png");
    fs::resize_file(rig.recipe.inputs[2].path, 50000);
    VERIFY_HAS(failure_of([&] { rig.stack(); }), "2.png");
    rig.recipe.skip_bad = true;
    rig.stack();
    QCOMPARE(rig.used(), "xx.xx");
    QCOMPARE(rig.report.warnings.size(), 1U);
  }

  void frames_that_already_agree_are_used_as_they_are() {
    Rig rig;
    for (int i = 0; i < 4; ++i) {
      Image frame = draw_picture(
          1, {.width = 320, .height = 240, .to_scene = translation(0.02 * i, 0), .seed = i}, 0.3);
      add_dust(frame, 6);
      rig.add(frame);
    }
    rig.recipe.crop = Crop::common;
    QVERIFY(rig.plan().front().as_stored);
    const auto aligned = rig.stack();
    QCOMPARE(rig.report.frames[0].transform, Transform());
    rig.recipe.align = Alignment::none;
    COMPARE_IMAGES(*aligned, *rig.stack());
  }

  void a_focus_brackets_breathing_is_followed() {
    Rig rig;
    const auto breath = [](int i) { return moved(kView, 0.4 * i, 0, 0, 1 + 0.006 * i); };
    for (int i = 0; i < 9; ++i) {
      Image frame = draw_picture(1, {.width = 320, .height = 240, .to_scene = breath(i), .noise = 0});
      blur(frame, -1.0 * i, 8.0 - i);
      rig.add(frame);
    }
    rig.refer_to(0);
    rig.stack();
    // The last frame has grown by 10 px at its corners, and is blurred by 8 where the first is sharp.
    for (int i = 0; i < 9; ++i)
      QVERIFY2(rig.error(i, breath(i)) < 0.6, std::to_string(rig.error(i, breath(i))).c_str());
  }

  void a_drift_beyond_the_field_is_followed() {
    Rig rig;
    for (int i = 0; i < 5; ++i)
      rig.add(draw_sky({.stars = 60},
                       {.width = 320, .height = 240, .to_scene = translation(80.3 * i, 0), .seed = i}));
    rig.refer_to(0);
    rig.stack();
    QVERIFY(rig.error(4, translation(80.3 * 4, 0)) < 0.1);
    rig.recipe.crop = Crop::common;
    VERIFY_HAS(failure_of([&] { rig.stack(); }), "No part of the scene is in every frame");
  }

  void keep_best_drops_blurred_and_clouded_frames() {
    for (const bool sky : {false, true}) {
      Rig rig;
      for (int i = 0; i < 6; ++i) {
        Image frame = sky ? draw_sky({.stars = i == 4 ? 0 : 40}, shot(i)) : draw_picture(1, shot(i));
        if (i == 1 || i == 2 || i == 4) blur(frame, 1, 1);
        rig.add(frame);
      }
      rig.recipe.keep_best = 50;
      for (const Alignment method : {Alignment::automatic, Alignment::none}) {
        rig.recipe.align = method;
        rig.stack();
        QCOMPARE(rig.used(), "x..x.x");
        QCOMPARE(rig.report.frames[4].reason, "it is not among the best 50 %");
        QVERIFY(rig.report.frames[4].quality.value_or(FrameQuality{9}).sharpness <
                rig.report.frames[0].quality.value_or(FrameQuality()).sharpness);
      }
      rig.recipe.keep_best = 0.1;
      QCOMPARE(rig.stack()->metadata.frame_count, 1);
    }
  }

  void the_stacks_of_two_axes_share_their_place_and_crop() {
    Rig rig;
    std::vector<Image> pages;
    for (int time = 0; time < 4; ++time) {
      for (int slice = 0; slice < 2; ++slice)
        pages.push_back(draw_picture(1 + slice, shot(time * (1 + slice), 0)));
    }
    rig.recipe.inputs = {{rig.folder / "both.tif"}};
    save_pages(rig.recipe.inputs[0].path, {2, 4}, pages);
    rig.recipe.along = Along::t;
    rig.recipe.crop = Crop::common;
    const std::vector<Plan> plans = rig.plan();
    QCOMPARE(plans.at(0).reference.page, 2);
    QCOMPARE(plans.at(1).reference.page, 3);
    QCOMPARE(plans[0].area, (Rect{13, 4, 300, 229}));
    QCOMPARE(plans[1].area, plans[0].area);
    QVERIFY(rig.error(7, translation(13.2, -6.8)) < 0.1);
  }

  void a_sensor_full_of_hot_pixels_never_passes_for_the_sky() {
    Rig rig;
    for (int i = 0; i < 5; ++i) {
      Image frame = draw_sky({.stars = 7}, shot(i));
      add_hot_pixels(frame, 150);
      frame.metadata.mosaic = Mosaic{2, {0, 1, 1, 2}};
      rig.add(frame, ".fits");
    }
    rig.refer_to(0);
    rig.recipe.skip_bad = true;
    rig.stack();
    QCOMPARE(rig.report.findings.alignment, Alignment::stars);
    for (int i = 0; i < 5; ++i) QVERIFY(!rig.report.frames[i].used || rig.error(i, shot(i).to_scene) < 1);
  }

  void a_mosaic_is_not_aligned() {
    Rig rig;
    for (int i = 0; i < 3; ++i) {
      Image frame = draw_sky({.stars = 40}, shot(i));
      frame.metadata.mosaic = Mosaic{2, {0, 1, 1, 2}};
      rig.add(frame, ".fits");
    }
    QCOMPARE(rig.stack()->channels(), 3);
    rig.recipe.debayer = Debayer::none;
    VERIFY_HAS(failure_of([&] { rig.stack(); }), "would mix its colours");
    rig.recipe.align = Alignment::none;
    rig.recipe.measure_quality = true;
    rig.stack();
    QVERIFY(rig.report.frames[0].quality.value_or(FrameQuality()).stars > 20);
  }

  void aligned_frames_are_saved_but_never_over_anything() {
    Rig rig;
    rig.add_pictures(3);
    rig.refer_to(0);
    const std::string input = read_file(rig.recipe.inputs[1].path);
    Output output{
        .path = rig.folder / "stack.tif", .save = {.overwrite = true}, .aligned_folder = rig.folder.path()};
    VERIFY_HAS(failure_of([&] { rig.save(output); }), "one of the inputs");
    QVERIFY(read_file(rig.recipe.inputs[1].path) == input);

    output.aligned_folder = rig.folder / "aligned";
    rig.save(output);
    QCOMPARE(count_entries(output.aligned_folder), 3);
    COMPARE_IMAGES(load(output.aligned_folder / "0.tif"), load(rig.recipe.inputs[0].path));
    const Image last = load(output.aligned_folder / "2.tif");
    QVERIFY(has_missing_samples(last));
    QVERIFY(root_mean_square(last, draw_picture(1, {.width = 320, .height = 240, .noise = 0})) <
            1.1 * kView.noise);

    rig.recipe.crop = Crop::common;
    rig.save(output);
    QVERIFY(!has_missing_samples(load(output.aligned_folder / "2.tif")));
    QCOMPARE(load(output.aligned_folder / "2.tif").shape(), load(output.path).shape());
    output = {.path = rig.folder / "other.tif", .aligned_folder = output.aligned_folder};
    VERIFY_HAS(failure_of([&] { rig.save(output); }), "0.tif");
    output = {.path = output.aligned_folder / "1.tif",
              .save = {.overwrite = true},
              .aligned_folder = output.aligned_folder};
    VERIFY_HAS(failure_of([&] { rig.save(output); }), "both have this name");
  }
};

CAIRN_SUITE(AlignedStackTest, QCoreApplication)
#include "aligned_stack_test.moc"
