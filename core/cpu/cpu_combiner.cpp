#include "core/cpu/cpu_combiner.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/cpu/fold_hwy.hpp"
#include "core/cpu/judge_hwy.hpp"
#include "core/cpu/workers.hpp"
#include "core/ops/combine_plan.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn::cpu {
namespace {

/// A tile should stay in a core's second-level cache, but each frame's piece must be worth a system call.
constexpr std::int64_t kTileBytes = 768 << 10;
constexpr std::int64_t kSmallestRead = 24 << 10;
/// A larger tile would be slow to cancel.
constexpr std::int64_t kLargestTileBytes = 32 << 20;
/// All threads' tiles may always take this much.
constexpr std::int64_t kAllowance = 32 << 20;

/// What all threads of one combination share.
struct Job {
  const FrameSet& frames;
  const Combination& combination;
  Combined& into;
  TileLayout layout;
  SortPlan sort_plan;
  std::mutex mutex = {};
};

/// One thread's memory, and its way through a tile.
class TileWorker {
 public:
  explicit TileWorker(Job& job)
      : job_(job),
        shape_(job.frames.shape()),
        count_(std::ssize(job.combination.frames)),
        // Planes a whole number of pages apart would all fall into the same few cache sets.
        sample_pitch_(job.layout.pitch() | kTileUnit),
        samples_(platform::allocate_bytes(byte_count(count_ * shape_.channels * sample_pitch_, shape_.type))),
        block_(platform::allocate_bytes(job.layout.bytes())),
        rows_(platform::allocate_bytes(count_ * kSortRowBytes)),
        table_(count_ * shape_.channels),
        rejected_(job.into.rejected.size()) {}

  void run(const Rect& own) {
    const Combination& combination = job_.combination;
    const Rect read = own.grown(margin_of(combination)).clipped(combination.area);
    gather(read);
    CombineTile tile = job_.layout.tile(block_.get(), read, own);
    tile.samples = table_.data();
    tile.weights = is_weighted(combination) ? combination.weights.data() : nullptr;
    tile.floors = combination.floors.empty() ? nullptr : combination.floors.data();
    if (tile.absent != nullptr) std::fill_n(tile.absent, tile.pixels(), 0);

    Tally<std::int64_t> tally;
    for (int channel = 0; has(combination.method, kSorts) && channel < tile.channels; ++channel) {
      tally.add(judge_channel(tile, channel, job_.sort_plan, rows_.get()));
      if (tile.rejects()) mark_channel(tile, channel);
    }
    if (tile.rejects()) widen_and_count(tile);
    for (int channel = 0; tile.method != StackMethod::median && channel < tile.channels; ++channel)
      tally.add(fold_channel(tile, channel));
    deliver(tile, read, own, tally.missing > 0);
    tally_.add(tally);
  }

  void report() {
    const std::scoped_lock lock(job_.mutex);
    job_.into.tally.add(tally_);
    for (std::size_t i = 0; i < rejected_.size(); ++i) job_.into.rejected[i] += rejected_[i];
  }

 private:
  void gather(const Rect& read) {
    const bool unbroken = read.width == shape_.width || read.height == 1;
    const std::int64_t start = byte_count(read.y * shape_.width + read.x, shape_.type);
    for (std::int64_t index = 0; index < count_; ++index) {
      const int frame = job_.combination.frames[index];
      const Image* image = unbroken ? job_.frames.in_memory(frame) : nullptr;
      std::byte* const room =
          samples_.get() + byte_count(index * shape_.channels * sample_pitch_, shape_.type);
      if (image == nullptr) job_.frames.read(frame, read, room, sample_pitch_);
      for (int channel = 0; channel < shape_.channels; ++channel) {
        table_[channel * count_ + index] = image != nullptr
                                               ? image->bytes(channel) + start
                                               : room + byte_count(channel * sample_pitch_, shape_.type);
      }
    }
  }

  void widen_and_count(const CombineTile& tile) {
    std::uint32_t* widened = job_.layout.joined(block_.get());
    for (int word = 0; widened != nullptr && word < tile.words(); ++word) {
      for (std::int64_t i = 0; i < tile.pixels(); ++i)
        widened[tile.plane(0, word) + i] = rejected_in_any_channel(tile, word, i);
    }
    for (const GrowStep& step : job_.layout.grow_steps(block_.get())) {
      grow_marks(tile, step);
      widened = step.target;
    }
    for (int channel = 0; widened != nullptr && channel < tile.channels; ++channel) {
      for (std::int64_t i = 0; i < tile.pixels(); ++i) settle_rejection(tile, widened, channel, i);
    }
    for (std::int64_t i = 0; tile.shares != nullptr && i < tile.pixels(); ++i)
      tile.shares[i] = rejected_share(tile, i);
    if (!rejected_.empty()) count_marks(tile, rejected_);
  }

  void deliver(const CombineTile& tile, const Rect& read, const Rect& own, bool any_missing) {
    const Rect& area = job_.combination.area;
    Image& image = *job_.into.image;
    const auto own_part = [&](void* plane, SampleType type) {
      return Plane{static_cast<std::byte*>(plane), read.width, read, type}.cropped(own);
    };
    for (int channel = 0; channel < tile.channels; ++channel) {
      copy_samples(own_part(tile.result + byte_count(channel * tile.pitch, image.type()), image.type()),
                   result_plane(image, channel, area).cropped(own));
    }
    if (tile.shares != nullptr)
      copy_samples(own_part(tile.shares, SampleType::u16),
                   result_plane(*job_.into.shares, 0, area).cropped(own));
    if (!any_missing || tile.absent == nullptr) return;
    const std::scoped_lock lock(job_.mutex);
    image.add_alpha();
    hide_absent(own_part(tile.absent, SampleType::u8), area, image);
  }

  Job& job_;
  Shape shape_;
  std::int64_t count_;
  std::int64_t sample_pitch_;
  platform::Bytes samples_;
  platform::Bytes block_;
  platform::Bytes rows_;
  std::vector<const std::byte*> table_;
  std::vector<std::int64_t> rejected_;
  Tally<std::int64_t> tally_;
};

class CpuCombiner : public Combiner {
 public:
  CpuCombiner(int threads, std::int64_t budget) : threads_(threads), budget_(budget), workers_(threads) {}

  void combine(const FrameSet& frames, const Combination& combination, const Rect& part, Combined& into,
               const std::stop_token& stop) override {
    check_combination(frames, combination, part, into);
    const Shape shape = frames.shape();
    const int count = static_cast<int>(combination.frames.size());
    const int margin = margin_of(combination);
    const std::int64_t pixel_bytes =
        byte_count(std::int64_t{count} * shape.channels, shape.type) +
        TileLayout(shape, combination, into, kTileUnit, true).bytes() / kTileUnit;
    const std::int64_t room = budget_ > 0 ? std::max(kAllowance, budget_ / 8) : threads_ * kLargestTileBytes;
    const std::int64_t wanted = std::max({kTileBytes / pixel_bytes, kSmallestRead / sample_bytes(shape.type),
                                          std::int64_t{14} * margin * (part.width + 2 * margin)});
    const std::int64_t pixels = std::min(wanted, std::min(room / threads_, kLargestTileBytes) / pixel_bytes);
    const std::vector<Rect> tiles = cut_into_tiles(part, pixels, margin, kMaxSide, frames.reads_upward());

    std::int64_t largest = 0;
    for (const Rect& tile : tiles)
      largest = std::max(largest, tile.grown(margin).clipped(combination.area).pixels());
    Job job{frames, combination, into, TileLayout(shape, combination, into, largest, true),
            SortPlan(has(combination.method, kSorts) ? count : 0)};
    const std::int64_t threads = std::clamp<std::int64_t>(
        room / (largest * pixel_bytes), 1, std::min<std::int64_t>(threads_, std::ssize(tiles)));

    // Tiles are taken in turn, so that files are read from start to end.
    std::atomic<std::size_t> next = 0;
    workers_.run(threads, stop, [&](std::int64_t /*thread*/) {
      try {
        TileWorker worker(job);
        for (std::size_t index = next++; index < tiles.size() && !stop.stop_requested(); index = next++)
          worker.run(tiles[index]);
        worker.report();
      } catch (...) {
        next = tiles.size();
        throw;
      }
    });
  }

 private:
  int threads_;
  std::int64_t budget_;
  Workers workers_;
};

}  // namespace

std::unique_ptr<Combiner> make_combiner(int threads, std::int64_t memory_budget) {
  return std::make_unique<CpuCombiner>(threads, memory_budget);
}

}  // namespace cairn::cpu
