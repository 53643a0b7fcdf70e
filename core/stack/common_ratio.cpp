#include "core/stack/common_ratio.hpp"

#include <algorithm>
#include <cmath>

#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

/// A ratio, and how far others stray from it as a share of it.
struct RatioRun {
  double gain = 1;
  double scatter = 0;
};

RatioRun densest_run(std::vector<double> ratios) {
  // Among few, a third could agree by chance.
  constexpr std::size_t kMany = 24;
  std::ranges::sort(ratios);
  const std::size_t more = ratios.size() < kMany ? ratios.size() / 2 : ratios.size() / 3;
  std::size_t best = 0;
  for (std::size_t i = 1; i + more < ratios.size(); ++i) {
    if (ratios[i + more] * ratios[best] < ratios[best + more] * ratios[i]) best = i;
  }
  const double gain = (ratios[best + more / 2] + ratios[best + (more + 1) / 2]) / 2;
  // A third of a normal distribution spans 0.86 deviations.
  return {gain, (ratios[best + more] - ratios[best]) / gain / 0.86};
}

}  // namespace

std::optional<CommonRatio> find_common_ratio(std::span<const Contrast> contrasts, const Contrast& noise) {
  std::vector<double> ratios;
  std::size_t seen = 0;
  for (const auto& [own, wanted] : contrasts) {
    seen += static_cast<std::size_t>(!std::isnan(own) && !std::isnan(wanted));
    if (own > 0 && wanted > 0) ratios.push_back(wanted / own);
  }
  if (ratios.empty()) return std::nullopt;
  auto [gain, scatter] = densest_run(std::move(ratios));

  CommonRatio common;
  double own_total = 0;
  for (int round = 0; round < 4; ++round) {
    const double noise_variance = noise.wanted * noise.wanted + gain * gain * noise.own * noise.own;
    // Beyond this much scatter nothing agrees.
    const double tolerated = std::min(scatter, 0.15);
    common.agreeing.clear();
    own_total = 0;
    double squares = 0;
    double products = 0;
    double misses = 0;
    std::vector<double> strays;
    for (std::size_t i = 0; i < contrasts.size(); ++i) {
      const auto [own, wanted] = contrasts[i];
      const double miss = wanted - gain * own;
      if (!(wanted > 0 && miss * miss <= 9 * (noise_variance + tolerated * tolerated * wanted * wanted)))
        continue;
      common.agreeing.push_back(i);
      own_total += own;
      // The brightest count most, since an uneven ground sways them least.
      squares += wanted * wanted;
      products += wanted * own;
      misses += wanted * wanted * miss * miss;
      strays.push_back(std::sqrt(std::max(0.0, miss * miss - 0.45 * noise_variance)) / wanted);
    }
    if (products <= 0) return std::nullopt;
    // The reference's noise adds to the squares, but not to the products.
    const double inflation = static_cast<double>(strays.size()) * noise.wanted * noise.wanted;
    gain = std::max(squares - inflation, squares / 2) / products;
    scatter = 1.4826 * quantile(strays, 0.6);
    common.error = std::sqrt(std::max(misses, noise_variance * squares)) / squares;
  }
  common.gain = gain;
  const bool stands_out = own_total > 6 * noise.own * std::sqrt(static_cast<double>(common.agreeing.size()));
  return stands_out && 4 * common.agreeing.size() >= seen ? std::optional(common) : std::nullopt;
}

}  // namespace cairn
