#include "core/scene/likeness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cairn::scene {
namespace {

using align::Raster;

constexpr int kWorkingSide = 1100;

/// An even scatter of value(index), without those that are missing.
template <class Value>
std::vector<float> scatter(const Raster& raster, const Value& value) {
  auto stride = std::max<std::size_t>(1, raster.values.size() / 20'000);
  while (std::gcd(stride, raster.width) != 1) ++stride;
  std::vector<float> values;
  for (std::size_t i = 0; i < raster.values.size(); i += stride) {
    if (const auto one = static_cast<float>(value(i)); !std::isnan(one)) values.push_back(one);
  }
  return values;
}

}  // namespace

float exposure_gain(const Raster& frame, const Raster& model) {
  std::vector<float> own =
      scatter(frame, [&](std::size_t i) { return frame.values[i] + 0 * model.values[i]; });
  std::vector<float> wanted =
      scatter(frame, [&](std::size_t i) { return model.values[i] + 0 * frame.values[i]; });
  // A black ground says nothing of the exposure, but all of the light together does.
  const bool on_black = align::quantile(wanted, 0.7) < 0.25F * align::quantile(wanted, 0.99);
  const auto exposure = [&](std::vector<float>& values) {
    return on_black ? std::accumulate(values.begin(), values.end(), 0.0) : align::quantile(values, 0.7);
  };
  const double level = exposure(own);
  return static_cast<float>(level > 0 ? std::clamp(exposure(wanted) / level, 0.25, 4.0) : 1);
}

const align::Level& working_level(const align::Sketch& sketch) {
  return sketch.levels[sketch.level_within(kWorkingSide)];
}

Raster laid_on(const align::Sketch& frame, const Transform& to_reference) {
  return laid_on(working_level(frame), to_reference, static_cast<float>(1 / frame.gain));
}

Raster laid_on(const align::Level& level, const Transform& to_reference, float gain) {
  const Raster& source = level.raster;
  const auto m = level.to_frame().inverse().after(to_reference.inverse().after(level.to_frame())).matrix;
  Raster laid(source.width, source.height);
  if (to_reference.is_identity()) {
    std::ranges::transform(source.values, laid.values.begin(), [&](float value) { return value * gain; });
    return laid;
  }
  for (int y = 0; y < laid.height; ++y) {
    for (int x = 0; x < laid.width; ++x) {
      // The nearest sample, since interpolation would blur some frames more than others.
      const double scale = 1 / (m[6] * x + m[7] * y + m[8]);
      const double column = (m[0] * x + m[1] * y + m[2]) * scale + 0.5;
      const double row = (m[3] * x + m[4] * y + m[5]) * scale + 0.5;
      const bool inside = column >= 0 && row >= 0 && column < source.width && row < source.height;
      laid.row(y)[x] = inside ? source.at(static_cast<int>(column), static_cast<int>(row)) * gain : NAN;
    }
  }
  return laid;
}

double correlation(const Raster& a, const Raster& b) {
  align::PairMoments moments;
  for (std::size_t i = 0; i < a.values.size(); i += 3) moments.add(a.values[i], b.values[i]);
  return moments.correlation();
}

double changed_share(const Raster& a, const Raster& b) {
  const float gain = exposure_gain(b, a);
  std::vector<float> differences =
      scatter(a, [&](std::size_t i) { return a.values[i] - gain * b.values[i]; });
  const float offset = align::quantile(differences, 0.5);
  for (float& difference : differences) difference = std::abs(difference - offset);
  const Reach reach = reach_of(a);
  // Ten median deviations are nearly seven standard ones, which noise does not reach.
  const double clear = std::max(10.0 * align::quantile(differences, 0.5), 0.08 * (reach.above + reach.below));
  return static_cast<double>(std::ranges::count_if(differences, [&](float one) { return one > clear; })) /
         static_cast<double>(std::max<std::size_t>(1, differences.size()));
}

bool mostly_same(const Raster& a, const Raster& b) {
  std::vector<float> differences =
      scatter(a, [&](std::size_t i) { return std::abs(a.values[i] - b.values[i]); });
  const Reach reach = reach_of(a);
  return align::quantile(differences, 0.8) < 0.05 * (reach.above + reach.below);
}

Reach reach_of(const Raster& raster, double outlying) {
  std::vector<float> values = scatter(raster, [&](std::size_t i) { return raster.values[i]; });
  const double level = align::quantile(values, 0.5);
  return {align::quantile(values, 1 - outlying) - level, level - align::quantile(values, outlying), level};
}

}  // namespace cairn::scene
