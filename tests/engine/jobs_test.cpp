#include "core/engine/job.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr Shape kColour{41, 23, 3, SampleType::u8};
constexpr Shape kOddGrey16{41, 23, 1, SampleType::u16};
constexpr Shape kFloat{41, 23, 1, SampleType::f32};
constexpr Morph kErode{MorphOp::erode, Footprint::disc, 2};

/// A folder of frames and a recipe that stacks them.
struct Job {
  void add(Image frame, const std::string& extension = ".tif") {
    recipe.inputs.push_back({folder / (std::to_string(recipe.inputs.size()) + extension)});
    save_image(recipe.inputs.back().path, frame);
    frames.push_back(std::move(frame));
  }
  void add_random(const Shape& shape, int count, const std::string& extension = ".tif") {
    for (int i = 0; i < count; ++i) add(random_image(shape, frames.size()), extension);
  }

  Output output(Output wanted) const {
    wanted.path = folder / wanted.path;
    return wanted;
  }
  Image stack(const Output& wanted) {
    save_stack(recipe, output(wanted), context, report);
    return load(folder / wanted.path);
  }
  Image each(const Output& wanted) {
    save_each(recipe, output(wanted), false, context, report);
    return load(folder / wanted.path);
  }

  QString failure(const Output& wanted) {
    try {
      stack(wanted);
    } catch (const Error& error) {
      return QString::fromStdString(error.message());
    }
    return "no failure";
  }
  bool warned(const std::string& words) const {
    return std::ranges::any_of(
        report.warnings, [&](const std::string& text) { return text.find(words) != std::string::npos; });
  }

  ScratchFolder folder;
  std::vector<Image> frames;
  Recipe recipe;
  DevicePool devices{nullptr};
  JobContext context{devices};
  Report report;
};

}  // namespace

class JobsTest : public QObject {
  Q_OBJECT

 private slots:
  void the_default_depth_keeps_what_was_gained() {
    Job job;
    job.add_random(kColour, 3, ".png");
    COMPARE_IMAGES(job.stack({"mean.tif"}),
                   reference_stack(job.frames, StackMethod::mean, SampleType::u16, 257));
    COMPARE_IMAGES(job.stack({"mean.bmp"}), reference_stack(job.frames, StackMethod::mean, SampleType::u8));
    QCOMPARE(load(job.folder / "mean.tif").metadata.history, "mean of 3 frames");
    job.recipe.method = StackMethod::sum;
    COMPARE_IMAGES(job.stack({"sum.tif"}), reference_stack(job.frames, StackMethod::sum, SampleType::f32));
    COMPARE_IMAGES(job.stack({"sum.png"}), reference_stack(job.frames, StackMethod::sum, SampleType::u16));
    QVERIFY(job.report.warnings.empty());
    job.stack({"sum.bmp"});
    QVERIFY(job.warned("were clipped"));
  }

  void a_float_result_remembers_its_full_scale() {
    Job job;
    job.add_random(kColour, 2);
    COMPARE_IMAGES(job.stack({"unit.tif", {}, true}),
                   reference_stack(job.frames, StackMethod::mean, SampleType::f32, 1, 255));
    COMPARE_IMAGES(job.stack({"own.tif", SampleType::f32}),
                   reference_stack(job.frames, StackMethod::mean, SampleType::f32));
    job.recipe.inputs = {{job.folder / "own.tif"}};
    COMPARE_IMAGES(job.stack({"back.png"}),
                   reference_stack(job.frames, StackMethod::mean, SampleType::u16, 257));
  }

  void foreign_floats_get_the_whole_batchs_scale() {
    for (const double second : {0.5, 1000.5}) {
      Job job;
      job.add(constant_image(kFloat, 0.5));
      job.add(constant_image(kFloat, second));
      QCOMPARE(job.stack({"mean.png"}).at(0, 0), second < 2 ? 32768 : 501);
      save_each(job.recipe, job.output({"each", SampleType::u16}), true, job.context, job.report);
      QCOMPARE(load(job.folder / "each/0.tif").at(0, 0), second < 2 ? 32768 : 1);
    }
  }

  void each_step_equals_a_command_on_the_saved_result() {
    for (const SampleType depth : kAllTypes) {
      Job job;
      job.add_random(kColour, 3);
      const Image plain = job.stack({"plain.tif", depth});
      job.recipe.edits = {Grey{}, kErode};
      const Image edited = job.stack({"edited.tif", depth});
      COMPARE_IMAGES(edited, reference_edits(plain, job.recipe.edits));
      QCOMPARE(edited.metadata.history, "mean of 3 frames, then grey, then erode:2");
      job.recipe.inputs = {{job.folder / "plain.tif"}};
      COMPARE_IMAGES(job.each({"again.tif"}), edited);
    }
  }

  void grey_at_another_depth_is_rounded_once() {
    Job job;
    Image red = constant_image(kColour, 0);
    set_sample(red, 0, 0, 0, 1);
    job.add(std::move(red));
    job.recipe.edits = {Grey{}};
    QCOMPARE(job.each({"8.tif"}).at(0, 0), 0);
    QCOMPARE(job.each({"16.tif", SampleType::u16}).at(0, 0), 77);  // 0.299 × 257
    QCOMPARE(job.each({"32.tif", SampleType::f32}).at(0, 0), double(0.299F));
  }

  void missing_pixels_stay_missing_at_any_depth() {
    Job job;
    Image image = constant_image(kFloat, 0.25);
    set_sample(image, 3, 4, 0, std::nan(""));
    job.add(std::move(image));
    job.recipe.edits = {kErode};
    QVERIFY(std::isnan(job.each({"float.tif"}).at(3, 4)));
    for (const Image& saved : {job.each({"each.png"}), job.stack({"stack.png"})}) {
      QCOMPARE(std::ranges::count(saved.alpha<std::uint16_t>(), 0), 1);
      QCOMPARE(saved.at(4, 4), 16384);
    }
    job.add(constant_image(kFloat, 0.25));
    job.recipe.method = StackMethod::sum;
    job.stack({"sum.tif"});
    QVERIFY(job.warned("uneven"));
  }

  void faint_data_warns_or_is_stretched_from_its_full_depth() {
    Job job;
    Image faint = random_image(kOddGrey16, 1);
    for (std::uint16_t& sample : faint.samples<std::uint16_t>()) sample = 100 + sample % 16;
    set_sample(faint, 5, 5, 0, 4000);
    job.add(std::move(faint));
    QCOMPARE(job.stack({"dark.bmp"}).at(0, 0), 0);
    QVERIFY(job.warned("--stretch"));
    const Image lifted = job.stack({"lifted.png", SampleType::u8, false, true});
    const auto samples = lifted.samples<std::uint8_t>();
    QCOMPARE(std::set(samples.begin(), samples.end()).size(), 17);
    QCOMPARE(lifted.at(5, 5), 255);
    QVERIFY(job.report.warnings.empty());
  }

  void a_bad_frame_is_named_and_never_stacked() {
    Job job;
    job.add(random_image({42, 23, 3, SampleType::u8}, 9), ".png");
    job.add_random(kColour, 3, ".png");
    QVERIFY(job.failure({"out.tif"})
                .contains("0.png: it is 42 × 23, 8-bit RGB, but the others are 41 × 23, 8-bit RGB"));

    std::filesystem::resize_file(job.folder / "3.png", std::filesystem::file_size(job.folder / "3.png") / 2);
    job.recipe.skip_bad = true;
    COMPARE_IMAGES(job.stack({"out.tif"}), reference_stack(std::span(job.frames).subspan(1, 2),
                                                           StackMethod::mean, SampleType::u16, 257));
    QVERIFY(job.warned("0.png") && job.warned("3.png"));
    for (int i = 0; i < 4; ++i) {
      QCOMPARE(job.report.frames.at(i).used, i == 1 || i == 2);
      QCOMPARE(job.report.frames.at(i).reason.has_value(), i == 0 || i == 3);
    }

    job.recipe.skip_bad = false;
    job.recipe.inputs.erase(job.recipe.inputs.begin());
    QVERIFY(job.failure({"second.tif"}).contains("3.png"));
    QCOMPARE(count_entries(job.folder.path()), 5);
  }

  void nothing_is_replaced_unasked_and_an_input_never() {
    Job job;
    job.add_random(kOddGrey16, 2);
    const std::string input = read_file(job.folder / "0.tif");
    write_file(job.folder / "old.tif", "precious");
    QVERIFY(job.failure({"old.tif"}).contains("old.tif"));
    QCOMPARE(read_file(job.folder / "old.tif"), "precious");

    make_soft_link(job.folder / "0.tif", job.folder / "soft.tif");
    std::filesystem::create_hard_link(job.folder / "0.tif", job.folder / "hard.tif");
    for (const char* name : {"0.tif", "./0.tif", "soft.tif", "hard.tif"}) {
      QVERIFY(job.failure({name, {}, false, false, {true}}).contains("one of the inputs"));
    }
    QVERIFY_THROWS_EXCEPTION(FileError, save_each(job.recipe, job.output({".", {}, false, false, {true}}),
                                                  true, job.context, job.report));
    QCOMPARE(read_file(job.folder / "0.tif"), input);
  }

  void cancelling_leaves_no_file() {
    for (const Stage stage : {Stage::checking, Stage::stacking, Stage::editing, Stage::saving}) {
      Job job;
      job.add_random(kOddGrey16, 6);
      job.recipe.edits = {kErode};
      const std::stop_source stop;
      job.context.stop = stop.get_token();
      job.context.progress = [&](Stage now, std::int64_t, std::int64_t) {
        if (now == stage) stop.request_stop();
      };
      QVERIFY_THROWS_EXCEPTION(Cancelled, job.stack({"out.tif"}));
      QCOMPARE(count_entries(job.folder.path()), 6);
    }
  }

  void threads_and_budgets_do_not_change_a_float_sum() {
    Job job;
    job.add_random({300, 200, 1, SampleType::f32}, 12);
    job.recipe.method = StackMethod::sum;
    for (const Resources& resources : {Resources{0, 0, 1}, Resources{0, 0, 7}, Resources{1 << 20, 0, 3}}) {
      DevicePool devices(nullptr, resources);
      COMPARE_IMAGES(*stack_for_viewing(job.recipe, {devices}, job.report),
                     reference_stack(job.frames, StackMethod::sum, SampleType::f32));
    }
  }

  void pages_are_frames_and_the_other_axis_survives() {
    Job job;
    std::vector<Image> pages;
    for (const int value : {10, 20, 60, 100, 200, 600}) pages.push_back(constant_image(kOddGrey16, value));
    save_pages(job.folder / "zt.tif", {3, 2}, pages);
    job.recipe.inputs = {{job.folder / "zt.tif"}};
    QCOMPARE(job.stack({"z.tif"}).at(0, 0), 30);
    QCOMPARE(load(job.folder / "z.tif", 1).at(0, 0), 300);
    QCOMPARE(open_image(job.folder / "z.tif")->info().axes, (Axes{1, 2}));

    job.recipe.along = Along::t;
    job.recipe.inputs[0].left_out = {0};
    QCOMPARE(job.stack({"t.tif"}).at(0, 0), 100);
    QCOMPARE(load(job.folder / "t.tif", 2).at(0, 0), 330);
    QCOMPARE(open_image(job.folder / "t.tif")->info().axes, (Axes{3, 1}));

    job.recipe.inputs[0].left_out = {};
    job.recipe.edits = {kErode};
    job.each({"each.tif"});
    QCOMPARE(open_image(job.folder / "each.tif")->info().axes, (Axes{3, 2}));
    COMPARE_IMAGES(load(job.folder / "each.tif", 4), pages[4]);
  }

  void pages_share_a_stretch_that_suits_them_all() {
    Job job;
    std::vector<Image> pages;
    for (const int level : {100, 20'000, 10}) {
      pages.push_back(constant_image(kOddGrey16, level));
      set_sample(pages.back(), 0, 0, 0, level * 2);
    }
    save_pages(job.folder / "t.tif", {3, 1}, pages);
    job.recipe.inputs = {{job.folder / "t.tif"}};
    job.each({"out.tif", {}, false, true});
    for (int page = 0; page < 3; ++page) {
      const Image saved = load(job.folder / "out.tif", page);
      QVERIFY(saved.at(0, 0) > saved.at(1, 1));
    }
  }

  void frames_that_do_not_belong_together_are_named() {
    const auto warns = [](const std::string& words, const std::function<void(Image&)>& change) {
      Job job;
      job.recipe.skip_bad = true;
      job.recipe.debayer = Debayer::none;
      job.add(constant_image(kFloat, 0.5), ".fits");
      Image odd = constant_image(kFloat, 0.5);
      change(odd);
      job.add(std::move(odd), ".fits");
      job.stack({"out.tif"});
      return job.warned(words) && job.warned("1.fits");
    };
    QVERIFY(warns("pattern is BGGR", [](Image& image) { image.metadata.mosaic = Mosaic{2, {2, 1, 1, 0}}; }));
    QVERIFY(warns("itself a stack", [](Image& image) { image.metadata.frame_count = 5; }));
    QVERIFY(warns("from 0 to 1", [](Image& image) { image = constant_image(kFloat, 20'000); }));

    Job job;
    job.add_random(kColour, 1);
    Image linear = random_image(kColour, 2);
    linear.metadata.linear = true;
    job.add(std::move(linear));
    job.recipe.inputs.push_back(job.recipe.inputs.front());
    job.stack({"out.tif"});
    QVERIFY(job.warned("colour profile") && job.warned("0.tif is listed more than once"));
  }

  void files_of_one_name_are_all_kept() {
    Job job;
    job.add_random(kColour, 1, ".png");
    job.add_random(kOddGrey16, 1, ".png");
    std::filesystem::create_directory(job.folder / "other");
    std::filesystem::rename(job.folder / "1.png", job.recipe.inputs[1].path = job.folder / "other/0.png");
    job.recipe.edits = {kErode};
    save_each(job.recipe, job.output({"out"}), true, job.context, job.report);
    COMPARE_IMAGES(load(job.folder / "out/0.png"), reference_edits(job.frames[0], job.recipe.edits));
    COMPARE_IMAGES(load(job.folder / "out/0-2.png"), reference_edits(job.frames[1], job.recipe.edits));
  }

  void the_stack_on_screen_can_be_saved_after_its_frames_are_gone() {
    Job job;
    job.add_random(kColour, 3);
    job.recipe.edits = {kErode};
    const Image expected = job.stack({"direct.tif"});
    const auto stacked = stack_for_viewing(job.recipe, job.context, job.report);
    for (const Input& input : job.recipe.inputs) std::filesystem::remove(input.path);
    save_stack(job.recipe, job.output({"kept.tif"}), job.context, job.report, stacked);
    COMPARE_IMAGES(load(job.folder / "kept.tif"), expected);
  }
};

CAIRN_SUITE(JobsTest, QCoreApplication)
#include "jobs_test.moc"
