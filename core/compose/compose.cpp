#include "core/compose/compose.hpp"

#include "core/align/interruptible.hpp"
#include "core/compose/composers.hpp"
#include "core/io/carry_over.hpp"
#include "core/recipe/stages.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

bool is_through_air(const Plan& plan, const Findings& findings) {
  const auto found = findings.frames.find(plan.frames.front());
  return plan.shape.channels == 3 && found != findings.frames.end() && found->second.merits;
}

Integrated drizzled(const Composition& frames, Integrated plain) {
  Image fine = drizzle(frames, plain.image);
  const double step = 1 / frames.recipe.drizzle;
  fine.metadata = plain.image.metadata;
  fine.metadata.history = "drizzled " + fine.metadata.history;
  move_metadata(fine.metadata, plain.image.shape(), fine.shape(),
                {step, 0, (step - 1) / 2, 0, step, (step - 1) / 2});
  if (const std::optional<Rect>& covered = plain.image.metadata.covered) {
    const auto finer = [&](int length) { return static_cast<int>(length * frames.recipe.drizzle); };
    fine.metadata.covered =
        Rect{finer(covered->x), finer(covered->y), finer(covered->width), finer(covered->height)};
  }
  plain.image = std::move(fine);
  return plain;
}

Integrated before_retouching(const Composition& frames) {
  const Recipe& recipe = frames.recipe;
  if (recipe.method == StackMethod::trails) return frames.holding(draw_trails(frames));
  if (recipe.align == Alignment::comet) {
    // The plain stack still gives the rejected shares and their map.
    Image both = stack_comet(frames);
    Integrated result = rejects(recipe.method) ? frames.plain_stack() : frames.holding(both.clone());
    both.metadata = result.image.metadata;
    result.image = std::move(both);
    return result;
  }
  Integrated result = frames.plain_stack();
  if (recipe.align == Alignment::nightscape) add_the_ground(frames, result.image);
  if (recipe.drizzle != 0) result = drizzled(frames, std::move(result));
  if (is_through_air(frames.work.plan, frames.findings) && !result.image.metadata.separate_channels)
    line_up_colours(frames, result.image);
  return result;
}

Integrated copy_of(const Integrated& result) {
  return {result.image.clone(), result.map.width() > 0 ? result.map.clone() : Image(),
          result.frames,        result.rejected,
          result.full_scale,    result.combination,
          result.left_out,      result.gains};
}

Integrated retouched(const Composition& frames, Unretouched* kept) {
  Recipe plain = frames.recipe;
  plain.retouches.clear();
  const std::uint64_t key = StageKeys(plain)[PipelineStage::integrate] + (frames.work.wishes.map ? 1 : 0);
  const std::uint64_t revision = frames.held.store.revision();
  if (kept != nullptr && (kept->key != key || kept->revision != revision)) *kept = {key, revision, {}};
  Integrated result = kept != nullptr && kept->result ? copy_of(*kept->result) : before_retouching(frames);
  if (kept != nullptr && !kept->result && !frames.recipe.retouches.empty()) kept->result = copy_of(result);

  const auto count = static_cast<float>(has(frames.recipe.method, kAddsLight) ? frames.frames().size() : 1);
  retouch(
      frames,
      [&](std::size_t frame, const Rect& part) {
        Image source = frames.read(frame, part);
        for (int channel = 0; channel < source.channels(); ++channel) {
          const float gain = result.gains.empty() ? count : result.gains[frame][channel];
          for (float& sample : source.plane<float>(channel)) sample *= gain;
        }
        return source;
      },
      result.image);
  return result;
}

}  // namespace

bool needs_composing(const Recipe& recipe, const Plan& plan, const Findings& findings) {
  return about(recipe.method).integrator == Integrator::composed || recipe.align == Alignment::nightscape ||
         recipe.align == Alignment::comet || recipe.drizzle != 0 || !recipe.retouches.empty() ||
         is_through_air(plan, findings);
}

Integrated compose(const Composition& frames, Unretouched* kept) {
  const align::Interruptible interruptible(frames.stop());
  // It throws if no frame was admitted.
  const ResultLayout layout(frames.work, frames.levelled.admission);
  Integrated result =
      blends_exposures(frames.recipe.method) ? merge_exposures(frames) : retouched(frames, kept);
  settle(result.image);
  result.image = layout.at_depth(std::move(result.image));
  return result;
}

}  // namespace cairn
