#include <algorithm>

#include "core/engine/aligned_frames.hpp"
#include "core/engine/cost.hpp"
#include "core/engine/frame_preparer.hpp"
#include "core/engine/frame_records.hpp"
#include "core/engine/recipe_embedding.hpp"
#include "core/engine/result.hpp"

namespace cairn {
namespace {

/// A stack's sample type, and whether it is divided by its full scale.
struct StackDepth {
  SampleType type = SampleType::u16;
  bool unit_range = false;
};
using ChooseDepth = std::function<StackDepth(const FrameRecords&)>;

SampleType gained_depth(StackMethod method, SampleType frames) {
  return method == StackMethod::sum || frames == SampleType::f32 ? SampleType::f32 : SampleType::u16;
}

class StackJob {
 public:
  explicit StackJob(JobLog& log)
      : log_(log), batch_(sort_into_stacks(read_headers(log), log)), preparer_(log, batch_) {}

  const Batch& batch() const { return batch_; }
  FramePreparer& preparer() { return preparer_; }

  /// Picks the device and reads what all of the stacks must agree on.
  void prepare(std::size_t stacks, std::span<const Edit> edits) {
    const Shape& shape = batch_.shape;
    for (std::size_t i = 0; i < stacks; ++i) total_ += std::ssize(batch_.stacks[i]);
    const int threads = log_.resources().threads;
    const Shape result{shape.width, shape.height, shape.channels, std::max(shape.type, SampleType::u16)};
    log_.choose_device(
        cpu_stack_seconds(shape, total_, threads) +
            static_cast<double>(stacks) * cpu_edit_seconds(result, edits, threads),
        gpu_seconds(total_ * shape.bytes() + 3 * static_cast<std::int64_t>(stacks) * result.bytes()));
    if (batch_.needs_scale && batch_.stacks.size() > 1)
      guessed_scale_ = preparer_.reader().guess_full_scale(batch_.all_frames());
  }

  std::shared_ptr<const Image> stack(std::size_t index, const ChooseDepth& choose_depth) {
    const StackPlan plan = preparer_.plan(batch_.stacks[index]);
    const StageTimer timer(log_, "stack");
    auto result = std::make_shared<Image>();
    log_.on_device([&](Backend& backend) { *result = stack_on(backend, plan, choose_depth); });
    done_ += std::ssize(batch_.stacks[index]);
    return result;
  }

 private:
  /// What is left of the budget for decoded frames, after the totals and the result.
  std::int64_t spare_bytes() {
    const Shape& shape = batch_.shape;
    const std::int64_t fixed = shape.samples() * (shape.type == SampleType::f32 ? 16 : 8);
    const std::int64_t budget = log_.resources().memory;
    if (fixed + shape.bytes() > budget) {
      log_.warn("Frames of this size need about " + describe_bytes(fixed + shape.bytes()) +
                " to stack, more than the memory budget of " + describe_bytes(budget) + ".");
    }
    return budget - fixed;
  }

  Image stack_on(Backend& backend, const StackPlan& plan, const ChooseDepth& choose_depth) {
    const std::vector<FrameRef>& frames = plan.frames;
    const Shape& shape = plan.shape;
    const StackMethod method = log_.recipe().method;
    const auto stacker = backend.start_stack(shape, std::ssize(frames));
    FrameRecords records(log_);
    preparer_.stream(plan, frames, backend, spare_bytes(), [&](const FrameRef& frame, const Image& image) {
      if (!records.admit(frame, image)) return;
      stacker->add(image);
      log_.report().frames[frame.entry].used = true;
      log_.progress(Stage::stacking, done_ % total_ + records.frames(), total_);
    });
    if (records.frames() == 0 && batch_.stacks.size() == 1) throw_no_frames(log_.report());
    if (records.frames() == 0) {
      throw FileError(frames.front().path,
                      "page " + std::to_string(frames.front().page + 1) +
                          " and all others of its stack are bad, so the result would lack a page");
    }

    const StackDepth depth = choose_depth(records);
    const double scale = shape.type == SampleType::f32 ? records.scales().shared(log_, guessed_scale_)
                                                       : opaque_value(shape.type);
    const DepthChange change = depth_change(scale, depth.type, depth.unit_range, method == StackMethod::sum);
    Image result({shape.width, shape.height, shape.channels, depth.type});
    const Tally<std::int64_t> tally = stacker->finish(method, change.rescale, result);
    result.metadata = records.result(method);
    result.metadata.full_scale = change.full_scale;

    warn_of_clipping(log_, tally.clipped, depth.type);
    if (method == StackMethod::sum && tally.partial > 0) {
      log_.warn("Coverage is uneven: " + std::to_string(tally.partial) +
                " samples of the sum come from only some of the frames, and are darker for it. The mean "
                "allows for this.");
    }
    return result;
  }

  JobLog& log_;
  Batch batch_;
  FramePreparer preparer_;
  std::optional<double> guessed_scale_;
  std::int64_t done_ = 0;
  std::int64_t total_ = 0;
};

SampleType depth_to_save(const Output& output, StackMethod method, SampleType frames) {
  const bool fits = output_format(output.path) == FileFormat::fits;
  return saved_depth(output, fits ? SampleType::f32 : gained_depth(method, frames));
}

void write(JobLog& log, const Output& output, const Axes& axes, const FrameSource& frames) {
  // The writer pulls each page, so the time that making them takes is not the writer's.
  const auto making = [&] { return log.report().seconds["stack"] + log.report().seconds["edit"]; };
  const double before = making();
  {
    const StageTimer timer(log, "save");
    const auto announced = [&](std::int64_t index) {
      auto frame = frames(index);
      log.progress(Stage::saving, index, axes.frames());
      return frame;
    };
    save_frames(output.path, axes, announced, with_recipe(log, output), log.warner(), log.stop());
  }
  log.add_seconds("save", before - making());
  log.report().saved.push_back(output.path);
}

/// A result on screen can still be saved after its frames have gone.
bool is_one_stack(const Recipe& recipe) {
  try {
    return std::ranges::all_of(recipe.inputs, [&](const Input& input) {
      const Axes axes = open_image(input.path)->info().axes;
      return recipe.along == Along::automatic ? axes.slices == 1 || axes.times == 1 : axes.frames() == 1;
    });
  } catch (const FileError&) {
    return recipe.along == Along::automatic;
  }
}

}  // namespace

std::shared_ptr<const Image> stack_for_viewing(const Recipe& recipe, const JobContext& context,
                                               Report& report) {
  JobLog log(recipe, context, report);
  const StageTimer timer(log, "total");
  StackJob job(log);
  job.prepare(1, {});
  const SampleType type = job.batch().shape.type;
  return job.stack(0, [&](const FrameRecords& records) {
    return StackDepth{records.frames() == 1 ? type : gained_depth(recipe.method, type)};
  });
}

std::shared_ptr<const Image> stack_in_float(const Recipe& recipe, const JobContext& context, Report& report) {
  JobLog log(recipe, context, report);
  const StageTimer timer(log, "total");
  StackJob job(log);
  job.prepare(1, {});
  return job.stack(0, [](const FrameRecords& /*records*/) { return StackDepth{SampleType::f32}; });
}

void save_stack(const Recipe& recipe, const Output& output, const JobContext& context, Report& report,
                const std::shared_ptr<const Image>& stacked) {
  JobLog log(recipe, context, report);
  const StageTimer timer(log, "total");
  saved_depth(output, SampleType::u8);  // Wrong usage is told before any file is read.
  protect_inputs(recipe, std::span(&output.path, 1));

  const auto working_depth = [&](const Finisher& finisher, SampleType saved, SampleType frames,
                                 const Metadata& metadata) {
    return finisher.applies_curve(metadata) ? StackDepth{gained_depth(recipe.method, frames)}
                                            : StackDepth{saved, output.unit_range};
  };

  if (stacked && !output.unit_range && output.aligned_folder.empty()) {
    const SampleType saved = depth_to_save(output, recipe.method, stacked->type());
    Finisher finisher(log, output, saved);
    if (working_depth(finisher, saved, stacked->type(), stacked->metadata).type == stacked->type() &&
        is_one_stack(recipe)) {
      return write(log, output, {}, [&](std::int64_t /*page*/) { return finisher.finish(stacked); });
    }
  }

  StackJob job(log);
  const Batch& batch = job.batch();
  Shape shape = edited_shape(batch.shape, recipe.edits);
  shape.type = depth_to_save(output, recipe.method, batch.shape.type);
  check_can_save(output.path, shape, batch.result_axes, output.save);
  job.prepare(batch.stacks.size(), recipe.edits);
  save_aligned_frames(log, batch, job.preparer(), output);

  Finisher finisher(log, output, shape.type);
  const auto stack_page = [&](std::int64_t page) {
    return job.stack(page, [&](const FrameRecords& records) {
      return working_depth(finisher, shape.type, batch.shape.type, records.first());
    });
  };
  finisher.measure_pages(batch.result_axes.frames(), stack_page);
  write(log, output, batch.result_axes, [&](std::int64_t page) {
    auto image = stack_page(page);
    if (!recipe.edits.empty()) log.progress(Stage::editing, page, batch.result_axes.frames());
    return finisher.finish(std::move(image));
  });
}

}  // namespace cairn
