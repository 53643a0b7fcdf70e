#include "core/steps/sharpen.hpp"

#include <numeric>

#include "core/steps/blur.hpp"
#include "core/steps/gauge.hpp"
#include "core/steps/grey.hpp"

namespace cairn::step {
namespace {

/// Of the detail that an amount of 1 adds.
constexpr double kSharpenGain = 2;

/// A plane of brightness, and the channels that it stands for.
struct Brightness {
  std::vector<std::size_t> channels;
  float sky = 0;
  float noise = 0;
};

/// The coarser blur takes the same taps twice as far apart.
int reach_of(const HalfKernel& kernel) {
  return 3 * static_cast<int>(kernel.size());
}

void sharpen_channels(const PassWork& work, const Brightness& own, const std::vector<float>& skies,
                      const HalfKernel& kernel, double amount) {
  const int reach = reach_of(kernel);
  const int outer = 2 * static_cast<int>(kernel.size());
  const auto [red, green, blue] = kLumaWeights;
  const HeldPlane light =
      own.channels.size() == 1
          ? work.layers.channels[own.channels[0]]
          : work.compute(
                formula::Mixed{{work.channel(0), work.channel(1), work.channel(2)}, {red, green, blue}},
                work.area.grown(reach).clipped(work.image));
  const HeldPlane fine = blurred(work, light.plane, kernel, 1, work.area.grown(outer));
  const HeldPlane coarse = blurred(work, fine.plane, kernel, 2, work.area);
  const HeldPlane floor = local_minimum(work, fine.plane, outer);
  const HeldPlane detail = work.compute(
      formula::Detail{light.plane, fine.plane, coarse.plane, floor.plane,
                      static_cast<float>(kSharpenGain * amount), 4 * own.noise * own.noise, own.sky},
      work.area);
  const float faint = std::max(5 * own.noise, 1e-20F);
  for (const std::size_t channel : own.channels) {
    work.layers.channels[channel] = work.compute(
        formula::Sharpened{work.channel(channel), light.plane, detail.plane, skies[channel], own.sky, faint},
        work.area, work.destination(channel));
  }
}

}  // namespace

int Sharpen::reach() const {
  return reach_of(gaussian_kernel(radius));
}

void Sharpen::bind(Sheet& sheet, Gauge& gauge) const {
  if (amount == 0) return;
  const Patches& patches = gauge.patches(sheet, Gauge::Look::quick);
  std::vector<float> skies(sheet.shape.channels);
  std::vector<Brightness> lights;
  for (std::size_t channel = 0; channel < skies.size(); ++channel) {
    skies[channel] = static_cast<float>(patches.quantile(static_cast<int>(channel), 0.1));
    std::vector<float> alone(channel + 1);
    alone.back() = 1;
    if (!sheet.is_colour())
      lights.push_back({{channel}, skies[channel], static_cast<float>(noise_in(patches, alone))});
  }
  if (sheet.is_colour()) {
    lights.push_back({{0, 1, 2},
                      std::inner_product(skies.begin(), skies.end(), kLumaWeights.begin(), 0.0F),
                      static_cast<float>(noise_in(patches, kLumaWeights))});
  }
  const auto kernel_at = [*this](int scale) { return gaussian_kernel(radius / scale); };
  sheet.add(
      [=, *this](const PassWork& work) {
        // A small copy cannot show detail that is finer than its pixels.
        if (4 * radius < work.scale - 1) return;
        for (const Brightness& own : lights)
          sharpen_channels(work, own, skies, kernel_at(work.scale), amount);
      },
      [=](int scale) { return reach_of(kernel_at(scale)); });
}

}  // namespace cairn::step
