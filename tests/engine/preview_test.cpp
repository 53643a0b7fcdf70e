#include "core/engine/preview.hpp"

#include <cmath>

#include "core/stack/depth.hpp"
#include "tests/support/images.hpp"
#include "tests/support/references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

int green(const Picture& picture, int x, int y) {
  return int(picture.pixels.at(y * picture.width + x) >> 8 & 255);
}

View whole(Image image) {
  const Rect all{0, 0, int(image.width()), int(image.height())};
  return {std::make_shared<const Image>(std::move(image)), {}, all, 1, false, {}};
}

int shade(const Picture& picture, int x, int y, int channel) {
  return int(picture.pixels.at(y * picture.width + x) >> (16 - 8 * channel) & 255);
}

/// White stars every 40 pixels from (20, 20), a red one at (60, 60) and a clipped one at (100, 100), as a
/// sensor that favours green sees them through an olive haze.
Image tinted_sky() {
  constexpr std::array kHaze{900, 1000, 400};
  constexpr std::array kChannelGains{0.7, 1.0, 0.45};
  Image sky = random_image({240, 200, 3, SampleType::u16}, 4);
  for (int i = 0; i < sky.shape().samples(); ++i) {
    const int x = i % 240;
    const int y = i / 240 % 200;
    const int channel = i / (240 * 200);
    const int rank = x / 40 + y / 40;
    double light = 1000 + 50 * rank;
    if (x / 40 == 1 && y / 40 == 1) light /= channel == 0 ? 1 : 4;
    if (x / 40 == 2 && y / 40 == 2) light = 1e6;
    light *= kChannelGains[channel] * std::exp(-(std::pow(x % 40 - 20, 2) + std::pow(y % 40 - 20, 2)) / 5);
    const double noise = std::fmod(sky.at(x, y, channel), 41) - 20;
    set_sample(sky, x, y, channel, std::min(65535.0, kHaze[channel] + light + noise));
  }
  return sky;
}

}  // namespace

class PreviewTest : public QObject {
  Q_OBJECT

  DevicePool devices_{nullptr};

 private slots:
  void part_of_a_view_is_the_exact_result_there() {
    View view = whole(random_image({90, 70, 3, SampleType::u8}, 1));
    view.edits = {Grey{}, Morph{MorphOp::tophat, Footprint::disc, 6}};
    view.region = {60, -5, 100, 30};
    const Picture picture = Preview(devices_, {}).exact(view);
    QVERIFY(picture.region == (Rect{60, 0, 30, 25}));
    const Image expected = reference_edits(*view.image, view.edits);
    for (int i = 0; i < 30 * 25; ++i)
      QCOMPARE(green(picture, i % 30, i / 30), expected.at(60 + i % 30, i / 30));
  }

  void slow_work_gets_a_draft_and_quick_work_none() {
    Preview preview(devices_, {});
    QVERIFY(!preview.draft(whole(constant_image({100, 100, 1, SampleType::u8}, 77))));
    DevicePool one_core(nullptr, {0, 0, 1});
    View view = whole(constant_image({4000, 3000, 1, SampleType::u16}, 77 * 257));
    view.edits = {Morph{MorphOp::open, Footprint::disc, 300}};
    const Picture draft = Preview(one_core, {}).draft(view).value_or(Picture());
    QVERIFY(draft.draft && draft.reduction > 1 && draft.region == view.region);
    QCOMPARE(green(draft, draft.width - 1, draft.height - 1), 77);
  }

  void dark_sixteen_bit_data_is_not_shown_black() {
    for (const int range : {256, 4096}) {
      Image image = random_image({64, 64, 1, SampleType::u16}, 2);
      for (std::uint16_t& sample : image.samples<std::uint16_t>()) sample %= range;
      QVERIFY(is_faint(image));
      const Picture small = thumbnail(whole(std::move(image)).image, 8, devices_);
      QCOMPARE(small.width, 8);
      QVERIFY(green(small, 4, 4) > 40 && green(small, 4, 4) < 215);
    }
    QVERIFY(!is_faint(random_image({64, 64, 3, SampleType::u16}, 3)));
  }

  void a_stretched_sky_is_neutral_and_its_stars_true() {
    View view = whole(tinted_sky());
    view.stretch = true;
    const Picture picture = Preview(devices_, {}).exact(view);
    const Image saved = convert_through(stretch_curve(measure_levels(*view.image)), *view.image,
                                        depth_change(65535, SampleType::u8, false))
                            .image;
    for (int channel = 0; channel < 3; ++channel) {
      double background = 0;
      for (int x = 0; x < 240; ++x) {
        background += shade(picture, x, 0, channel) / 240.0;
        QVERIFY(std::abs(shade(picture, x, 20, channel) - saved.at(x, 20, channel)) <= 1);
      }
      QVERIFY(std::abs(background - 51) < 5);
      QVERIFY(std::abs(shade(picture, 20, 20, channel) - green(picture, 20, 20)) <= 2);
      QCOMPARE(shade(picture, 100, 100, channel), 255);
    }
    QVERIFY(shade(picture, 60, 60, 0) > green(picture, 60, 60) + 30);

    view.edits = {Grey{}};
    view.reduction = 10;
    const Picture grey = Preview(devices_, {}).exact(view);
    QCOMPARE(shade(grey, 0, 0, 0), shade(grey, 0, 0, 2));
    QVERIFY(std::abs(green(grey, 0, 0) - 51) < 5);
  }

  void photographs_and_stains_keep_their_colours() {
    const auto recoloured = [](const Image& image) {
      const ToneCurve curve = stretch_curve(measure_levels(image));
      return curve.gains != ToneCurve().gains || curve.offsets != ToneCurve().offsets;
    };
    Image stains = tinted_sky();
    QVERIFY(recoloured(stains));
    stains.metadata.separate_channels = true;
    QVERIFY(!recoloured(stains));
    for (const double exposure : {1.0, 0.05}) {
      Image sunset = tinted_sky();
      for (int i = 0; i < sunset.shape().samples(); ++i) {
        const int channel = i / (240 * 200);
        const double scene =
            30'000 * (1 + std::sin(i % 240 / 17.0) * std::cos(i / 240.0 / 23)) / (1 + channel);
        sunset.samples<std::uint16_t>()[i] = std::uint16_t(exposure * scene);
      }
      QVERIFY(!recoloured(sunset));
    }
  }

  void a_stretched_specimen_is_not_burnt_out() {
    Image cell = random_image({64, 64, 1, SampleType::u16}, 5);
    for (int i = 0; i < 64 * 64; ++i)
      cell.samples<std::uint16_t>()[i] =
          100 + cell.samples<std::uint16_t>()[i] % 9 + (i < 400 ? 3000 + 10 * i : 0);
    cell.metadata.pixel_size = PixelSize{0.1, 0.1, 0, "µm"};
    const ToneCurve curve = stretch_curve(measure_levels(cell));
    QVERIFY(curve(7000) - curve(3100) > 0.4);
  }

  void a_sum_is_not_shown_white() {
    View view = whole([] {
      Image sum = constant_image({8, 8, 1, SampleType::f32}, 1000);
      set_sample(sum, 0, 0, 0, 5000);
      sum.metadata.full_scale = 255;
      return sum;
    }());
    QCOMPARE(green(Preview(devices_, {}).exact(view), 4, 4), 51);
  }

  void linear_data_is_shown_with_the_srgb_curve() {
    Image image = constant_image({4, 4, 3, SampleType::f32}, 0.18);
    image.metadata.linear = true;
    QCOMPARE(green(Preview(devices_, {}).exact(whole(std::move(image))), 0, 0), 118);
  }

  void a_very_wide_image_is_shown_to_its_end() {
    Image image = constant_image({70'000, 3, 1, SampleType::u8}, 10);
    set_sample(image, 69'999, 1, 0, 200);
    View view = whole(std::move(image));
    view.region = {69'990, 0, 500, 500};
    QCOMPARE(green(Preview(devices_, {}).exact(view), 9, 1), 200);
  }
};

CAIRN_SUITE(PreviewTest, QCoreApplication)
#include "preview_test.moc"
