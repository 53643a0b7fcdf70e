#include "core/engine/running_stack.hpp"

#include <cmath>

#include "core/engine/saving.hpp"

namespace cairn {
namespace {

StackDepth always_float(const Admission& /*frames*/) {
  return {SampleType::f32};
}

bool is_extreme(StackMethod method) {
  return method == StackMethod::max || method == StackMethod::min;
}

}  // namespace

bool RunningStack::suits(const Recipe& recipe) {
  const StackMethod method = recipe.method;
  return (has(method, kAverages) || method == StackMethod::median || is_extreme(method)) &&
         !has(method, kAddsLight) && !bends(recipe.align) && recipe.drizzle == 0 &&
         recipe.along != Along::none;
}

RunningStack::RunningStack(Recipe recipe, const JobContext& context)
    : recipe_(std::move(recipe)), context_(context), retained_(std::make_unique<Retained>()) {
  recipe_.crop = Crop::none;
  Report report;
  picture_ = std::make_shared<Image>(stack_once(recipe_, context, report, always_float));
  frames_ = std::ranges::count_if(report.frames, &FrameReport::used);

  if (!is_extreme(recipe_.method)) recipe_.method = StackMethod::mean;
  recipe_.weight = Weighting::none;
  recipe_.keep_best = 100;
  recipe_.skip_bad = false;
  recipe_.retouches.clear();
  recipe_.findings = {};
  recipe_.inputs = {{recipe_.reference.value().path}};
  reference_ = stack_in_float(recipe_, context, report);
}

RunningStack::~RunningStack() = default;

void RunningStack::add(const std::filesystem::path& file, const Output& output) {
  // Stacked with the reference, the frame takes that one's levels, and its samples where it has none.
  recipe_.inputs = {recipe_.inputs.front(), {file}};
  retained_->outdate(recipe_);
  Report report;
  Pipeline::run(recipe_, context_, report, *retained_, [&](Pipeline& pipeline) {
    pipeline.choose_device(1, {});
    const Integrated pair = pipeline.stack(0, {always_float});
    if (pair.image.shape() != picture_->shape()) throw FileError(file, "it is unlike the earlier frames");
    const auto added = std::ranges::count(pair.frames, file, [](const Frame& frame) { return frame.path; });
    if (added == 0) return;
    blend(pair.image, added);
    save_made(pipeline, output, picture_, pipeline.catalog().shape.type);
  });
}

void RunningStack::blend(const Image& with_reference, std::int64_t added) {
  const auto own_frames = static_cast<float>(added);
  const auto all_frames = static_cast<float>(frames_ += added);
  const std::span<float> shown = picture_->samples<float>();
  const std::span<const float> pair = with_reference.samples<float>();
  const std::span<const float> reference = reference_->samples<float>();
  if (is_extreme(recipe_.method)) {
    std::ranges::transform(shown, pair, shown.begin(), [&](float one, float other) {
      return recipe_.method == StackMethod::max ? std::fmax(one, other) : std::fmin(one, other);
    });
    return;
  }
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const float change = (pair[i] - reference[i] + own_frames * (pair[i] - shown[i])) / all_frames;
    shown[i] += std::isnan(change) ? 0 : change;
  }
}

}  // namespace cairn
