#include "core/steps/own_finish.hpp"

#include <algorithm>

namespace cairn {
bool moves_pixels(const Edit& edit) {
  return is_one_of<step::Crop, step::AutoCrop, step::Rotate, step::Flip, step::Resize>(edit);
}

bool goes_before_colours(const Edit& edit) {
  using namespace step;
  return is_one_of<Morph, Reconstruction, Threshold, Otsu, FillHoles, MinSize, Denoise, Flatten, Sharpen>(
      edit);
}

std::vector<Edit> for_measuring(std::span<const Edit> edits) {
  using namespace step;
  std::vector<Edit> kept;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    const Edit& edit = edits[i];
    const auto later = [&](const auto& test) { return std::ranges::any_of(edits.subspan(i + 1), test); };
    if (const auto* colours = std::get_if<Colours>(&edit);
        colours != nullptr && !later(is_one_of<Grey, Threshold, Otsu>)) {
      kept.emplace_back(Colours{true, colours->tints});
    } else if (is_one_of<AutoCrop>(edit)) {
      // Other crops count from its corner, and a turn needs it.
      if (std::ranges::count_if(edits, moves_pixels) > 1) kept.push_back(edit);
    } else if (later(is_one_of<Threshold, Otsu>) || moves_pixels(edit) ||
               is_one_of<Grey, Morph, Reconstruction, Colours, Threshold, Otsu, FillHoles, MinSize>(edit)) {
      kept.push_back(edit);
    }
  }
  return kept;
}

std::vector<Edit> own_finish(Subject subject, const Shape& shape, const Metadata& metadata) {
  using namespace step;
  if (metadata.separate_channels || (subject == Subject::specimen && shape.channels != 3)) return {Colours{}};
  const bool colour = shape.channels == 3;
  std::vector<Edit> edits;
  const auto add = [&](bool wanted, const Edit& edit) {
    if (wanted) edits.push_back(edit);
  };
  switch (subject) {
    case Subject::deep_sky:
      edits = {AutoCrop{}, Flatten{}};
      add(colour, AutoBalance{});
      add(true, Denoise{0.3});
      // Before the stretch, which makes the sky neutral again.
      add(colour, Degreen{});
      add(true, Stretch{});
      add(colour, Saturation{1.3});
      break;
    case Subject::landscape_at_night:
      add(true, AutoCrop{});
      // A JPEG has been brightened by its camera.
      add(metadata.linear || metadata.fits, Stretch{0.7});
      break;
    case Subject::planet:
      edits = {AutoCrop{}, Sharpen{1.5, 1}, AutoLevels{}};
      add(colour, Saturation{1.2});
      break;
    case Subject::photograph:
      add(metadata.linear, CameraCurve{});
      add(metadata.linear && colour, Saturation{1.15});
      add(metadata.linear, Sharpen{0.8, 0.3});
      break;
    case Subject::specimen: break;
  }
  return edits;
}

}  // namespace cairn
