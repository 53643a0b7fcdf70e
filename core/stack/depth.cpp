#include "core/stack/depth.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <vector>

namespace cairn {
namespace {

constexpr std::int64_t kRun = 1 << 14;

/// Fills `values` with one channel's totals from pixel `first` on; returns how many it clipped.
using ReadRun = std::function<std::uint32_t(int channel, std::int64_t first, std::span<double> values)>;

void read_samples(const Image& image, int channel, std::int64_t first, std::span<double> values) {
  with_sample_type(image.type(), [&]<class T>(T) {
    std::ranges::copy(image.plane<T>(channel).subspan(first, values.size()), values.begin());
  });
}

/// Alpha that was not 0 stays so, or its pixel would go missing.
void convert_alpha(const Image& image, Image& result) {
  result.add_alpha();
  if (!image.has_alpha()) return;
  const Rescale rescale{opaque_value(result.type()), opaque_value(image.type())};
  with_sample_type(image.type(), [&]<class In>(In) {
    with_sample_type(result.type(), [&]<class Out>(Out) {
      std::uint32_t clipped = 0;
      std::ranges::transform(image.alpha<In>(), result.alpha<Out>().begin(), [&](In alpha) {
        const Out scaled = rounded_sample<Out>(alpha, 1, rescale, clipped);
        return alpha != 0 && scaled == 0 ? Out{1} : scaled;
      });
    });
  });
}

Converted convert(const Image& image, int channels, double count, const DepthChange& change,
                  const std::stop_token& stop, const ReadRun& read) {
  Image result({image.width(), image.height(), channels, change.type});
  result.metadata = image.metadata;
  result.metadata.full_scale = change.full_scale;
  result.metadata.sensor_white.reset();
  const bool nan_to_alpha =
      image.type() == SampleType::f32 && change.type != SampleType::f32 && has_missing_samples(image);
  if (image.has_alpha() || nan_to_alpha) convert_alpha(image, result);

  std::atomic<std::int64_t> all_clipped = 0;
  const std::int64_t pixels = image.shape().pixels();
  tbb::parallel_for(std::int64_t{0}, pixels, kRun, [&](std::int64_t first) {
    throw_if_cancelled(stop);
    std::vector<double> values(std::min(kRun, pixels - first));
    std::uint32_t clipped = 0;
    for (int channel = 0; channel < channels; ++channel) {
      clipped += read(channel, first, values);
      with_sample_type(change.type, [&]<class Out>(Out) {
        Out* const samples = &result.plane<Out>(channel)[first];
        for (std::size_t i = 0; i < values.size(); ++i) {
          if (nan_to_alpha && std::isnan(values[i])) {
            samples[i] = result.alpha<Out>()[first + i] = 0;
          } else {
            samples[i] = rounded_sample<Out>(values[i], count, change.rescale, clipped);
          }
        }
      });
    }
    all_clipped += clipped;
  });
  settle(result);
  return {std::move(result), all_clipped};
}

}  // namespace

DepthChange depth_change(double full_scale, SampleType to, bool unit_range, bool is_sum) {
  if (to == SampleType::f32) return {to, {1, unit_range ? full_scale : 1}, unit_range ? 1 : full_scale};
  if (is_sum || full_scale == opaque_value(to)) return {to, {}, std::nullopt};
  return {to, {opaque_value(to), full_scale}, std::nullopt};
}

Converted convert_depth(const Image& image, const DepthChange& change, const std::stop_token& stop) {
  return convert(image, image.channels(), 1, change, stop,
                 [&](int channel, std::int64_t first, std::span<double> values) {
                   read_samples(image, channel, first, values);
                   return 0U;
                 });
}

Converted convert_to_grey(const Image& image, const DepthChange& change, const std::stop_token& stop) {
  return convert(image, 1, 1000, change, stop,
                 [&](int /*channel*/, std::int64_t first, std::span<double> values) {
                   std::vector<double> green(values.size());
                   std::vector<double> blue(values.size());
                   read_samples(image, 0, first, values);
                   read_samples(image, 1, first, green);
                   read_samples(image, 2, first, blue);
                   for (std::size_t i = 0; i < values.size(); ++i)
                     values[i] = weighted_grey(values[i], green[i], blue[i]);
                   return 0U;
                 });
}

Converted convert_through(const ToneCurve& curve, const Image& image, const DepthChange& change,
                          const std::stop_token& stop) {
  const DepthChange from_unit{
      change.type, {change.full_scale.value_or(opaque_value(change.type)), 1}, change.full_scale};
  Converted converted =
      convert(image, image.channels(), 1, from_unit, stop,
              [&](int channel, std::int64_t first, std::span<double> values) {
                read_samples(image, channel, first, values);
                std::uint32_t clipped = 0;
                for (double& value : values) {
                  value = curve.balanced(value, channel);
                  clipped += static_cast<std::uint32_t>(value < curve.black || value > curve.white);
                  value = curve(value);
                }
                return clipped;
              });
  converted.image.metadata.linear = false;
  return converted;
}

}  // namespace cairn
