#include "core/scene/bending_trial.hpp"

#include <cmath>
#include <numeric>

#include "core/align/filters.hpp"
#include "core/align/flow.hpp"
#include "core/scene/likeness.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

/// The overlay takes the nearest samples, whose errors a field of shifts would also mend.
Raster laid_exactly(const align::Level& level, const Transform& to_reference) {
  const Transform to_own = level.to_frame().inverse().after(to_reference.inverse().after(level.to_frame()));
  Raster laid(level.raster.width, level.raster.height);
  for (int y = 0; y < laid.height; ++y)
    align::sample_row(level.raster, to_own, y, std::span(laid.row(y), laid.width));
  return laid;
}

/// The variance of the difference, and a little for rounding.
std::vector<float> misfits_in_blocks(const Raster& frame, const Raster& reference) {
  // Or the noise that resampling takes away would count as a better fit.
  const Raster one = align::gaussian_blur(frame, 1.5);
  const Raster other = align::gaussian_blur(reference, 1.5);
  constexpr int kSide = 16;
  const float rounding = 0.01F * static_cast<float>(reach_of(other).above);
  std::vector<float> misfits;
  for (int top = 0; top + kSide <= one.height; top += kSide) {
    for (int left = 0; left + kSide <= one.width; left += kSide) {
      float mean = 0;
      float squares = 0;
      for (int i = 0; i < kSide * kSide; ++i) {
        const float difference =
            one.at(left + i % kSide, top + i / kSide) - other.at(left + i % kSide, top + i / kSide);
        mean += difference / (kSide * kSide);
        squares += difference * difference / (kSide * kSide);
      }
      misfits.push_back(squares - mean * mean + rounding * rounding);
    }
  }
  return misfits;
}

}  // namespace

bool bending_helps(const Sample& sample, const Overlay& laid) {
  constexpr int kSpacing = 8;
  Raster middle = laid.rasters[sample.middle];
  std::ranges::replace_if(
      middle.values, [](float value) { return !std::isfinite(value); }, 0.0F);
  const align::FlowMatcher matcher(
      middle, kSpacing, std::max(working_level(sample.reference()).noise, 0.002 * reach_of(middle).above),
      align::FlowMatcher::Cause::depth);
  return std::ranges::any_of(std::array{std::size_t{0}, laid.rasters.size() - 1}, [&](std::size_t end) {
    if (end == sample.middle || laid.rasters[end].values.size() != middle.values.size()) return false;
    Raster frame = laid_exactly(working_level(sample.frames[end].sketch), laid.transforms[end]);
    double own = 0;
    double wanted = 0;
    for (std::size_t i = 0; i < frame.values.size(); ++i) {
      if (std::isfinite(frame.values[i]))
        std::tie(own, wanted) = std::pair(own + frame.values[i], wanted + middle.values[i]);
    }
    std::ranges::transform(frame.values, middle.values, frame.values.begin(), [&](float value, float other) {
      return std::isfinite(value) && own > 0 ? static_cast<float>(value * wanted / own) : other;
    });
    const std::vector<float> before = misfits_in_blocks(frame, middle);
    const std::vector<float> after =
        misfits_in_blocks(unbent(frame, matcher.match(frame, sample.stop)), middle);
    const auto mended =
        std::transform_reduce(before.begin(), before.end(), after.begin(), std::size_t{0}, std::plus(),
                              [](float was, float is) { return is < was / 2 ? 1U : 0U; });
    return 25 * mended > before.size();
  });
}

}  // namespace cairn::scene
