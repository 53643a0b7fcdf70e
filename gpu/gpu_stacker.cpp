#include "gpu/gpu_stacker.hpp"

#include <algorithm>

#include "core/ops/host_planes.hpp"

namespace cairn::gpu {
namespace {

/// A larger batch would save little traffic, and take memory from the preview and other programs.
constexpr std::int64_t kMostBatchFrames = 32;
constexpr std::int64_t kMostBatchBytes = std::int64_t{2} << 30;
static_assert(kMostBatchFrames <= StackCall::kMaxFrames);
/// Bands are whole numbers of vectors of any type.
constexpr std::int64_t kBandUnit = 256;

std::int64_t in_band_units(std::int64_t samples) {
  return divide_up(samples, kBandUnit) * kBandUnit;
}

class GpuStacker : public Stacker {
 public:
  GpuStacker(std::shared_ptr<Queue> queue, const Shape& shape, std::int64_t frames)
      : Stacker(shape), queue_(std::move(queue)), band_(in_band_units(shape.samples())) {
    frames = std::clamp<std::int64_t>(std::min(frames, kMostBatchBytes / shape.bytes()), 1, kMostBatchFrames);
    while (!try_to_allocate(frames)) {
      if (frames == 1) band_ = in_band_units(band_ / 2);
      frames = std::max<std::int64_t>(1, frames / 2);
    }
    if (banded()) {
      host_totals_.resize(shape.samples());
      host_counts_.resize(shape.samples());
    }
  }

 private:
  struct Buffers {
    Buffer batch;
    Buffer totals;
    Buffer counts;
    Buffer result;
    Buffer tally;
  };

  bool banded() const { return band_ < shape().samples(); }

  bool try_to_allocate(std::int64_t frames) {
    const std::int64_t widest = byte_count(band_, SampleType::f32);
    batch_bytes_ = std::max(widest, frames * byte_count(band_, shape().type));
    try {
      Buffers buffers;
      buffers.batch = queue_->allocate(batch_bytes_);
      buffers.totals = queue_->allocate(band_ * std::int64_t{sizeof(double)});
      buffers.counts = queue_->allocate(band_ * std::int64_t{sizeof(std::uint32_t)});
      buffers.result = queue_->allocate(widest);
      buffers.tally = queue_->allocate(sizeof(Tally<unsigned long long>));
      device_ = std::move(buffers);
      return true;
    } catch (const OutOfMemory&) {
      if (frames == 1 && band_ == kBandUnit) throw;
      return false;
    }
  }

  void add_checked(const Image& frame) override {
    const std::int64_t stride = byte_count(band_, frame.type());
    if (waiting_ > 0 && (frame.type() != waiting_type_ || (waiting_ + 1) * stride > batch_bytes_)) {
      queue_->launch(plan_stack(limits(), adding(shape().samples())));
      batch_is_added();
    }
    waiting_type_ = frame.type();
    std::byte* const slot = device_.batch.get() + waiting_++ * stride;
    for_each_band([&](std::int64_t first, std::int64_t samples) {
      queue_->upload(frame.bytes() + byte_count(first, frame.type()), slot,
                     byte_count(samples, frame.type()));
      if (!banded()) return;
      const StackCall call = adding(samples);
      queue_->launch(plan_stack(limits(), call));
      queue_->download(call.totals, &host_totals_[first], samples * std::int64_t{sizeof(double)});
      queue_->download(call.counts, &host_counts_[first], samples * std::int64_t{sizeof(std::uint32_t)});
    });
    if (banded()) batch_is_added();
  }

  Tally<std::int64_t> finish_checked(const StackFinish& finish, Image& result) override {
    Tally<unsigned long long> counted;
    queue_->zero(device_.tally.get(), sizeof counted);
    for_each_band([&](std::int64_t first, std::int64_t samples) {
      StackCall call = adding(samples);
      call.result = device_.result.get();
      call.result_type = result.type();
      call.finish = finish;
      call.tally = reinterpret_cast<Tally<unsigned long long>*>(device_.tally.get());
      queue_->launch(plan_stack(limits(), call));
      queue_->download(call.result, result.bytes() + byte_count(first, result.type()),
                       byte_count(samples, result.type()));
    });
    queue_->download(device_.tally.get(), &counted, sizeof counted);
    if (counted.missing > 0 && result.type() != SampleType::f32) hide_uncounted(all_counts(), 0, result);
    Tally<std::int64_t> tally;
    tally.add(counted);
    return tally;
  }

  const std::vector<std::uint32_t>& all_counts() {
    if (!banded()) {
      queue_->launch(plan_stack(limits(), adding(shape().samples())));
      batch_is_added();
      host_counts_.resize(shape().samples());
      queue_->download(device_.counts.get(), host_counts_.data(),
                       shape().samples() * std::int64_t{sizeof(std::uint32_t)});
    }
    return host_counts_;
  }

  /// Runs `work` on each band, with that band's totals on the device.
  void for_each_band(const std::function<void(std::int64_t first, std::int64_t samples)>& work) {
    for (std::int64_t first = 0; first < shape().samples(); first += band_) {
      const std::int64_t samples = std::min(band_, shape().samples() - first);
      if (banded() && has_totals_) {
        queue_->upload(&host_totals_[first], device_.totals.get(), samples * std::int64_t{sizeof(double)});
        queue_->upload(&host_counts_[first], device_.counts.get(),
                       samples * std::int64_t{sizeof(std::uint32_t)});
      }
      work(first, samples);
    }
  }

  /// The call that adds the waiting frames to the totals.
  StackCall adding(std::int64_t samples) const {
    StackCall call;
    call.frames = device_.batch.get();
    call.frame_stride_bytes = byte_count(band_, waiting_type_);
    call.frame_count = waiting_;
    call.frame_type = waiting_type_;
    call.samples = samples;
    call.totals = reinterpret_cast<double*>(device_.totals.get());
    call.counts = reinterpret_cast<std::uint32_t*>(device_.counts.get());
    call.carry = has_totals_;
    return call;
  }

  void batch_is_added() {
    waiting_ = 0;
    has_totals_ = true;
  }

  const GpuLimits& limits() const { return queue_->card().limits(); }

  std::shared_ptr<Queue> queue_;
  std::int64_t band_;
  std::int64_t batch_bytes_ = 0;
  Buffers device_;
  int waiting_ = 0;
  SampleType waiting_type_ = SampleType::u8;
  bool has_totals_ = false;
  std::vector<double> host_totals_;
  std::vector<std::uint32_t> host_counts_;
};

}  // namespace

std::unique_ptr<Stacker> make_stacker(std::shared_ptr<Queue> queue, const Shape& shape, std::int64_t frames) {
  return std::make_unique<GpuStacker>(std::move(queue), shape, frames);
}

}  // namespace cairn::gpu
