#include "core/align/luminance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/align/rows_hwy.hpp"
#include "core/image/error.hpp"

namespace cairn::align {
namespace {

constexpr std::int64_t kSurveyed = 16384;

/// The standard deviation of a normal variable, from the smaller four fifths of its magnitudes.
double spread(std::vector<float>& magnitudes) {
  constexpr double kExpected = 0.5586;
  if (magnitudes.empty()) return 0;
  quantile(magnitudes, 0.8);
  const auto count = std::max<std::ptrdiff_t>(std::ssize(magnitudes) * 4 / 5, 1);
  return std::accumulate(magnitudes.begin(), magnitudes.begin() + count, 0.0) / count / kExpected;
}

/// The second difference across of the second difference down, which cancels edges and keeps the noise's
/// standard deviation: Immerkær, "Fast noise variance estimation", 1996.
template <class T>
float immerkaer_residual(const T* centre, std::int64_t across, std::int64_t down) {
  const auto bend = [&](const T* at) { return 1.0F * at[-across] - 2.0F * at[0] + at[across]; };
  return (bend(centre - down) - 2 * bend(centre) + bend(centre + down)) / 6;
}

void add_across(const float* sums, int bin, float share, std::int64_t count, float* means) {
  // The commonest size has its own loop, which the compiler can vectorise.
  if (bin == 2) {
    for (std::int64_t x = 0; x < count; ++x) means[x] = share * (sums[2 * x] + sums[2 * x + 1]);
    return;
  }
  for (std::int64_t x = 0; x < count; ++x)
    means[x] = share * std::accumulate(sums + x * bin, sums + (x + 1) * bin, 0.0F);
}

}  // namespace

Luminance::Luminance(const Image& image) : image_(image) {
  survey();
}

void Luminance::survey() {
  const std::int64_t width = image_.width();
  const std::int64_t height = image_.height();
  const int channels = image_.channels();
  // Neighbours differ in colour on a mosaic, and share their noise once it is developed.
  const std::int64_t step = channels == 3 || image_.metadata.mosaic ? 2 : 1;
  std::vector<float> levels;
  std::vector<float> rough;
  std::vector<float> channel_rough;
  const std::int64_t stride = image_.shape().pixels() / kSurveyed + 1;
  with_sample_type(image_.type(), [&]<class T>(T) {
    const std::span<const T> alpha = image_.alpha<T>();
    std::uint64_t jitter = 1;
    for (std::int64_t first = 0; first + stride <= image_.shape().pixels(); first += stride) {
      jitter = jitter * 6364136223846793005U + 1442695040888963407U;
      const std::int64_t pixel = first + static_cast<std::int64_t>(jitter >> 33) % stride;
      if (!alpha.empty() && alpha[pixel] == 0) continue;
      const std::int64_t x = pixel % width;
      const std::int64_t y = pixel / width;
      const bool inside = x >= step && y >= step && x + step < width && y + step < height;
      float level = 0;
      float sum = 0;
      for (int channel = 0; channel < channels; ++channel) {
        const T* centre = image_.plane<T>(channel).data() + pixel;
        level += *centre / static_cast<float>(channels);
        const float one = inside ? immerkaer_residual(centre, step, step * width) : NAN;
        if (std::isfinite(one)) channel_rough.push_back(std::abs(one));
        sum += one;
      }
      if (std::isfinite(sum)) rough.push_back(std::abs(sum) / channels);
      if (std::isfinite(level)) levels.push_back(level);
    }
  });
  const float median = quantile(levels, 0.5);
  if (image_.type() == SampleType::f32) {
    const float largest = std::max(std::abs(quantile(levels, 0.01)), std::abs(quantile(levels, 0.99)));
    if (std::isnormal(largest)) gain_ = std::ldexp(1.0, -std::ilogb(largest));
  }
  level_ = median * gain_;
  noise_ = spread(rough) * gain_;
  channel_noise_ = spread(channel_rough) * gain_;
}

void Luminance::read(int x, int y, int count, float* values) const {
  sum_channels(image_, y * image_.width() + x, count, static_cast<float>(gain_ / image_.channels()), values);
}

Raster Luminance::window(const Rect& area) const {
  Raster raster(area.width, area.height);
  for (int y = 0; y < area.height; ++y) read(area.x, area.y + y, area.width, raster.row(y));
  return raster;
}

Raster Luminance::reduced(int bin, const std::stop_token& stop) const {
  const auto width = static_cast<int>(image_.width());
  const auto height = static_cast<int>(image_.height());
  Raster result(width / bin, height / bin);
  // Three rows in turn, mirrored at the edges so that a hot pixel is never its own neighbour.
  Raster ring(width + 2, 3);
  const auto held = [&](int y) { return ring.row((y + 3) % 3) + 1; };
  const auto load = [&](int y) {
    float* row = held(y);
    read(0, std::clamp(y < height ? std::abs(y) : height - 2, 0, height - 1), width, row);
    row[-1] = row[std::min(1, width - 1)];
    row[width] = row[std::max(width - 2, 0)];
  };
  load(-1);
  load(0);
  std::vector<float> cleaned(width);
  std::vector<float> sums(width);
  const float share = 1.0F / static_cast<float>(bin * bin);
  for (int y = 0; y < result.height * bin; ++y) {
    throw_if_cancelled(stop);
    load(y + 1);
    float* target = result.row(y / bin);
    suppress_outliers(held(y - 1), held(y), held(y + 1), width, bin == 1 ? target : cleaned.data());
    if (bin == 1) continue;
    for (int x = 0; x < width; ++x) sums[x] += cleaned[x];
    if (y % bin < bin - 1) continue;
    add_across(sums.data(), bin, share, result.width, target);
    std::ranges::fill(sums, 0.0F);
  }
  return result;
}

}  // namespace cairn::align
