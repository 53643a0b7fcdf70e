#include "core/runtime/formula_test.hpp"

#include "core/ops/host_planes.hpp"
#include "core/ops/plane_pool.hpp"

namespace cairn {

void test_formulas(Backend& backend) {
  using namespace formula;
  static constexpr Rect kArea{0, 0, 41, 11};
  constexpr int kX = 36;
  constexpr int kY = 8;
  const auto processor = backend.start_processor();
  PlanePool pool(*processor);
  static constexpr Rect kPixel{kX, kY, 1, 1};
  std::vector<HeldPlane> held;
  const auto painted = [&](SampleType type, const auto& pattern) {
    Image image({kArea.width, kArea.height, 1, type});
    with_sample_type(type, [&]<class T>(T) {
      for (int i = 0; i < kArea.pixels(); ++i)
        image.samples<T>()[i] = static_cast<T>(pattern(i % kArea.width, i / kArea.width));
    });
    processor->upload(channel_plane(image, 0), held.emplace_back(pool.acquire(kArea, type)).plane);
    return held.back().plane;
  };
  // It is 52 at the pixel that is looked at.
  const auto slope = [](int x, int y) { return x + 2 * y; };
  const Plane ramp = painted(SampleType::f32, slope);
  const Plane one = painted(SampleType::f32, [](int, int) { return 1; });
  const Plane squares = painted(SampleType::f32, [](int x, int) { return 3 * x * x; });
  const float top = float{Curved::kSteps * Curved::kSteps};

  const std::pair<Any, double> cases[] = {
      {Widened<std::uint8_t>{painted(SampleType::u8, slope), 2}, 26},
      {Widened<std::uint16_t>{painted(SampleType::u16, slope), 4}, 13},
      {Visible{ramp, one}, 52},
      {Moved{ramp, {-1, 0, 40}, {0, 1, 0}}, 20},
      {Turned{{ramp, kArea.width, kArea.height, {0, 99}}, {1, 0, -5.5}, {0, 1, -3.25}, 0}, 40},
      {Rescaled{ramp, false, 0.5}, 33.75},
      {Blurred{squares, false, 2, 1, {0.25F}}, 3 * kX * kX + 6},
      {Scaled{ramp, 2, 3}, 107},
      {Mixed{{ramp, one, ramp}, {1, 7, 0.5F}}, 85},
      {Flattened{ramp, {{0, 1}, {2}}, {1, 0}, {1, 0}, {0, 99}, 5, false}, 5},
      {Levelled{ramp, 2, 200, 0.5F, 10}, 5},
      // Its table has only the entries that this pixel needs.
      {Curved{ramp, squares.at<float>(0, 0), top}, 156},
      {Stretched{{ramp, ramp, ramp}, {2, 2, 2}, 0.005F, 3, 100}, 50},
      {Degreened{one, ramp, ramp}, 26.5},
      {Thresholded{ramp, 51, 9}, 9},
      {Tinted{one, 1, ramp, 2, 100, 10, 99}, 6},
      {Detail{ramp, one, one, one, 2, 0, 0}, 102},
      {Sharpened{ramp, ramp, one, 0, 0, 1}, 53},
      {Shrunk{ramp, ramp, one, 51 * 51, 1}, 26.5},
      {Inked{ramp, one, 7}, 7}};
  for (const auto& [formula, known] : cases) {
    float value = 0;
    const HeldPlane result = pool.acquire(kPixel, SampleType::f32);
    processor->run(FormulaStep{formula, result.plane}, {});
    processor->download(result.plane, {reinterpret_cast<std::byte*>(&value), 1, kPixel, SampleType::f32});
    if (!(std::abs(value - known) < 1e-3))
      throw DeviceError("The self-test gave a wrong finished picture",
                        "Update the graphics driver, and undo any overclocking.");
  }
}

}  // namespace cairn
