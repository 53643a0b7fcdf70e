// The CPU back end beside OpenCV. Prints Markdown. With --alone it leaves OpenCV out.

#include <sys/resource.h>

#include <cstdio>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "core/canvas/canvas.hpp"
#include "core/canvas/morphology.hpp"
#include "core/cpu/cpu_backend.hpp"
#include "tests/bench/measure.hpp"

namespace cairn::bench {
namespace {

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

cv::Mat as_matrix(Image& image) {
  return {kHeight, kWidth, CV_16UC1, image.bytes()};
}

/// Runs first, while the process's peak memory is still its own.
void mean_table(Backend& all, Image& image, bool alone) {
  std::printf("| Mean of frames in memory | ms a frame | Peak memory, MB |\n|---|--:|--:|\n");
  Image result(image.shape());
  for (const int frames : {8, 32, 320}) {
    const double time = milliseconds([&] {
      const auto stacker = all.start_stack(image.shape(), frames);
      for (int i = 0; i < frames; ++i) stacker->add(image);
      stacker->finish(StackMethod::mean, {}, result);
    });
    if (std::memcmp(result.bytes(), image.bytes(), image.shape().bytes()) != 0)
      throw Error("The mean is wrong");
    std::printf("| Cairn, %d frames | %.1f | %.0f |\n", frames, time / frames, peak_megabytes());
  }
  if (!alone) {
    const double time = milliseconds([&] {
      cv::Mat totals = cv::Mat::zeros(kHeight, kWidth, CV_64FC1);
      for (int i = 0; i < 32; ++i) cv::accumulate(as_matrix(image), totals);
      totals.convertTo(as_matrix(result), CV_16UC1, 1.0 / 32);
    });
    std::printf("| `cv::accumulate` in doubles, 32 frames | %.1f | %.0f |\n", time / 32, peak_megabytes());
  }
  std::printf("\n");
}

void morphology_table(Backend& all, Image& image, bool alone) {
  const auto one = make_cpu_backend(1);
  Canvas on_one(*one, image, Canvas::Use::resident);
  Canvas on_all(all, image, Canvas::Use::resident);
  Image ours(image.shape());
  Image theirs(image.shape());
  cv::setNumThreads(1);

  std::printf(
      "| Radius | Disc, ms | OpenCV, ms | Times faster | Disc on %d threads, ms | Square, ms | Diamond, ms "
      "|\n",
      all.info().threads);
  std::printf("|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const int radius : kRadii) {
    const auto erosion = [&](Canvas& canvas, Footprint footprint) {
      return median_milliseconds([&] {
        canvas.apply(
            {std::make_shared<const Pass>(morphology_pass(image.shape(), MorphOp::erode, footprint, radius))},
            ours);
      });
    };
    const double square = erosion(on_one, Footprint::square);
    const double diamond = erosion(on_one, Footprint::diamond);
    const double threaded = erosion(on_all, Footprint::disc);
    const double disc = erosion(on_one, Footprint::disc);
    std::printf("| %d | %.1f |", radius, disc);
    if (alone) {
      std::printf(" | |");
    } else {
      std::vector<std::uint8_t> mask = disc_mask(radius);
      const cv::Mat kernel(2 * radius + 1, 2 * radius + 1, CV_8UC1, mask.data());
      const double peer =
          median_milliseconds([&] { cv::erode(as_matrix(image), as_matrix(theirs), kernel); });
      if (std::memcmp(ours.bytes(), theirs.bytes(), image.shape().bytes()) != 0)
        throw Error("The erosion differs from OpenCV's");
      std::printf(" %.1f | %.1f |", peer, peer / disc);
    }
    std::printf(" %.1f | %.1f | %.1f |\n", threaded, square, diamond);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace cairn::bench

int main(int argc, char** argv) {
  try {
    const bool alone = argc > 1 && std::strcmp(argv[1], "--alone") == 0;
    const auto all = cairn::make_cpu_backend();
    const cairn::DeviceInfo cpu = all->info();
    std::printf("%s, %d threads, %s; OpenCV %s\n\n", cpu.name.c_str(), cpu.threads, cpu.simd.c_str(),
                CV_VERSION);
    cairn::Image image = cairn::bench::test_image(1);
    cairn::bench::mean_table(*all, image, alone);
    cairn::bench::morphology_table(*all, image, alone);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
