#include <bit>
#include <cmath>

#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

class ImageTest : public QObject {
  Q_OBJECT

 private slots:
  void byte_counts_pass_four_gigabytes() {
    QCOMPARE((Shape{40'000, 30'000, 3, SampleType::f32}.bytes()), 14'400'000'000);
  }

  void access_as_the_wrong_type_is_refused() {
    Image image({2, 2, 1, SampleType::u16});
    QVERIFY_THROWS_EXCEPTION(std::logic_error, image.samples<std::uint8_t>());
  }

  void settling_leaves_one_nan_and_one_zero() {
    Image image({3, 1, 1, SampleType::f32});
    const auto samples = image.samples<float>();
    samples[0] = std::bit_cast<float>(0xFFC12345U);
    samples[1] = -0.0F;
    samples[2] = -1.5F;
    settle(image);
    QCOMPARE(std::bit_cast<std::uint32_t>(samples[0]), 0x7FC00000U);
    QCOMPARE(std::bit_cast<std::uint32_t>(samples[1]), 0U);
    QCOMPARE(samples[2], -1.5F);
    QVERIFY(has_missing_samples(image));
  }

  void settling_drops_only_opaque_alpha() {
    Image image = constant_image({2, 2, 3, SampleType::u16}, 7);
    image.add_alpha();
    Image translucent = image.clone();
    translucent.alpha<std::uint16_t>()[3] = 65534;
    settle(image);
    settle(translucent);
    QVERIFY(!image.has_alpha());
    QVERIFY(translucent.has_alpha());
    QVERIFY(!has_missing_samples(translucent));
  }
};

CAIRN_SUITE(ImageTest, QCoreApplication)
#include "image_test.moc"
