#include <cmath>
#include <future>
#include <numbers>

#include "core/cpu/cpu_backend.hpp"
#include "core/cpu/tile_developer.hpp"
#include "core/ops/host_planes.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

using Six = std::array<double, 6>;

/// Solves for the natural spline's curvatures, and evaluates it between the middle two samples.
double natural_spline(const Six& p, double t) {
  Six diagonal{1, 4, 4, 4, 4, 1};
  Six curvature{};
  for (int i = 1; i < 5; ++i) curvature[i] = 6 * (p[i - 1] - 2 * p[i] + p[i + 1]);
  for (int i = 2; i < 5; ++i) {
    diagonal[i] -= 1 / diagonal[i - 1];
    curvature[i] -= curvature[i - 1] / diagonal[i - 1];
  }
  for (int i = 4; i > 0; --i) curvature[i] = (curvature[i] - curvature[i + 1]) / diagonal[i];
  const double slope = p[3] - p[2] - (2 * curvature[2] + curvature[3]) / 6;
  return p[2] + t * (slope + t * (curvature[2] / 2 + t * (curvature[3] - curvature[2]) / 6));
}

/// The documented result, in doubles, for a frame with nothing missing.
double reference_sample(const Image& frame, const Point& at, int channel) {
  const double left = std::floor(at.x);
  const double top = std::floor(at.y);
  const auto tap = [&](int dx, int dy) {
    return frame.at(std::clamp<std::int64_t>(std::int64_t(left) + dx, 0, frame.width() - 1),
                    std::clamp<std::int64_t>(std::int64_t(top) + dy, 0, frame.height() - 1), channel);
  };
  Six columns{};
  for (int dx = -2; dx < 4; ++dx)
    columns[dx + 2] = natural_spline(
        {tap(dx, -2), tap(dx, -1), tap(dx, 0), tap(dx, 1), tap(dx, 2), tap(dx, 3)}, at.y - top);
  const auto [low, high] = std::minmax({tap(0, 0), tap(1, 0), tap(0, 1), tap(1, 1)});
  double lowest = low;
  double highest = high;
  for (const auto& [beside_low, beside_high] :
       {std::minmax({tap(-1, 0), tap(-1, 1), tap(2, 0), tap(2, 1)}),
        std::minmax({tap(0, -1), tap(1, -1), tap(0, 2), tap(1, 2)})}) {
    lowest -= std::max(beside_low - low, 0.0) / 2;
    highest += std::max(high - beside_high, 0.0) / 2;
  }
  const double value = std::clamp(natural_spline(columns, at.x - left), lowest, highest);
  return frame.type() == SampleType::f32 ? value : std::clamp(value, 0.0, opaque_value(frame.type()));
}

/// Turns and scales about (70, 40).
Transform turned(double degrees, double scale = 1) {
  const double c = scale * std::cos(degrees * std::numbers::pi / 180);
  const double s = scale * std::sin(degrees * std::numbers::pi / 180);
  return translation(70.3, 39.6).after({{c, -s, 0, s, c, 0, 0, 0, 1}}).after(translation(-70, -40));
}

std::vector<Transform> assorted_transforms() {
  return {translation(3.25, -7.6),
          turned(1.3),
          turned(44),
          turned(91),
          turned(179.2),
          turned(-87),
          turned(5, 1.7),
          turned(20, 0.1),
          {{-1, 0, 140.2, 0, 1, 0.4, 0, 0, 1}},
          {{1.02, 0.03, -4, -0.01, 0.97, 2, 3e-4, -2e-4, 1}}};
}

Image drawn(const Shape& shape, const std::function<double(double x, double y)>& paint) {
  Image image(shape);
  for (std::int64_t i = 0; i < shape.pixels(); ++i) {
    const auto [y, x] = std::div(i, shape.width);
    set_sample(image, x, y, 0, paint(double(x), double(y)));
  }
  return image;
}

Image warped(Backend& backend, const Image& frame, const Transform& transform) {
  Image result = poisoned_image({frame.width(), frame.height(), frame.channels(), SampleType::f32});
  backend.warp(frame, transform, result, {});
  return result;
}

/// Calls check(value, place in the frame, channel) for every sample.
void for_each_sample(const Image& result, const Transform& transform,
                     const std::function<void(double, const Point&, int)>& check) {
  const Transform back = transform.inverse();
  for (int channel = 0; channel < result.channels(); ++channel) {
    for (int y = 0; y < result.height(); ++y) {
      for (int x = 0; x < result.width() && !QTest::currentTestFailed(); ++x)
        check(result.at(x, y, channel), back({double(x), double(y)}), channel);
    }
  }
}

/// Floats may put such a place on either side of a pixel's centre or border.
bool on_a_line(const Point& at) {
  return std::abs(std::remainder(at.x, 0.5)) < 1e-3 || std::abs(std::remainder(at.y, 0.5)) < 1e-3;
}

bool nearest_is_missing(const Image& frame, const Point& at, int channel) {
  const std::int64_t x = std::llround(at.x);
  const std::int64_t y = std::llround(at.y);
  if (x < 0 || y < 0 || x >= frame.width() || y >= frame.height()) return true;
  const bool hidden = frame.has_alpha() && with_sample_type(frame.type(), [&]<class T>(T) {
                        return frame.alpha<T>()[y * frame.width() + x] == 0;
                      });
  return hidden || std::isnan(frame.at(x, y, channel));
}

}  // namespace

class WarpTest : public BackendTest {
  Q_OBJECT

 private slots:
  void it_is_the_clamped_natural_spline() {
    int seed = 0;
    for (const Transform& transform : assorted_transforms()) {
      const Image frame = random_image({141, 77, 1 + seed % 2, kAllTypes[seed % 3]}, seed);
      ++seed;
      int compared = 0;
      for_each_sample(warped(backend(), frame, transform), transform,
                      [&](double value, const Point& at, int channel) {
                        if (on_a_line(at)) return;
                        QCOMPARE(std::isnan(value), nearest_is_missing(frame, at, channel));
                        if (std::isnan(value)) return;
                        ++compared;
                        QCOMPARE_LT(std::abs(value - reference_sample(frame, at, channel)),
                                    1e-4 * opaque_value(frame.type()));
                      });
      QCOMPARE_GT(compared, 50);
    }
  }

  void every_back_end_gives_the_bits_of_the_shared_maths() {
    std::vector<Transform> transforms = assorted_transforms();
    transforms.push_back({{1, 0, 0, 0, 1, 0, 0.02, 0.01, 1}});  // The horizon crosses the result.
    transforms.push_back(translation(1e12, 0));
    int seed = 0;
    for (const Transform& transform : transforms) {
      Image frame = random_image({seed == 0 ? 1 : 300, 70, 2, kAllTypes[seed % 3]}, seed);
      if (seed % 2 == 0) punch_holes(frame, 0.01, seed);
      if (frame.type() == SampleType::f32) set_sample(frame, 60, 30, 0, INFINITY);
      ++seed;
      Image expected({frame.width(), frame.height(), 2, SampleType::f32});
      const WarpPlan plan(frame.shape(), transform);
      const Undeveloped plain = Undeveloped::plain(borrowed(frame));
      Image floats(expected.shape());
      cpu::TileDeveloper().develop(plain, planes_of(floats));
      for (int channel = 0; channel < 2; ++channel) {
        for (int i = 0; i < expected.shape().pixels(); ++i) {
          const auto [y, x] = std::div(i, int(frame.width()));
          const WarpPosition at =
              plan.cell(x / kCellWidth, y / kCellHeight).locate(x % kCellWidth, y % kCellHeight);
          expected.plane<float>(channel)[i] = warped_sample(
              {channel_plane(floats, channel), int(frame.width()), 70, plain.possible_samples()}, at);
        }
      }
      COMPARE_IMAGES_IN(warped(backend(), frame, transform), expected, std::to_string(seed));
    }
  }

  void whole_steps_and_quarter_turns_keep_every_value_and_hole() {
    for (const SampleType type : kAllTypes) {
      Image frame = random_image({150, 90, 3, type}, 1);
      punch_holes(frame, 0.05, 2);
      for (const Transform& transform :
           {Transform(), translation(-17, 5), Transform{{0, -1, 100, 1, 0, -3, 0, 0, 1}},
            Transform{{-1, 0, 149, 0, -1, 89, 0, 0, 1}}}) {
        for_each_sample(warped(backend(), frame, transform), transform,
                        [&](double value, const Point& at, int channel) {
                          QCOMPARE(std::isnan(value), nearest_is_missing(frame, at, channel));
                          QVERIFY(std::isnan(value) ||
                                  value == frame.at(std::llround(at.x), std::llround(at.y), channel));
                        });
      }
    }
  }

  void holes_and_borders_neither_grow_nor_bleed() {
    for (const SampleType type : kAllTypes) {
      Image frame = constant_image({141, 77, 1, type}, 200);
      punch_holes(frame, 0.2, 3);
      for (const Transform& transform : assorted_transforms()) {
        for_each_sample(
            warped(backend(), frame, transform), transform, [&](double value, const Point& at, int) {
              QVERIFY(on_a_line(at) || (nearest_is_missing(frame, at, 0) ? std::isnan(value) : value == 200));
            });
      }
    }
  }

  void edges_and_hot_pixels_do_not_ring() {
    const Image frame = drawn({141, 77, 1, SampleType::f32}, [](double x, double y) {
      return (x > 80 && y > 30) || (x == 40 && y == 40) ? 60000 : 100;
    });
    for (const Transform& transform : assorted_transforms()) {
      for_each_sample(warped(backend(), frame, transform), transform,
                      [](double value, const Point&, int) { QVERIFY(!(value < 100 || value > 60000)); });
    }
  }

  void a_star_keeps_its_peak_and_its_light() {
    constexpr double kSigma = 3 / 2.355;
    const auto star = [](double x, double y) {
      return 1000 * std::exp(-(x * x + y * y) / (2 * kSigma * kSigma));
    };
    const Image frame =
        drawn({41, 41, 1, SampleType::f32}, [&](double x, double y) { return star(x - 19.5, y - 19.5); });
    const Image result = warped(backend(), frame, translation(0.5, 0.5));
    QCOMPARE_LT(frame.at(20, 20), 860);
    QCOMPARE_LT(std::abs(result.at(20, 20) - 1000), 20);
    double light = 0;
    for (int i = 0; i < 400; ++i) light += result.at(10 + i % 20, 10 + i / 20);
    QCOMPARE_LT(std::abs(light / (2000 * std::numbers::pi * kSigma * kSigma) - 1), 0.002);
  }

  void positions_stay_exact_a_million_pixels_out() {
    if (!has_whole_grid()) QSKIP("Not repeated, for its size");
    for (const bool wide : {true, false}) {
      // A slope that starts again every 64 pixels reads out the position.
      const Image frame = drawn({wide ? kMaxSide : 1, wide ? 1 : kMaxSide, 1, SampleType::u8},
                                [](double x, double y) { return int(x + y) % 64; });
      const Transform transform = wide ? Transform{{1.00001, 0, 0.37, 0, 1, 0, 0, 0, 1}}
                                       : Transform{{1, 0, 0, 0, 1.00001, 0.37, 0, 0, 1}};
      for_each_sample(warped(backend(), frame, transform), transform, [](double value, const Point& at, int) {
        const double expected = std::fmod(at.x + at.y, 64);
        if (expected > 3 && expected < 60) QCOMPARE_LT(std::abs(value - expected), 1e-4);
      });
    }
  }

  void threads_share_a_small_memory_in_tiles() {
    Image frame = random_image({500, 300, 2, SampleType::u16}, 4);
    punch_holes(frame, 0.01, 5);
    const auto small = backend_within(150'000);
    std::vector<std::future<Image>> results;
    const std::array angles{2.0, 40.0, 180.0};
    results.reserve(angles.size());
    for (const double angle : angles)
      results.push_back(
          std::async(std::launch::async, [&, angle] { return warped(*small, frame, turned(angle)); }));
    for (std::size_t i = 0; i < angles.size(); ++i)
      COMPARE_IMAGES(results[i].get(), warped(*make_cpu_backend(), frame, turned(angles[i])));
    if (is_gpu()) QVERIFY_THROWS_EXCEPTION(OutOfMemory, warped(*backend_within(1000), frame, {}));
  }

  void it_refuses_a_broken_transform_and_can_be_cancelled() {
    const Image frame = random_image({40, 40, 1, SampleType::f32}, 6);
    QVERIFY_THROWS_EXCEPTION(Error, warped(backend(), frame, {{1, 2, 0, 2, 4, 0, 0, 0, 1}}));
    QVERIFY_THROWS_EXCEPTION(Error, warped(backend(), frame, translation(NAN, 0)));
    std::stop_source stop;
    stop.request_stop();
    Image result(frame.shape());
    QVERIFY_THROWS_EXCEPTION(Cancelled, backend().warp(frame, {}, result, stop.get_token()));
  }
};

CAIRN_SUITE(WarpTest, QCoreApplication)
#include "warp_test.moc"
