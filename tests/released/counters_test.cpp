#include "core/platform/counters.hpp"

#include "core/engine/job.hpp"
#include "core/io/stored_frame.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr int kFrames = 5;
constexpr Shape kShape{200, 150, 3, SampleType::u16};

/// How far a counter has grown since this was made.
class Growth {
 public:
  explicit Growth(const std::atomic<std::int64_t>& counter) : counter_(counter), start_(counter) {}
  std::int64_t operator()() const { return counter_ - start_; }

 private:
  const std::atomic<std::int64_t>& counter_;
  std::int64_t start_;
};

struct Work {
  Growth decodes{platform::counters().decodes};
  Growth read_in_place{platform::counters().bytes_read_in_place};
  Growth uploaded{platform::counters().bytes_uploaded};
  Growth downloaded{platform::counters().bytes_downloaded};
};

}  // namespace

/// No frame is read or sent twice.
class CountersTest : public QObject {
  Q_OBJECT
  ScratchFolder folder;

  Recipe batch(const char* extension, StackMethod method) const {
    Recipe recipe;
    recipe.method = method;
    for (int frame = 0; frame < kFrames; ++frame)
      recipe.inputs.push_back({folder / (std::to_string(frame) + extension)});
    return recipe;
  }
  void save(const Recipe& recipe, DevicePool& devices, const char* device) const {
    Report report;
    save_stack(recipe, {.path = folder / "result.tif", .save = {.overwrite = true}}, {devices, {device}},
               report);
  }
  static void add_methods() {
    QTest::addColumn<StackMethod>("method");
    QTest::newRow("mean") << StackMethod::mean;
    QTest::newRow("median") << StackMethod::median;
  }

 private slots:
  void initTestCase() {
    int seed = 0;
    for (const char* extension : {".png", ".tif"}) {
      for (const Input& input : batch(extension, StackMethod::mean).inputs)
        save_image(input.path, random_image(kShape, ++seed));
    }
  }

  void reading_is_counted_by_its_kind() {
    const Work work;
    const auto reader = open_image(folder / "0.tif");
    QCOMPARE(work.decodes(), 0);
    Image image = reader->read(0, {}, {});
    QCOMPARE(work.decodes(), 1);
    QCOMPARE(work.read_in_place(), 0);
    const io::StoredFrame stored = io::StoredFrame::locate(*reader, 0).value();
    stored.read(stored.open(), {1, 2, 10, 4}, image.bytes(), 40);
    QCOMPARE(work.decodes(), 1);
    QCOMPARE(work.read_in_place(), 10 * 4 * 3 * 2);
  }

  void copies_are_counted_by_their_direction() {
    DevicePool devices(test_gpu_driver());
    const auto processor = devices.select({"cuda"}, {}).start_processor();
    std::vector<std::byte> samples(1200);
    const Buffer memory = processor->allocate(1200);
    // The rows' padding is not copied.
    const Plane host{samples.data(), 30, {0, 0, 25, 20}, SampleType::u16};
    const Plane device{memory.get(), 30, host.area, host.type};
    const Work work;
    processor->upload(host, device);
    processor->download(device.cropped({0, 0, 10, 3}), host.cropped({0, 0, 10, 3}));
    QCOMPARE(work.uploaded(), 1000);
    QCOMPARE(work.downloaded(), 60);
  }

  void a_plain_stack_decodes_each_frame_once_data() { add_methods(); }
  void a_plain_stack_decodes_each_frame_once() {
    QFETCH(StackMethod, method);
    DevicePool devices(nullptr);
    const Work work;
    save(batch(".png", method), devices, "cpu");
    QCOMPARE(work.decodes(), kFrames);
    QCOMPARE(work.read_in_place() + work.uploaded() + work.downloaded(), 0);
  }

  void uncompressed_frames_are_read_once_data() { add_methods(); }
  void uncompressed_frames_are_read_once() {
    QFETCH(StackMethod, method);
    DevicePool devices(nullptr);
    const Work work;
    save(batch(".tif", method), devices, "cpu");
    QCOMPARE(work.decodes() * kShape.bytes() + work.read_in_place(), kFrames * kShape.bytes());
  }

  void each_frame_is_uploaded_once_data() { add_methods(); }
  void each_frame_is_uploaded_once() {
    QFETCH(StackMethod, method);
    DevicePool devices(test_gpu_driver());
    // The self-test makes copies of its own.
    devices.select({"cuda"}, {});
    const Work work;
    save(batch(".png", method), devices, "cuda");
    QCOMPARE(work.decodes(), kFrames);
    // Whole frames: tables and tallies add a little.
    QCOMPARE(work.uploaded() / kShape.bytes(), kFrames);
    QCOMPARE(work.downloaded() / kShape.bytes(), 1);
  }
};

CAIRN_SUITE(CountersTest, QCoreApplication)
#include "counters_test.moc"
