// The GPU kernels on resident data, beside the card's copy bandwidth and NPP. Prints Markdown.
// With --alone it leaves NPP out.

#include <cstdio>
#include <cstring>

#include "core/canvas/morphology.hpp"
#include "core/ops/host_planes.hpp"
#include "gpu/cuda/cuda_device.hpp"
#include "gpu/cuda/cuda_driver.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpu/queue.hpp"
#include "tests/bench/measure.hpp"
#include "tests/bench/npp_peer.hpp"
#include "tests/bench/runtime_check.hpp"

namespace cairn::bench {
namespace {

constexpr int kFrames = 32;
/// Runs take turns over this many copies, which together are larger than any card's cache.
constexpr int kCopies = 6;
constexpr Rect kArea{0, 0, kWidth, kHeight};
constexpr double kPlaneBytes = 2.0 * kWidth * kHeight;

/// The time of one call, from `repeats` of them queued back to back.
double gpu_milliseconds(int repeats, const std::function<void(int)>& queue_work) {
  return median_milliseconds([&] {
           for (int i = 0; i < repeats; ++i) queue_work(i);
           check_runtime(cudaDeviceSynchronize(), "finish its work");
         }) /
         repeats;
}

class Bench {
 public:
  explicit Bench(const DeviceInfo& device)
      : card_(gpu::open_cuda_device(device), 0),
        backend_(gpu::make_backend(gpu::open_cuda_device(device), 0)),
        processor_(backend_->start_processor()),
        pool_(*processor_) {
    pool_.reserve_for(kArea.grown(64), SampleType::u16);
    for (int i = 0; i < kCopies; ++i) {
      sources_.push_back(pool_.acquire(kArea, SampleType::u16));
      targets_.push_back(pool_.acquire(kArea, SampleType::u16));
      processor_->upload(channel_plane(image_, 0), sources_.back().plane);
    }
  }

  void bandwidth_table() {
    gpu::Queue queue(card_);
    const std::int64_t frame_bytes = image_.shape().bytes();
    const Buffer frames = queue.allocate(kFrames * frame_bytes);
    const double upload = gpu_milliseconds(
        kFrames, [&](int i) { queue.upload(image_.bytes(), frames.get() + i * frame_bytes, frame_bytes); });

    const std::int64_t half = kFrames / 2 * frame_bytes;
    const double copy = gpu_milliseconds(12, [&](int) {
      check_runtime(cudaMemcpyAsync(frames.get() + half, frames.get(), half, cudaMemcpyDeviceToDevice),
                    "copy");
    });
    bytes_per_millisecond_ = 2.0 * static_cast<double>(half) / copy;

    const Buffer result = queue.allocate(frame_bytes);
    const Buffer tally = queue.allocate(sizeof(Tally<unsigned long long>));
    gpu::StackCall call{frames.get(),
                        frame_bytes,
                        kFrames,
                        SampleType::u16,
                        image_.shape().samples(),
                        nullptr,
                        nullptr,
                        false,
                        result.get(),
                        SampleType::u16,
                        {true, kFrames, {}},
                        reinterpret_cast<Tally<unsigned long long>*>(tally.get())};
    const double mean =
        gpu_milliseconds(12, [&](int) { queue.launch(gpu::plan_stack(card_.limits(), call)); });
    Image averaged(image_.shape());
    queue.download(result.get(), averaged.bytes(), frame_bytes);
    require_equal(averaged, image_, "The mean of equal frames");

    const double grey = gpu_milliseconds(60, [&](int i) {
      const int first = i % 2 * 3;
      processor_->run(GreyStep{sources_[first].plane, sources_[first + 1].plane, sources_[first + 2].plane,
                               targets_[i % kCopies].plane},
                      {});
    });
    require_equal(downloaded(targets_[0].plane), image_, "The grey of equal channels");

    std::printf("| Work | ms | GB/s | Of copy bandwidth |\n|---|--:|--:|--:|\n");
    print_bandwidth("Copy of 16 frames (`cudaMemcpy`)", copy, kFrames);
    print_bandwidth("Mean of 32 frames", mean, kFrames + 1);
    print_bandwidth("RGB to grey", grey, 4);
    std::printf("| Upload of a frame through the pinned ring | %.2f | %.1f | |\n\n", upload,
                kPlaneBytes / upload / 1e6);
  }

  void morphology_table(bool with_peer) {
    std::printf(
        "| Radius | Disc, ms | NPP, ms | Times faster | Of copy bandwidth | Square, ms | Diamond, ms |\n");
    std::printf("|--:|--:|--:|--:|--:|--:|--:|\n");
    for (const int radius : kRadii) {
      const double square = erosion(Footprint::square, radius);
      const double diamond = erosion(Footprint::diamond, radius);
      const double disc = erosion(Footprint::disc, radius);
      std::printf("| %d | %.3f |", radius, disc);
      if (with_peer) {
        const double peer = peer_erosion(radius);
        std::printf(" %.3f | %.1f |", peer, peer / disc);
      } else {
        std::printf(" | |");
      }
      std::printf(" %.0f %% | %.3f | %.3f |\n", share_of_copy(disc, 2), square, diamond);
    }
  }

 private:
  double share_of_copy(double time, int planes) const {
    return 100 * planes * kPlaneBytes / time / bytes_per_millisecond_;
  }

  void print_bandwidth(const char* name, double time, int planes) const {
    std::printf("| %s | %.3f | %.0f | %.0f %% |\n", name, time, planes * kPlaneBytes / time / 1e6,
                share_of_copy(time, planes));
  }

  static void require_equal(const Image& one, const Image& other, const std::string& what) {
    if (std::memcmp(one.bytes(), other.bytes(), one.shape().bytes()) != 0) throw Error(what + " is wrong");
  }

  Image downloaded(const Plane& plane) {
    Image image(image_.shape());
    processor_->download(plane, channel_plane(image, 0));
    return image;
  }

  double erosion(Footprint footprint, int radius) {
    const Pass pass = morphology_pass(image_.shape(), MorphOp::erode, footprint, radius);
    return gpu_milliseconds(60, [&](int i) {
      Layers layers{{sources_[i % kCopies]}, {}};
      pass.run(
          {*processor_, pool_, layers, kArea, kArea, 1, false, std::span(&targets_[i % kCopies].plane, 1)});
    });
  }

  /// Also compares with Cairn's result, which the targets still hold.
  double peer_erosion(int radius) {
    const Image ours = downloaded(targets_[0].plane);
    const std::vector<std::uint8_t> mask = disc_mask(radius);
    const Buffer device_mask = card_.allocate(std::ssize(mask));
    check_runtime(cudaMemcpy(device_mask.get(), mask.data(), mask.size(), cudaMemcpyHostToDevice),
                  "receive a mask");
    check_runtime(cudaMemset(targets_[0].plane.data, 0, targets_[0].plane.pitch_bytes() * kHeight),
                  "clear a plane");
    const double time = gpu_milliseconds(radius <= 5 ? 60 : 1, [&](int i) {
      npp_erode(sources_[i % kCopies].plane, targets_[i % kCopies].plane, device_mask.get(), radius);
    });
    require_equal(downloaded(targets_[0].plane), ours, "Compared with NPP's, the erosion");
    return time;
  }

  const Image image_ = test_image(1);
  gpu::Card card_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<PlaneProcessor> processor_;
  PlanePool pool_;
  std::vector<HeldPlane> sources_;
  std::vector<HeldPlane> targets_;
  double bytes_per_millisecond_ = 0;
};

void run(bool alone) {
  const GpuSurvey gpus = gpu::make_cuda_driver()->survey();
  if (gpus.devices.empty()) {
    std::printf("The GPU benchmark was skipped. %s.\n", gpus.reason.c_str());
    return;
  }
  const DeviceInfo& device = gpus.devices.front();
  const std::string peer = alone ? "" : npp_version();
  std::printf("%s, driver %s; %s; %s\n\n", device.name.c_str(),
              device.gpu.value_or(GpuLimits()).driver.c_str(), gpu::describe_cuda_build().c_str(),
              peer.empty() ? "without NPP" : peer.c_str());
  Bench bench(device);
  bench.bandwidth_table();
  bench.morphology_table(!peer.empty());
}

}  // namespace
}  // namespace cairn::bench

int main(int argc, char** argv) {
  try {
    cairn::bench::run(argc > 1 && std::strcmp(argv[1], "--alone") == 0);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
