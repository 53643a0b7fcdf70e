#include <QRegularExpression>

#include "core/engine/live_stack.hpp"
#include "core/platform/counters.hpp"
#include "core/recipe/inputs.hpp"
#include "core/recipe/options.hpp"
#include "core/recipe/stages.hpp"
#include "tests/engine/painted_job.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

std::int64_t frames_read() {
  return platform::counters().decodes + platform::counters().bytes_read_in_place;
}

void add_drifting_sky(PaintedJob& job) {
  for (Image& frame : sky_frames(5, {.drift = 3})) job.add(std::move(frame), ".png");
  job.recipe.align = Alignment::stars;
}

Image first_page(const std::filesystem::path& path) {
  return open_image(path)->read(0, {}, {});
}

}  // namespace

/// What is made again after a change, and what is not.
class StalenessTest : public QObject {
  Q_OBJECT

 private slots:
  void lights_that_give_the_earlier_ones_another_flat_have_those_measured_again() {
    PaintedJob job;
    const Shape shape{64, 48, 1, SampleType::u16};
    const auto save = [&](const std::string& name, Image image, const std::string& taken) {
      image.metadata.fits = {{"DATE-OBS= '2025-03-" + taken + ":00'"}};
      save_image(job.folder / name, image);
      return job.folder / name;
    };
    Image dusty = constant_image(shape, 30'000);
    std::fill_n(dusty.samples<std::uint16_t>().begin(), shape.pixels() / 3, 20'000);
    Recipe& recipe = job.recipe;
    recipe.calibration.flats = {save("dusk.fits", constant_image(shape, 30'000), "01T19:00"),
                                save("dawn.fits", std::move(dusty), "02T06:00")};
    recipe.match_calibration = true;
    recipe.normalize = Normalize::offset;
    LiveStack live;
    for (const std::string taken :
         {"01T22:00", "01T22:10", "02T01:00", "02T04:00", "02T04:10", "02T04:20", "02T04:30"}) {
      const auto number = static_cast<int>(recipe.inputs.size());
      recipe.inputs.push_back({save(std::to_string(number) + ".fits", random_image(shape, number), taken)});
      recipe.reference = {recipe.inputs.front().path};
      const LiveResult result = live.stack(recipe, job.context, job.report);
      COMPARE_IMAGES_IN(*result.image, *stack_for_viewing(recipe, job.context, job.report), taken);
    }
  }

  void an_option_outdates_its_own_stage_and_the_later_ones() {
    const Recipe plain;
    const Output nowhere;
    const StageKeys before(plain);
    for (std::size_t place = 0; place < options_of(plain, nowhere).size(); ++place) {
      Recipe recipe;
      Output output;
      const Option option = options_of(recipe, output)[place];
      if (option.stage == PipelineStage::save) continue;
      const Value& value = option.value;
      const bool lists = !value.choices.empty() && value.form == Value::Form::word;
      QVERIFY(value.set(lists                                             ? value.choices.back().word
                        : value.form == Value::Form::steps                ? "grey"
                        : value.form == Value::Form::flag                 ? "true"
                        : value.form == Value::Form::words                ? "sky:3:1,2"
                        : option.key == "comet"                           ? "1,2,3,4"
                        : option.key == "drizzle" || option.key == "drop" ? "1"
                                                                          : "7"));
      const StageKeys after(recipe);
      for (int number = 0; number < static_cast<int>(PipelineStage::save); ++number) {
        const auto stage = static_cast<PipelineStage>(number);
        QVERIFY2((after[stage] != before[stage]) == (stage >= option.stage), std::string(option.key).c_str());
      }
    }
  }

  void a_recipe_edited_by_hand_gives_what_its_settings_say_data() {
    QTest::addColumn<QString>("from");
    QTest::addColumn<QString>("to");
    QTest::addColumn<bool>("with_keys");
    for (const bool keys : {true, false}) {
      QTest::addRow("not aligned %d", int(keys)) << R"("align": "stars")"
                                                 << R"("align": "none")" << keys;
      QTest::addRow("shifted %d", int(keys)) << R"("align": "stars")"
                                             << R"("align": "shift")" << keys;
    }
    QTest::addRow("calibrated") << R"("inputs":)"
                                << R"("calibration": {"darks": ["dark.tif"]}, "inputs":)" << true;
  }
  void a_recipe_edited_by_hand_gives_what_its_settings_say() {
    QFETCH(QString, from);
    QFETCH(QString, to);
    QFETCH(bool, with_keys);
    PaintedJob job;
    add_drifting_sky(job);
    save_image(job.folder / "dark.tif", constant_image(job.frames[0].shape(), 100));
    job.recipe.normalize = Normalize::gain;
    const auto first = stack_in_float(job.recipe, job.context, job.report);
    StoredRecipe stored{job.recipe};
    stored.recipe.findings = job.report.findings;
    const std::filesystem::path file = job.folder / "work.cairn";
    QString text = QString::fromStdString(recipe_to_text(stored, file));
    QVERIFY2(text.contains(from), qPrintable(text));
    // Version 1 has no keys.
    if (!with_keys) text.remove(QRegularExpression(R"("keys": {[^}]*},)"));
    QCOMPARE(text.contains("keys"), with_keys);
    Recipe edited = recipe_from_text(text.replace(from, to).toStdString(), file).recipe;
    const auto replayed = stack_in_float(edited, job.context, job.report);
    edited.findings = {};
    COMPARE_IMAGES(*replayed, *stack_in_float(edited, job.context, job.report));
    QVERIFY(!std::ranges::equal(replayed->samples<float>(), first->samples<float>()));
  }

  void a_live_stack_merges_focus_from_the_frames_that_it_holds() {
    for (const char* device : {"cpu", "cuda"}) {
      PaintedJob job;
      add_drifting_sky(job);
      DevicePool devices(test_gpu_driver());
      const JobContext context{devices, {device}};
      LiveStack live;
      const std::int64_t at_start = frames_read();
      live.stack(job.recipe, context, job.report);
      QCOMPARE(frames_read() - at_start, 5);
      job.recipe.method = StackMethod::focus;
      job.recipe.crop = Crop::common;
      const LiveResult merged = live.stack(job.recipe, context, job.report);
      job.recipe.inputs[0].ticked = false;
      live.stack(job.recipe, context, job.report);
      QCOMPARE(frames_read() - at_start, 5);

      job.recipe.inputs[0].ticked = true;
      job.recipe.findings = job.report.findings;
      COMPARE_IMAGES(*merged.image, *stack_for_viewing(job.recipe, job.context, job.report));
    }
  }

  void a_live_focus_merge_keeps_missing_samples_out() {
    PaintedJob job;
    for (Image& frame : focus_frames(4)) {
      frame.add_alpha();
      std::ranges::fill(frame.alpha<std::uint16_t>(), 65535);
      std::fill_n(frame.alpha<std::uint16_t>().begin(), 900 * (job.frames.size() + 1), 0);
      job.add(std::move(frame), ".png");
    }
    job.recipe.method = StackMethod::focus;
    COMPARE_IMAGES(*LiveStack().stack(job.recipe, job.context, job.report).image,
                   *stack_for_viewing(job.recipe, job.context, job.report));
  }

  void a_live_stack_is_saved_in_any_way_without_reading_a_frame() {
    PaintedJob job;
    add_drifting_sky(job);
    job.recipe.method = StackMethod::robust;
    LiveStack live;
    live.stack(job.recipe, job.context, job.report);
    job.recipe.edits = {Morph{}};
    for (const Output& way : {Output{"a.fits"}, Output{"b.png", SampleType::u8}, Output{"c.tif", {}, true},
                              Output{.path = "d.tif", .rejection_map = job.folder / "map.tif"}}) {
      Output output = way;
      output.path = job.folder / way.path.c_str();
      const std::int64_t before = frames_read();
      live.save(job.recipe, output, job.context, job.report);
      QCOMPARE(frames_read(), before);
      const Image saved = first_page(output.path);
      output.save.overwrite = true;
      save_stack(job.recipe, output, job.context, job.report);
      COMPARE_IMAGES_IN(saved, first_page(output.path), way.path.string());
    }
  }

  void a_failed_job_has_spent_no_time_on_saving() {
    PaintedJob job;
    for (int i = 0; i < 3; ++i) job.paint(kGrey16, slope, 5, ".png");
    const std::filesystem::path& last = job.recipe.inputs.back().path;
    std::filesystem::resize_file(last, std::filesystem::file_size(last) / 2);
    QVERIFY_THROWS_EXCEPTION(FileError,
                             save_stack(job.recipe, {job.folder / "out.tif"}, job.context, job.report));
    QCOMPARE(job.report.seconds.at("save"), 0.0);
    QVERIFY(job.report.seconds.at("total") > 0);
  }
};

CAIRN_SUITE(StalenessTest, QCoreApplication)
#include "staleness_test.moc"
