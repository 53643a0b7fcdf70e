#include "gpu/gpu_focus.hpp"

#include "core/ops/focus_pyramid.hpp"

namespace cairn::gpu {
namespace {

using focus::Access;
using focus::Scale;

/// Left free beside the planes, for the warps that feed the merge.
constexpr std::int64_t kSpareBytes = 1 << 20;
constexpr std::int64_t kLargestStage = std::int64_t{256} << 20;
constexpr std::int64_t kSmallestStage = 16 << 10;

void launch(Queue& queue, const focus::AnyStep& step, const Rect& items, const std::stop_token& stop) {
  constexpr std::int64_t kItemTraffic = 200;
  const int threads = block_threads(queue.card().limits(), FocusCall::kMaxThreads);
  queue.launch({FocusCall{step, items},
                {divide_up(items.width, threads), items.height, threads, 0, threads * kItemTraffic}},
               stop);
}

class ResidentRunner : public focus::StepRunner {
 public:
  explicit ResidentRunner(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

  bool works_in_host_memory() const override { return false; }
  Buffer allocate(std::int64_t bytes) override { return queue_->allocate(bytes); }
  void upload(const Plane& host, const Plane& target) override { queue_->upload(host, target); }
  void download(const Plane& source, const Plane& host) override { queue_->download(source, host); }
  void run(std::span<const focus::PlacedStep> steps, const std::stop_token& stop) override {
    for (const auto& [step, items] : steps) launch(*queue_, step, items, stop);
  }

 private:
  std::shared_ptr<Queue> queue_;
};

class VisitingRunner : public focus::StepRunner {
 public:
  /// Takes half of what it can get, and leaves the rest to warps.
  explicit VisitingRunner(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {
    while (!fits(2 * stage_bytes_) && stage_bytes_ > kSmallestStage) stage_bytes_ /= 2;
    stage_ = queue_->allocate(stage_bytes_);
  }

  bool works_in_host_memory() const override { return true; }

  void run(std::span<const focus::PlacedStep> steps, const std::stop_token& stop) override {
    for (const auto& [step, items] : steps) visit_card(step, items, stop);
  }

 private:
  struct Visitor {
    Plane host;
    Plane device;
    Access access;
  };

  bool fits(std::int64_t bytes) {
    try {
      return queue_->allocate(bytes) != nullptr;
    } catch (const OutOfMemory&) {
      return false;
    }
  }

  void visit_card(const focus::AnyStep& step, const Rect& items, const std::stop_token& stop) {
    focus::AnyStep staged = step;
    std::vector<Visitor> visitors;
    std::int64_t bytes = 0;
    const auto place = [&](Plane& plane, Scale scale, Access access) {
      const Rect reach = access == Access::read ? items.grown(1) : items;
      const Rect finer{2 * reach.x, 2 * reach.y, 2 * reach.width, 2 * reach.height};
      const Plane host = plane.cropped((scale == Scale::finer ? finer : reach).clipped(plane.area));
      plane = {stage_.get() + smaller(bytes, stage_bytes_), host.area.width, host.area, host.type};
      bytes +=
          divide_up<std::int64_t>(byte_count(host.area.pixels(), host.type), kVectorBytes) * kVectorBytes;
      visitors.push_back({host, plane, access});
    };
    std::visit([&](auto& one) { one.planes(place); }, staged);
    if (bytes > stage_bytes_) return visit_in_halves(step, items, stop);

    for (const Visitor& visitor : visitors) {
      if (visitor.access != Access::write) queue_->upload(visitor.host, visitor.device);
    }
    launch(*queue_, staged, items, stop);
    for (const Visitor& visitor : visitors) {
      if (visitor.access != Access::read) queue_->download(visitor.device, visitor.host);
    }
  }

  /// Long rows copy fastest, so they are cut last.
  void visit_in_halves(const focus::AnyStep& step, const Rect& items, const std::stop_token& stop) {
    constexpr int kFewestRows = 8;
    const int left = items.height > kFewestRows ? 0 : items.width / 2;
    const int top = items.height > kFewestRows ? items.height / 2 : 0;
    visit_card(step, {items.x, items.y, left > 0 ? left : items.width, top > 0 ? top : items.height}, stop);
    visit_card(step, {items.x + left, items.y + top, items.width - left, items.height - top}, stop);
  }

  std::shared_ptr<Queue> queue_;
  std::int64_t stage_bytes_ = kLargestStage;
  Buffer stage_;
};

}  // namespace

std::unique_ptr<FocusMerger> make_focus_merger(const std::shared_ptr<Queue>& queue, const FocusShape& shape) {
  try {
    const Buffer spare = queue->allocate(kSpareBytes);
    return focus::make_merger(std::make_unique<ResidentRunner>(queue), shape);
  } catch (const OutOfMemory&) {
    return focus::make_merger(std::make_unique<VisitingRunner>(queue), shape);
  }
}

}  // namespace cairn::gpu
