#pragma once

#include "core/ops/backend.hpp"
#include "core/ops/focus_merger.hpp"
#include "core/ops/focus_steps.hpp"

namespace cairn::focus {

struct PlacedStep {
  AnyStep step;
  Rect items;
};

/// What a back end gives the merge: memory, and steps run in order.
class StepRunner {
 public:
  virtual ~StepRunner() = default;

  /// If so, steps take host planes as they are, and nothing is uploaded or downloaded.
  virtual bool works_in_host_memory() const = 0;
  virtual Buffer allocate(std::int64_t bytes);
  virtual void upload(const Plane& host, const Plane& target);
  virtual void download(const Plane& source, const Plane& host);
  /// The steps' items are those of one level, or of two neighbouring ones. No step reads beyond its own item
  /// what another of them writes, so a runner may do all of them on a few rows while these are in its cache.
  virtual void run(std::span<const PlacedStep> steps, const std::stop_token& stop) = 0;
};

/// Takes all of its memory at once. Throws OutOfMemory.
std::unique_ptr<FocusMerger> make_merger(std::unique_ptr<StepRunner> runner, const FocusShape& shape);

}  // namespace cairn::focus
