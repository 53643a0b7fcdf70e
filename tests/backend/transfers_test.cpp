#include <future>

#include "core/ops/host_planes.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

/// What a GPU's queues promise when calls fail, and when threads share the card.
class TransfersTest : public BackendTest {
  Q_OBJECT

  /// Sends each channel to the device before it fetches the first.
  static Image round_trip(PlaneProcessor& processor, const Image& image, const Buffer& memory) {
    const auto on_device = [&](int channel) {
      return Plane{memory.get() + channel * image.shape().plane_bytes(), image.width(), bounds(image.shape()),
                   image.type()};
    };
    Image back = poisoned_image(image.shape());
    for (int channel = 0; channel < image.channels(); ++channel)
      processor.upload(channel_plane(image, channel), on_device(channel));
    for (int channel = 0; channel < image.channels(); ++channel)
      processor.download(on_device(channel), channel_plane(back, channel));
    return back;
  }

 private slots:
  void a_failed_transfer_does_not_spoil_later_ones() {
    const Shape shape{40, 30, 5, SampleType::u16};
    const auto processor = backend().start_processor();
    const Buffer memory = processor->allocate(shape.bytes());
    const Buffer other = processor->allocate(shape.bytes());
    GpuFaults& faults = *setup().faults;
    const std::int64_t before = faults.calls;
    round_trip(*processor, random_image(shape, 0), memory);
    const std::int64_t calls = faults.calls - before;
    for (std::int64_t call = 1; call <= calls; ++call) {
      faults.failing_call = faults.calls + call;
      QVERIFY_THROWS_EXCEPTION(OutOfMemory, round_trip(*processor, random_image(shape, 0), memory));
      const Image image = random_image(shape, call);
      COMPARE_IMAGES_IN(round_trip(*processor, image, other), image, "call " + std::to_string(call));
    }
  }

  void a_refused_call_leaves_no_error_behind() {
    const std::array frames{random_image({40, 30, 1, SampleType::u8}, 1)};
    setup().faults->forced_threads = 6144;
    QVERIFY_THROWS_EXCEPTION(DeviceError, stacked(backend(), frames, StackMethod::mean, SampleType::u8));
    setup().faults->forced_threads = 0;
    QVERIFY_THROWS_EXCEPTION(OutOfMemory, backend().start_processor()->allocate(std::int64_t{1} << 42));
    COMPARE_IMAGES(stacked(backend(), frames, StackMethod::mean, SampleType::u8), frames[0]);
  }

  void threads_may_transfer_at_once() {
    // Each plane takes more than one piece of the ring.
    const Shape shape{1500, 1500, 2, SampleType::u16};
    std::array<std::future<std::string>, 3> faults;
    for (std::size_t seed = 0; seed < faults.size(); ++seed) {
      faults[seed] = std::async(std::launch::async, [&, seed] {
        const Image image = random_image(shape, seed);
        const auto processor = backend().start_processor();
        return difference(round_trip(*processor, image, processor->allocate(shape.bytes())), image);
      });
    }
    for (std::future<std::string>& fault : faults) QCOMPARE(fault.get(), "");
  }
};

CAIRN_SUITE(TransfersTest, QCoreApplication)
#include "transfers_test.moc"
