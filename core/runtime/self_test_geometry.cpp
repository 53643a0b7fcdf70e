#include "core/runtime/self_test_geometry.hpp"

#include <cmath>

#include "core/ops/focus_merger.hpp"
#include "core/ops/transform.hpp"

namespace cairn {
namespace {

// More than one cell of the warp, and no multiple of any block.
constexpr int kWarpWidth = 141;
constexpr int kWarpHeight = 37;
constexpr int kBracketHeight = 5;

Image paint_rows(int height, SampleType type, const std::function<int(int x, int y)>& pattern) {
  Image image({kWarpWidth, height, 1, type});
  with_sample_type(type, [&]<class T>(T) {
    const std::span<T> samples = image.samples<T>();
    for (int i = 0; i < kWarpWidth * height; ++i)
      samples[i] = static_cast<T>(pattern(i % kWarpWidth, i / kWarpWidth));
  });
  return image;
}

bool holds_in_rows(int height, const std::function<bool(int x, int y)>& is_right) {
  for (int i = 0; i < kWarpWidth * height; ++i) {
    if (!is_right(i % kWarpWidth, i / kWarpWidth)) return false;
  }
  return true;
}

}  // namespace

bool warps_rightly(Backend& backend, SampleType type) {
  Image result({kWarpWidth, kWarpHeight, 1, SampleType::f32});
  backend.warp(paint_rows(kWarpHeight, type, [](int x, int y) { return x + 2 * y; }), translation(1.25, 0),
               result, {});
  // The spline follows a slope, except where the frame's edges bend it.
  return holds_in_rows(kWarpHeight, [&](int x, int y) {
    if (x == 0) return std::isnan(result.at(x, y));
    return std::abs(result.at(x, y) - (x - 1.25 + 2 * y)) < (x > 3 && x < kWarpWidth - 2 ? 1e-3 : 0.5);
  });
}

bool merges_focus_rightly(Backend& backend, SampleType type) {
  // A blank frame has no detail, so all comes from the other one.
  const Image sharp = paint_rows(kBracketHeight, type, [](int x, int y) { return (37 * x + 91 * y) % 190; });
  const auto merger = backend.start_focus(sharp.shape());
  Image blank = paint_rows(kBracketHeight, type, [](int /*x*/, int /*y*/) { return 200; });
  blank.add_alpha();  // Alpha has a kernel of its own.
  merger->add(blank, {}, {});
  merger->add(sharp, {}, {});
  const Image result = merger->finish({});
  const Image depth = merger->depth_map({});
  return holds_in_rows(kBracketHeight, [&](int x, int y) {
    return std::abs(result.at(x, y) - sharp.at(x, y)) < 1e-3 && depth.at(x, y) == 1;
  });
}

}  // namespace cairn
