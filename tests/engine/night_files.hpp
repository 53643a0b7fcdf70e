#pragma once

#include "core/engine/recipe.hpp"
#include "core/io/writer.hpp"
#include "tests/support/images.hpp"
#include "tests/support/scenes.hpp"

namespace cairn::test {

/// A colour sensor's drifting sky of 240 × 180, with a master dark and a master flat, and a night's settings.
inline Recipe write_night(const std::filesystem::path& folder, int count, const std::string& extension) {
  Recipe recipe;
  const auto save = [&](const std::string& name, Image image, std::optional<double> hot) {
    if (hot) set_sample(image, 31, 17, 0, *hot);
    save_image(folder / (name + extension), image);
    return folder / (name + extension);
  };
  Shape shape;
  for (Image& sky : sky_frames(count, {.drift = 1.3, .degrees = 0.1})) {
    shape = sky.shape();
    recipe.inputs.push_back(
        {save("light" + std::to_string(100 + recipe.inputs.size()), std::move(sky), 65535)});
  }
  recipe.calibration.darks = {save("dark", constant_image(shape, 300), 9000)};
  recipe.calibration.flats = {save("flat", constant_image(shape, 30'000), {})};
  recipe.debayer = Debayer::rggb;
  recipe.method = StackMethod::robust;
  recipe.align = Alignment::stars;
  recipe.normalize = Normalize::local;
  recipe.weight = Weighting::noise;
  recipe.skip_bad = true;
  return recipe;
}

}  // namespace cairn::test
