#include "core/runtime/cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/image/maths.hpp"

namespace cairn {
namespace {

/// Starting, the self-test, and letting go of the card at the end.
constexpr double kGpuStartSeconds = 0.45;
constexpr double kTransferSecondsPerByte = 1 / 8e9;
/// For one core: a pass over a plane in memory, and one more tap in the cache.
constexpr double kPassSecondsPerByte = 1 / 4e9;
constexpr double kTapSecondsPerByte = 1 / 60e9;
constexpr double kShadeSecondsPerPixel = 50e-9;
/// Calibrating, demosaicing and warping, for measuring a frame and again for stacking it.
constexpr double kPrepareSecondsPerSample = 9e-9;

/// Beyond a few cores, passes wait for memory.
double pass_seconds(std::int64_t bytes, int threads) {
  return static_cast<double>(bytes) * kPassSecondsPerByte / std::min(threads, 6);
}

}  // namespace

double cpu_edit_seconds(const Shape& shape, std::span<const Edit> edits, int threads) {
  const Effect effect = effect_of(shape, edits);
  return pass_seconds(effect.bytes_passed, threads) +
         static_cast<double>(effect.bytes_tapped) * kTapSecondsPerByte / threads;
}

double cpu_render_seconds(const Shape& shape, int threads) {
  return pass_seconds(2 * shape.samples(), threads);
}

double cpu_shade_seconds(std::int64_t pixels, int threads) {
  return static_cast<double>(pixels) * kShadeSecondsPerPixel / threads;
}

double cpu_method_seconds(StackMethod method, const Shape& shape, std::int64_t frames, int threads) {
  const MethodRow row = about(method);
  const auto count = static_cast<double>(frames);
  const double growth = has(method, kSorts) ? std::max(1.0, maths::log2(count) / 5) : 1;
  const double width = shape.type == SampleType::f32 && works_by_pixel(method) ? 2.5 : 1;
  const double each = row.result_nanoseconds + count * row.frame_nanoseconds * growth * width;
  return static_cast<double>(shape.samples()) * each * 1e-9 / threads;
}

double cpu_prepare_seconds(const Shape& shape, std::int64_t frames, int threads) {
  return static_cast<double>(frames * shape.samples()) * kPrepareSecondsPerSample / threads;
}

double gpu_seconds(std::int64_t bytes_moved) {
  return kGpuStartSeconds + static_cast<double>(bytes_moved) * kTransferSecondsPerByte;
}

}  // namespace cairn
