#include "gpu/kernel_plan.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace cairn::gpu {
namespace {

static_assert(sizeof(KernelCall) + 2 * sizeof(int) <= 4096, "older cards take 4 KB of kernel arguments");

/// Longer pieces of a row would leave too few blocks on a multiprocessor.
constexpr int kLongestRowPiece = 768;
/// A group of threads reads at least a cache line of each row.
constexpr int kFewestColumns = 8;

int vectors_across(const Plane& plane) {
  return divide_up(plane.area.right() - vector_start(plane.area.x, plane.type), vector_samples(plane.type));
}

Work vector_work(const Plane& target, int threads, int planes) {
  return {divide_up(vectors_across(target), threads), target.area.height, threads, 0,
          std::int64_t{planes} * threads * kVectorBytes};
}

std::vector<PlannedCall> plan(const GpuLimits& limits, const RowStep& step) {
  RowCall call{step, plan_window(step.radius)};
  const int samples = vector_samples(step.target.type);
  const int lead = -step.radius - vector_start(-step.radius, step.target.type);
  int overlap = 0;
  for (int index = 0; index < call.window.count; ++index) {
    const WindowPlan::Pass& pass = call.window.passes[index];
    overlap += divide_up(pass.offsets[pass.count - 1] + (index + 1 == call.window.count ? lead : 0), samples);
  }
  const int room = limits.shared_memory_per_block / (2 * kVectorBytes) - overlap;
  const int pieces = divide_up(vectors_across(step.target), std::clamp(room, 1, kLongestRowPiece));
  call.outputs = divide_up(vectors_across(step.target), pieces);
  call.vectors = call.outputs + overlap;
  const int shared_bytes = 2 * call.vectors * kVectorBytes;
  return {{call,
           {divide_up(vectors_across(step.target), call.outputs), step.target.area.height,
            block_threads(limits, RowCall::kMaxThreads), shared_bytes,
            std::int64_t{shared_bytes} * 4 * call.window.count}}};
}

std::vector<PlannedCall> plan(const GpuLimits& limits, const ColumnStep& step) {
  const int threads = block_threads(limits, ColumnCall::kMaxThreads);
  const int window = 2 * step.radius + 1;
  const int rows = std::min(window, ColumnCall::kMaxRows);
  const int groups = std::min(threads / kFewestColumns,
                              static_cast<int>(std::bit_floor(static_cast<unsigned>(window / rows))));
  const int columns = threads / groups;
  return {{ColumnCall{step, groups, rows},
           {divide_up(vectors_across(step.target), columns),
            divide_up(step.target.area.height, groups * rows), threads, 2 * threads * kVectorBytes,
            std::int64_t{columns} * kVectorBytes * (window + 2 * groups * rows)}}};
}

struct SourceTap {
  int source = 0;
  Tap tap;
};

GatherCall gather_call(const GatherStep& step, std::span<const SourceTap> taps) {
  GatherCall call{{step.first.plane, step.second.plane}, step.target, {}, step.extreme, false, 0, {}, {}};
  const SampleType type = step.target.type;
  const auto phase_of = [&](Tap tap) { return tap.dx - vector_start(tap.dx, type); };
  call.interior = step.target.area.grown(kWarp * kVectorBytes);
  for (const SourceTap& one : taps) call.top_phase = std::max(call.top_phase, phase_of(one.tap));

  std::uint16_t count = 0;
  for (int phase = call.top_phase; phase >= 0; --phase) {
    for (int source = 0; source < 2; ++source) {
      const Plane& plane = call.sources[source];
      for (const SourceTap& one : taps) {
        if (one.source != source || phase_of(one.tap) != phase) continue;
        const Tap aligned{static_cast<std::int16_t>(one.tap.dx - phase), one.tap.dy};
        call.taps[count++] = {
            static_cast<std::int32_t>((aligned.dy * plane.pitch + aligned.dx) / vector_samples(type)),
            aligned};
        const Rect& area = plane.area;
        call.interior =
            call.interior.clipped({area.x - aligned.dx, area.y - aligned.dy, area.width, area.height});
      }
      call.ends[phase][source] = count;
    }
  }
  return call;
}

std::vector<PlannedCall> plan(const GpuLimits& limits, const GatherStep& step) {
  std::vector<SourceTap> taps;
  for (const Tap& tap : std::span(step.first.taps, step.first.count)) taps.push_back({0, tap});
  for (const Tap& tap : std::span(step.second.taps, step.second.count)) taps.push_back({1, tap});

  // With many taps, taller blocks share more of their rows in the cache.
  const int threads = block_threads(limits, GatherCall::kMaxThreads / (taps.size() > 100 ? 1 : 2));
  const int height = threads / kWarp * GatherCall::kRows;
  const std::size_t share = divide_up(taps.size(), divide_up<std::size_t>(taps.size(), GatherCall::kMaxTaps));

  std::vector<PlannedCall> calls;
  for (std::size_t first = 0; first < taps.size(); first += share) {
    GatherCall call = gather_call(step, std::span(taps).subspan(first, std::min(share, taps.size() - first)));
    call.accumulate = first > 0;
    calls.push_back({call,
                     {divide_up(vectors_across(step.target), GatherCall::kOutputLanes),
                      divide_up(step.target.area.height, height), threads, 0,
                      static_cast<std::int64_t>(share + 1) * height * kWarp * kVectorBytes}});
  }
  return calls;
}

std::vector<PlannedCall> plan(const GpuLimits& limits, const GreyStep& step) {
  return {{GreyCall{step}, vector_work(step.target, block_threads(limits, GreyCall::kMaxThreads), 4)}};
}

std::vector<PlannedCall> plan(const GpuLimits& limits, const DifferenceStep& step) {
  return {{DifferenceCall{step},
           vector_work(step.target, block_threads(limits, DifferenceCall::kMaxThreads), 5)}};
}

std::vector<PlannedCall> plan(const GpuLimits& limits, const RenderStep& step) {
  const int threads = block_threads(limits, RenderCall::kMaxThreads);
  const std::int64_t box = std::int64_t{step.reduction} * step.reduction;
  return {{RenderCall{step},
           {divide_up(step.target.area.width, threads), step.target.area.height, threads, 0,
            box * threads * kVectorBytes}}};
}

std::vector<PlannedCall> plan(const GpuLimits& limits, const FormulaStep& step) {
  constexpr std::int64_t kItemTraffic = 200;
  const int threads = block_threads(limits, FormulaCall::kMaxThreads);
  const Rect& area = step.target.area;
  return {{FormulaCall{step},
           {divide_up(area.width, PrepareCall::kBlockWidth),
            divide_up(area.height, threads / PrepareCall::kBlockWidth), threads, 0, threads * kItemTraffic}}};
}

}  // namespace

std::vector<PlannedCall> plan_step(const GpuLimits& limits, const Step& step) {
  return std::visit([&](const auto& one) { return plan(limits, one); }, step);
}

PlannedCall plan_stack(const GpuLimits& limits, const StackCall& call) {
  const int threads = block_threads(limits, StackCall::kMaxThreads);
  const std::int64_t blocks =
      divide_up(call.samples, std::int64_t{threads} * vector_samples(call.frame_type));
  constexpr int kTotalsInFrames = 24;  // Reading and writing the totals, at worst.
  return {call,
          {static_cast<int>(blocks), 1, threads, 0,
           std::int64_t{call.frame_count + kTotalsInFrames} * threads * kVectorBytes}};
}

}  // namespace cairn::gpu
