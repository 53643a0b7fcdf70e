#include "core/runtime/self_test.hpp"

#include <array>

#include "core/cpu/cpu_developer.hpp"
#include "core/ops/combiner.hpp"
#include "core/ops/focus_merger.hpp"
#include "core/ops/host_planes.hpp"
#include "core/ops/transform.hpp"
#include "core/runtime/formula_test.hpp"
#include "core/steps/series.hpp"

namespace cairn {
namespace {

// More than one cell of the warp, and no multiple of any block or vector.
constexpr int kWidth = 141;
constexpr int kHeight = 37;
constexpr int kSpotX = 135;
constexpr int kSpotY = 30;

using Pattern = std::function<int(int x, int y, int channel)>;

Image paint(SampleType type, int channels, const Pattern& pattern, int height = kHeight) {
  Image image({kWidth, height, channels, type});
  with_sample_type(type, [&]<class T>(T) {
    T* sample = image.samples<T>().data();
    for (int channel = 0; channel < channels; ++channel) {
      for (int i = 0; i < kWidth * height; ++i)
        *sample++ = static_cast<T>(pattern(i % kWidth, i / kWidth, channel));
    }
  });
  return image;
}

void require(bool right, const std::string& what, SampleType type) {
  if (right) return;
  throw DeviceError("The self-test gave a wrong " + describe(type) + " " + what,
                    "Update the graphics driver, and undo any overclocking.");
}

void expect(const Image& image, const Pattern& pattern, const std::string& what) {
  const Image known = paint(image.type(), image.channels(), pattern, static_cast<int>(image.height()));
  require(std::equal(known.bytes(), known.bytes() + known.shape().bytes(), image.bytes()), what,
          image.type());
}

int ramp(int x, int y) {
  return (7 * x + 13 * y) % 190;
}

void test_stack(Backend& backend, SampleType type) {
  Image result({kWidth, kHeight, 1, type});
  const auto stacker = backend.start_stack(result.shape(), 3);
  for (const int offset : {0, 1, 5})
    stacker->add(paint(type, 1, [&](int x, int y, int) { return ramp(x, y) + offset; }));
  stacker->finish(StackMethod::mean, {}, result);
  expect(
      result, [](int x, int y, int) { return ramp(x, y) + 2; }, "average");
}

/// Three rows of the ramp, raised by 0, 1 and 2, and an outlier.
class RampFrames : public FrameSet {
 public:
  static constexpr int kOutlier = 60;

  explicit RampFrames(SampleType type) {
    for (const int offset : {0, 1, 2, kOutlier})
      images_.push_back(paint(
          type, 1, [&](int x, int y, int) { return ramp(x, y) + offset; }, 3));
  }

  Shape shape() const override { return images_.front().shape(); }
  int size() const override { return static_cast<int>(images_.size()); }
  std::uint64_t revision() const override { return 1; }
  void read(int frame, const Rect& area, std::byte* samples, std::int64_t /*pitch*/) const override {
    copy_samples(channel_plane(images_[frame], 0).cropped(area), {samples, area.width, area, shape().type});
  }

  /// The first three, so many times over, and the outlier once.
  Combination repeated(int times, StackMethod method) const {
    Combination combination{method, {}, bounds(shape())};
    for (int i = 0; i < 3 * times; ++i) combination.frames.push_back(i % 3);
    combination.frames.push_back(3);
    return combination;
  }

 private:
  std::vector<Image> images_;
};

void test_methods(Backend& backend, SampleType type) {
  const RampFrames frames(type);
  const auto combiner = backend.start_combiner();
  combiner->hold(frames, bounds(frames.shape()), frames.size(), {});
  const auto expect_offset = [&](int offset, const Combination& combination) {
    Image result(frames.shape());
    Combined into{&result};
    if (rejects(combination.method)) into.rejected.resize(combination.frames.size());
    combiner->combine(frames, combination, combination.area, into, {});
    const std::string name(word_for(combination.method));
    expect(
        result, [&](int x, int y, int) { return ramp(x, y) + offset; }, name + " stack");
    require(into.rejected.empty() || into.rejected.back() == combination.area.pixels(), "count of outliers",
            type);
  };
  expect_offset(RampFrames::kOutlier, frames.repeated(3, StackMethod::max));
  expect_offset(1, frames.repeated(3, StackMethod::median));
  expect_offset(1, frames.repeated(11, StackMethod::median));  // Past 32 frames, another kernel sorts.
  expect_offset(1, frames.repeated(3, StackMethod::sigma));

  Combination weighted = frames.repeated(3, StackMethod::winsor);
  weighted.weights.assign(weighted.frames.size(), 0.5F);
  expect_offset(1, weighted);

  Combination grown = frames.repeated(3, StackMethod::robust);
  grown.rejection.grow = 1;
  grown.floors.resize(1);
  expect_offset(1, grown);
}

void test_grey(Backend& backend, SampleType type) {
  // 299 × 24 + 114 × 16 is 9,000, so the grey is whole at every depth.
  constexpr std::array kTint{24, 0, 16};
  const Image colour =
      paint(type, 3, [&](int x, int y, int channel) { return ramp(x, y) + kTint.at(channel); });
  expect(
      apply_edits(backend, colour, std::array{Edit(Grey{})}),
      [](int x, int y, int) { return ramp(x, y) + 9; }, "greyscale");
}

/// The gradient of one bright pixel is the footprint around it, and takes both extremes and a subtraction.
void test_morphology(Backend& backend, SampleType type) {
  const Image spot = paint(type, 1, [](int x, int y, int) { return x == kSpotX && y == kSpotY ? 250 : 50; });
  for (const int radius : {2, 11}) {
    const auto disc = [&](int x, int y, int) {
      return (x - kSpotX) * (x - kSpotX) + (y - kSpotY) * (y - kSpotY) <= radius * radius ? 200 : 0;
    };
    const std::array edits{Edit(Morph{MorphOp::gradient, Footprint::disc, radius})};
    expect(apply_edits(backend, spot, edits), disc, "morphology result");
  }
}

void test_picture(Backend& backend, SampleType type, const std::shared_ptr<const ToneTable>& tone) {
  const Image stripes = paint(type, 1, [](int x, int y, int) { return y / 2 + x % 2 * 100; });
  std::vector<std::uint32_t> pixels(std::size_t{40} * 18);
  Canvas(backend, stripes, Canvas::Use::once).render({}, {0, 0, 80, 36}, 2, tone, pixels);
  for (std::uint32_t i = 0; i < pixels.size(); ++i) {
    require(pixels[i] == (0xFF000000U | (i / 40 + 50) * 0x010101U), "preview", type);
  }
}

void test_warp(Backend& backend, SampleType type) {
  Image result({kWidth, kHeight, 1, SampleType::f32});
  backend.warp(paint(type, 1, [](int x, int y, int) { return x + 2 * y; }), translation(1.25, 0), result, {});
  for (int i = 0; i < kWidth * kHeight; ++i) {
    const auto [y, x] = std::div(i, kWidth);
    // The spline follows a slope, except where the frame's edges bend it.
    const double error = std::abs(result.at(x, y) - (x - 1.25 + 2 * y));
    require(x == 0 ? std::isnan(error) : error < (x > 3 && x < kWidth - 2 ? 1e-3 : 0.5), "aligned frame",
            type);
  }
}

/// A calibrated mosaic is prepared and measured, and must come out as it does on the CPU.
void test_developing(Backend& backend, std::string_view filter) {
  constexpr int kRows = 12;
  const auto samples = [](SampleType type, const Pattern& pattern) {
    return hold_in_memory(std::make_shared<const Image>(paint(type, 1, pattern, kRows)), false);
  };
  Undeveloped frame{samples(SampleType::u16, [](int x, int y, int) { return 50 + ramp(x, y); }),
                    samples(SampleType::f32, [](int x, int, int) { return x % 7; }),
                    samples(SampleType::f32, [](int, int y, int) { return 1 + y % 3; }),
                    1,
                    {{kSpotX, 5, 0, 250}}};
  frame.colour = {.period = filter.size() == 4 ? 2 : 6, .ceiling = 1000};
  std::ranges::transform(filter, frame.colour.colours, [](char colour) { return colour - '0'; });
  const Preparation preparation{std::make_shared<const Undeveloped>(frame),
                                WarpPlan(frame.shape(), translation(1.25, 0.5))};
  const auto results = [&](Developer& developer) {
    std::array images{Image(frame.shape()), Image({kWidth / 2, kRows / 2, 1, SampleType::f32}),
                      Image({kWidth / 4, kRows / 4, 4, SampleType::f32})};
    developer.prepare(preparation, images[0], {});
    developer.reduce(frame, 1, 2, channel_plane(images[1], 0), {});
    developer.measure(preparation, {4, 0, planes_of(images[2])}, {});
    return images;
  };
  const auto same = [](const Image& one, const Image& other) {
    return std::equal(one.bytes(), one.bytes() + one.shape().bytes(), other.bytes());
  };
  require(std::ranges::equal(results(*backend.start_developer()), results(*cpu::make_developer(1)), same),
          "calibrated frame", SampleType::u16);
}

/// A blank frame has no detail, so all comes from the other one.
void test_focus(Backend& backend, SampleType type) {
  constexpr int kRows = 5;
  const Image sharp = paint(
      type, 1, [](int x, int y, int) { return (37 * x + 91 * y) % 190; }, kRows);
  Image blank = paint(
      type, 1, [](int, int, int) { return 200; }, kRows);
  blank.add_alpha();  // Alpha has a kernel of its own.
  const auto merger = backend.start_focus({sharp.shape(), bounds(sharp.shape())});
  merger->add(blank, {}, {});
  merger->add(sharp, {}, {});
  const Image result = merger->finish({});
  const Image depth = merger->depth_map({});
  for (int i = 0; i < kWidth * kRows; ++i) {
    const auto [y, x] = std::div(i, kWidth);
    require(std::abs(result.at(x, y) - sharp.at(x, y)) < 1e-3 && depth.at(x, y) == 1, "focus merge", type);
  }
}

}  // namespace

void self_test(Backend& backend) {
  const auto tone = tabulate({0, 255});
  for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
    test_stack(backend, type);
    test_methods(backend, type);
    test_grey(backend, type);
    test_morphology(backend, type);
    test_picture(backend, type, tone);
    test_warp(backend, type);
    test_focus(backend, type);
  }
  for (const char* filter : {"0112", "110112112110201021112110110112021201"})
    test_developing(backend, filter);
  test_formulas(backend);
}

}  // namespace cairn
