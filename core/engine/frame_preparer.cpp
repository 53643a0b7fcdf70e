#include "core/engine/frame_preparer.hpp"

#include "core/ops/host_planes.hpp"

namespace cairn {

FramePreparer::FramePreparer(JobLog& log, const Batch& batch) : log_(log), batch_(batch), reader_(log) {
  reader_.develop_like(batch.stacks.front().front());
}

StackPlan FramePreparer::plan(const std::vector<FrameRef>& frames) {
  return {frames, frames.front(), batch_.shape, bounds(batch_.shape)};
}

void FramePreparer::stream(const StackPlan& /*plan*/, std::span<const FrameRef> frames, Backend& /*backend*/,
                           std::int64_t spare_bytes, const Use& use) {
  reader_.stream(frames, spare_bytes, use);
}

}  // namespace cairn
