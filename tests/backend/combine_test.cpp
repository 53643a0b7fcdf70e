#include <numeric>
#include <random>

#include "core/cpu/cpu_backend.hpp"
#include "core/ops/host_planes.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/method_references.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr std::array kMethods{StackMethod::mean,  StackMethod::sum,    StackMethod::min,
                              StackMethod::max,   StackMethod::median, StackMethod::stddev,
                              StackMethod::sigma, StackMethod::winsor, StackMethod::robust};
constexpr std::array kRejecting{StackMethod::sigma, StackMethod::winsor, StackMethod::robust};

struct Frames : FrameSet {
  Shape shape() const override { return images.front().shape(); }
  int size() const override { return static_cast<int>(images.size()); }
  std::uint64_t revision() const override { return edition; }
  const Image* in_memory(int frame) const override { return frame % 2 == 0 ? &images[frame] : nullptr; }

  void read(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const override {
    ++reads;
    for (int channel = 0; channel < shape().channels; ++channel) {
      copy_samples(channel_plane(images[frame], channel).cropped(area),
                   {samples + byte_count(channel * pitch, shape().type), area.width, area, shape().type});
    }
  }

  Combination all(StackMethod method) const {
    Combination combination{method, std::vector<int>(size()), bounds(shape())};
    std::iota(combination.frames.begin(), combination.frames.end(), 0);
    NoiseFloor floor;
    std::ranges::fill(floor.spreads, shape().type == SampleType::f32 ? 0.0031F : 1.1F);
    combination.floors.assign(shape().channels, floor);
    return combination;
  }

  std::vector<Image> images;
  std::uint64_t edition = 1;
  mutable std::atomic<int> reads = 0;
};

/// Noise about a level, with outliers on both sides. Floats also miss samples.
void fill(Frames& frames, const Shape& shape, int count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<double>(random() >> 11) / static_cast<double>(1ULL << 53); };
  const double top = opaque_value(shape.type);
  const Image levels = random_image(shape, seed);
  frames.images.clear();
  for (int frame = 0; frame < count; ++frame) {
    Image image(shape);
    with_sample_type(shape.type, [&]<class T>(T) {
      for (std::int64_t i = 0; i < shape.samples(); ++i) {
        const double noise = (uniform() + uniform() + uniform() - 1.5) * top * (i % 3 == 0 ? 0.004 : 0.04);
        const double value = uniform() < 0.06 ? uniform() * top : levels.samples<T>()[i] + noise;
        image.samples<T>()[i] = static_cast<T>(std::is_integral_v<T> ? std::clamp(value, 0.0, top) : value);
      }
    });
    if (shape.type == SampleType::f32) punch_holes(image, count < 6 ? 0.3 : 0.1, random());
    frames.images.push_back(std::move(image));
  }
}

void fill_pixel(Frames& frames, SampleType type, const std::vector<double>& values) {
  frames.images.clear();
  for (const double value : values) frames.images.push_back(constant_image({1, 1, 1, type}, value));
}

struct Made {
  Image image;
  Image shares;
  Combined counts;
};

Made combine(Combiner& combiner, const Frames& frames, const Combination& combination, SampleType type,
             bool counted) {
  const Rect& area = combination.area;
  Made made{poisoned_image({area.width, area.height, frames.shape().channels, type}),
            poisoned_image({area.width, area.height, 1, SampleType::u16}),
            {}};
  made.counts.image = &made.image;
  if (counted && rejects(combination.method)) {
    made.counts.shares = &made.shares;
    made.counts.rejected.resize(combination.frames.size());
  }
  combiner.combine(frames, combination, area, made.counts, {});
  return made;
}

}  // namespace

class CombineTest : public BackendTest {
  Q_OBJECT

  /// Empty if the result is the definition's, and the CPU's bit for bit, with or without counting rejections.
  static std::string fault_in(Backend& backend, const Frames& frames, const Combination& combination,
                              SampleType type) {
    const auto combiner = backend.start_combiner();
    const Made made = combine(*combiner, frames, combination, type, true);
    const std::string name = std::string(kStackMethodNames.at(static_cast<std::size_t>(combination.method))) +
                             " of " + std::to_string(combination.frames.size()) + " × " +
                             describe(frames.shape()) + ", grown by " +
                             std::to_string(combination.rejection.grow);
    const ReferenceCombination& wanted = once_for(
        frames.images.front(), name, [&] { return reference_combination(frames.images, combination); });
    std::string fault = mismatch(made.image, wanted.values, combination.rescale.multiplier);
    fault += difference(
        made.image, combine(*make_cpu_backend(1)->start_combiner(), frames, combination, type, false).image);
    const auto missing =
        std::ranges::count_if(wanted.values, [](long double value) { return std::isnan(value); });
    const bool infinite =
        std::ranges::any_of(frames.images, [](const Image& frame) { return std::isinf(frame.at(0, 0)); });
    if (!infinite && made.counts.tally.missing != missing) fault += " wrong count of missing samples";
    if (rejects(combination.method)) {
      fault += difference(made.image, combine(*combiner, frames, combination, type, false).image);
      if (made.counts.rejected != wanted.rejected) fault += " wrong counts of rejected samples";
      std::vector<long double> shares;
      shares.reserve(wanted.rejected_frames.size());
      for (const int count : wanted.rejected_frames)
        shares.push_back(std::ceil(count * 65535.0L / std::ssize(combination.frames)));
      fault += mismatch(made.shares, shares);
    }
    return fault.empty() ? fault : fault + " in " + name;
  }

  double one_pixel(StackMethod method, SampleType type, const std::vector<double>& values,
                   double threshold = 3) {
    Frames frames;
    fill_pixel(frames, type, values);
    Combination combination = frames.all(method);
    combination.rejection = {threshold, threshold};
    return combine(*backend().start_combiner(), frames, combination, SampleType::f32, false).image.at(0, 0);
  }

 private slots:
  void known_answers() {
    for (const SampleType type : kAllTypes) {
      QCOMPARE(one_pixel(StackMethod::median, type, {10, 200, 31, 20}), 25.5);
      QCOMPARE(one_pixel(StackMethod::stddev, type, {1, 4, 7}), 3.0);
      QCOMPARE(one_pixel(StackMethod::stddev, type, {9}), 0.0);
      QCOMPARE(one_pixel(StackMethod::sigma, type, {8, 8, 8, 8, 8, 8, 8, 200}), 8.0);
      QCOMPARE(one_pixel(StackMethod::sigma, type, {7, 7, 7, 7, 7, 7, 210}), 36.0);
      // The outlier lies exactly 2.5 deviations from the median.
      QCOMPARE(one_pixel(StackMethod::sigma, type, {3, 3, 3, 3, 108}, 2.5), 24.0);
      QCOMPARE(one_pixel(StackMethod::winsor, type, {10, 11, 200}), double{221 / 3.0F});
      QCOMPARE(one_pixel(StackMethod::robust, type, {10, 11, 200}), 10.5);
    }
  }

  void every_count_of_frames_gives_the_definition() {
    std::uint64_t seed = 0;
    for (const int count : {1, 2, 3, 4, 5, 8, 9, 16, 31, 32, 33, 64, 100, 257, 1001}) {
      for (const SampleType type : kAllTypes) {
        if (++seed % 3 != 0 && count > 33 && (kSanitized || !is_first_variant())) continue;
        Frames frames;
        fill(frames, {count > 64 ? 7 : 23, count > 64 ? 5 : 7, seed % 4 == 0 ? 3 : 1, type}, count, seed);
        for (const StackMethod method : kMethods) {
          const SampleType out = type == SampleType::f32 || seed % 2 == 0 ? SampleType::f32 : SampleType::u16;
          QCOMPARE(fault_in(backend(), frames, frames.all(method), out), "");
        }
      }
    }
  }

  void any_settings_give_the_definition() {
    std::mt19937 random(7);
    const auto pick = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
    for (int round = 0; round < 45; ++round) {
      Frames frames;
      const SampleType type = kAllTypes.at(pick(0, 2));
      fill(frames, {pick(1, 40), pick(1, 14), pick(1, 3), type}, round % 5 == 0 ? pick(33, 70) : pick(3, 20),
           round);
      Combination combination =
          frames.all(round % 3 == 0 ? kMethods.at(round / 3 % 6) : kRejecting.at(pick(0, 2)));
      combination.frames.erase(combination.frames.begin() + pick(0, frames.size() - 1));
      combination.rejection = {pick(3, 40) / 10.0 + 0.013, pick(3, 40) / 10.0 + 0.013,
                               round % 2 * pick(1, 4)};
      if (round % 4 < 2) {
        const Rect& all = combination.area;
        combination.area =
            Rect{pick(0, all.width - 1), pick(0, all.height - 1), pick(1, 40), 14}.clipped(all);
      }
      for (std::size_t i = 0; round % 7 < 3 && i < combination.frames.size(); ++i)
        combination.weights.push_back(static_cast<float>(pick(1, 64)) / 64);
      const SampleType out = kAllTypes.at(pick(0, 2));
      if (type == SampleType::f32 && out != type) combination.rescale = {opaque_value(out), 1};
      QCOMPARE(fault_in(backend(), frames, combination, out), "");
    }
  }

  void constant_frames_stay_constant() {
    for (const StackMethod method : kMethods) {
      for (const double value : {0, 65535}) {
        const double wanted = method == StackMethod::stddev ? 0
                              : method == StackMethod::sum  ? 40 * value
                                                            : value;
        QCOMPARE(one_pixel(method, SampleType::u16, std::vector(40, value)), wanted);
      }
    }
  }

  void huge_and_infinite_floats_leave_no_trace() {
    const double infinity = std::numeric_limits<double>::infinity();
    for (const int copies : {1, 3}) {
      std::vector<double> values{infinity, 3e38, -infinity, NAN, 1e20};
      for (int i = 0; i < 24 * copies; ++i) values.push_back(1e-3 + i % 7 * 1e-7 + (i == 5 ? 0.5 : 0));
      Frames frames;
      fill_pixel(frames, SampleType::f32, values);
      for (const StackMethod method : kRejecting) {
        QCOMPARE(fault_in(backend(), frames, frames.all(method), SampleType::f32), "");
        QVERIFY(std::abs(one_pixel(method, SampleType::f32, values) - 1.0003e-3) < 1e-7);
      }
    }
    QCOMPARE(one_pixel(StackMethod::sigma, SampleType::f32, {infinity, infinity}), infinity);
    QCOMPARE(one_pixel(StackMethod::median, SampleType::f32, {infinity, NAN, 1, 2, NAN}), 2.0);
  }

  void more_frames_than_a_word_of_sums_or_a_block_of_memory_holds() {
    if (!has_whole_grid()) QSKIP("Not repeated, for its size");
    Frames frames;
    std::vector<double> values(70'000, 65535);
    for (std::size_t i = 0; i < values.size(); i += 9) values[i] = i % 4000 == 0 ? 7 : 65535 - i % 50;
    fill_pixel(frames, SampleType::u16, values);
    for (const StackMethod method :
         {StackMethod::mean, StackMethod::median, StackMethod::stddev, StackMethod::sigma})
      QCOMPARE(fault_in(backend(), frames, frames.all(method), SampleType::f32), "");
  }

  void tiles_do_not_show() {
    // The CPU's tiles follow its cache, and the GPU's its budget.
    Frames frames;
    fill(frames, {is_gpu() ? 70 : 300, is_gpu() ? 40 : 90, 3, SampleType::f32}, 6, 1);
    for (const int grow : {0, 2}) {
      Combination combination = frames.all(StackMethod::robust);
      combination.rejection.grow = grow;
      combination.rescale = {65535, 1};
      frames.reads = 0;
      QCOMPARE(fault_in(*backend_within(60'000), frames, combination, SampleType::u16), "");
      QVERIFY(frames.reads > 3 * frames.size());
    }
  }

  void a_part_equals_the_whole_there() {
    Frames frames;
    fill(frames, {40, 30, 1, SampleType::u16}, 12, 2);
    Combination combination = frames.all(StackMethod::sigma);
    combination.rejection = {2, 2, 3};
    const auto combiner = backend().start_combiner();
    const Made whole = combine(*combiner, frames, combination, SampleType::u16, true);
    Image image = poisoned_image(frames.shape());
    Combined into{&image, nullptr, std::vector<std::int64_t>(12)};
    for (const Rect& part : {Rect{0, 0, 13, 30}, Rect{13, 0, 27, 1}, Rect{13, 1, 27, 29}})
      combiner->combine(frames, combination, part, into, {});
    COMPARE_IMAGES(image, whole.image);
    QCOMPARE(into.rejected, whole.counts.rejected);
  }

  void held_frames_are_sent_once_until_they_change() {
    if (!is_gpu()) QSKIP("Only a GPU holds frames.");
    Frames frames;
    fill(frames, {50, 20, 3, SampleType::u8}, 9, 3);
    const auto combiner = backend().start_combiner();
    Combination combination = frames.all(StackMethod::winsor);
    QVERIFY(combiner->hold(frames, combination.area, 9, {}));
    combination.frames = {8, 1, 2, 5, 6};
    const auto fault = [&] {
      return mismatch(combine(*combiner, frames, combination, SampleType::f32, true).image,
                      reference_combination(frames.images, combination).values);
    };
    QCOMPARE(fault(), "");
    QCOMPARE(frames.reads.load(), 9);
    fill(frames, frames.shape(), 9, 4);
    ++frames.edition;
    QCOMPARE(fault(), "");
    QVERIFY(!backend_within(20'000)->start_combiner()->hold(frames, combination.area, 9, {}));
  }
};

CAIRN_SUITE(CombineTest, QCoreApplication)
#include "combine_test.moc"
