#include "gpu/queue.hpp"

#include <algorithm>
#include <future>
#include <stdexcept>
#include <utility>

#include "core/platform/counters.hpp"

namespace cairn::gpu {
namespace {

static_assert(Queue::kSlotBytes >= byte_count(kMaxSide, SampleType::f32), "a slot holds the longest row");
/// As a float it is −1.4e23, which no sum can hide.
constexpr std::uint8_t kPoison = 0xE5;

GpuLimits limits_of(const DeviceInfo& info) {
  if (!info.gpu) throw std::logic_error("a GPU came without its limits");
  return *info.gpu;
}

}  // namespace

Card::Card(std::unique_ptr<Device> device, std::int64_t budget)
    : device_(std::move(device)), limits_(limits_of(device_->info())), budget_(budget) {}

Buffer Card::allocate(std::int64_t bytes) {
  const std::int64_t used = used_ += bytes;
  try {
    if (budget_ > 0 && used > budget_) {
      throw OutOfMemory("This work does not fit in the GPU memory budget of " + describe_bytes(budget_),
                        "Allow more GPU memory.");
    }
    Buffer buffer = ask([&] { return device_->allocate(bytes); });
    const auto release = [this, bytes, free_memory = buffer.get_deleter()](std::byte* memory) {
      free_memory(memory);
      used_ -= bytes;
    };
    return {buffer.release(), release};
  } catch (...) {
    used_ -= bytes;
    throw;
  }
}

Card::~Card() {
  const std::scoped_lock lock(loans_->mutex);
  loans_->buffers.clear();
}

std::shared_ptr<std::byte> Card::lend(Buffer buffer) {
  std::shared_ptr<std::byte> lent(buffer.get(), [loans = loans_](std::byte* memory) {
    const std::scoped_lock lock(loans->mutex);
    loans->buffers.erase(memory);
  });
  const std::scoped_lock lock(loans_->mutex);
  loans_->buffers.emplace(lent.get(), std::move(buffer));
  return lent;
}

std::int64_t Card::capacity() const {
  const std::int64_t total = device_->info().total_memory;
  return budget_ > 0 ? std::min(total, budget_) : total;
}

std::int64_t Card::free_memory() const {
  const std::int64_t free = device_->info().free_memory;
  return budget_ > 0 ? std::min<std::int64_t>(free, budget_ - used_) : free;
}

DeviceInfo Card::info() const {
  DeviceInfo info = device_->info();
  info.memory_refusals = memory_refusals_;
  return info;
}

Queue::Queue(Card& card)
    : card_(card),
      stream_(card.ask([&] { return card.device().open_stream(); })),
      ring_(card.ask([&] { return card.device().allocate_pinned(Stream::kMarks * kSlotBytes); })) {}

Buffer Queue::allocate(std::int64_t bytes) {
  Buffer buffer = card_.allocate(bytes);
  card_.ask([&] { stream_->fill(buffer.get(), kPoison, bytes); });
  return buffer;
}

void Queue::launch(const PlannedCall& planned, const std::stop_token& stop) {
  for (const Launch& launch : plan_launches(card_.limits(), planned.work)) {
    throw_if_cancelled(stop);
    card_.ask([&] { stream_->launch(launch, planned.call); });
  }
}

std::vector<Queue::Piece> Queue::pieces(const Plane& host, const Plane& device) {
  if (!(host.area == device.area) || host.type != device.type)
    throw std::logic_error("a copy's planes differ");
  std::vector<Piece> all;
  const std::int64_t rows = kSlotBytes / host.row_bytes();
  for (std::int64_t row = 0; row < host.area.height; row += rows) {
    all.push_back({{device.data + row * device.pitch_bytes(), device.pitch_bytes(), nullptr, host.row_bytes(),
                    std::min(rows, host.area.height - row)},
                   host.data + row * host.pitch_bytes(),
                   host.pitch_bytes()});
  }
  return all;
}

std::vector<Queue::Piece> Queue::pieces(const void* host, const void* device, std::int64_t bytes) {
  const auto writable = [](const void* memory) { return static_cast<std::byte*>(const_cast<void*>(memory)); };
  std::vector<Piece> all;
  for (std::int64_t first = 0; first < bytes; first += kSlotBytes) {
    const std::int64_t size = std::min(kSlotBytes, bytes - first);
    all.push_back({{writable(device) + first, size, nullptr, size, 1}, writable(host) + first, size});
  }
  return all;
}

void Queue::finish() {
  card_.ask([&] {
    stream_->mark(0);
    stream_->wait_for(0);
  });
}

void Queue::through_ring(std::int64_t count, const std::function<void(std::int64_t piece, int slot)>& move) {
  // A transfer that failed may have left a copy under way, with no mark behind it to guard its slot.
  if (std::exchange(transfer_unfinished_, true)) finish();
  const int first_slot = std::exchange(next_slot_, (next_slot_ + 1) % Stream::kMarks);
  const auto take_turns = [&](std::int64_t first) {
    const int slot = static_cast<int>((first_slot + first) % Stream::kMarks);
    for (std::int64_t piece = first; piece < count; piece += Stream::kMarks)
      card_.ask([&] { move(piece, slot); });
  };
  // One core copies into pinned memory several times slower than the bus takes it, so each slot gets a
  // thread.
  std::vector<std::future<void>> helpers;
  for (std::int64_t first = 1; first < std::min<std::int64_t>(Stream::kMarks, count); ++first) {
    helpers.push_back(std::async(take_turns, first));
  }
  take_turns(0);
  for (std::future<void>& helper : helpers) helper.get();
  transfer_unfinished_ = false;
}

void Queue::upload_pieces(std::int64_t count,
                          const std::function<RowCopy(std::int64_t, std::byte* pinned)>& fill) {
  through_ring(count, [&](std::int64_t piece, int slot) {
    stream_->wait_for(slot);
    const RowCopy copy = fill(piece, slot_memory(slot));
    stream_->copy_to_device(copy);
    platform::add_to(platform::counters().bytes_uploaded, copy.rows * copy.row_bytes);
    stream_->mark(slot);
  });
}

void Queue::send(const std::vector<Piece>& all) {
  upload_pieces(std::ssize(all), [&](std::int64_t index, std::byte* pinned) {
    const Piece& piece = all[index];
    RowCopy copy = piece.copy;
    copy.pinned = pinned;
    for (std::int64_t row = 0; row < copy.rows; ++row) {
      std::copy_n(piece.host + row * piece.host_pitch, copy.row_bytes, copy.pinned + row * copy.row_bytes);
    }
    return copy;
  });
}

void Queue::fetch(const std::vector<Piece>& all) {
  through_ring(std::ssize(all), [&](std::int64_t index, int slot) {
    const Piece& piece = all[index];
    RowCopy copy = piece.copy;
    copy.pinned = slot_memory(slot);
    stream_->copy_to_host(copy);
    platform::add_to(platform::counters().bytes_downloaded, copy.rows * copy.row_bytes);
    stream_->mark(slot);
    stream_->wait_for(slot);
    for (std::int64_t row = 0; row < copy.rows; ++row) {
      std::copy_n(copy.pinned + row * copy.row_bytes, copy.row_bytes, piece.host + row * piece.host_pitch);
    }
  });
}

}  // namespace cairn::gpu
