#include "core/runtime/cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/ops/footprint_plan.hpp"

namespace cairn {
namespace {

/// Starting, the self-test, and letting go of the card at the end.
constexpr double kGpuStartSeconds = 0.45;
constexpr double kTransferSecondsPerByte = 1 / 8e9;
/// For one core: a pass over a plane in memory, and one more tap in the cache.
constexpr double kPassSecondsPerByte = 1 / 4e9;
constexpr double kTapSecondsPerByte = 1 / 60e9;
constexpr double kShadeSecondsPerPixel = 50e-9;
constexpr double kWarpSecondsPerSample = 4e-9;

/// Beyond a few cores, passes wait for memory.
double pass_seconds(std::int64_t bytes, int threads) {
  return static_cast<double>(bytes) * kPassSecondsPerByte / std::min(threads, 6);
}

}  // namespace

double cpu_edit_seconds(const Shape& shape, std::span<const Edit> edits, int threads) {
  std::int64_t bytes = shape.bytes();
  double seconds = 0;
  for (const Edit& edit : edits) {
    const auto* morph = std::get_if<Morph>(&edit);
    if (morph == nullptr) {
      seconds += pass_seconds(bytes, threads);
      bytes = shape.plane_bytes();
      continue;
    }
    const FootprintPlan plan = plan_footprint(morph->footprint, morph->radius);
    double once = plan.box > 0 ? 2 * pass_seconds(bytes, threads) : 0;
    for (const std::vector<Tap>& taps : plan.passes) {
      once += pass_seconds(bytes, threads) +
              static_cast<double>(bytes * std::ssize(taps)) * kTapSecondsPerByte / threads;
    }
    seconds += morph->op == MorphOp::erode || morph->op == MorphOp::dilate ? once : 2 * once;
  }
  return seconds;
}

double cpu_render_seconds(const Shape& shape, int threads) {
  return pass_seconds(2 * shape.samples(), threads);
}

double cpu_shade_seconds(std::int64_t pixels, int threads) {
  return static_cast<double>(pixels) * kShadeSecondsPerPixel / threads;
}

double cpu_method_seconds(StackMethod method, const Shape& shape, std::int64_t frames, int threads) {
  // Nanoseconds on one core for each pixel and channel, and for each of its 16-bit samples.
  struct Cost {
    double pixel;
    double sample;
  };
  constexpr std::array<Cost, kStackMethodNames.size()> kCosts{{
      {2, 0.15},   // mean
      {2, 0.15},   // sum
      {2, 0.15},   // min
      {2, 0.15},   // max
      {4, 0.6},    // stddev
      {2, 0.6},    // median
      {20, 1},     // sigma
      {140, 1.2},  // winsor
      {40, 1},     // robust
      {30, 12},    // focus
  }};
  const Cost& cost = kCosts.at(static_cast<std::size_t>(method));
  const auto count = static_cast<double>(frames);
  const bool sorts = method >= StackMethod::median && method != StackMethod::focus;
  const double growth = sorts ? std::max(1.0, std::log2(count) / 5) : 1;
  const double width = shape.type == SampleType::f32 && method != StackMethod::focus ? 2.5 : 1;
  return static_cast<double>(shape.samples()) * (cost.pixel + count * cost.sample * growth * width) * 1e-9 /
         threads;
}

double cpu_warp_seconds(const Shape& shape, std::int64_t frames, int threads) {
  return static_cast<double>(frames * shape.samples()) * kWarpSecondsPerSample / threads;
}

double gpu_seconds(std::int64_t bytes_moved) {
  return kGpuStartSeconds + static_cast<double>(bytes_moved) * kTransferSecondsPerByte;
}

}  // namespace cairn
