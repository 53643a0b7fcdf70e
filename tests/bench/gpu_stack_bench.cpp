// The stack methods on frames that are resident on the GPU, beside the card's copy bandwidth. Prints
// Markdown. gpu_stack_torch.py times torch on the same work.

#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

#include "core/ops/sorted_samples.hpp"
#include "gpu/combine_plan.hpp"
#include "gpu/cuda/cuda_device.hpp"
#include "gpu/cuda/cuda_driver.hpp"
#include "gpu/queue.hpp"
#include "tests/bench/measure.hpp"
#include "tests/bench/runtime_check.hpp"

namespace cairn::bench {
namespace {

constexpr std::int64_t kPixels = std::int64_t{kWidth} * kHeight;
/// Each frame is a window on one run of noise, this many samples after the last.
constexpr std::int64_t kShift = 1009;
constexpr int kRepeats = 5;

double gpu_milliseconds(const std::function<void()>& queue_work) {
  return median_milliseconds([&] {
           for (int i = 0; i < kRepeats; ++i) queue_work();
           check_runtime(cudaDeviceSynchronize(), "finish its work");
         }) /
         kRepeats;
}

/// Normal noise about a quarter of full scale; one sample in a thousand is a bright outlier.
Image noise(SampleType type) {
  Image image({kPixels + 1000 * kShift, 1, 1, type});
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0.25F, type == SampleType::u8 ? 0.02F : 0.002F);
  with_sample_type(type, [&]<class T>(T) {
    for (T& sample : image.samples<T>())
      sample = static_cast<T>(opaque_value(type) * (random() % 1000 == 0 ? 0.9F : normal(random)));
  });
  return image;
}

/// At most 32 × 24 MP of samples, on the device.
class Stack {
 public:
  Stack(gpu::Queue& queue, const Image& pool, int frames)
      : queue_(queue),
        pool_(pool),
        frames_(frames),
        shape_{kWidth, std::min(kHeight, 32 * kHeight / frames) / 8 * 8, 1, pool.type()},
        memory_(queue.allocate(frames * shape_.bytes())),
        table_(queue.allocate(frames * std::int64_t{sizeof(void*)})) {
    for (int frame = 0; frame < frames; ++frame) {
      std::byte* const place = memory_.get() + frame * shape_.bytes();
      queue.upload(pool.bytes() + byte_count(frame * kShift, pool.type()), place, shape_.bytes());
      samples_.push_back(place);
    }
    queue.upload(static_cast<const void*>(samples_.data()), table_.get(),
                 frames * std::int64_t{sizeof(void*)});
  }

  double samples() const { return static_cast<double>(shape_.samples()) * frames_; }
  double bytes_moved(StackMethod method) const {
    return static_cast<double>(shape_.bytes() * frames_ + result_shape(method).bytes());
  }

  double copy_bytes_per_millisecond() const {
    const std::int64_t half = frames_ / 2 * shape_.bytes();
    return 2.0 * static_cast<double>(half) / gpu_milliseconds([&] {
             check_runtime(
                 cudaMemcpyAsync(memory_.get() + half, memory_.get(), half, cudaMemcpyDeviceToDevice),
                 "copy");
           });
  }

  /// `counted` adds each frame's rejected share, as jobs do.
  double milliseconds(StackMethod method, bool counted) {
    const Rect area{0, 0, kWidth, static_cast<int>(shape_.height)};
    Combination combination{method, std::vector<int>(frames_), area};
    Image result(result_shape(method));
    const Combined into{&result, nullptr, std::vector<std::int64_t>(counted ? frames_ : 0)};
    const TileLayout layout(shape_, combination, into, area.pixels(),
                            gpu::needs_marks(shape_, combination, into));
    const Buffer block = queue_.allocate(layout.bytes());
    const Buffer counts = queue_.allocate((frames_ + 3) * std::int64_t{sizeof(unsigned long long)});
    const Buffer floors = queue_.allocate(sizeof(NoiseFloor));
    std::ranges::fill(floor_.spreads,
                      opaque_value(shape_.type) * (shape_.type == SampleType::u8 ? 0.02 : 0.002));
    queue_.upload(&floor_, floors.get(), sizeof floor_);

    auto* const counters = reinterpret_cast<unsigned long long*>(counts.get());
    gpu::DeviceTile device{layout.tile(block.get(), area, area),
                           samples_,
                           nullptr,
                           {},
                           nullptr,
                           reinterpret_cast<gpu::DeviceTally*>(counters),
                           counted ? counters + 3 : nullptr};
    device.tile.samples = reinterpret_cast<const std::byte* const*>(table_.get());
    device.tile.floors = reinterpret_cast<const NoiseFloor*>(floors.get());
    const auto calls = gpu::plan_combination(queue_.card().limits(), device);
    const double time = gpu_milliseconds([&] {
      for (const gpu::PlannedCall& call : calls) queue_.launch(call);
    });
    queue_.download(device.tile.result, result.bytes(), result.shape().bytes());
    for (std::int64_t pixel = 0; pixel < shape_.pixels(); pixel += shape_.pixels() / 997) {
      const double wanted = on_host(method, pixel);
      const double allowed = shape_.type == SampleType::f32 ? 1e-6 * wanted : 0.5;
      if (std::abs(result.at(pixel % kWidth, pixel / kWidth) - wanted) > allowed)
        throw Error("A result is wrong");
    }
    return time;
  }

 private:
  Shape result_shape(StackMethod method) const {
    return {shape_.width, shape_.height, 1, method == StackMethod::sum ? SampleType::f32 : shape_.type};
  }

  double on_host(StackMethod method, std::int64_t pixel) const {
    std::vector<float> values(frames_);
    for (int frame = 0; frame < frames_; ++frame)
      values[frame] = static_cast<float>(pool_.at(pixel + frame * kShift, 0));
    std::ranges::sort(values);
    Window<SortedSamples> window{{values.data()}, 0, frames_};
    window.add_up(values[frames_ / 2]);
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    switch (method) {
      case StackMethod::mean: return sum / frames_;
      case StackMethod::sum: return sum;
      case StackMethod::min: return values.front();
      case StackMethod::max: return values.back();
      case StackMethod::median: return twice_median(window.sorted, 0, frames_) / 2;
      case StackMethod::stddev: return standard_deviation(window.moments, frames_).total;
      default: break;
    }
    const Verdict verdict = judge(static_cast<StackMethod>(method), window, {}, &floor_);
    return verdict.total / (verdict.end - verdict.first);
  }

  gpu::Queue& queue_;
  const Image& pool_;
  int frames_;
  Shape shape_;
  Buffer memory_;
  Buffer table_;
  std::vector<const std::byte*> samples_;
  NoiseFloor floor_;
};

constexpr std::array kCompared{StackMethod::mean, StackMethod::median, StackMethod::sigma,
                               StackMethod::winsor, StackMethod::robust};

void run(const DeviceInfo& device) {
  gpu::Card card(gpu::open_cuda_device(device), 0);
  gpu::Queue queue(card);
  const Image words = noise(SampleType::u16);
  const double bandwidth = Stack(queue, words, 32).copy_bytes_per_millisecond();
  std::printf("%s; copy bandwidth %.0f GB/s\n\n", device.name.c_str(), bandwidth / 1e6);

  std::printf(
      "| 32 × 24 MP, 16-bit | ms | Of copy bandwidth | With rejected shares, ms |\n|---|--:|--:|--:|\n");
  std::array<double, kStackMethodNames.size()> per_sample{};
  {
    Stack stack(queue, words, 32);
    for (std::size_t i = 0; i <= static_cast<std::size_t>(StackMethod::robust); ++i) {
      const auto method = static_cast<StackMethod>(i);
      const double time = stack.milliseconds(method, false);
      per_sample.at(i) = time / stack.samples();
      std::printf("| %s | %.3f | %.0f %% |", std::string(kStackMethodNames.at(i)).c_str(), time,
                  100 * stack.bytes_moved(method) / time / bandwidth);
      if (rejects(method)) std::printf(" %.3f", stack.milliseconds(method, true));
      std::printf(" |\n");
    }
  }

  std::printf("\n| Time for a sample, over the above | mean | median | sigma | winsor | robust |\n");
  std::printf("|---|--:|--:|--:|--:|--:|\n");
  const auto compare = [&](const Image& pool, int frames) {
    Stack stack(queue, pool, frames);
    std::printf("| %d frames, %s |", frames, describe(pool.type()).c_str());
    for (const StackMethod method : kCompared) {
      std::printf(" %.1f |", stack.milliseconds(method, false) / stack.samples() /
                                 per_sample.at(static_cast<std::size_t>(method)));
    }
    std::printf("\n");
  };
  compare(noise(SampleType::u8), 32);
  compare(noise(SampleType::f32), 32);
  for (const int frames : {5, 100, 300, 1000}) compare(words, frames);
}

}  // namespace
}  // namespace cairn::bench

int main() {
  try {
    const cairn::GpuSurvey gpus = cairn::gpu::make_cuda_driver()->survey();
    if (gpus.devices.empty()) {
      std::printf("The GPU benchmark was skipped. %s.\n", gpus.reason.c_str());
    } else {
      cairn::bench::run(gpus.devices.front());
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
