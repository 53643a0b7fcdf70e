#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/kernel_plan.hpp"

namespace cairn::gpu {

/// A device with a memory budget, shared by all of its queues.
class Card {
 public:
  /// A budget of 0 is no limit.
  Card(std::unique_ptr<Device> device, std::int64_t budget);

  ~Card();

  Device& device() const { return *device_; }
  const GpuLimits& limits() const { return limits_; }
  Buffer allocate(std::int64_t bytes);
  /// The buffer lasts while the result does, but no longer than the card.
  std::shared_ptr<std::byte> lend(Buffer buffer);
  /// No other card has it while anything that this one lent is alive.
  const void* identity() const { return loans_.get(); }
  /// All of its memory, or the budget.
  std::int64_t capacity() const;
  /// What is left on the device and within the budget.
  std::int64_t free_memory() const;
  DeviceInfo info() const;

  /// Makes calls to the device, and counts a refusal for want of memory.
  template <class Calls>
  auto ask(const Calls& calls) {
    try {
      return calls();
    } catch (const OutOfMemory&) {
      ++memory_refusals_;
      throw;
    }
  }

 private:
  struct Loans {
    std::mutex mutex;
    std::map<std::byte*, Buffer> buffers;
  };

  std::shared_ptr<Loans> loans_ = std::make_shared<Loans>();
  std::unique_ptr<Device> device_;
  GpuLimits limits_;
  std::int64_t budget_;
  std::atomic<std::int64_t> used_ = 0;
  std::atomic<std::int64_t> memory_refusals_ = 0;
};

/// One thread's work on a card. Transfers go through a small ring of pinned memory, so the host fills one
/// piece while another is on its way. A queue stays usable after a call has thrown.
class Queue {
 public:
  /// The most that one piece of a transfer holds.
  static constexpr std::int64_t kSlotBytes = 4 << 20;
  /// Copies with a longer pitch are refused by some cards.
  static constexpr std::int64_t kMostPitchBytes = std::int64_t{1} << 30;

  explicit Queue(Card& card);

  Card& card() const { return card_; }

  /// Filled with a pattern, so that a sample that no kernel wrote cannot pass for a result.
  Buffer allocate(std::int64_t bytes);
  void zero(std::byte* device, std::int64_t bytes) {
    card_.ask([&] { stream_->fill(device, 0, bytes); });
  }
  void launch(const PlannedCall& planned, const std::stop_token& stop = {});

  void upload(const Plane& host, const Plane& device) { send(pieces(host, device)); }
  void upload(const void* host, void* device, std::int64_t bytes) { send(pieces(host, device, bytes)); }
  /// `fill` writes each piece into pinned memory and says where it goes. Several threads call it at once.
  void upload_pieces(std::int64_t count, const std::function<RowCopy(std::int64_t, std::byte* pinned)>& fill);
  /// These wait for the work before them.
  void finish();
  void download(const Plane& device, const Plane& host) { fetch(pieces(host, device)); }
  void download(const void* device, void* host, std::int64_t bytes) { fetch(pieces(host, device, bytes)); }

 private:
  /// As much of a transfer as fits in one slot of the ring.
  struct Piece {
    RowCopy copy;
    std::byte* host = nullptr;
    std::int64_t host_pitch = 0;
  };

  static std::vector<Piece> pieces(const Plane& host, const Plane& device);
  static std::vector<Piece> pieces(const void* host, const void* device, std::int64_t bytes);
  void through_ring(std::int64_t count, const std::function<void(std::int64_t piece, int slot)>& move);
  std::byte* slot_memory(int slot) const { return ring_.get() + slot * kSlotBytes; }
  void send(const std::vector<Piece>& all);
  void fetch(const std::vector<Piece>& all);

  Card& card_;
  std::unique_ptr<Stream> stream_;
  Buffer ring_;
  int next_slot_ = 0;
  bool transfer_unfinished_ = false;
};

}  // namespace cairn::gpu
