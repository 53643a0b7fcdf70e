#include "core/stack/pixel_story.hpp"

#include <algorithm>

#include "core/ops/combine_plan.hpp"
#include "core/ops/sorted_samples.hpp"
#include "core/stack/store.hpp"

namespace cairn {
namespace {

/// The bounds of the last pass, widened to whatever was kept in spite of them.
std::pair<double, double> bounds_of(const PixelStory& story, const Combination& combination, int channel) {
  std::vector<float> values;
  for (const PixelStory::Sample& sample : story.samples) {
    if (std::isfinite(sample.values[channel])) values.push_back(static_cast<float>(sample.values[channel]));
  }
  if (values.empty()) return {missing_float(), missing_float()};
  std::ranges::sort(values);
  Window<SortedSamples> window{{values.data()}, 0, static_cast<int>(values.size())};
  window.add_up(values[values.size() / 2]);
  const Thresholds thresholds{combination.rejection.low, combination.rejection.high};
  const NoiseFloor floor = combination.floors.empty() ? NoiseFloor() : combination.floors[channel];
  const Verdict verdict = judge(combination.method, window, thresholds, &floor);
  return {std::min(verdict.centre - thresholds.low * verdict.spread, window.sorted[verdict.first]),
          std::max(verdict.centre + thresholds.high * verdict.spread, window.sorted[verdict.end - 1])};
}

}  // namespace

PixelStory tell_story(const Store& store, std::span<const FrameKey> frames, Combination combination,
                      Combiner& combiner, int x, int y) {
  const int channels = store.shape().channels;
  const Rect pixel{x, y, 1, 1};
  combination.area = pixel.grown(margin_of(combination)).clipped(combination.area);
  combination.rescale = {};
  Image result({combination.area.width, combination.area.height, channels, SampleType::f32});
  Combined into{&result, nullptr, std::vector<std::int64_t>(combination.frames.size())};
  combiner.combine(store, combination, pixel, into, {});

  PixelStory story;
  std::vector<float> values(channels);
  for (std::size_t i = 0; i < combination.frames.size(); ++i) {
    store.read_floats(combination.frames[i], pixel, values.data(), 1, true);
    story.samples.push_back({frames[i], {values.begin(), values.end()}, into.rejected[i] > 0});
  }
  for (int channel = 0; channel < channels; ++channel) {
    story.result.push_back(result.at(x - combination.area.x, y - combination.area.y, channel));
    if (!rejects(combination.method)) continue;
    const auto [low, high] = bounds_of(story, combination, channel);
    story.low.push_back(low);
    story.high.push_back(high);
  }
  return story;
}

}  // namespace cairn
