#include "core/align/align.hpp"

#include <cmath>
#include <random>

#include "core/align/common_area.hpp"
#include "core/align/flow.hpp"
#include "core/io/develop.hpp"
#include "tests/align/views.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::align;
using namespace cairn::test;

namespace {

constexpr double kTarget = 0.1;

using Draw = std::function<Image(const View&)>;

Match match(const Image& reference, const Image& frame, Alignment method) {
  return match_frames(sketch_frame(reference), sketch_frame(frame), method);
}

/// The error at the corners when a view is aligned to the unmoved one; infinite if it cannot be.
double error_of(const Draw& draw, const Transform& truth, Alignment method, View view = {}) {
  const Image reference = draw(view);
  view.to_scene = truth;
  ++view.seed;
  const Match found = match(reference, draw(view), method);
  return found.transform ? corner_error(*found.transform, truth, view) : INFINITY;
}

Draw sky(const Sky& settings = {}) {
  return [=](const View& view) { return draw_sky(settings, view); };
}

Draw picture(double contrast = 1) {
  return [=](const View& view) { return draw_picture(1, view, contrast); };
}

Draw with(const Draw& draw, const std::function<void(Image&, const View&)>& change) {
  return [=](const View& view) {
    Image frame = draw(view);
    change(frame, view);
    return frame;
  };
}

Draw hot(const Draw& draw, int count, int side) {
  return with(draw, [=](Image& frame, const View& /*view*/) { add_hot_pixels(frame, count, side); });
}

Draw developed(const Draw& draw) {
  return with(
      draw, [](Image& frame, const View& /*view*/) { frame = develop(std::move(frame), Debayer::rggb, {}); });
}

Transform tilted(const View& view, double amount) {
  return moved(view, 7.3, -4.6, 1.2).after({{1.004, 0.003, 0, -0.002, 0.997, 0, amount, -amount / 2, 1}});
}

}  // namespace

#define VERIFY_BELOW(value, limit)                                  \
  do {                                                              \
    const double measured = (value);                                \
    QVERIFY2(measured < (limit), std::to_string(measured).c_str()); \
  } while (false)

class AlignTest : public QObject {
  Q_OBJECT

 private slots:
  void stars_match_at_any_rotation_and_half_a_field_away() {
    const View view;
    for (const Transform& truth :
         {moved(view, 0.3, -0.4), moved(view, 12.3, 7.7, 0.4), moved(view, -9, 3, 180),
          moved(view, 20, 20, 67), moved(view, 320, 11.5, 2), moved(view, 5, 5, 3, 1.2), tilted(view, 2e-5)})
      VERIFY_BELOW(error_of(sky(), truth, Alignment::stars), kTarget);
  }

  void six_stars_are_enough() {
    for (int seed = 1; seed <= 8; ++seed) {
      const Draw draw = hot(sky({.seed = seed, .stars = 6}), 200, 1);
      VERIFY_BELOW(error_of(draw, moved({}, 3.4, -2.2, seed % 2 == 0 ? 180.5 : 0.3), Alignment::stars),
                   kTarget);
      QVERIFY(sketch_frame(draw({})).is_sky());
    }
  }

  void stars_may_be_narrow_wide_long_or_crowded() {
    for (const Sky& settings : {Sky{.star_width = 1.4}, Sky{.stars = 60, .star_width = 7},
                                Sky{.stretch = 2.5}, Sky{.stars = 3000}, Sky{.gradient = 0.5}}) {
      VERIFY_BELOW(error_of(sky(settings), moved({}, 8.3, 5.6, 1), Alignment::stars, {.noise = 0.001}),
                   kTarget);
      QVERIFY(sketch_frame(sky(settings)({.noise = 0.001})).is_sky());
    }
    VERIFY_BELOW(error_of(sky(), moved({}, 8.3, 5.6, 1), Alignment::stars, {.noise = 0}), kTarget);
  }

  void hot_pixels_do_not_hold_a_sky_still() {
    const Draw few = sky({.stars = 30});
    for (const Draw& draw :
         {hot(few, 2000, 1), hot(few, 200, 2), hot(few, 100, 3), developed(hot(few, 600, 1))}) {
      for (const Transform& truth :
           {Transform(), moved({}, 0.6, 0.3), moved({}, 2.2, -1.4), moved({}, 30, 9, 180)})
        VERIFY_BELOW(error_of(draw, truth, Alignment::stars), kTarget);
    }
  }

  void a_colour_sensors_hot_pixels_hide_no_sky() {
    const Draw draw = developed(hot(sky({.stars = 12}), 600, 1));
    const FrameQuality quality = sketch_frame(draw({})).quality;
    VERIFY_BELOW(std::abs(quality.stars - 12), 3);
    VERIFY_BELOW(std::abs(quality.star_width.value_or(0) - 3.1), 0.3);
    VERIFY_BELOW(error_of(draw, translation(7.3, 4.4), Alignment::shift), kTarget);
  }

  void trails_are_not_stars() {
    const Draw draw = with(sky({.stars = 10}), [](Image& frame, const View& view) {
      add_trail(frame, {0, 90.0 * view.seed}, {640, 400});
      add_trail(frame, {200.0 * view.seed, 0}, {300, 480});
    });
    VERIFY_BELOW(error_of(draw, moved({}, 4.5, 6.1, 0.5), Alignment::stars), kTarget);
    QVERIFY(sketch_frame(draw({})).is_sky());
  }

  void other_skies_and_clouds_are_refused() {
    for (int seed = 2; seed < 12; ++seed) {
      const int stars = seed % 2 == 0 ? 8 : 400;
      QVERIFY(!match(draw_sky({.stars = stars}, {}), draw_sky({.seed = seed, .stars = stars}, {}),
                     Alignment::stars)
                   .transform);
    }
    for (const int side : {1, 2}) {
      const Match clouded = match(hot(sky({.stars = 30}), 100, side)({}),
                                  hot(sky({.stars = 0}), 100, side)({.seed = 2}), Alignment::stars);
      QVERIFY(!clouded.transform);
      QVERIFY2(clouded.failure.find("stars") != std::string::npos, clouded.failure.c_str());
    }
  }

  void pictures_match_up_to_a_homography() {
    const View view;
    for (const Transform& truth :
         {moved(view, 0.3, -0.4), moved(view, 31.3, -17.7, 2), moved(view, -9, 3, 180),
          moved(view, 20, 20, 35), moved(view, 300, 11.5), moved(view, 5, 5, 3, 1.12), tilted(view, 5e-5)})
      VERIFY_BELOW(error_of(picture(), truth, Alignment::features), kTarget);
    const View large{.width = 2600, .height = 1700};
    VERIFY_BELOW(error_of(picture(), tilted(large, 4e-6), Alignment::features, large), kTarget);
  }

  void the_simplest_model_is_taken() {
    const Image reference = draw_picture(1, {});
    const auto found = [&](const Transform& truth) {
      return match(reference, draw_picture(1, {.to_scene = truth, .seed = 2}), Alignment::features)
          .transform.value_or(translation(9, 9))
          .matrix;
    };
    QCOMPARE(found({}), Transform().matrix);
    const auto shift = found(translation(3.3, 1.7));
    QCOMPARE(shift, translation(shift[2], shift[5]).matrix);
    const auto turn = found(moved({}, 3, 1, 2));
    QVERIFY(std::abs(turn[0] - turn[4]) < 1e-12 && std::abs(turn[1] + turn[3]) < 1e-12 && turn[6] == 0 &&
            turn[7] == 0);
  }

  void pictures_survive_noise_exposure_subjects_hot_pixels_and_holes() {
    const Transform truth = moved({}, 6.4, -3.3, 0.8);
    VERIFY_BELOW(error_of(picture(), truth, Alignment::features, {.noise = 0.05}), kTarget);
    VERIFY_BELOW(error_of(picture(), truth, Alignment::features, {.noise = 0.2}), 0.5);
    VERIFY_BELOW(error_of(hot(picture(0.2), 3000, 1), truth, Alignment::features), kTarget);
    VERIFY_BELOW(error_of(developed(hot(picture(0.3), 300, 1)), truth, Alignment::features), kTarget);
    for (const double exposure : {0.25, 2.0}) {
      const Draw draw = [&](View view) {
        view.exposure = view.seed == 1 ? 1 : exposure;
        return draw_picture(1, view);
      };
      VERIFY_BELOW(error_of(draw, truth, Alignment::features), kTarget);
    }
    for (const double pace : {-4.0, 15.0, 90.0}) {
      const auto walk = [&](Image& frame, const View& view) {
        add_subject(frame, 0.3, pace * (view.seed - 1));
      };
      VERIFY_BELOW(error_of(with(picture(), walk), truth, Alignment::features), kTarget);
    }
    const auto holes = [](Image& frame, const View& view) { punch_holes(frame, 0.02, view.seed); };
    VERIFY_BELOW(error_of(with(picture(), holes), truth, Alignment::features), kTarget);
    VERIFY_BELOW(error_of(with(sky(), holes), truth, Alignment::stars), kTarget);
  }

  void unrelated_pictures_are_refused() {
    for (int scene = 2; scene < 10; ++scene) {
      const View view = scene % 2 == 0 ? View{} : View{.width = 128, .height = 96};
      const auto draw = [&](int which) {
        Image frame = draw_picture(which, view);
        add_hot_pixels(frame, view.width, 1);
        return frame;
      };
      for (const Alignment method : {Alignment::features, Alignment::shift, Alignment::stars})
        QVERIFY(!match(draw(1), draw(scene), method).transform);
    }
    QVERIFY(!match(draw_picture(1, {}), draw_picture(1, {.seed = 2}, 0), Alignment::features).transform);
    QVERIFY(!sketch_frame(draw_picture(1, {})).is_sky());
  }

  void shifts_are_found_at_any_size() {
    for (const int side : {48, 101, 256, 777}) {
      const View view{.width = side + 9, .height = side};
      for (const Transform& truth : {translation(0.5, -0.25), translation(side * 0.21, side * -0.13)})
        VERIFY_BELOW(error_of(picture(), truth, Alignment::shift, view), kTarget);
    }
    VERIFY_BELOW(error_of(hot(sky(), 500, 1), translation(21.4, -7.3), Alignment::shift), kTarget);
    const Match turned =
        match(draw_picture(1, {}), draw_picture(1, {.to_scene = moved({}, 0, 0, 1.5)}), Alignment::shift);
    QCOMPARE(turned.failure, "it is turned or scaled, which a shift cannot undo");
  }

  void a_small_specimen_on_changing_clutter_is_followed() {
    const Draw draw = [](const View& view) {
      Image frame = draw_picture(view.seed, view, 0.1);
      for (int y = 0; y < view.height; ++y) {
        for (int x = 0; x < view.width; ++x) {
          const double away = distance(view.to_scene({1.0 * x, 1.0 * y}), {60, 70});
          set_sample(frame, x, y, 0, frame.at(x, y) + 30000 * std::exp(-away * away / 40));
        }
      }
      return frame;
    };
    VERIFY_BELOW(error_of(draw, translation(11.4, -6.7), Alignment::shift, {.width = 150, .height = 140}),
                 0.3);
  }

  void fixed_dust_neither_moves_a_still_stack_nor_holds_a_drifting_one() {
    const auto dust = [](Image& frame, const View& /*view*/) { add_dust(frame, 12); };
    for (const Alignment method : {Alignment::shift, Alignment::features}) {
      for (const double contrast : {0.0, 0.02, 0.1})
        VERIFY_BELOW(error_of(with(picture(contrast), dust), {}, method), kTarget);
      VERIFY_BELOW(error_of(with(picture(0.15), dust), translation(9.4, 5.2), method), kTarget);
    }
  }

  void any_size_and_any_float_is_safe() {
    for (const Shape& shape :
         {Shape{1, 1, 1, SampleType::u8}, Shape{3, 2, 3, SampleType::f32}, Shape{9000, 1, 1, SampleType::u16},
          Shape{2, 700, 5, SampleType::u8}, Shape{21, 20, 1, SampleType::f32}}) {
      for (const Alignment method : {Alignment::shift, Alignment::stars, Alignment::features})
        QVERIFY(!match(random_image(shape, 1), random_image(shape, 2), method).transform);
    }
    const Shape shape{200, 150, 1, SampleType::f32};
    QVERIFY(
        !match(constant_image(shape, NAN), constant_image(shape, INFINITY), Alignment::features).transform);
    for (const float unit : {1e-30F, 1e25F}) {
      const auto to_float = [&](Image& frame, const View& /*view*/) {
        Image scaled({frame.width(), frame.height(), 1, SampleType::f32});
        std::ranges::transform(frame.samples<std::uint16_t>(), scaled.samples<float>().begin(),
                               [&](float value) { return value * unit; });
        scaled.samples<float>()[5000] = INFINITY;
        frame = std::move(scaled);
      };
      VERIFY_BELOW(error_of(with(picture(), to_float), translation(2.5, 1), Alignment::features), kTarget);
      VERIFY_BELOW(error_of(with(sky(), to_float), translation(2.5, 1), Alignment::stars), kTarget);
    }
  }

  void a_skys_quality_is_its_true_one() {
    for (const double width : {2.0, 3.0, 6.0}) {
      const FrameQuality quality =
          sketch_frame(hot(sky({.stars = 80, .star_width = width, .gradient = 0}), 300, 1)({.noise = 0.001}))
              .quality;
      // A pixel's own width adds to the star's.
      VERIFY_BELOW(std::abs(quality.star_width.value_or(0) / std::sqrt(width * width + 0.462) - 1), 0.03);
      VERIFY_BELOW(1 - quality.roundness.value_or(0), 0.05);
      VERIFY_BELOW(std::abs(quality.noise / 65.5 - 1), 0.1);
      VERIFY_BELOW(std::abs(quality.background / 3277 - 1), 0.01);
      VERIFY_BELOW(std::abs(quality.stars - 80), 16);
    }
    VERIFY_BELOW(std::abs(sketch_frame(draw_sky({.stretch = 2}, {})).quality.roundness.value_or(0) - 0.5),
                 0.04);
  }

  void sharpness_follows_blur_and_neither_noise_nor_exposure() {
    const auto sharpness = [](double deviation, double noise, double exposure) {
      Image frame = draw_picture(1, {.noise = 0, .exposure = exposure});
      blur(frame, deviation, deviation);
      std::minstd_rand random;
      std::normal_distribution<double> normal(0, 65535 * noise);
      for (std::uint16_t& sample : frame.samples<std::uint16_t>())
        sample = static_cast<std::uint16_t>(std::max(sample + normal(random), 0.0));
      return sketch_frame(frame).quality.sharpness;
    };
    for (const double deviation : {0.0, 0.7, 1.5, 3.0})
      VERIFY_BELOW(sharpness(deviation + 0.7, 0.02, 1.1) / sharpness(deviation, 0.002, 0.5), 1);
    VERIFY_BELOW(std::abs(sharpness(1, 0.03, 1) / sharpness(1, 0.001, 0.3) - 1), 0.05);
  }

  void a_flow_is_followed_bilinearly_whether_even_torn_or_beyond_the_edge() {
    std::mt19937 random(3);
    const auto between = [&](float reach) { return std::uniform_real_distribution(-reach, reach)(random); };
    // `at(column, row)` gives a grid's values, and the outermost go on.
    const auto bilinear = [](const auto& at, int columns, int rows, double x, double y) {
      x = std::clamp(x, 0.0, columns - 1.0);
      y = std::clamp(y, 0.0, rows - 1.0);
      const auto in_row = [&](double row) {
        return std::lerp(1.0 * at(static_cast<int>(x), static_cast<int>(row)),
                         1.0 * at(static_cast<int>(std::ceil(x)), static_cast<int>(row)), x - std::floor(x));
      };
      return std::lerp(in_row(y), in_row(std::ceil(y)), y - std::floor(y));
    };
    for (const int spacing : {8, 16, 24, 32}) {
      for (const float reach : {0.4F, 1.5F, 9.0F}) {
        Raster frame(101, 75);
        for (float& value : frame.values) value = between(1);
        Flow flow{Lattice::over({0, 0, frame.width, frame.height}, spacing)};
        for (Shift& shift : flow.shifts) shift = {3 + between(reach), between(reach) - 2};
        const Raster result = unbent(frame, flow);
        double worst = 0;
        for (int y = 0; y < frame.height; ++y) {
          for (int x = 0; x < frame.width; ++x) {
            const auto shift = [&](float Shift::*axis) {
              return bilinear([&](int u, int v) { return flow.shifts[flow.lattice.index(u, v)].*axis; },
                              flow.lattice.columns, flow.lattice.rows, 1.0 * x / spacing, 1.0 * y / spacing);
            };
            const double wanted = bilinear([&](int u, int v) { return frame.at(u, v); }, frame.width,
                                           frame.height, x + shift(&Shift::x), y + shift(&Shift::y));
            worst = std::max(worst, std::abs(result.at(x, y) - wanted));
          }
        }
        QVERIFY2(worst < 1e-4, qPrintable(QString("%1, %2: %3").arg(spacing).arg(reach).arg(worst)));
      }
    }
  }

  void the_common_area_is_covered_and_cannot_grow() {
    QCOMPARE(common_area(std::array{translation(3, -2), translation(-5.5, 1)}, 100, 80),
             (Rect{3, 1, 91, 77}));
    QVERIFY(common_area(std::array{translation(60, 0), translation(-60, 0)}, 100, 80).empty());
    const View view{.width = 100, .height = 80};
    for (const double degrees : {0.5, 7.0, 45.0, 90.0, 181.0}) {
      const std::array transforms{moved(view, 4, 2, degrees), tilted(view, 3e-4)};
      const auto covered = [&](const Rect& area, double overhang) {
        return std::ranges::all_of(
                   transforms,
                   [&](const Transform& transform) {
                     return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int corner) {
                       const Point at = transform.inverse()({corner < 2 ? area.x : area.right() - 1.0,
                                                             corner % 2 == 0 ? area.y : area.bottom() - 1.0});
                       return std::abs(at.x - 49.5) < 49.5 + overhang &&
                              std::abs(at.y - 39.5) < 39.5 + overhang;
                     });
                   }) &&
               Rect{0, 0, 100, 80}.contains(area);
      };
      const auto [x, y, width, height] = common_area(transforms, view.width, view.height);
      QVERIFY(covered({x, y, width, height}, 0.5));
      for (const Rect& grown : {Rect{x - 1, y, width + 1, height}, Rect{x, y, width + 1, height},
                                Rect{x, y - 1, width, height + 1}, Rect{x, y, width, height + 1}})
        QVERIFY(!covered(grown, 0));
    }
  }
};

CAIRN_SUITE(AlignTest, QCoreApplication)
#include "align_test.moc"
