#include <fmt/core.h>

#include "core/scene/scene.hpp"

namespace cairn {
namespace {

/// The flags that turn the settings `from` into `to`. The method and the alignment are always named.
std::string flags_between(const SceneSettings& from, const SceneSettings& to) {
  std::string flags = "--method " + word_for(to.method) + " --align " + word_for(to.align);
  if (has(to.method, kAverages) && to.normalize != from.normalize)
    flags += " --normalize " + word_for(to.normalize);
  if (to.align != Alignment::none && to.crop != from.crop) flags += " --crop " + word_for(to.crop);
  return flags;
}

}  // namespace

std::vector<std::string> describe_reading(const SceneReading& reading, const Recipe& recipe) {
  std::vector<std::string> lines{
      fmt::format("{}: {}. Chose: {}.", describe(reading.scene), reading.reason, describe_settings(recipe))};
  if (reading.other && recipe.set_by_user.empty()) {
    const SceneSettings other = reading.other_settings.value_or(usual_settings(*reading.other));
    lines.push_back(fmt::format("{}{} would also fit: add {}.",
                                reading.split ? "The evidence is split. " : "", describe(*reading.other),
                                flags_between(reading.settings, other)));
  }
  if (reading.scene == Scene::planet && recipe.align != Alignment::none && recipe.align != Alignment::local)
    lines.emplace_back(
        "Frames move as a whole, so ripples of the air stay as a slight blur. Sharpen the result.");
  return lines;
}

}  // namespace cairn
