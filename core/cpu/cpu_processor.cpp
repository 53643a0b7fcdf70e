#include "core/cpu/cpu_processor.hpp"

#include <algorithm>
#include <new>

#include "core/cpu/formulas_hwy.hpp"
#include "core/cpu/morphology.hpp"
#include "core/cpu/pointwise_hwy.hpp"
#include "core/cpu/workers.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn::cpu {
namespace {

/// The rows that a task keeps coming back to should fit in a core's second-level cache.
constexpr int kCacheBytes = 512 << 10;
constexpr int kWidestRowBytes = 16 << 10;
constexpr int kNarrowestRowBytes = 1 << 10;

struct PartSize {
  int width = 0;
  int height = 0;
};

int width_keeping(int rows, SampleType type) {
  return std::clamp(kCacheBytes / rows, kNarrowestRowBytes, kWidestRowBytes) / sample_bytes(type);
}

template <class AnyStep>
PartSize part_size(const AnyStep& step) {
  return {width_keeping(1, step.target.type), 32};
}

PartSize part_size(const ColumnStep& step) {
  const int window = 2 * step.radius + 1;
  return {width_keeping(2 * window, step.target.type), divide_up(128, window) * window};
}

PartSize part_size(const GatherStep& step) {
  if (step.first.count + step.second.count <= int{kTapsAtOnce})
    return {width_keeping(1, step.target.type), 64};
  return {kNarrowestRowBytes / sample_bytes(step.target.type), 192};
}

PartSize part_size(const RenderStep& step) {
  return {std::max(1, 2048 / step.reduction), std::max(1, 64 / step.reduction)};
}

class CpuProcessor : public PlaneProcessor {
 public:
  CpuProcessor(int threads, std::int64_t budget) : workers_(threads), budget_(budget) {}

  bool works_in_host_memory() const override { return true; }

  Buffer allocate(std::int64_t bytes) override {
    if (budget_ > 0 && used_ + bytes > budget_) {
      throw OutOfMemory("This work does not fit in the memory budget of " + describe_bytes(budget_),
                        "Allow more memory, or use a smaller radius.");
    }
    const auto release = [this, bytes](std::byte* memory) {
      platform::FreeBytes()(memory);
      used_ -= bytes;
    };
    try {
      Buffer buffer(platform::allocate_bytes(bytes).release(), release);
      used_ += bytes;
      return buffer;
    } catch (const std::bad_alloc&) {
      throw OutOfMemory("The computer is out of memory", "Close other programs and try again.");
    }
  }

  void upload(const Plane& host, const Plane& target) override { copy_samples(host, target); }
  void download(const Plane& source, const Plane& host) override { copy_samples(source, host); }

  void run(const Step& any_step, const std::stop_token& stop) override {
    std::visit([&](const auto& step) { run_in_parts(step, stop); }, any_step);
  }

 private:
  template <class AnyStep>
  void run_in_parts(const AnyStep& step, const std::stop_token& stop) {
    const Rect area = step.target.area;
    const PartSize largest = part_size(step);
    const int across = divide_up(area.width, largest.width);
    const int width = largest.width;
    const int down = divide_up(area.height, largest.height);
    // Parts run along the rows first, which is the order that memory is quickest in.
    workers_.run(std::int64_t{across} * down, stop, [&](std::int64_t index) {
      const Rect part =
          Rect{area.x + static_cast<int>(index % across) * width,
               area.y + static_cast<int>(index / across) * largest.height, width, largest.height}
              .clipped(area);
      if (!part.empty()) run_part(step, part);
    });
  }

  Workers workers_;
  std::int64_t budget_;
  std::int64_t used_ = 0;
};

}  // namespace

std::unique_ptr<PlaneProcessor> make_processor(int threads, std::int64_t memory_budget) {
  return std::make_unique<CpuProcessor>(threads, memory_budget);
}

}  // namespace cairn::cpu
