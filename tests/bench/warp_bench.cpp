// The warp beside OpenCV's, and the focus merge, on the CPU and on a GPU if there is one. Prints Markdown.

#include <cmath>
#include <cstdio>
#include <cstring>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "app/gpu_choice.hpp"
#include "core/cpu/cpu_backend.hpp"
#include "core/ops/focus_merger.hpp"
#include "core/ops/host_planes.hpp"
#include "core/ops/transform.hpp"
#include "tests/bench/measure.hpp"

namespace cairn::bench {
namespace {

void require_same(const Image& one, const Image& other) {
  if (std::memcmp(one.bytes(), other.bytes(), one.shape().bytes()) != 0)
    throw Error("The GPU and the CPU differ");
}

Transform turned(double degrees) {
  const double c = std::cos(degrees * std::numbers::pi / 180);
  const double s = std::sin(degrees * std::numbers::pi / 180);
  return translation(kWidth / 2.0 + 3.3, kHeight / 2.0 - 7.6)
      .after({{c, -s, 0, s, c, 0, 0, 0, 1}})
      .after(translation(-kWidth / 2.0, -kHeight / 2.0));
}

void print_cell(Backend* backend, const std::function<double(Backend&)>& time) {
  if (backend == nullptr) {
    std::printf(" no GPU |");
  } else {
    std::printf(" %.1f |", time(*backend));
  }
}

void warp_table(Backend& one, Backend& all, Backend* gpu) {
  std::printf(
      "| Turn | One thread, ms | OpenCV cubic, ms | OpenCV Lanczos, ms | %d threads, ms | GPU, ms |\n"
      "|--:|--:|--:|--:|--:|--:|\n",
      all.info().threads);
  Image frame = test_image(1);
  const cv::Mat source(kHeight, kWidth, CV_16UC1, frame.bytes());
  cv::Mat theirs;
  cv::setNumThreads(1);
  Image on_cpu({kWidth, kHeight, 1, SampleType::f32});
  Image on_gpu(on_cpu.shape());
  for (const double degrees : {0.3, 3.0, 45.0, 180.3}) {
    const Transform transform = turned(degrees);
    const auto time = [&](Backend& backend) {
      return median_milliseconds(
          [&] { backend.warp(frame, transform, &backend == gpu ? on_gpu : on_cpu, {}); });
    };
    std::printf("| %g° | %.1f |", degrees, time(one));
    for (const int method : {cv::INTER_CUBIC, cv::INTER_LANCZOS4}) {
      const cv::Matx23d matrix(transform.matrix.data());
      std::printf(" %.0f |", median_milliseconds(
                                 [&] { cv::warpAffine(source, theirs, matrix, source.size(), method); }));
    }
    print_cell(&all, time);
    print_cell(gpu, time);
    std::printf("\n");
    if (gpu != nullptr) require_same(on_cpu, on_gpu);
  }
}

void focus_table(Backend& all, Backend* gpu) {
  constexpr int kFrames = 8;
  const Image frame = test_image(3);
  Image on_cpu;
  Image on_gpu;
  // Each frame is another window on one image, so that they differ.
  const auto time = [&](Backend& backend) {
    return median_milliseconds([&] {
             const Shape shape{kWidth - kFrames, kHeight, 3, frame.type()};
             const auto merger = backend.start_focus({shape, bounds(shape)});
             for (int i = 0; i < kFrames; ++i) merger->add(frame, {i, 0}, {});
             (&backend == gpu ? on_gpu : on_cpu) = merger->finish({});
           }) /
           kFrames;
  };
  std::printf("\n| Focus merge, ms a frame | %d threads | GPU |\n|---|--:|--:|\n| %d RGB frames |",
              all.info().threads, kFrames);
  print_cell(&all, time);
  print_cell(gpu, time);
  std::printf("\n");
  if (gpu != nullptr) require_same(on_cpu, on_gpu);
}

}  // namespace
}  // namespace cairn::bench

int main() {
  using namespace cairn;
  try {
    const auto driver = make_gpu_driver();
    const std::vector<DeviceInfo> gpus = driver ? driver->survey().devices : std::vector<DeviceInfo>();
    const auto gpu = gpus.empty() ? nullptr : driver->open(gpus.front().id, 0);
    const auto all = make_cpu_backend();
    bench::warp_table(*make_cpu_backend(1), *all, gpu.get());
    bench::focus_table(*all, gpu.get());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
