#include "core/compose/fusion.hpp"

#include <cmath>

#include "core/align/filters.hpp"
#include "core/align/interruptible.hpp"
#include "core/compose/composition.hpp"
#include "core/image/maths.hpp"

namespace cairn {
namespace {

using align::Raster;
using Pyramid = std::vector<Raster>;

/// All the way down, since a shallower one leaves halos.
Pyramid gaussian_pyramid(Raster raster) {
  constexpr int kSmallestSide = 4;
  Pyramid levels;
  levels.push_back(std::move(raster));
  while (std::min(levels.back().width, levels.back().height) > kSmallestSide)
    levels.push_back(align::pyramid_down(levels.back()));
  return levels;
}

/// The paper's bell about middle grey. Its other two weights favour noise and fringes more than detail.
float well_exposedness(float value) {
  static const auto kBell = [] {
    std::array<float, 1025> bell{};
    for (std::size_t i = 0; i < bell.size(); ++i) {
      const double off = (static_cast<double>(i) / (bell.size() - 1) - 0.5) / 0.2;
      bell.at(i) = static_cast<float>(maths::exp(-off * off / 2));
    }
    return bell;
  }();
  return kBell[static_cast<std::size_t>(value * (kBell.size() - 1))];
}

}  // namespace

void fuse_exposures(Image& radiance, std::span<const float> gains, const Response& response, float white,
                    const Workers& workers) {
  const Raster light = luminance_of(radiance, 0);
  const auto each_row = [&](Raster& raster, const auto& value_at) {
    workers.in_parallel(raster.height, [&](std::size_t y) {
      for (std::size_t i = y * raster.width; i < (y + 1) * raster.width; ++i) raster.values[i] = value_at(i);
    });
  };
  const auto weight_of = [&](std::size_t i, float gain) {
    return well_exposedness(response.from_light(light.values[i] * gain));
  };
  Raster total(light.width, light.height);
  each_row(total, [&](std::size_t i) {
    float sum = 0;
    for (const float gain : gains) sum += weight_of(i, gain);
    return sum;
  });

  std::vector<Pyramid> fused(radiance.channels());
  for (const float gain : gains) {
    Raster share(light.width, light.height);
    each_row(share, [&](std::size_t i) { return weight_of(i, gain) / total.values[i]; });
    const Pyramid shares = gaussian_pyramid(std::move(share));
    workers.in_parallel(fused.size(), [&](std::size_t channel) {
      const align::Interruptible interruptible(workers.stop);
      Raster picture(light.width, light.height);
      each_row(picture, [&, plane = radiance.plane<float>(static_cast<int>(channel))](std::size_t i) {
        return response.from_light(plane[i] * gain);
      });
      Pyramid levels = gaussian_pyramid(std::move(picture));
      for (std::size_t level = 0; level < levels.size(); ++level) {
        const Raster& own = levels[level];
        const Raster coarser = level + 1 < levels.size()
                                   ? align::pyramid_up(levels[level + 1], own.width, own.height)
                                   : Raster(own.width, own.height);
        if (fused[channel].size() == level) fused[channel].emplace_back(own.width, own.height);
        auto& sum = fused[channel][level].values;
        for (std::size_t i = 0; i < sum.size(); ++i)
          sum[i] += shares[level].values[i] * (own.values[i] - coarser.values[i]);
      }
    });
  }
  workers.in_parallel(fused.size(), [&](std::size_t channel) {
    const align::Interruptible interruptible(workers.stop);
    Pyramid& levels = fused[channel];
    for (; levels.size() > 1; levels.pop_back()) {
      Raster& finer = levels[levels.size() - 2];
      std::ranges::transform(finer.values, align::pyramid_up(levels.back(), finer.width, finer.height).values,
                             finer.values.begin(), std::plus());
    }
    std::ranges::transform(levels.front().values, radiance.plane<float>(static_cast<int>(channel)).begin(),
                           [white](float value) { return white * std::clamp(value, 0.0F, 1.0F); });
  });
}

}  // namespace cairn
