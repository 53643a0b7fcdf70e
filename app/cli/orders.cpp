#include "app/cli/automatic.hpp"

#include "core/engine/scene.hpp"
#include "core/io/output_file.hpp"
#include "core/output/finisher.hpp"
#include "core/recipe/options.hpp"

namespace cairn::cli {
namespace {

/// Options that only some methods take would be refused with the scene's own.
void respect_options(Recipe& recipe, const Output& output, SceneReading& reading) {
  const auto& set = recipe.set_by_user;
  const bool needs_rejection =
      set.contains(Setting::threshold) || set.contains(Setting::grow) || !output.rejection_map.empty();
  StackMethod& method = reading.settings.method;
  if (needs_rejection && !rejects(method)) method = StackMethod::robust;
  if (recipe.weight != Weighting::none && !rejects(method)) method = StackMethod::mean;
  if (!output.depth_map.empty()) method = StackMethod::focus;
}

}  // namespace

void choose_automatically(Recipe& recipe, Output& output, const std::set<std::string>& given,
                          const JobContext& context, Console& console) {
  // A name that cannot be saved to is told before every frame is read.
  saved_depth(output, SampleType::u8);
  protect_inputs(recipe, std::span(&output.path, 1));
  io::OutputFile::check_destination(output.path, output.save.overwrite);

  for (const Option& option : options_of(recipe, output)) {
    if (option.setting && given.contains(std::string(option.flag)))
      recipe.set_by_user.insert(*option.setting);
  }
  look_at_frames(recipe, context, [&](SceneReading reading) {
    respect_options(recipe, output, reading);
    apply_scene(recipe, reading.scene, reading);
    console.note(describe(reading.scene) + ": " + reading.reason + ". Chose: " + describe_settings(recipe) +
                 ".");
    if (reading.other && recipe.set_by_user.empty()) {
      const SceneSettings other = usual_settings(*reading.other);
      console.note(describe(*reading.other) + " would also fit: add --method " + word_for(other.method) +
                   " --align " + word_for(other.align) + ".");
    }
  });
  // For frames that turn out not to align.
  recipe.skip_bad = true;
  output.stretch_if_dark = true;
}

}  // namespace cairn::cli
