#include <algorithm>

#include "core/scene/scene.hpp"

namespace cairn {

bool follow(Advice advice, Recipe& recipe) {
  const auto set = [&]<class T>(Setting setting, T& own, const T& wanted) {
    own = wanted;
    recipe.set_by_user.insert(setting);
    return true;
  };
  const auto align = [&](Alignment alignment) {
    if (recipe.align != alignment) recipe.findings = {};
    return set(Setting::align, recipe.align, alignment);
  };
  switch (advice) {
    case Advice::align_frames: return align(Alignment::automatic);
    case Advice::keep_the_ground: return align(Alignment::nightscape);
    case Advice::follow_comet: recipe.drizzle = 0; return align(Alignment::comet);
    case Advice::drizzle: recipe.drizzle = 2; return true;
    case Advice::blend_exposures: return set(Setting::method, recipe.method, StackMethod::fuse);
    case Advice::merge_focus:
      recipe.normalize = Normalize::none;
      recipe.weight = Weighting::none;
      recipe.rejection.grow = 0;
      return set(Setting::method, recipe.method, StackMethod::focus);
    case Advice::keep_sharpest:
      return set(Setting::keep_best, recipe.keep_best, std::max(1.0, recipe.keep_best / 2));
    case Advice::remove_outliers: return set(Setting::method, recipe.method, StackMethod::robust);
    case Advice::keep_levels: return set(Setting::normalize, recipe.normalize, Normalize::none);
    case Advice::keep_whole_picture: return set(Setting::crop, recipe.crop, Crop::none);
    default: return false;
  }
}

}  // namespace cairn
