#include "core/steps/blur.hpp"

#include <algorithm>

#include "core/image/maths.hpp"

namespace cairn {

HalfKernel gaussian_kernel(double deviation) {
  const int taps = std::clamp(static_cast<int>(3 * deviation + 0.4), 1, formula::Blurred::kMostTaps);
  std::vector<double> weights;
  double total = 1;
  for (int tap = 1; tap <= taps; ++tap)
    total += 2 * weights.emplace_back(maths::exp(-tap * tap / (2 * deviation * deviation)));
  HalfKernel kernel(taps);
  std::ranges::transform(weights, kernel.begin(),
                         [&](double weight) { return static_cast<float>(weight / total); });
  return kernel;
}

HeldPlane blurred(const PassWork& work, const Plane& source, const HalfKernel& kernel, int spacing,
                  const Rect& area) {
  formula::Blurred blur{source, false, spacing, static_cast<int>(kernel.size()), {}};
  std::ranges::copy(kernel, blur.weights);
  const HeldPlane across = work.compute(blur, area.grown(0, blur.taps * spacing).clipped(work.image));
  blur.source = across.plane;
  blur.vertical = true;
  return work.compute(blur, area.clipped(work.image));
}

}  // namespace cairn
