#include "gpu/device_samples.hpp"

#include "core/ops/host_planes.hpp"
#include "core/ops/warp_plan.hpp"

namespace cairn::gpu {
namespace {

/// Samples stay only while this share of the card is left for tiles, results and the preview.
constexpr double kSpareShare = 0.4;

std::int64_t bytes_over(const StoredSamples& samples, const Rect& area) {
  const std::int64_t bytes = byte_count(area.pixels() * samples.shape().channels, samples.shape().type);
  return divide_up<std::int64_t>(bytes, kVectorBytes) * kVectorBytes;
}

}  // namespace

std::byte* Workspace::take(Queue& queue, std::int64_t bytes) {
  if (bytes <= bytes_) return memory_.get();
  memory_.reset();
  bytes_ = 0;
  // Frames need about the same, but seldom exactly.
  const std::int64_t roomy = bytes + bytes / 8;
  memory_ = queue.allocate(roomy);
  bytes_ = roomy;
  return memory_.get();
}

void DeviceSamples::send(const std::vector<Transfer>& transfers, const std::stop_token& stop) {
  std::vector<Transfer> pieces;
  for (const auto& [samples, device] : transfers) {
    const Rect& area = device.area();
    const std::int64_t pixels = Queue::kSlotBytes / byte_count(device.channels, device.first.type);
    const auto width = static_cast<int>(std::min<std::int64_t>(area.width, pixels));
    const auto rows = static_cast<int>(width == area.width ? pixels / width : 1);
    for (int y = area.y; y < area.bottom(); y += rows) {
      for (int x = area.x; x < area.right(); x += width)
        pieces.emplace_back(samples, device.cropped(Rect{x, y, width, rows}.clipped(area)));
    }
  }
  queue_.upload_pieces(std::ssize(pieces), [&](std::int64_t index, std::byte* pinned) {
    throw_if_cancelled(stop);
    const auto& [samples, device] = pieces[index];
    const SampleType type = device.first.type;
    samples->read(Planes::packed(pinned, device.area(), device.channels, type));
    return RowCopy{device.first.data, byte_count(device.step, type), pinned,
                   byte_count(device.area().pixels(), type), device.channels};
  });
}

Planes DeviceSamples::resident(const StoredSamples& samples, const std::stop_token& stop) {
  if (!samples.lasting()) return {};
  const Shape& shape = samples.shape();
  Card& card = queue_.card();
  StoredSamples::DeviceCopy& copy = samples.on_device;
  const std::scoped_lock lock(copy.mutex);
  if (copy.device != card.identity()) {
    copy.memory.reset();
    const auto spare = static_cast<std::int64_t>(kSpareShare * static_cast<double>(card.capacity()));
    try {
      if (shape.plane_bytes() <= Queue::kMostPitchBytes && shape.bytes() <= card.free_memory() - spare) {
        Buffer memory = queue_.allocate(shape.bytes());
        send({{&samples, Planes::packed(memory.get(), bounds(shape), shape.channels, shape.type)}}, stop);
        // Other queues will read them too.
        queue_.finish();
        copy.memory = card.lend(std::move(memory));
      }
    } catch (const OutOfMemory&) {
      copy.memory.reset();
    }
    copy.device = card.identity();
  }
  return Planes::packed(copy.memory.get(), bounds(shape), shape.channels, shape.type);
}

Planes DeviceSamples::fetch(const StoredSamples& samples, const Rect& area, Workspace& room,
                            const std::stop_token& stop) {
  if (const Planes all = resident(samples, stop)) return all;
  if (const auto sent = ahead_.find(&samples); sent != ahead_.end() && sent->second.area().contains(area))
    return sent->second;
  const Planes part =
      room.over(queue_, samples.worth_reading(area), samples.shape().channels, samples.shape().type);
  send({{&samples, part}}, stop);
  return part;
}

void DeviceSamples::send_ahead(const std::vector<Part>& parts, const std::stop_token& stop) {
  ahead_.clear();
  std::map<const StoredSamples*, Rect> wanted;
  for (const auto& [samples, area] : parts) {
    if (!area.empty() && !resident(*samples, stop))
      wanted[samples] = joined(wanted[samples], samples->worth_reading(area));
  }
  std::int64_t bytes = 0;
  for (const auto& [samples, area] : wanted) bytes += bytes_over(*samples, area);
  std::byte* next = nullptr;
  if (bytes == 0 ||
      bytes > std::min(Queue::kMostPitchBytes, ahead_room_.bytes() + queue_.card().free_memory() / 2))
    return;
  try {
    next = ahead_room_.take(queue_, bytes);
  } catch (const OutOfMemory&) {
    return;
  }
  std::vector<Transfer> transfers;
  for (const auto& [samples, area] : wanted) {
    transfers.emplace_back(samples,
                           Planes::packed(next, area, samples->shape().channels, samples->shape().type));
    next += bytes_over(*samples, area);
  }
  send(transfers, stop);
  ahead_.insert(transfers.begin(), transfers.end());
}

void DeviceSamples::release() {
  ahead_.clear();
  ahead_room_ = {};
}

}  // namespace cairn::gpu
