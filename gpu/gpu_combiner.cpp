#include "gpu/gpu_combiner.hpp"

#include <algorithm>

#include "gpu/combine_plan.hpp"
#include "gpu/device_preparer.hpp"

namespace cairn::gpu {
namespace {

/// Larger tiles would save nothing, and take memory from the preview and other programs.
constexpr std::int64_t kMostTileBytes = std::int64_t{512} << 20;
/// Preparing takes many launches for each frame and tile, and reads a margin around it.
constexpr std::int64_t kMostPreparedTileBytes = std::int64_t{4} << 30;
/// Frames are held only if this much of the card's free memory is enough; the rest is for results and
/// preview.
constexpr double kHeldShare = 0.7;

/// Frames over one area in device memory: each frame's channels in turn, `pitch` samples apart.
struct DeviceFrames {
  Buffer memory;
  Shape shape;
  Rect area;
  std::int64_t pitch = 0;

  std::byte* plane(std::int64_t slot, int channel) const {
    return memory.get() + byte_count((slot * shape.channels + channel) * pitch, shape.type);
  }
};

std::int64_t in_units(std::int64_t pixels) {
  return divide_up(pixels, kTileUnit) * kTileUnit;
}

int widest_row(const Shape& shape) {
  return static_cast<int>(Queue::kSlotBytes / byte_count(shape.channels, shape.type));
}

class GpuCombiner : public Combiner {
 public:
  explicit GpuCombiner(std::shared_ptr<Queue> queue) : queue_(std::move(queue)), preparer_(*queue_) {}

  bool hold(const FrameSet& frames, const Rect& area, int capacity, const std::stop_token& stop) override {
    if (!holds(frames, area) || frames.size() > capacity_) {
      release();
      const Shape shape = frames.shape();
      const std::int64_t plane_bytes = byte_count(in_units(area.pixels()), shape.type);
      capacity_ = std::max(capacity, frames.size());
      const std::int64_t bytes = plane_bytes * shape.channels * capacity_;
      if (plane_bytes > Queue::kMostPitchBytes || area.width > widest_row(shape) ||
          static_cast<double>(bytes) > kHeldShare * static_cast<double>(queue_->card().free_memory())) {
        return false;
      }
      try {
        held_ = {queue_->allocate(bytes), shape, area, in_units(area.pixels())};
      } catch (const OutOfMemory&) {
        return false;
      }
      revision_ = frames.revision();
    }
    std::vector<int> fresh;
    for (int frame = held_count_; frame < frames.size(); ++frame) fresh.push_back(frame);
    try {
      send(frames, fresh, held_count_, held_, stop);
    } catch (const OutOfMemory&) {
      release();
      return false;
    }
    preparer_.release();
    held_count_ = frames.size();
    return true;
  }

  void combine(const FrameSet& frames, const Combination& combination, const Rect& part, Combined& into,
               const std::stop_token& stop) override {
    check_combination(frames, combination, part, into);
    const Job job{frames, combination, into, stop};
    if (holds(frames, combination.area) && held_count_ == frames.size() && part == combination.area) {
      if (try_to_reserve(job, part.pixels())) return run_tile(job, held_, combination.frames, part);
      release();
    }

    const Shape shape = frames.shape();
    const auto count = std::ssize(combination.frames);
    const int margin = margin_of(combination);
    const std::int64_t pixel_bytes = byte_count(count * shape.channels, shape.type);
    std::vector<Rect> tiles;
    DeviceFrames band{nullptr, shape, {}, 0};
    std::vector<const Preparation*> prepared;
    for (const int frame : combination.frames) {
      if (frames.preparation(frame) != nullptr) prepared.push_back(frames.preparation(frame));
    }
    // Preparing needs room of its own, for stored samples and for the steps between.
    const std::int64_t most_pixels =
        prepared.empty()
            ? kMostTileBytes / pixel_bytes
            : std::min(kMostPreparedTileBytes, (work_bytes_ + queue_->card().free_memory()) / 2) /
                  (pixel_bytes + job.layout(kTileUnit).bytes() / kTileUnit);
    for (std::int64_t pixels =
             std::min({most_pixels, part.grown(margin).pixels(), Queue::kMostPitchBytes / 8});
         ; pixels /= 2) {
      const int widest = std::min(widest_row(shape), 2 * widest_piece(prepared, pixels));
      tiles = cut_into_tiles(part, pixels, margin, widest, frames.reads_upward());
      std::int64_t largest = 0;
      for (const Rect& tile : tiles)
        largest = std::max(largest, tile.grown(margin).clipped(combination.area).pixels());
      band.pitch = in_units(largest);
      try {
        reserve(job, largest);
        band.memory = queue_->allocate(band.pitch * pixel_bytes);
        break;
      } catch (const OutOfMemory&) {
        if (pixels <= kTileUnit && !held_.memory) throw;
        release();
      }
    }

    std::vector<int> slots(count);
    for (int slot = 0; slot < count; ++slot) slots[slot] = slot;
    std::int64_t done = 0;
    for (const Rect& tile : tiles) {
      band.area = tile.grown(margin).clipped(combination.area);
      send(frames, combination.frames, 0, band, stop);
      run_tile(job, band, slots, tile);
      done += tile.pixels();
      if (into.progress) into.progress(static_cast<double>(done) / static_cast<double>(part.pixels()));
    }
    preparer_.release();
  }

 private:
  struct Job {
    const FrameSet& frames;
    const Combination& combination;
    Combined& into;
    const std::stop_token& stop;

    TileLayout layout(std::int64_t pixels) const {
      return {frames.shape(), combination, into, pixels, needs_marks(frames.shape(), combination, into)};
    }
  };

  bool holds(const FrameSet& frames, const Rect& area) const {
    return held_.memory && revision_ == frames.revision() && held_.area == area;
  }

  void release() {
    held_ = {};
    held_count_ = 0;
    preparer_.release();
    work_.reset();
    work_bytes_ = 0;
  }

  std::int64_t scratch_bytes(const Job& job, std::int64_t pixels) const {
    return sort_scratch_bytes(queue_->card().limits(), job.frames.shape(), job.combination, pixels);
  }

  /// The working memory is kept, since a slider asks for the same again and again.
  void reserve(const Job& job, std::int64_t pixels) {
    const std::int64_t count = std::ssize(job.combination.frames);
    const std::int64_t channels = job.frames.shape().channels;
    const std::int64_t parcel =
        count * (8 * channels + 12) + channels * std::int64_t{sizeof(NoiseFloor)} + 8 * kVectorBytes;
    const std::int64_t bytes = job.layout(pixels).bytes() + scratch_bytes(job, pixels) + parcel;
    if (bytes <= work_bytes_) return;
    work_.reset();
    work_bytes_ = 0;
    work_ = queue_->allocate(bytes);
    work_bytes_ = bytes;
  }

  bool try_to_reserve(const Job& job, std::int64_t pixels) {
    try {
      reserve(job, pixels);
      return true;
    } catch (const OutOfMemory&) {
      return false;
    }
  }

  /// Frames that need no preparing on the card are read straight into the pinned ring.
  void send(const FrameSet& frames, std::span<const int> which, std::int64_t first_slot,
            const DeviceFrames& target, const std::stop_token& stop) {
    const Rect& area = target.area;
    const SampleType type = target.shape.type;
    std::vector<DevicePreparer::Order> orders;
    std::vector<std::int64_t> read;
    for (std::int64_t i = 0; i < std::ssize(which); ++i) {
      const Preparation* preparation = frames.preparation(which[i]);
      if (preparation == nullptr || !DevicePreparer::can_prepare(*preparation)) {
        read.push_back(i);
        continue;
      }
      orders.emplace_back(preparation, Planes{{target.plane(first_slot + i, 0), area.width, area, type},
                                              target.pitch,
                                              target.shape.channels});
    }
    preparer_.prepare(orders, stop);
    if (read.empty()) return;

    const int rows = widest_row(target.shape) / area.width;
    const std::int64_t pieces = divide_up(area.height, rows);
    queue_->upload_pieces(std::ssize(read) * pieces, [&](std::int64_t index, std::byte* pinned) {
      throw_if_cancelled(stop);
      const std::int64_t place = read[index / pieces];
      const auto top = static_cast<int>(index % pieces) * rows;
      const Rect piece = Rect{area.x, area.y + top, area.width, rows}.clipped(area);
      frames.read(which[place], piece, pinned, piece.pixels());
      return RowCopy{target.plane(first_slot + place, 0) + byte_count(std::int64_t{top} * area.width, type),
                     byte_count(target.pitch, type), pinned, byte_count(piece.pixels(), type),
                     target.shape.channels};
    });
  }

  void run_tile(const Job& job, const DeviceFrames& source, const std::vector<int>& slots, const Rect& own) {
    const Combination& combination = job.combination;
    const TileLayout layout = job.layout(source.area.pixels());
    std::vector<const std::byte*> samples;
    for (int channel = 0; channel < source.shape.channels; ++channel) {
      for (const int slot : slots) samples.push_back(source.plane(slot, channel));
    }
    // The tally's three counts, then one for each frame.
    constexpr std::size_t kTallyCounts = sizeof(DeviceTally) / sizeof(unsigned long long);
    std::vector<unsigned long long> counts(kTallyCounts + job.into.rejected.size());

    std::byte* const scratch = work_.get() + layout.bytes();
    std::byte* const tables = scratch + scratch_bytes(job, source.area.pixels());
    Parcel parcel;
    auto* const device_counts = reinterpret_cast<unsigned long long*>(tables + parcel.add(counts));
    DeviceTile device{layout.tile(work_.get(), source.area, own),
                      samples,
                      layout.joined(work_.get()),
                      layout.grow_steps(work_.get()),
                      scratch,
                      reinterpret_cast<DeviceTally*>(device_counts),
                      job.into.rejected.empty() ? nullptr : device_counts + kTallyCounts};
    CombineTile& tile = device.tile;
    tile.samples = reinterpret_cast<const std::byte* const*>(tables + parcel.add(samples));
    tile.floors = reinterpret_cast<const NoiseFloor*>(tables + parcel.add(combination.floors));
    if (is_weighted(combination))
      tile.weights = reinterpret_cast<const float*>(tables + parcel.add(combination.weights));
    queue_->upload(parcel.bytes().data(), tables, std::ssize(parcel.bytes()));
    if (tile.absent != nullptr) queue_->zero(reinterpret_cast<std::byte*>(tile.absent), tile.pixels());

    for (const PlannedCall& call : plan_combination(queue_->card().limits(), device))
      queue_->launch(call, job.stop);

    queue_->download(device_counts, counts.data(), std::ssize(std::as_bytes(std::span(counts))));
    const DeviceTally tally{counts[0], counts[1], counts[2]};
    fetch(job, tile, source.area, own, tally.missing > 0);
    job.into.tally.add(tally);
    for (std::size_t i = 0; i < job.into.rejected.size(); ++i)
      job.into.rejected[i] += static_cast<std::int64_t>(counts[kTallyCounts + i]);
  }

  void fetch(const Job& job, const CombineTile& tile, const Rect& read, const Rect& own, bool any_missing) {
    const Rect& area = job.combination.area;
    Image& image = *job.into.image;
    const auto own_part = [&](void* plane, SampleType type) {
      return Plane{static_cast<std::byte*>(plane), read.width, read, type}.cropped(own);
    };
    for (int channel = 0; channel < tile.channels; ++channel) {
      queue_->download(own_part(tile.result + byte_count(channel * tile.pitch, image.type()), image.type()),
                       result_plane(image, channel, area).cropped(own));
    }
    if (tile.shares != nullptr) {
      queue_->download(own_part(tile.shares, SampleType::u16),
                       result_plane(*job.into.shares, 0, area).cropped(own));
    }
    if (!any_missing || tile.absent == nullptr) return;
    const platform::Bytes flags = platform::allocate_bytes(own.pixels());
    const Plane absent{flags.get(), own.width, own, SampleType::u8};
    queue_->download(own_part(tile.absent, SampleType::u8), absent);
    image.add_alpha();
    hide_absent(absent, area, image);
  }

  std::shared_ptr<Queue> queue_;
  DevicePreparer preparer_;
  DeviceFrames held_;
  std::uint64_t revision_ = 0;
  int held_count_ = 0;
  int capacity_ = 0;
  Buffer work_;
  std::int64_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Combiner> make_combiner(std::shared_ptr<Queue> queue) {
  return std::make_unique<GpuCombiner>(std::move(queue));
}

}  // namespace cairn::gpu
