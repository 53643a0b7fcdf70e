#include "gpu/combine_plan.hpp"

#include <algorithm>
#include <bit>

namespace cairn::gpu {
namespace {

constexpr int kWordBytes = sizeof(std::uint32_t);
/// More shared memory than this would leave too few blocks on a multiprocessor.
constexpr int kModestSharedBytes = 20 << 10;
/// Fewer columns than this would waste most of each memory access.
constexpr int kFewestSortColumns = 8;
constexpr int kMostColumns = 128;
/// Judging a word in doubles takes a slow card about as long as moving this many bytes.
constexpr std::int64_t kJudgeTraffic = 16 << 10;

/// 0 if not even one column fits in shared memory.
int shared_columns(const GpuLimits& limits, int frames) {
  const auto within = [&](int bytes) {
    return static_cast<int>(
        std::bit_floor(static_cast<unsigned>(bytes / (MergeCall::padded(frames) * kWordBytes))));
  };
  return std::min(std::clamp(within(kModestSharedBytes), kFewestSortColumns, kMostColumns),
                  within(limits.shared_memory_per_block));
}

int blocks_for(const CombineTile& tile, int pixels_in_block) {
  return static_cast<int>(divide_up<std::int64_t>(tile.pixels(), pixels_in_block));
}

std::int64_t sort_traffic(const CombineTile& tile) {
  const std::int64_t rounds = std::bit_width(static_cast<unsigned>(tile.frames));
  return tile.frames * kWordBytes * rounds + (tile.rejects() ? kJudgeTraffic : 0);
}

void plan_judging(const GpuLimits& limits, const DeviceTile& device, std::vector<PlannedCall>& calls) {
  const CombineTile& tile = device.tile;
  if (tile.frames <= SortCall::kMaxFrames) {
    const int threads = block_threads(limits, SortCall::kMaxThreads);
    const Work work{
        blocks_for(tile, threads * pixels_in_word(tile.type)), 1, threads,
        SortCall::kSortedWords * kWordBytes + (tile.method == StackMethod::sigma ? SortCall::kListBytes : 0),
        threads * sort_traffic(tile)};
    for (int channel = 0; channel < tile.channels; ++channel) {
      SortCall call{tile, device.tally, channel};
      std::ranges::copy(device.samples.subspan(channel * tile.frames, tile.frames), call.frames);
      calls.push_back({TileCall{call}, work});
    }
    return;
  }
  const int columns = shared_columns(limits, tile.frames);
  const MergeCall call{tile, device.tally, columns > 0 ? columns : kFewestSortColumns,
                       columns > 0 ? nullptr : reinterpret_cast<std::uint32_t*>(device.scratch)};
  calls.push_back(
      {TileCall{call},
       {static_cast<int>(call.blocks()), tile.channels, block_threads(limits, MergeCall::kMaxThreads),
        columns > 0 ? static_cast<int>(divide_up<std::int64_t>(call.block_words(), 4) * kVectorBytes) : 0,
        call.columns * sort_traffic(tile)}});
}

void plan_marks(const GpuLimits& limits, const DeviceTile& device, std::vector<PlannedCall>& calls) {
  const CombineTile& tile = device.tile;
  const int planes = tile.channels * tile.words();
  const int threads = block_threads(limits, MarkCall::kMaxThreads);
  calls.push_back({TileCall{MarkCall{tile}},
                   {blocks_for(tile, threads * pixels_in_fold(tile.type)), planes, threads, 0,
                    std::int64_t{threads} * (kMaskBits + 6) * kVectorBytes}});

  const auto add_bits = [&](BitsCall::Stage stage, std::uint32_t* widened, const GrowStep& step) {
    calls.push_back({TileCall{BitsCall{tile, stage, widened, step}},
                     {blocks_for(tile, threads), 1, threads, 0,
                      std::int64_t{threads} * planes * kWordBytes * (5 + 2 * (step.far - step.near))}});
  };
  std::uint32_t* widened = device.joined;
  if (widened != nullptr) add_bits(BitsCall::Stage::join, widened, {});
  for (const GrowStep& step : device.grow_steps) {
    add_bits(BitsCall::Stage::grow, nullptr, step);
    widened = step.target;
  }
  if (widened != nullptr || tile.shares != nullptr) add_bits(BitsCall::Stage::settle, widened, {});

  if (device.counts == nullptr) return;
  const int counters = block_threads(limits, CountCall::kMaxThreads);
  calls.push_back({TileCall{CountCall{tile, device.counts}},
                   {blocks_for(tile, counters * CountCall::kPixels), planes, counters,
                    counters * CountCall::kRowWords * kWordBytes,
                    std::int64_t{counters} * CountCall::kPixels * kWordBytes}});
}

}  // namespace

bool needs_marks(const Shape& frames, const Combination& combination, const Combined& into) {
  return frames.type == SampleType::f32 || !combination.weights.empty() || combination.rejection.grow > 0 ||
         (combination.method == StackMethod::robust && frames.channels > 1) || into.shares != nullptr ||
         !into.rejected.empty();
}

std::int64_t sort_scratch_bytes(const GpuLimits& limits, const Shape& frames, const Combination& combination,
                                std::int64_t pixels) {
  const int count = static_cast<int>(combination.frames.size());
  if (!has(combination.method, kSorts) || shared_columns(limits, count) > 0) return 0;
  return divide_up(pixels, kTileUnit) * kTileUnit / pixels_in_word(frames.type) * frames.channels *
         MergeCall::padded(count) * kWordBytes;
}

std::vector<PlannedCall> plan_combination(const GpuLimits& limits, const DeviceTile& device) {
  const CombineTile& tile = device.tile;
  std::vector<PlannedCall> calls;
  if (tile.method == StackMethod::median || tile.rejects()) {
    plan_judging(limits, device, calls);
    if (tile.rejected == nullptr) return calls;
    plan_marks(limits, device, calls);
  }
  const int threads = block_threads(limits, FoldCall::kMaxThreads);
  // Adding in doubles takes a slow card several times as long as the reading.
  const bool in_doubles =
      tile.type == SampleType::f32 || tile.weights != nullptr || tile.method == StackMethod::stddev;
  calls.push_back({TileCall{FoldCall{tile, device.tally}},
                   {blocks_for(tile, threads * pixels_in_fold(tile.type)), tile.channels, threads, 0,
                    std::int64_t{threads} * (tile.frames + 4) * kVectorBytes * (in_doubles ? 8 : 1)}});
  return calls;
}

}  // namespace cairn::gpu
