#include "core/engine/job.hpp"

#include "core/engine/saving.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

/// A file that has gone counts as plain, so that a result on screen can still be saved.
bool is_one_stack(const Recipe& recipe) {
  if (recipe.along == Along::none) return false;
  const bool automatic = recipe.along == Along::automatic;
  return std::ranges::all_of(recipe.inputs, [&](const Input& input) {
    try {
      const Axes axes = open_series(input.path, recipe.series)->info().axes;
      return automatic ? axes.slices == 1 || axes.times == 1 : axes.frames() == 1;
    } catch (const FileError&) {
      return automatic;
    }
  });
}

bool save_given(Pipeline& pipeline, const Output& output, const std::shared_ptr<const Image>& stacked) {
  return save_shown(pipeline, output, stacked && is_one_stack(pipeline.recipe) ? stacked : nullptr);
}

}  // namespace

std::shared_ptr<const Image> stack_for_viewing(const Recipe& recipe, const JobContext& context,
                                               Report& report) {
  return std::make_shared<const Image>(stack_once(recipe, context, report, viewing_depth(recipe)));
}

std::shared_ptr<const Image> stack_in_float(const Recipe& recipe, const JobContext& context, Report& report) {
  return std::make_shared<const Image>(stack_once(
      recipe, context, report, [](const Admission& /*frames*/) { return StackDepth{SampleType::f32}; }));
}

bool save_without_frames(const Recipe& recipe, const Output& output, const JobContext& context,
                         Report& report, const std::shared_ptr<const Image>& stacked) {
  bool saved = false;
  run_once(recipe, context, report,
           [&](Pipeline& pipeline) { saved = save_given(pipeline, output, stacked); });
  return saved;
}

void save_stack(const Recipe& recipe, const Output& output, const JobContext& context, Report& report,
                const std::shared_ptr<const Image>& stacked) {
  run_once(recipe, context, report, [&](Pipeline& pipeline) {
    if (!stacked || !save_given(pipeline, output, stacked)) save_result(pipeline, output);
  });
}

std::shared_ptr<const Image> load_frame(const std::filesystem::path& path, std::int64_t page, Debayer debayer,
                                        const Warn& warn, const std::stop_token& stop) {
  return load_from_series({path, page}, 0, debayer, warn, stop);
}

std::shared_ptr<const Image> load_from_series(const FrameKey& key, int series, Debayer debayer,
                                              const Warn& warn, const std::stop_token& stop) {
  const Frame frame{key, kUnlisted, {}, FileStamp::of(key.path), {}, series};
  auto image = std::make_shared<Image>(develop(Decoder().decode(frame, warn, stop), debayer, {}, stop));
  if (image->type() == SampleType::f32) image->metadata.full_scale = full_scale(*image);
  return image;
}

}  // namespace cairn
