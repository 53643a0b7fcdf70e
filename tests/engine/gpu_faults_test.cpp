#include <bit>

#include "core/cpu/cpu_backend.hpp"
#include "core/engine/live_stack.hpp"
#include "core/engine/preview.hpp"
#include "core/ops/combiner.hpp"
#include "core/ops/focus_merger.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

/// Sends work to the CPU until `vouched` is set, and from then on to the GPU. A sweep opens thousands of
/// devices, and would otherwise spend most of its time on their self-tests, which have a sweep of their own.
class VouchedBackend : public Backend {
 public:
  VouchedBackend(std::unique_ptr<Backend> gpu, const bool& vouched)
      : gpu_(std::move(gpu)), vouched_(vouched) {}

  DeviceInfo info() const override { return gpu_->info(); }
  std::unique_ptr<Stacker> start_stack(const Shape& shape, std::int64_t frames) override {
    return active().start_stack(shape, frames);
  }
  std::unique_ptr<PlaneProcessor> start_processor() override { return active().start_processor(); }
  std::unique_ptr<Combiner> start_combiner() override { return active().start_combiner(); }
  void warp(const Image& frame, const Transform& to_result, Image& result,
            const std::stop_token& stop) override {
    active().warp(frame, to_result, result, stop);
  }
  std::unique_ptr<FocusMerger> start_focus(const Shape& shape) override {
    return active().start_focus(shape);
  }

 private:
  Backend& active() { return vouched_ ? *gpu_ : *cpu_; }

  std::unique_ptr<Backend> gpu_;
  std::unique_ptr<Backend> cpu_ = make_cpu_backend(1);
  const bool& vouched_;
};

class VouchingDriver : public GpuDriver {
 public:
  VouchingDriver(const GpuSetup& setup, const bool& vouched)
      : inner_(test_gpu_driver(setup)), vouched_(vouched) {}

  GpuSurvey survey() override { return inner_->survey(); }
  std::unique_ptr<Backend> open(const std::string& id, std::int64_t memory_budget) override {
    return std::make_unique<VouchedBackend>(inner_->open(id, memory_budget), vouched_);
  }

 private:
  std::unique_ptr<GpuDriver> inner_;
  const bool& vouched_;
};

/// A GPU, and a note of what the user is told about it.
struct GpuRig {
  enum class State { closed, open };

  explicit GpuRig(const GpuSetup& card, State state = State::open)
      : setup(with_own_faults(card)),
        vouched(state == State::closed),
        devices(std::make_unique<VouchingDriver>(setup, vouched), {1 << 30, 0, card.real ? 0 : 1}) {
    if (state == State::open) devices.select({"cuda"}, {});
    vouched = true;
    faults().calls = 0;
  }

  static GpuSetup with_own_faults(GpuSetup card) {
    card.faults = std::make_shared<GpuFaults>();
    return card;
  }

  GpuFaults& faults() const { return *setup.faults; }
  DeviceFailed listener() {
    return [this](const Error& error) { told.push_back(error.message()); };
  }
  JobContext context(const DeviceChoice& choice) { return {devices, choice, {}, {}, listener()}; }

  GpuSetup setup;
  bool vouched;
  DevicePool devices;
  std::vector<std::string> told;
};

/// What a program keeps from one of the user's actions to the next.
struct UserSession {
  LiveStack live;
  std::unique_ptr<Preview> preview;
  Report report;
};

/// Does one thing, and returns its results as bytes.
using UserAction = std::function<std::string(UserSession&, const JobContext&)>;

template <class T>
std::string as_text(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string samples_as_text(const Image& image) {
  return as_text(std::span(image.bytes(), image.shape().bytes()));
}

bool mentions(const std::string& text, const char* words) {
  return text.find(words) != std::string::npos;
}

void demand(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

/// Seeded frames in files, and things that a user does with them.
class UserFiles {
 public:
  Recipe frames(int count, const Shape& shape, const char* extension, StackMethod method) {
    Recipe recipe;
    recipe.method = method;
    for (int i = 0; i < count; ++i) {
      recipe.inputs.push_back({inputs_ / (std::to_string(++seed_) + extension)});
      save_image(recipe.inputs.back().path, random_image(shape, seed_));
    }
    return recipe;
  }

  Recipe pages(int count, const Shape& shape, StackMethod method) {
    std::vector<Image> images(count);
    for (Image& image : images) image = random_image(shape, ++seed_);
    Recipe recipe;
    recipe.method = method;
    recipe.inputs.push_back({inputs_ / (std::to_string(seed_) + ".tif")});
    save_pages(recipe.inputs.front().path, {count, 1}, images);
    return recipe;
  }

  /// A lone file with edits is saved by itself. With a method that has a map, that is saved too.
  UserAction saving(const Recipe& recipe) const {
    Output output{outputs_ / "out.tif"};
    output.embed_recipe = false;
    if (rejects(recipe.method)) output.rejection_map = outputs_ / "map.tif";
    if (recipe.method == StackMethod::focus) output.depth_map = outputs_ / "map.tif";
    return [=, this](UserSession& session, const JobContext& context) {
      if (recipe.inputs.size() == 1 && !recipe.edits.empty()) {
        save_each(recipe, output, false, context, session.report);
      } else {
        save_stack(recipe, output, context, session.report);
      }
      std::string bytes;
      for (const std::filesystem::path& path : session.report.saved) {
        bytes += read_file(path);
        std::filesystem::remove(path);
      }
      demand(!bytes.empty() && !has_output(), "the report does not list what was saved");
      return bytes;
    };
  }

  bool has_output() const { return count_entries(outputs_.path()) > 0; }

 private:
  ScratchFolder inputs_;
  ScratchFolder outputs_;
  int seed_ = 0;
};

/// The transforms are given, so that no time goes on finding them.
Recipe with_known_movement(Recipe recipe) {
  recipe.align = Alignment::shift;
  recipe.findings = {FrameKey{recipe.inputs.front().path}, Alignment::shift};
  double step = 0;
  for (const Input& input : recipe.inputs) {
    recipe.findings.frames[{input.path}].transform = translation(step, -step / 2);
    step += 1.3;
  }
  return recipe;
}

UserAction restacking(const Recipe& recipe) {
  return [=](UserSession& session, const JobContext& context) {
    const LiveResult result = session.live.stack(recipe, context, session.report, {{}, true});
    return samples_as_text(*result.image) + (result.rejected ? samples_as_text(*result.rejected) : "");
  };
}

UserAction previewing(const std::shared_ptr<const Image>& image, int radius) {
  return [=](UserSession& session, const JobContext& context) {
    if (!session.preview) session.preview = std::make_unique<Preview>(context.devices, context.device_failed);
    const View view{
        image, {Morph{MorphOp::dilate, Footprint::disc, radius}}, {0, 0, 99, 99}, 2, false, context.device};
    const std::vector<double> values = session.preview->values_at(view, 3, 4);
    const Picture picture = session.preview->exact(view);
    session.report.device = picture.device;
    return as_text(std::span(picture.pixels)) + as_text(std::span(values));
  };
}

/// Puts a series of actions through device failures, and compares with what the CPU makes of them.
class FaultSweep {
 public:
  FaultSweep(GpuSetup card, const UserFiles& files, std::vector<UserAction> actions)
      : card_(std::move(card)), files_(files), actions_(std::move(actions)) {
    GpuRig rig(card_, GpuRig::State::closed);
    UserSession session;
    for (std::size_t i = 0; i < actions_.size(); ++i) expected_.push_back(outcome(i, rig, session, {"cpu"}));
  }

  /// Returns how many device calls the actions take.
  std::int64_t run_undisturbed() const {
    GpuRig rig(card_);
    UserSession session;
    for (std::size_t i = 0; i < actions_.size(); ++i) check(i, rig, session, {"cuda"}, "cuda:0");
    return rig.faults().calls;
  }

  /// Throws std::logic_error, saying which promise was broken.
  void run_failing(std::int64_t call, bool sticky, bool fall_back) const {
    GpuRig rig(card_);
    rig.faults().sticky = sticky;
    rig.faults().failing_call = call;
    const char* const cause = sticky ? "illegal memory access" : "too little memory";
    const bool noticed = fall_back ? run_falling_back(rig, cause) : run_stopping(rig, cause);
    // Threads can shorten a run by a few calls.
    if (rig.faults().calls < call) return;
    demand(noticed || !sticky, "a dead GPU went unnoticed");
    demand(rig.devices.gpus().devices.empty() == sticky, "the list of GPUs is wrong");
    demand(rig.faults().live_allocations == 0, "device memory leaked");
    if (!fall_back) return;
    UserSession next;
    check(0, rig, next, {"cuda", true}, sticky ? "cpu" : "cuda:0");
  }

 private:
  /// The results, the rejected shares and the warnings, but for what this action was told about the GPU.
  std::string outcome(std::size_t action, GpuRig& rig, UserSession& session,
                      const DeviceChoice& choice) const {
    const std::size_t told_before = rig.told.size();
    std::string all = actions_[action](session, rig.context(choice));
    for (const FrameReport& frame : session.report.frames)
      all += frame.used ? std::to_string(frame.rejected.value_or(-1)) : "unused";
    for (const std::string& warning : session.report.warnings) {
      if (std::ranges::count(std::span(rig.told).subspan(told_before), warning) == 0) all += warning;
    }
    return all;
  }

  void check(std::size_t action, GpuRig& rig, UserSession& session, const DeviceChoice& choice,
             const std::string& device = {}) const {
    const std::string name = "action " + std::to_string(action);
    demand(outcome(action, rig, session, choice) == expected_[action],
           name + " gave other results or warnings");
    demand(device.empty() || session.report.device == device, name + " ran on " + session.report.device);
  }

  bool run_falling_back(GpuRig& rig, const char* cause) const {
    UserSession session;
    bool moved = false;
    for (std::size_t i = 0; i < actions_.size(); ++i) {
      check(i, rig, session, {"cuda", true});
      moved |= session.report.device == "cpu";
      demand(rig.told.empty() != moved, "the message does not match the device");
    }
    for (const std::string& message : rig.told)
      demand(mentions(message, cause) && mentions(message, "CPU took over"), "the message is: " + message);
    demand(!session.preview || rig.told.size() <= 1, "a drag was told more than once");
    return moved;
  }

  /// The action that stops is the next job: it is done again, with all that the session has kept.
  bool run_stopping(GpuRig& rig, const char* cause) const {
    UserSession session;
    bool stopped = false;
    const auto run = [&](std::size_t action) {
      const bool dead = stopped && rig.faults().sticky;
      check(action, rig, session, {dead ? "auto" : "cuda"}, dead ? "cpu" : "cuda:0");
    };
    for (std::size_t i = 0; i < actions_.size(); ++i) {
      try {
        run(i);
      } catch (const DeviceError& error) {
        demand(!std::exchange(stopped, true), "one failure stopped two actions");
        demand(mentions(error.message(), cause), "the message is: " + error.message());
        demand(!files_.has_output(), "a failed job left a file");
        run(i);
      }
    }
    demand(rig.told.empty(), "the CPU took over unasked");
    return stopped;
  }

  GpuSetup card_;
  const UserFiles& files_;
  std::vector<UserAction> actions_;
  std::vector<std::string> expected_;
};

}  // namespace

class GpuFaultsTest : public QObject {
  Q_OBJECT

  GpuSetup card_;
  UserFiles files_;
  ScratchFolder folder_;
  Recipe recipe_;
  Image expected_;
  Report report_;

  Image stack(GpuRig& rig, const DeviceChoice& choice) {
    const Output output{folder_ / "out.tif"};
    std::filesystem::remove(output.path);
    save_stack(recipe_, output, rig.context(choice), report_);
    return load(output.path);
  }

  static bool is_exhaustive() { return qEnvironmentVariableIsSet("CAIRN_TEST_EVERY_CALL"); }

  /// How far a sweep moves on each time.
  int stride(int plain) const {
    if (is_exhaustive()) return 1;
#ifdef CAIRN_SANITIZED
    return 4 * plain + 1;
#else
    return card_.real ? 6 * plain + 1 : plain;
#endif
  }

  void sweep(std::vector<UserAction> actions, std::int64_t memory = 4 << 20) const {
    GpuSetup card = card_;
    card.memory = memory;
    const FaultSweep faults(card, files_, std::move(actions));
    const std::int64_t calls = faults.run_undisturbed();
    QCOMPARE_GT(calls, 20);
    qInfo() << calls << "device calls";
    for (std::int64_t call = 1; call <= calls; call += stride(1)) {
      for (const bool sticky : {false, true}) {
        for (const bool fall_back : {false, true}) {
          // Each call meets both faults and both choices, but only on request in all four pairings.
          if (!is_exhaustive() && fall_back != (sticky == (call % 2 == 0))) continue;
          try {
            faults.run_failing(call, sticky, fall_back);
          } catch (const std::exception& error) {
            QFAIL(qPrintable(QString::asprintf("Call %d, sticky %d, fallback %d: %s", int(call), int(sticky),
                                               int(fall_back), error.what())));
          }
        }
      }
    }
  }

 private slots:
  void initTestCase() {
    // The fake device runs a block's threads in turn, so small blocks are quicker.
    card_ = {real_gpu_wanted(), 32};
    recipe_ = files_.frames(3, {50, 40, 3, SampleType::u16}, ".tif", StackMethod::mean);
    recipe_.edits = {Grey{}, Morph{MorphOp::erode, Footprint::disc, 5}};
    std::vector<Image> frames(3);
    std::ranges::transform(recipe_.inputs, frames.begin(),
                           [](const Input& input) { return load(input.path); });
    expected_ = reference_edits(reference_stack(frames, StackMethod::mean, SampleType::u16), recipe_.edits);
  }

  void a_healthy_gpu_does_the_job() {
    GpuRig rig(card_, GpuRig::State::closed);
    COMPARE_IMAGES(stack(rig, {"cuda:0"}), expected_);
    QCOMPARE(report_.device, "cuda:0");
    QVERIFY(rig.told.empty());
  }

  void a_small_job_does_not_start_the_gpu() {
    GpuRig rig(card_, GpuRig::State::closed);
    COMPARE_IMAGES(stack(rig, {"auto"}), expected_);
    QCOMPARE(report_.device, "cpu");
    QCOMPARE(rig.faults().calls.load(), 0);
  }

  void a_failed_launch_is_told_and_the_next_job_works() {
    GpuRig rig(card_);
    rig.faults().forced_threads = 6144;
    QVERIFY_THROWS_EXCEPTION(DeviceError, stack(rig, {"cuda"}));
    QVERIFY(!std::filesystem::exists(folder_ / "out.tif"));
    COMPARE_IMAGES(stack(rig, {"cuda", true}), expected_);
    QCOMPARE(report_.device, "cpu");
    QVERIFY(mentions(rig.told.at(0), "6,144 threads") && mentions(rig.told.at(0), "CPU took over"));

    rig.faults().forced_threads = 0;
    COMPARE_IMAGES(stack(rig, {"cuda"}), expected_);
  }

  void the_self_test_runs_every_kind_of_kernel() {
    GpuRig rig(card_, GpuRig::State::closed);
    rig.devices.select({"cuda"}, {});
    QCOMPARE(std::popcount(rig.faults().kinds_launched.load()), kernel_kinds());
  }

  void a_gpu_with_wrong_answers_is_never_trusted() {
    GpuRig rig(card_, GpuRig::State::closed);
    rig.faults().drop_launches = true;
    QCOMPARE(&rig.devices.select({"auto"}, rig.listener()), &rig.devices.cpu());
    QVERIFY(mentions(rig.told.at(0), "self-test"));
    rig.faults().drop_launches = false;
    QVERIFY(mentions(rig.devices.gpus().reason, "self-test"));
    QVERIFY_THROWS_EXCEPTION(DeviceError, stack(rig, {"cuda"}));
  }

  void a_missing_gpu_is_an_error_only_when_asked_for() {
    DevicePool none(nullptr);
    QCOMPARE(&none.select({"auto"}, {}), &none.cpu());
    QVERIFY_THROWS_EXCEPTION(DeviceError, none.select({"cuda"}, {}));
    QVERIFY(mentions(none.gpus().reason, "without CUDA"));
    QVERIFY_THROWS_EXCEPTION(DeviceError, GpuRig(card_).devices.select({"cuda:7"}, {}));
  }

  void any_call_of_the_start_may_fail() {
    GpuSetup card = card_;
    card.memory = 4 << 20;
    GpuRig counting(card, GpuRig::State::closed);
    counting.devices.select({"cuda"}, {});
    const std::int64_t calls = counting.faults().calls;
    qInfo() << calls << "device calls";
    // The first calls open the device. The self-test's are of the kinds that the sweeps below go through.
    for (std::int64_t call = 1; call <= calls; call += call < 8 ? 1 : stride(47)) {
      for (const bool sticky : {false, true}) {
        const auto faults = [&] {
          GpuRig rig(card, GpuRig::State::closed);
          rig.faults().sticky = sticky;
          rig.faults().failing_call = call;
          std::string message;
          try {
            rig.devices.select({"cuda"}, {});
          } catch (const DeviceError& error) {
            message = error.message();
          }
          const std::string context = " after call " + std::to_string(call) + ": " + message;
          demand(sticky ? mentions(message, "illegal") : message.empty() || mentions(message, "too little"),
                 "a wrong message" + context);
          const bool on_cpu = &rig.devices.select({"auto"}, rig.listener()) == &rig.devices.cpu();
          demand(on_cpu == sticky && rig.told.empty(), "a wrong device for the next job" + context);
          demand(rig.faults().live_allocations == 0, "a leak" + context);
          return rig.setup.faults;
        }();
        QCOMPARE(faults->live_pinned.load(), 0);
      }
    }
  }

  void any_call_of_a_streamed_stack_may_fail() {
    sweep({files_.saving(files_.frames(3, {9, 7, 3, SampleType::u16}, ".png", StackMethod::mean))});
  }

  void any_call_of_a_stack_in_bands_may_fail() {
    sweep({files_.saving(files_.frames(2, {25, 20, 1, SampleType::u8}, ".png", StackMethod::sum))}, 6 << 10);
  }

  void any_call_of_a_rejecting_stack_may_fail() {
    Recipe recipe = files_.frames(4, {9, 7, 3, SampleType::u8}, ".png", StackMethod::robust);
    recipe.rejection = {0.8, 0.8, 1};
    sweep({files_.saving(recipe)});
  }

  void any_call_of_a_stack_of_many_frames_may_fail() {
    Recipe recipe = files_.pages(33, {5, 3, 1, SampleType::u16}, StackMethod::sigma);
    recipe.rejection = {1.5, 1.5, 1};
    sweep({files_.saving(recipe)});
  }

  void any_call_of_an_aligned_stack_may_fail() {
    sweep({files_.saving(
        with_known_movement(files_.frames(2, {13, 9, 1, SampleType::u16}, ".tif", StackMethod::mean)))});
  }

  void any_call_of_a_focus_merge_may_fail() {
    sweep({files_.saving(files_.frames(2, {9, 5, 1, SampleType::u8}, ".tif", StackMethod::focus))});
  }

  void any_call_of_edits_may_fail() {
    Recipe recipe = files_.frames(1, {20, 9, 3, SampleType::u8}, ".tif", StackMethod::mean);
    recipe.edits = {Grey{}, Morph{MorphOp::tophat, Footprint::disc, 5}};
    sweep({files_.saving(recipe)});
  }

  void any_call_of_a_live_stack_may_fail() {
    Recipe recipe = files_.frames(4, {9, 7, 1, SampleType::u8}, ".jpg", StackMethod::mean);
    // Without its end marker the first frame warns, but only when it is read.
    const std::filesystem::path& first = recipe.inputs.front().path;
    std::filesystem::resize_file(first, std::filesystem::file_size(first) - 2);
    const UserAction mean = restacking(recipe);
    recipe.method = StackMethod::robust;
    const UserAction robust = restacking(recipe);
    recipe.inputs.back().ticked = false;
    sweep({mean, robust, restacking(recipe)});
  }

  void any_call_of_a_drag_may_fail() {
    const auto image = std::make_shared<const Image>(random_image({30, 14, 1, SampleType::u8}, 1));
    sweep({previewing(image, 1), previewing(image, 6), previewing(image, 9)});
  }

  void jobs_finish_while_another_program_has_most_of_the_memory() {
    if (!card_.real) QSKIP("Needs a real GPU");
    Recipe recipe = files_.frames(5, {3000, 2000, 3, SampleType::u16}, ".tif", StackMethod::robust);
    recipe.rejection = {1, 1, 2};
    recipe.edits = {Morph{MorphOp::tophat, Footprint::disc, 30}};
    std::vector<UserAction> actions{files_.saving(recipe), restacking(recipe)};
    recipe.edits.clear();
    for (const StackMethod method : {StackMethod::mean, StackMethod::focus}) {
      recipe.method = method;
      actions.push_back(files_.saving(with_known_movement(recipe)));
    }

    GpuRig rig({true}, GpuRig::State::closed);
    const auto results = [&](const DeviceChoice& choice) {
      std::vector<std::string> all;
      for (const UserAction& action : actions) {
        UserSession session;
        all.push_back(action(session, rig.context(choice)));
      }
      return all;
    };
    const std::vector<std::string> expected = results({"cpu"});
    for (const int megabytes : {200, 64, 16, 0}) {
      GpuCrowder other_program;
      const std::int64_t left = other_program.leave(std::int64_t{megabytes} << 20);
      qInfo() << describe_bytes(left).c_str() << "free";
      QCOMPARE_LT(left, (megabytes + 8) << 20);
      QVERIFY(results({"cuda", megabytes == 0}) == expected);
    }
    QVERIFY(!rig.told.empty() && mentions(rig.told.front(), "too little memory"));
    QVERIFY(results({"cuda"}) == expected);
  }
};

CAIRN_SUITE(GpuFaultsTest, QCoreApplication)
#include "gpu_faults_test.moc"
