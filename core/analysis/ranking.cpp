#include "core/analysis/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

bool is_mostly_sky(std::span<const FrameQuality> batch) {
  return 2 * std::ranges::count_if(batch, [](const auto& one) { return one.star_width.has_value(); }) >=
         std::ssize(batch);
}

}  // namespace

void compare_sharpness(std::span<FrameQuality> batch) {
  if (!is_mostly_sky(batch)) return;
  for (FrameQuality& one : batch)
    one.sharpness = one.star_width ? std::sqrt(one.roundness.value_or(1)) / *one.star_width : 0;
}

std::vector<double> frame_merits(std::vector<FrameQuality> batch) {
  if (batch.empty()) return {};
  compare_sharpness(batch);
  std::vector<int> stars(batch.size());
  std::ranges::transform(batch, stars.begin(), &FrameQuality::stars);
  std::ranges::sort(stars);
  const double enough = is_mostly_sky(batch) ? 0.7 * stars[stars.size() / 2] : 0;
  std::vector<double> merits(batch.size());
  std::ranges::transform(batch, merits.begin(), [&](const FrameQuality& one) {
    return one.sharpness * (one.stars < enough ? one.stars / enough : 1);
  });
  return merits;
}

std::size_t count_best(std::size_t frames, double percent) {
  return std::min<std::size_t>(std::max(std::lround(static_cast<double>(frames) * percent / 100), 1L),
                               frames);
}

}  // namespace cairn
