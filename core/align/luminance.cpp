#include "core/align/luminance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/cpu/cpu_developer.hpp"
#include "core/cpu/measure_hwy.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn::align {
namespace {

constexpr int kSurveyed = 16384;
/// The survey is of whole rows, since each has to be developed.
constexpr int kFewestSurveyedRows = 24;
constexpr int kSurveyedRowPixels = 100'000;
constexpr std::int64_t kMostSlightPixels = 500'000;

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
float immerkaer_residual(const float* centre, std::int64_t across, std::int64_t down) {
  const auto bend = [&](const float* at) { return at[-across] - 2 * at[0] + at[across]; };
  return (bend(centre - down) - 2 * bend(centre) + bend(centre + down)) / 6;
}

}  // namespace

Luminance::Luminance(const Undeveloped& frame, int period)
    : frame_(frame), stored_(frame.samples->load()), shape_(frame.shape()), period_(period) {
  survey();
}

void Luminance::survey() {
  const Rect whole = bounds(shape_);
  // Neighbours differ in colour on a mosaic, and share their noise once it is developed.
  const int step = shape_.channels == 3 || period_ > 1 ? 2 : 1;
  const int rows = std::min(whole.height, std::max(kFewestSurveyedRows, kSurveyedRowPixels / whole.width));
  const int stride =
      static_cast<int>(std::min<std::int64_t>(whole.width, std::int64_t{rows} * whole.width / kSurveyed + 1));
  const auto count = static_cast<float>(shape_.channels);
  std::vector<float> levels;
  std::vector<float> rough;
  std::vector<float> channel_rough;
  std::uint64_t jitter = 1;
  const auto chance = [&](std::int64_t choices) {
    jitter = jitter * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>(static_cast<std::int64_t>(jitter >> 32) * choices >> 32);
  };
  for (auto* list : {&levels, &rough, &channel_rough}) list->reserve(kSurveyed);
  // Rows that lie close together are developed at once.
  if (rows * (2 * step + 1) > whole.height) channels(whole);
  for (std::int64_t row = 0; row < rows; ++row) {
    const int y = static_cast<int>(row * whole.height / rows) + chance(whole.height / rows);
    const Planes& band = channels(Rect{0, y, whole.width, 1}.grown(0, step).clipped(whole));
    for (int first = 0; first + stride <= whole.width; first += stride) {
      const int x = first + chance(stride);
      const bool inside = whole.grown(-step).contains({x, y, 1, 1});
      float level = 0;
      float sum = 0;
      for (int channel = 0; channel < shape_.channels; ++channel) {
        const float* centre = band.at(x, y, channel);
        level += *centre / count;
        const float one = inside ? immerkaer_residual(centre, step, step * band.first.pitch) : NAN;
        if (std::isfinite(one)) channel_rough.push_back(std::abs(one));
        sum += one;
      }
      if (std::isfinite(sum)) rough.push_back(std::abs(sum) / count);
      if (std::isfinite(level)) levels.push_back(level);
    }
  }
  const float median = quantile(levels, 0.5);
  if (shape_.type == SampleType::f32) {
    const float largest = std::max(std::abs(quantile(levels, 0.01)), std::abs(quantile(levels, 0.99)));
    if (std::isnormal(largest)) gain_ = std::ldexp(1.0, -std::ilogb(largest));
  }
  level_ = median * gain_;
  noise_ = spread(rough) * gain_;
  channel_noise_ = shape_.channels == 1 ? noise_ : spread(channel_rough) * gain_;
}

const Planes& Luminance::channels(const Rect& area) const {
  if (!developed_.area().contains(area)) {
    developed_ = {};
    developed_ = developer_.develop(frame_, area);
  }
  return developed_;
}

Raster Luminance::window(const Rect& area) const {
  Raster raster(area.width, area.height);
  const Planes planes = channels(area).cropped(area);
  for (int y = 0; y < area.height; ++y) cpu::sum_channels(planes, area.y + y, share(), raster.row(y));
  return raster;
}

Raster reduced_luminance(const Undeveloped& frame, double gain, int bin, Developer* developer,
                         const std::stop_token& stop) {
  const Rect whole = bounds(frame.shape());
  const auto share = static_cast<float>(gain / frame.shape().channels);
  Raster result(whole.width / bin, whole.height / bin);
  const Plane target = Planes::packed(result.values.data(), {0, 0, result.width, result.height}, 1).first;
  // A small frame that needs no developing is done sooner than it is sent to a device and fetched back.
  const bool is_slight = frame.is_plain() && whole.pixels() <= kMostSlightPixels;
  developer != nullptr && !is_slight ? developer->reduce(frame, share, bin, target, stop)
                                     : cpu::reduce(frame, share, bin, target, stop);
  return result;
}

}  // namespace cairn::align
