#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/engine/job.hpp"
#include "core/ops/host_planes.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/method_references.hpp"

namespace cairn::test {

inline constexpr Shape kGrey16{64, 48, 1, SampleType::u16};
inline constexpr Shape kColour8{64, 48, 3, SampleType::u8};

using Painter = std::function<double(int x, int y, int channel)>;

inline double slope(int x, int y, int channel) {
  return 60 + x + y + 10 * channel;
}

/// A folder of frames and a recipe that stacks them.
struct PaintedJob {
  void add(Image frame, const std::string& extension = ".tif") {
    recipe.inputs.push_back({folder / (std::to_string(recipe.inputs.size()) + extension)});
    save_image(recipe.inputs.back().path, frame);
    frames.push_back(std::move(frame));
  }

  void paint(const Shape& shape, const Painter& painter, double noise,
             const std::string& extension = ".tif") {
    Image frame(shape);
    std::normal_distribution<double> normal;
    for (int channel = 0; channel < shape.channels; ++channel) {
      for (int i = 0; i < shape.pixels(); ++i) {
        const auto x = static_cast<int>(i % shape.width);
        const auto y = static_cast<int>(i / shape.width);
        const double value = painter(x, y, channel) + noise * normal(random);
        set_sample(frame, x, y, channel, shape.type == SampleType::f32 ? value : std::round(value));
      }
    }
    add(std::move(frame), extension);
  }

  Image floats(StackMethod method, const Resources& resources = {}) {
    recipe.method = method;
    DevicePool own(nullptr, resources);
    return stack_in_float(recipe, {own}, report)->clone();
  }

  std::vector<long double> wanted(StackMethod method) const {
    Combination all{method, std::vector<int>(frames.size()), bounds(frames.front().shape()),
                    recipe.rejection};
    std::iota(all.frames.begin(), all.frames.end(), 0);
    return reference_combination(frames, all).values;
  }

  bool warned(const std::string& words) const {
    return std::ranges::any_of(
        report.warnings, [&](const std::string& text) { return text.find(words) != std::string::npos; });
  }

  ScratchFolder folder;
  std::mt19937 random{1};
  std::vector<Image> frames;
  Recipe recipe;
  DevicePool devices{nullptr};
  JobContext context{devices};
  Report report;
};

}  // namespace cairn::test
