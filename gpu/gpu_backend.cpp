#include "gpu/gpu_backend.hpp"

#include <mutex>

#include "gpu/gpu_combiner.hpp"
#include "gpu/gpu_developer.hpp"
#include "gpu/gpu_focus.hpp"
#include "gpu/gpu_stacker.hpp"
#include "gpu/queue.hpp"

namespace cairn::gpu {
namespace {

class GpuProcessor : public PlaneProcessor {
 public:
  explicit GpuProcessor(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

  bool works_in_host_memory() const override { return false; }
  Buffer allocate(std::int64_t bytes) override { return queue_->allocate(bytes); }
  void upload(const Plane& host, const Plane& target) override { queue_->upload(host, target); }
  void download(const Plane& source, const Plane& host) override { queue_->download(source, host); }

  void run(const Step& step, const std::stop_token& stop) override {
    for (const PlannedCall& call : plan_step(queue_->card().limits(), step)) queue_->launch(call, stop);
  }

 private:
  std::shared_ptr<Queue> queue_;
};

class GpuBackend : public Backend {
 public:
  GpuBackend(std::unique_ptr<Device> device, std::int64_t budget) : card_(std::move(device), budget) {}

  DeviceInfo info() const override { return card_.info(); }

  std::unique_ptr<Combiner> start_combiner() override { return make_combiner(idle_queue()); }

  std::unique_ptr<Stacker> start_stack(const Shape& shape, std::int64_t frames) override {
    return make_stacker(idle_queue(), shape, frames);
  }

  std::unique_ptr<PlaneProcessor> start_processor() override {
    return std::make_unique<GpuProcessor>(idle_queue());
  }

  std::unique_ptr<Developer> start_developer() override { return make_developer(idle_queue()); }

  std::unique_ptr<FocusMerger> start_focus(const FocusShape& shape) override {
    return make_focus_merger(idle_queue(), shape);
  }

 private:
  /// Pinning memory is slow, so queues are kept for the next piece of work.
  std::shared_ptr<Queue> idle_queue() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(std::make_unique<Queue>(card_));
    Queue* const queue = idle_.back().release();
    idle_.pop_back();
    return {queue, [this](Queue* finished) {
              std::unique_ptr<Queue> owned(finished);
              const std::scoped_lock returning(mutex_);
              idle_.push_back(std::move(owned));
            }};
  }

  Card card_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Queue>> idle_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::unique_ptr<Device> device, std::int64_t memory_budget) {
  return std::make_unique<GpuBackend>(std::move(device), memory_budget);
}

}  // namespace cairn::gpu
