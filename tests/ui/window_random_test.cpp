#include <QApplication>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QPixmapCache>
#include <QUndoStack>
#include <iostream>

#include "core/ops/combiner.hpp"
#include "tests/support/images.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"
#include "tests/ui/window_monkey.hpp"
#include "ui/base/names.hpp"
#include "ui/base/theme.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr int kActionsBetweenChecks = 25;
constexpr int kChecksInRound = 20;
/// Each thread's cache of freed blocks counts as in use, and fills for some rounds. Keeping every picture or
/// result would add megabytes.
constexpr std::int64_t kMostGrowthInRound = 250'000;

constexpr int kWarmUpRounds = 2;
#ifdef CAIRN_SANITIZED
constexpr int kUsualRounds = 3;
#else
constexpr int kUsualRounds = 5;
#endif

/// A GPU's pool of large transfer buffers grows and shrinks with the threads' timing. This gives it one size.
void fill_queue_pool(Backend& gpu) {
  std::vector<std::unique_ptr<Combiner>> users(8);
  for (auto& user : users) user = gpu.start_combiner();
}

/// The recipe that the list and the controls show, read without asking the session for its own.
Recipe recipe_on_screen(WindowRig& rig) {
  const auto index = [&](const char* choice) { return rig.find<QComboBox>(choice)->currentIndex(); };
  const auto value = [&](const char* box) { return rig.find<QDoubleSpinBox>(box)->value(); };
  Recipe recipe{.inputs = {}, .edits = {}, .skip_bad = true, .match_calibration = true};
  for (std::size_t method = 0; method < kStackMethodNames.size(); ++method) {
    if (ui::label_of(static_cast<StackMethod>(method)) == rig.find<QComboBox>("method")->currentText())
      recipe.method = static_cast<StackMethod>(method);
  }
  recipe.rejection = {value("low_box"), value("high_box"), qRound(value("grow_box"))};
  recipe.align = static_cast<Alignment>(index("align"));
  recipe.normalize = static_cast<Normalize>(index("normalize"));
  recipe.weight = static_cast<Weighting>(index("weight"));
  recipe.crop = static_cast<Crop>(index("crop"));
  recipe.keep_best = value("keep_best_box");
  if (rig.find<QAbstractButton>("grey")->isChecked()) recipe.edits.emplace_back(Grey{});
  if (rig.find<QAbstractButton>("morphology")->isChecked()) {
    recipe.edits.emplace_back(Morph{static_cast<MorphOp>(index("operation")),
                                    static_cast<Footprint>(index("shape")),
                                    rig.find<QSpinBox>("radius_box")->value()});
  }
  // Strokes and the other steps have no control that could be read.
  const Recipe& settings = rig.session.settings();
  if (!keeps_released_bits(settings.edits)) recipe.edits = settings.edits;
  recipe.retouches = settings.retouches;
  recipe.mask_strokes = settings.mask_strokes;
  recipe.drizzle = std::array{0.0, 1.0, 1.5, 2.0, 3.0}.at(index("drizzle"));
  const ui::FrameList& frames = rig.session.frames();
  for (int row = 0; row < frames.rowCount(); ++row) {
    const ui::Row& frame = frames.at(row);
    const std::filesystem::path& path = frame.id.path;
    if (frame.name() == rig.find<QComboBox>("reference")->currentText())
      recipe.reference = {path, frame.id.page};
    if (!frame.is_light()) {
      const auto fits = [&](const ui::Row& light) { return light.is_light() && light.shape == frame.shape; };
      if (frame.used() && std::ranges::any_of(frames.rows(), fits) &&
          std::ranges::count(recipe.calibration.darks, path) == 0)
        recipe.calibration.darks.push_back(path);
    } else if (frame.ticked) {
      if (recipe.inputs.empty() || recipe.inputs.back().path != path)
        recipe.inputs.push_back(
            {path, frame.axes.frames() == 2 ? std::set<std::int64_t>{0, 1} : std::set<std::int64_t>{}});
      recipe.inputs.back().left_out.erase(frame.id.page);
    }
  }
  // Unticked lights count in matching the darks.
  for (const ui::Row& frame : recipe.inputs.empty() ? std::span<const ui::Row>() : frames.rows()) {
    if (frame.is_light() && std::ranges::count(recipe.inputs, frame.id.path, &Input::path) == 0)
      recipe.inputs.push_back({frame.id.path, {}, false});
  }
  recipe.ignore_borders = rig.session.settings().ignore_borders;
  // The automatic reference, which the window names, stays in use when other frames come and go.
  if (rig.session.result().state != ui::Source::State::ready) return recipe;
  recipe.findings.reference = rig.session.scheduler().findings().reference;
  recipe.findings.level_reference = rig.session.scheduler().findings().level_reference;
  recipe.findings.alignment = rig.session.scheduler().findings().alignment;
  return recipe;
}

/// A frame that is unlike the reference is aligned through whichever neighbours were ticked at the time.
Recipe with_transforms(Recipe recipe, const Findings& findings) {
  for (const auto& [key, found] : findings.frames)
    recipe.findings.frames[key] = {found.transform, found.unaligned};
  return recipe;
}

/// What the checks met, to show that they did not pass by having nothing to look at.
struct Met {
  int results = 0;
  int aligned = 0;
  /// Of those, equal only with the window's transforms.
  int chained = 0;
  int by_definition = 0;
  int retouched = 0;
  int with_steps = 0;
};

/// Empty if the list shows the frames as used that the job used.
std::string departure_of_list(const ui::FrameList& frames, const Report& report) {
  std::string found;
  for (const FrameReport& frame : report.frames) {
    const int row = frames.row_of({frame.path, frame.page.value_or(0)});
    if (row >= 0 && frames.at(row).used() != frame.used) {
      found += frame.path.string() + ": the list says \"" + frames.at(row).problem.toStdString() +
               "\", and the job \"" + frame.reason.value_or("") + "\". ";
    }
  }
  const bool as_many = std::ranges::count_if(report.frames, &FrameReport::used) == frames.used_count();
  return as_many ? found : found + "The list shows other frames as used.";
}

/// Empty if the window shows what a job from the files and a new preview make of its settings, on the CPU.
std::string departure_from_fresh(WindowRig& rig, Met& met) {
  using State = ui::Source::State;
  if (!rig.settle()) return "the window stayed busy";
  if (!rig.session.frames().all_placed()) return "a header was never read";
  rig.viewer.set_mode(ui::Viewer::Mode::result);
  if (rig.session.result().state == State::cancelled) rig.session.scheduler().restack();
  if (!rig.settle()) return "the window stayed busy";
  const ui::Source& result = rig.session.result();
  const ui::Rendering& shown = rig.canvas().rendering();
  const Recipe recipe = recipe_on_screen(rig);
  if (recipe.inputs.empty())
    return result.state == State::none && shown.pixels.isNull() ? "" : "a result of nothing";
  if (result.state != State::ready && result.state != State::failed) return "the stack never ended";
  // Without its findings, there is no telling which reference it tried.
  if (result.state == State::failed && recipe.align != Alignment::none)
    return shown.pixels.isNull() ? "" : "a picture after a failure";

  DevicePool fresh(nullptr, {.threads = 1});
  Report report;
  std::shared_ptr<const Image> stack;
  try {
    stack = stack_for_viewing(recipe, {fresh}, report);
    if (recipe.align != Alignment::none && result.image &&
        !(difference(*result.image, *stack) + departure_of_list(rig.session.frames(), report)).empty()) {
      stack = stack_for_viewing(with_transforms(recipe, rig.session.scheduler().findings()), {fresh}, report);
      ++met.chained;
    }
  } catch (const Error& error) {
    return result.state == State::failed && shown.pixels.isNull() ? "" : "it should fail: " + error.message();
  }
  if (result.state != State::ready) return "it is not ready: " + result.error.toStdString();
  if (std::string found = departure_of_list(rig.session.frames(), report); !found.empty()) return found;
  if (const std::string found = difference(*result.image, *stack); !found.empty())
    return "the stack differs: " + found + recipe_to_text({recipe}, rig.folder / "shown.cairn");

  const ui::Viewport& viewport = rig.canvas().viewport();
  const bool stretch = rig.find<QAbstractButton>("stretch")->isChecked();
  // The rejected samples and the ground are tinted on the stack as it lies.
  const std::vector<Edit> edits = rig.viewer.shows_all_steps() ? recipe.edits : ui::for_frames(recipe.edits);
  const View view{stack, edits, viewport.visible_region(), viewport.reduction(), stretch, {"cpu"}};
  try {
    if (shown.pixels != ui::to_qimage(Preview(fresh, {}).exact(view))) return "the picture differs";
  } catch (const Error& error) {
    return shown.pixels.isNull() ? "" : "its steps should fail: " + error.message();
  }
  if (!rig.canvas().caution().isEmpty()) return "the picture is marked";
  ++met.results;
  met.aligned += recipe.align != Alignment::none && rig.session.frames().used_count() > 1;
  met.retouched += !recipe.retouches.empty();
  met.with_steps += !keeps_released_bits(recipe.edits);
  if (stretch || stack->type() != SampleType::u16 || stack->has_alpha() || reach(recipe.edits) > 8) return {};
  ++met.by_definition;
  return picture_difference(shown.pixels, {shown.region.x, shown.region.y},
                            reference_edits(*stack, recipe.edits));
}

}  // namespace

/// Thousands of random actions. CAIRN_TEST_SEED picks other ones, and CAIRN_TEST_ROUNDS more. The threads'
/// timing varies from run to run.
class WindowRandomTest : public QObject {
  Q_OBJECT

 private slots:
  void the_view_equals_a_fresh_computation_and_memory_stays_flat() {
    ui::theme::apply(*qApp);
    const GpuSetup gpu;
    WindowRig rig(test_gpu_driver(gpu));
    QVERIFY(rig.settle());
    const std::int64_t allocations = gpu.faults->live_allocations;
    WindowMonkey monkey(rig, qEnvironmentVariable("CAIRN_TEST_SEED", "1").toUInt());
    std::vector<std::weak_ptr<const Image>> images;
    const QObject listener;
    connect(&rig.viewer, &ui::Viewer::changed, &listener,
            [&] { images.emplace_back(rig.viewer.source().image); });

    const int rounds = std::max(kUsualRounds, qEnvironmentVariableIntValue("CAIRN_TEST_ROUNDS"));
    Met met;
    std::vector<std::int64_t> heaps;
    for (int round = 0; round < rounds; ++round) {
      for (int check = 0; check < kChecksInRound; ++check) {
        for (int action = 0; action < kActionsBetweenChecks; ++action) monkey.act();
        if (check % 5 == 0) rig.window.grab();
        const std::string found = departure_from_fresh(rig, met);
        if (!found.empty()) {
          std::cerr << "After " << monkey.trail() << ":\n"
                    << found << "\nThe window's own recipe: "
                    << recipe_to_text({rig.session.document().recipe()}, rig.folder / "own.cairn") << '\n';
        }
        QVERIFY(found.empty());
      }

      rig.find<QAction>("clear")->trigger();
      QVERIFY(rig.settle());
      QVERIFY2(wait_until([&] { return std::ranges::all_of(images, &std::weak_ptr<const Image>::expired); }),
               "an image outlived its batch");
      QCOMPARE(gpu.faults->live_allocations.load(), allocations);
      // What is left has limits of its own.
      auto* history = rig.find<QUndoStack>();
      QVERIFY(history->count() <= 200);
      history->clear();
      rig.session.log().clear();
      QPixmapCache::clear();
      // The steps' cards wait for an event loop to delete them.
      QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
      images = std::vector<std::weak_ptr<const Image>>();
      fill_queue_pool(rig.devices.select({"cuda:0"}, {}));
      heaps.push_back(heap_in_use());
    }
    // A leak shows in every round, and a pool that grows in only one.
    std::adjacent_difference(heaps.begin(), heaps.end(), heaps.begin());
    std::sort(heaps.begin() + kWarmUpRounds, heaps.end());
    const std::int64_t growth = heaps[(kWarmUpRounds + rounds) / 2];
    qInfo(
        "%d results, %d aligned (%d by other neighbours), %d retouched, %d with steps, %d held against the "
        "edits' definition; the heap grew by %d bytes a round",
        met.results, met.aligned, met.chained, met.retouched, met.with_steps, met.by_definition,
        static_cast<int>(growth));
    QVERIFY(met.results > rounds * kChecksInRound / 2 && met.aligned > 0 && met.by_definition > 0);
    QVERIFY(met.retouched > 0 && met.with_steps > 0);
    QVERIFY(met.chained <= met.aligned / 4);
    QVERIFY(growth < kMostGrowthInRound);
  }
};

CAIRN_SUITE(WindowRandomTest, QApplication)
#include <numeric>
#include "window_random_test.moc"
