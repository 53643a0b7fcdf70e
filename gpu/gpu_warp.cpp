#include "gpu/gpu_warp.hpp"

#include <algorithm>
#include <mutex>

#include "core/ops/host_planes.hpp"
#include "core/ops/warp_plan.hpp"

namespace cairn::gpu {
namespace {

Rect joined(const Rect& one, const Rect& other) {
  if (one.empty() || other.empty()) return one.empty() ? other : one;
  const int left = std::min(one.x, other.x);
  const int top = std::min(one.y, other.y);
  return {left, top, std::max(one.right(), other.right()) - left,
          std::max(one.bottom(), other.bottom()) - top};
}

struct Warp {
  Queue& queue;
  const Image& frame;
  WarpPlan plan;
  Image& result;
  const std::stop_token& stop;

  void at_once(const Rect& cells) const {
    throw_if_cancelled(stop);
    std::vector<WarpCell> table;
    table.reserve(cells.pixels());
    Rect read;
    for (int row = cells.y; row < cells.bottom(); ++row) {
      for (int column = cells.x; column < cells.right(); ++column)
        read = joined(read, plan.taps(table.emplace_back(plan.cell(column, row))));
    }
    read = read.empty() ? Rect{0, 0, 1, 1} : read.clipped(bounds(frame.shape()));
    const Rect written = plan.pixels(cells);

    // One allocation, since each costs about as much as the kernel.
    const auto room = [](std::int64_t bytes) {
      return divide_up<std::int64_t>(bytes, kVectorBytes) * kVectorBytes;
    };
    const std::int64_t table_bytes = cells.pixels() * static_cast<std::int64_t>(sizeof(WarpCell));
    const std::int64_t target_bytes = room(byte_count(written.pixels(), SampleType::f32));
    const std::int64_t source_bytes = room(byte_count(read.pixels(), frame.type()));
    const Buffer buffer =
        queue.allocate(room(table_bytes) + target_bytes + (frame.has_alpha() ? 2 : 1) * source_bytes);

    WarpCall call{warp_source(frame, 0),
                  {buffer.get() + room(table_bytes), written.width, written, SampleType::f32},
                  reinterpret_cast<const WarpCell*>(buffer.get()),
                  cells.width};
    call.source.samples = {call.target.data + target_bytes, read.width, read, frame.type()};
    queue.upload(table.data(), buffer.get(), table_bytes);
    if (frame.has_alpha()) {
      call.source.alpha = {call.source.samples.data + source_bytes, read.width, read, frame.type()};
      queue.upload(alpha_plane(frame).cropped(read), call.source.alpha);
    }
    const Work work{cells.width, cells.height, block_threads(queue.card().limits(), WarpCall::kMaxThreads), 0,
                    std::int64_t{kCellWidth} * kCellHeight * kWarpTaps * kWarpTaps * 4};
    for (int channel = 0; channel < frame.channels(); ++channel) {
      queue.upload(channel_plane(frame, channel).cropped(read), call.source.samples);
      queue.launch({call, work}, stop);
      queue.download(call.target, channel_plane(result, channel).cropped(written));
    }
  }

  void in_tiles(const Rect& cells) const {
    try {
      return at_once(cells);
    } catch (const OutOfMemory&) {
      if (cells.pixels() == 1) throw;
    }
    const Rect area = plan.pixels(cells);
    const bool across = cells.height == 1 || (cells.width > 1 && area.width > area.height);
    const Rect first{cells.x, cells.y, across ? cells.width / 2 : cells.width,
                     across ? cells.height : cells.height / 2};
    in_tiles(first);
    in_tiles(
        Rect{across ? first.right() : cells.x, across ? cells.y : first.bottom(), cells.width, cells.height}
            .clipped(cells));
  }
};

}  // namespace

void warp(Queue& queue, std::shared_mutex& turns, const Image& frame, const Transform& to_result,
          Image& result, const std::stop_token& stop) {
  const Warp work{queue, frame, WarpPlan(frame.shape(), to_result, result.shape()), result, stop};
  try {
    const std::shared_lock beside_others(turns);
    work.at_once(work.plan.cells());
  } catch (const OutOfMemory&) {
    const std::scoped_lock alone(turns);
    work.in_tiles(work.plan.cells());
  }
}

}  // namespace cairn::gpu
