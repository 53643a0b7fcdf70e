#include "core/cpu/cpu_combiner.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/cpu/fold_hwy.hpp"
#include "core/cpu/judge_hwy.hpp"
#include "core/cpu/prepared_cache.hpp"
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
/// Of the stored samples that are read ahead. With more, they would only leave the cache sooner.
constexpr std::int64_t kLargestSlabBytes = 256 << 20;

/// What all threads of one combination share.
struct Job {
  const FrameSet& frames;
  const Combination& combination;
  Combined& into;
  TileLayout layout;
  SortPlan sort_plan;
  /// For frames that have to be prepared. The cache may be null.
  const SharedWindows& windows;
  PreparedCache* cache;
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
        rejected_(job.into.rejected.size()),
        preparer_(&job.windows) {}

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
      if (const Preparation* preparation = job_.frames.preparation(frame)) {
        const Planes target{{room, read.width, read, shape_.type}, sample_pitch_, shape_.channels};
        job_.cache != nullptr ? job_.cache->read(frame, *preparation, preparer_, target)
                              : preparer_.prepare(*preparation, target);
      } else if (image == nullptr) {
        job_.frames.read(frame, read, room, sample_pitch_);
      }
      for (int channel = 0; channel < shape_.channels; ++channel) {
        table_[channel * count_ + index] = image != nullptr
                                               ? image->bytes(channel) + start
                                               : room + byte_count(channel * sample_pitch_, shape_.type);
      }
    }
  }

  /// Most pixels have no bit set. Listing the others first spares a branch that would often be guessed
  /// wrongly.
  void settle(const CombineTile& tile, const std::uint32_t* widened) {
    const int planes = (tile.joins_channels() ? 1 : tile.channels) * tile.words();
    marked_.resize(tile.pixels());
    std::size_t found = 0;
    for (std::int64_t i = 0, pixels = tile.pixels(), pitch = tile.pitch; i < pixels; ++i) {
      std::uint32_t bits = 0;
      for (int plane = 0; plane < planes; ++plane) bits |= widened[plane * pitch + i];
      marked_[found] = i;
      found += bits != 0 ? 1 : 0;
    }
    for (int channel = 0; channel < tile.channels; ++channel) {
      for (const std::int64_t i : std::span(marked_).first(found))
        settle_rejection(tile, widened, channel, i);
    }
  }

  void widen_and_count(const CombineTile& tile) {
    std::uint32_t* widened = job_.layout.joined(block_.get());
    for (int word = 0; widened != nullptr && word < tile.words(); ++word) {
      std::uint32_t* const all = widened + tile.plane(0, word);
      std::fill_n(all, tile.pixels(), 0);
      for (int channel = 0; channel < tile.channels; ++channel)
        std::transform(all, all + tile.pixels(), tile.rejected + tile.plane(channel, word), all,
                       std::bit_or());
    }
    for (const GrowStep& step : job_.layout.grow_steps(block_.get())) {
      grow_marks(tile, step);
      widened = step.target;
    }
    if (widened != nullptr) settle(tile, widened);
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
  std::vector<std::int64_t> marked_;
  TilePreparer preparer_;
};

/// The pieces of `part` on a grid from the frames' corner.
std::vector<Rect> cut_on_grid(const Rect& part, int width, int height) {
  std::vector<Rect> pieces;
  for (int y = part.y / height * height; y < part.bottom(); y += height) {
    for (int x = part.x / width * width; x < part.right(); x += width)
      pieces.push_back(Rect{x, y, width, height}.clipped(part));
  }
  return pieces;
}

/// Frames are read one slab at a time, by all threads, and then combined tile by tile.
struct Slab {
  Rect area;
  std::vector<Rect> tiles;
};

/// Tiles are whole cells of the warp where they fit, and slabs as many of them as `slab_pixels` hold.
std::vector<Slab> cut_into_slabs(const Rect& part, std::int64_t tile_pixels, int margin,
                                 std::int64_t slab_pixels, int widest) {
  const auto fits = [&](int width, int height) {
    return Rect{0, 0, width, height}.grown(margin).pixels() <= tile_pixels;
  };
  int width = kCellWidth;
  int height = kCellHeight;
  while (!fits(width, height) && std::max(width, height) > std::max(1, 2 * margin))
    (width > 8 * height || height == 1 ? width : height) /= 2;
  for (; height >= kCellHeight && fits(2 * width, 2 * height); height *= 2) width *= 2;
  const int across = widest < part.width ? divide_up(widest, width) * width : part.right();
  const auto down =
      static_cast<int>(std::clamp<std::int64_t>(slab_pixels / across / height, 1, part.bottom())) * height;
  std::vector<Slab> slabs;
  for (const Rect& area : cut_on_grid(part, across, down))
    slabs.push_back({area, cut_on_grid(area, width, height)});
  return slabs;
}

class CpuCombiner : public Combiner {
 public:
  CpuCombiner(int threads, std::int64_t budget) : threads_(threads), budget_(budget), workers_(threads) {}

  bool hold(const FrameSet& frames, const Rect& area, int /*capacity*/,
            const std::stop_token& /*stop*/) override {
    if (cache_ && cache_->suits(frames, area)) return false;
    cache_.reset();
    if (frames.size() > 0 && frames.preparation(frames.size() - 1) != nullptr)
      cache_.emplace(frames, area, frames.room() - window_bytes(frames));
    return false;
  }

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
    const std::vector<Slab> slabs = cut(frames, combination, part, pixel_bytes,
                                        std::min(room / threads_, kLargestTileBytes) / pixel_bytes);

    std::int64_t largest = 0;
    std::int64_t most_tiles = 0;
    for (const Slab& slab : slabs) {
      most_tiles = std::max(most_tiles, std::ssize(slab.tiles));
      for (const Rect& tile : slab.tiles)
        largest = std::max(largest, tile.grown(margin).clipped(combination.area).pixels());
    }
    SharedWindows windows;
    Job job{frames,
            combination,
            into,
            TileLayout(shape, combination, into, largest, true),
            SortPlan(has(combination.method, kSorts) ? count : 0),
            windows,
            cache_ && cache_->suits(frames, combination.area) ? &*cache_ : nullptr};
    std::vector<std::unique_ptr<TileWorker>> workers(std::clamp<std::int64_t>(
        room / (largest * pixel_bytes), 1, std::min<std::int64_t>(threads_, most_tiles)));

    std::int64_t done = 0;
    const auto count_done = [&](const Rect& tile) {
      constexpr int kSteps = 32;
      const std::scoped_lock lock(job.mutex);
      const std::int64_t before = std::exchange(done, done + tile.pixels());
      if (into.progress && kSteps * done / part.pixels() > kSteps * before / part.pixels())
        into.progress(static_cast<double>(done) / static_cast<double>(part.pixels()));
    };
    for (const Slab& slab : slabs) {
      read_ahead(job, slab.area.grown(margin).clipped(combination.area), windows, stop);
      // Tiles are taken in turn, so that files are read from start to end.
      std::atomic<std::size_t> next = 0;
      workers_.run(std::ssize(workers), stop, [&](std::int64_t thread) {
        try {
          if (!workers[thread]) workers[thread] = std::make_unique<TileWorker>(job);
          for (std::size_t index = next++; index < slab.tiles.size() && !stop.stop_requested();
               index = next++) {
            workers[thread]->run(slab.tiles[index]);
            count_done(slab.tiles[index]);
          }
        } catch (...) {
          next = slab.tiles.size();
          throw;
        }
      });
    }
    for (const auto& worker : workers) worker->report();
  }

 private:
  static std::int64_t window_bytes(const FrameSet& frames) {
    return std::clamp(frames.room() / 2, kAllowance / 4, kLargestSlabBytes);
  }

  static std::vector<Slab> cut(const FrameSet& frames, const Combination& combination, const Rect& part,
                               std::int64_t pixel_bytes, std::int64_t most_pixels) {
    const int margin = margin_of(combination);
    std::vector<const Preparation*> on_disk;
    std::int64_t disk_bytes = 1;
    bool prepares = false;
    for (const int frame : combination.frames) {
      const Preparation* preparation = frames.preparation(frame);
      prepares |= preparation != nullptr;
      if (preparation == nullptr || preparation->frame->samples->held_image() != nullptr) continue;
      on_disk.push_back(preparation);
      disk_bytes += byte_count(preparation->frame->samples->shape().channels,
                               preparation->frame->samples->shape().type);
    }
    if (!prepares) {
      const std::int64_t wanted =
          std::max({kTileBytes / pixel_bytes, kSmallestRead / sample_bytes(frames.shape().type),
                    std::int64_t{14} * margin * (part.width + 2 * margin)});
      return {{part,
               cut_into_tiles(part, std::min(wanted, most_pixels), margin, kMaxSide, frames.reads_upward())}};
    }
    const std::int64_t wanted =
        std::max({kTileBytes / pixel_bytes, Rect{0, 0, kCellWidth, kCellHeight}.grown(margin).pixels(),
                  std::int64_t{2048} * margin * margin});
    // The rest is for what margins and slants add.
    const std::int64_t slab_pixels = window_bytes(frames) / disk_bytes * 6 / 10;
    return cut_into_slabs(part, std::min(wanted, most_pixels), margin, slab_pixels,
                          widest_piece(on_disk, slab_pixels));
  }

  void read_ahead(const Job& job, const Rect& area, SharedWindows& windows, const std::stop_token& stop) {
    std::map<const StoredSamples*, const Preparation*> wanted;
    for (const int frame : job.combination.frames) {
      const Preparation* preparation = job.frames.preparation(frame);
      if (preparation == nullptr || (job.cache != nullptr && job.cache->has(frame, area))) continue;
      wanted[preparation->frame->samples.get()] = preparation;
      windows.try_emplace(preparation->frame->samples.get());
    }
    const std::vector<std::pair<const StoredSamples*, const Preparation*>> listed(wanted.begin(),
                                                                                  wanted.end());
    workers_.run(std::ssize(listed), stop, [&](std::int64_t index) {
      const auto [samples, preparation] = listed[index];
      if (const Rect stored = preparation->stored_for(area); !stored.empty())
        windows.at(samples).fetch(*samples, stored);
    });
  }

  int threads_;
  std::int64_t budget_;
  Workers workers_;
  std::optional<PreparedCache> cache_;
};

}  // namespace

std::unique_ptr<Combiner> make_combiner(int threads, std::int64_t memory_budget) {
  return std::make_unique<CpuCombiner>(threads, memory_budget);
}

}  // namespace cairn::cpu
