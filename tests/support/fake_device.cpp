#include "tests/support/fake_device.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <mutex>
#include <set>

#include "gpu/kernels/combine_dispatch.hpp"
#include "gpu/kernels/dispatch.hpp"

namespace cairn::test {
namespace {

using namespace gpu;

constexpr std::int64_t kMemory = std::int64_t{4} << 30;
constexpr std::int64_t kGuardBytes = 4096;
constexpr std::byte kGuard{0x5C};

GpuLimits fake_limits() {
  return {1024, {1024, 1024, 64}, {2'147'483'647, 65535, 65535}, 48 << 10, 4, 6, 1, true, "1.0 (fake)"};
}

template <class Local>
struct HostLocals {
  std::vector<Local> all;

  Local& operator[](int thread) { return all[thread]; }

  /// Threads run in rising order, so the next one has not yet changed its value in this phase.
  template <class Read>
  std::uint32_t from_next_lane(int thread, const Read& read) const {
    return read(all[thread % kWarp == kWarp - 1 ? thread : thread + 1]);
  }
};

struct HostBlock {
  int x = 0;
  int y = 0;
  int threads = 0;
  Vector* shared = nullptr;

  template <class Phase>
  void each(const Phase& phase) const {
    for (int thread = 0; thread < threads; ++thread) phase(thread);
  }
  void sync() const {}
  template <class Local>
  HostLocals<Local> locals() const {
    return {std::vector<Local>(threads)};
  }
  void add(unsigned long long& counter, unsigned long long amount) const { counter += amount; }
  std::uint32_t next(std::uint32_t& counter) const { return counter++; }
};

void run_blocks(const Launch& launch, const KernelCall& any) {
  const auto run = [&]<class Kernel>(Kernel /*kernel*/, const typename Kernel::Call& call) {
    std::vector<Vector> shared(launch.shared_bytes / kVectorBytes);
    // Last block first: nothing may depend on their order.
    for (int y = launch.grid_y - 1; y >= 0; --y) {
      for (int x = launch.grid_x - 1; x >= 0; --x) {
        std::ranges::fill(shared, Vector{{0xFF00FF00, 0x0000FFFF, 0x7F000000, 0xFE000001}});
        Kernel::run(call, HostBlock{launch.first_x + x, launch.first_y + y, launch.threads, shared.data()});
      }
    }
  };
  if (const auto* stage = std::get_if<TileCall>(&any)) return dispatch_stage(*stage, run);
  dispatch(any, run);
}

int most_threads_of(const KernelCall& any) {
  const auto own_limit = [](const auto& call) { return call.kMaxThreads; };
  const auto* stage = std::get_if<TileCall>(&any);
  return stage != nullptr ? std::visit(own_limit, stage->stage) : std::visit(own_limit, any);
}

/// Work runs only when someone waits for it, so a missing wait shows as a wrong result.
class FakeStream;
struct Streams {
  std::recursive_mutex mutex;
  std::set<FakeStream*> open;
};

class FakeStream : public Stream {
 public:
  explicit FakeStream(Streams& streams) : streams_(streams) {
    const std::scoped_lock lock(streams_.mutex);
    streams_.open.insert(this);
  }
  FakeStream(const FakeStream&) = delete;
  FakeStream& operator=(const FakeStream&) = delete;
  ~FakeStream() override {
    const std::scoped_lock lock(streams_.mutex);
    streams_.open.erase(this);
  }

  void copy_to_device(const RowCopy& copy) override {
    enqueue([copy] {
      for (std::int64_t row = 0; row < copy.rows; ++row) {
        std::copy_n(copy.pinned + row * copy.row_bytes, copy.row_bytes,
                    copy.device + row * copy.device_pitch);
      }
    });
  }

  void copy_to_host(const RowCopy& copy) override {
    enqueue([copy] {
      for (std::int64_t row = 0; row < copy.rows; ++row) {
        std::copy_n(copy.device + row * copy.device_pitch, copy.row_bytes,
                    copy.pinned + row * copy.row_bytes);
      }
    });
  }

  void fill(std::byte* device, std::uint8_t value, std::int64_t bytes) override {
    enqueue([=] { std::fill_n(device, bytes, std::byte{value}); });
  }

  void launch(const Launch& launch, const KernelCall& call) override {
    const GpuLimits limits = fake_limits();
    if (launch.threads > most_threads_of(call) || launch.grid_y > limits.grid_size[1] || launch.grid_x < 1 ||
        launch.grid_y < 1 || launch.shared_bytes > limits.shared_memory_per_block) {
      throw DeviceError("The GPU could not launch blocks of " + with_commas(launch.threads) +
                        " threads: invalid configuration");
    }
    enqueue([=] { run_blocks(launch, call); });
  }

  void mark(int index) override {
    const std::scoped_lock lock(streams_.mutex);
    marks_.at(index) = done_ + waiting_.size();
  }

  void wait_for(int index) override {
    const std::scoped_lock lock(streams_.mutex);
    while (done_ < marks_.at(index)) run_next();
  }

  void drain() {
    while (!waiting_.empty()) run_next();
  }

 private:
  void enqueue(std::function<void()> work) {
    const std::scoped_lock lock(streams_.mutex);
    waiting_.push_back(std::move(work));
  }

  void run_next() {
    waiting_.front()();
    waiting_.pop_front();
    ++done_;
  }

  Streams& streams_;
  std::deque<std::function<void()>> waiting_;
  std::size_t done_ = 0;
  std::array<std::size_t, kMarks> marks_{};
};

class FakeDevice : public Device {
 public:
  DeviceInfo info() const override {
    return {"cuda:0", "Fake GPU", kMemory, kMemory - used_, 0, {}, fake_limits()};
  }

  Buffer allocate(std::int64_t bytes) override {
    if (used_ + bytes > kMemory)
      throw OutOfMemory("The GPU had too little memory to hold " + describe_bytes(bytes));
    return guarded(platform::allocate_bytes(bytes + 2 * kGuardBytes), bytes);
  }

  /// Not in huge pages, since most tests touch only a little of each slot of the ring.
  Buffer allocate_pinned(std::int64_t bytes) override {
    return guarded({new std::byte[bytes + 2 * kGuardBytes], std::default_delete<std::byte[]>()}, bytes);
  }

  std::unique_ptr<Stream> open_stream() override { return std::make_unique<FakeStream>(streams_); }

 private:
  /// The `bytes` between two guards in `block`.
  Buffer guarded(std::shared_ptr<std::byte> block, std::int64_t bytes) {
    std::byte* const start = block.get();
    std::byte* const end = start + kGuardBytes + bytes;
    std::fill_n(start, kGuardBytes, kGuard);
    std::fill_n(end, kGuardBytes, kGuard);
    used_ += bytes;
    return {start + kGuardBytes, [this, block = std::move(block), end, bytes](std::byte* /*memory*/) mutable {
              const std::scoped_lock lock(streams_.mutex);
              for (FakeStream* stream : streams_.open) stream->drain();
              const auto intact = [](std::byte* guard) {
                static const std::vector untouched(kGuardBytes, kGuard);
                return std::memcmp(guard, untouched.data(), kGuardBytes) == 0;
              };
              if (!intact(block.get()) || !intact(end)) {
                std::fputs("The fake device was written outside a buffer.\n", stderr);
                std::abort();
              }
              block.reset();
              used_ -= bytes;
            }};
  }

  Streams streams_;
  std::atomic<std::int64_t> used_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_fake_device() {
  return std::make_unique<FakeDevice>();
}

}  // namespace cairn::test
