#include <algorithm>

#include "core/engine/job.hpp"
#include "core/engine/live_stack.hpp"
#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {
namespace {

void check_report_fields() {
  const FrameReport frame{"a.tif", 1, true, "why", translation(1, 2), FrameQuality{3}, 0.25, 0.5};
  CHECK(frame.path == "a.tif" && frame.page == 1 && frame.used && frame.reason == "why");
  CHECK(frame.transform == translation(1, 2) && frame.quality->sharpness == 3);
  CHECK(frame.rejected == 0.25 && frame.weight == 0.5);
  const Report report{"cuda:0", "why", {"warning"}, {{"total", 1}}, {frame}, {"b.tif"}, {FrameKey{"c.tif"}}};
  CHECK(report.device == "cuda:0" && report.why_no_gpu == "why" && report.warnings.at(0) == "warning");
  CHECK(report.seconds.at("total") == 1 && report.frames.at(0).used && report.saved.at(0) == "b.tif");
  CHECK(report.findings.reference->path == "c.tif" && Report().device == "cpu");
}

void check_stacks(DevicePool& devices) {
  Recipe recipe = flat_batch("mean", {10, 20, 31});
  const JobContext context{devices};
  Report report;
  CHECK(stack_for_viewing(recipe, context, report)->at(0, 0) == 20 && report.frames.size() == 3);
  const std::shared_ptr<const Image> exact = stack_in_float(recipe, context, report);
  CHECK(exact->at(0, 0) == 61.0F / 3 && exact->metadata.full_scale == 65535);

  save_stack(recipe, {"mean.fits"}, context, report);
  CHECK(loaded("mean.fits").at(0, 0) == 61.0F / 3 && report.saved.at(0) == "mean.fits");
  const auto viewed = stack_for_viewing(recipe, context, report);
  save_stack(recipe, {"mean.tif"}, context, report, viewed);
  CHECK(save_without_frames(recipe, {"spared.tif"}, context, report, viewed));
  CHECK(loaded("mean.tif").at(0, 0) == 20 && loaded("spared.tif").at(0, 0) == 20);
  CHECK(!save_without_frames(recipe, {"unmade.tif"}, context, report, nullptr));
  CHECK(!std::filesystem::exists("unmade.tif"));

  recipe.edits = {Morph{MorphOp::gradient}};
  save_each(recipe, {"each"}, true, context, report);
  CHECK(report.saved.size() == 3 && loaded("each/mean2.tif").at(0, 0) == 0);
  const auto frame = load_frame("mean1.tif", 0, Debayer::rggb, {}, {});
  CHECK(frame->channels() == 3 && frame->at(2, 2, 1) == 20);
}

void check_axes(DevicePool& devices) {
  const auto page = [](std::int64_t index) {
    return std::make_shared<Image>(flat_image(static_cast<std::uint16_t>(index)));
  };
  save_frames("axes.tif", {3, 2}, page, {}, {}, {});
  Report report;
  const auto highest = [&](Along along) {
    return stack_for_viewing({{{"axes.tif"}}, StackMethod::max, {}, along}, {devices}, report)->at(0, 0);
  };
  CHECK(highest(Along::automatic) == 2 && highest(Along::z) == 2 && highest(Along::t) == 3);
}

void check_context(DevicePool& devices) {
  Recipe recipe = flat_batch("told", {10, 20});
  recipe.inputs.push_back({"absent.tif"});
  recipe.skip_bad = true;
  std::stop_source source;
  int warnings = 0;
  int device_failures = 0;
  std::set<Stage> stages;
  const JobContext context{devices,
                           {"cuda", true},
                           source.get_token(),
                           [&](const std::string&) { ++warnings; },
                           [&](const Error&) { ++device_failures; },
                           [&](Stage stage, std::int64_t, std::int64_t) { stages.insert(stage); }};
  CHECK(&context.devices == &devices && context.device.id == "cuda" && context.stop == source.get_token());
  CHECK(context.warn && context.device_failed && context.progress);
  Report report;
  save_stack(recipe, {"told.tif"}, context, report);
  CHECK(warnings == 1 && device_failures >= 1 && !report.frames.at(2).used && report.frames.at(2).reason);
  CHECK(stages.contains(Stage::stacking));
  CHECK(std::set{Stage::checking, Stage::stacking, Stage::editing, Stage::saving, Stage::reading,
                 Stage::calibrating, Stage::aligning}
            .size() == 7);
  source.request_stop();
  CHECK_THROWS(Cancelled, stack_in_float(recipe, context, report));
}

void check_live_fields() {
  const auto image = std::make_shared<const Image>(flat_image(1));
  const LiveResult result{image, nullptr, 2.0, true};
  CHECK(result.image == image && !result.rejected && result.noise_gain == 2 && result.more_pages);
  const LiveRequest request{{1, 2, 3, 4}, true, [](const LiveResult&) {}};
  CHECK(request.visible.height == 4 && request.wants_rejected && request.visible_ready);
  const PixelStory story{{PixelStory::Sample{{"a.tif"}, {1}, true}}, {2}, {3}, {4}};
  CHECK(story.samples.at(0).frame.path == "a.tif" && story.samples[0].values.at(0) == 1);
  CHECK(story.samples[0].rejected && story.result.at(0) == 2 && story.low.at(0) == 3 &&
        story.high.at(0) == 4);
}

void check_live_stack(DevicePool& devices) {
  Recipe recipe = flat_batch("live", {100, 101, 99, 100, 9000});
  LiveStack live;
  Report report;
  CHECK(!live.explain(0, 0) && live.stack(recipe, {devices}, report).image->at(0, 0) == 1880);
  recipe.method = StackMethod::robust;
  const LiveResult result = live.stack(recipe, {devices}, report, {{0, 0, 8, 6}, true});
  CHECK(result.image->at(0, 0) == 100 && result.rejected->at(0, 0) == 51 && !result.more_pages);
  const PixelStory story = live.explain(1, 1).value();
  CHECK(story.samples.size() == 5 && story.samples[4].rejected && !story.samples[0].rejected);
  CHECK(story.result.at(0) == 100 && story.low.at(0) <= 99 && story.high.at(0) < 9000);
  CHECK(live.aligned_frame({recipe.inputs[1].path})->at(0, 0) == 101 && !live.aligned_frame({"absent.tif"}));
  live.release();
  CHECK(!live.explain(1, 1));
}

}  // namespace

void check_jobs() {
  DevicePool devices(nullptr);
  check_report_fields();
  check_stacks(devices);
  check_axes(devices);
  check_context(devices);
  check_live_fields();
  check_live_stack(devices);
}

}  // namespace released
