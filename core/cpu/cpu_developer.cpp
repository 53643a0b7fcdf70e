#include "core/cpu/cpu_developer.hpp"

#include <algorithm>
#include <numeric>

#include "core/cpu/measure_hwy.hpp"
#include "core/cpu/tile_preparer.hpp"
#include "core/cpu/workers.hpp"
#include "core/ops/measure_maths.hpp"

namespace cairn::cpu {
namespace {

/// A developed tile of about this size stays in a core's cache.
constexpr int kMeasuredWidth = 1024;
constexpr int kMeasuredHeight = 30;

/// Calls visit(tile) for tiles of whole squares that cover `squares`.
void for_each_tile(const Rect& squares, int size, const std::stop_token& stop,
                   const std::function<void(const Rect&)>& visit) {
  const int across = divide_up(kMeasuredWidth, size);
  const int down = divide_up(kMeasuredHeight, size);
  for (int y = 0; y < squares.height; y += down) {
    for (int x = 0; x < squares.width; x += across) {
      throw_if_cancelled(stop);
      const Rect some = Rect{x, y, across, down}.clipped(squares);
      visit({some.x * size, some.y * size, some.width * size, some.height * size});
    }
  }
}

void add_across(const float* sums, int bin, int count, float* means) {
  const float share = 1.0F / static_cast<float>(bin * bin);
  // The commonest sizes have their own loops, which the compiler can vectorise.
  for (std::int64_t x = 0; bin == 2 && x < count; ++x) means[x] = share * (sums[2 * x] + sums[2 * x + 1]);
  for (std::int64_t x = 0; bin == 3 && x < count; ++x)
    means[x] = share * (sums[3 * x] + sums[3 * x + 1] + sums[3 * x + 2]);
  for (std::int64_t x = 0; bin > 3 && x < count; ++x)
    means[x] = share * std::accumulate(sums + x * bin, sums + (x + 1) * bin, 0.0F);
}

class CpuDeveloper : public Developer {
 public:
  explicit CpuDeveloper(int threads) : threads_(threads) {}

  void prepare(const Preparation& frame, Image& result, const std::stop_token& stop) override {
    constexpr int kTaskWidth = 32 * kCellWidth;
    const Planes all = planes_of(result);
    const Rect& area = all.area();
    const int across = divide_up(area.width, kTaskWidth);
    Workers(threads_).run(
        std::int64_t{across} * divide_up(area.height, kCellHeight), stop, [&](std::int64_t task) {
          const Rect part{static_cast<int>(task % across) * kTaskWidth,
                          static_cast<int>(task / across) * kCellHeight, kTaskWidth, kCellHeight};
          TilePreparer().prepare(frame, all.cropped(part.clipped(area)));
        });
  }

  void reduce(const Undeveloped& frame, float gain, int bin, const Plane& target,
              const std::stop_token& stop) override {
    cpu::reduce(frame, gain, bin, target, stop);
  }

  void measure(const Preparation& frame, const SquareLights& squares, const std::stop_token& stop) override {
    const Planes& target = squares.target;
    const int channels = target.channels - 1;
    const int size = squares.size;
    std::fill_n(target.at(0, 0, channels), target.area().pixels(), SquareTotal::kNoPeak);
    // One read serves a whole row of tiles, unless the frame is turned.
    SharedWindows rows;
    StoredWindow& window = rows[frame.frame->samples.get()];
    if (frame.warp) window.fetch(*frame.frame->samples, frame.frame->layout().stored());
    TilePreparer preparer(&rows);
    Scratchpad samples;
    Scratchpad columns;
    for_each_tile(target.area(), size, stop, [&](const Rect& tile) {
      if (!frame.warp && tile.x == 0)
        window.fetch(*frame.frame->samples,
                     frame.stored_for({0, tile.y, target.area().width * size, tile.height}));
      const Planes prepared = samples.over(tile, channels);
      preparer.prepare(frame, prepared);
      float* const room = columns.over({0, 0, tile.width, 3}, 1).at(0, 0, 0);
      for (int y = tile.y; y < tile.bottom(); y += size) {
        for (int channel = 0; channel < channels; ++channel) {
          total_squares(prepared[channel].cropped({tile.x, y, tile.width, size}), squares.least, room,
                        target.at(tile.x / size, y / size, channel),
                        target.at(tile.x / size, y / size, channels));
        }
      }
    });
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Developer> make_developer(int threads) {
  return std::make_unique<CpuDeveloper>(threads);
}

void reduce(const Undeveloped& frame, float gain, int bin, const Plane& target, const std::stop_token& stop) {
  const Rect whole = frame.layout().upright();
  const std::shared_ptr<const Image> stored = frame.samples->load();
  TileDeveloper developer;
  Scratchpad lights;
  std::vector<float> cleaned(std::size_t{1} * divide_up(kMeasuredWidth, bin) * bin);
  std::vector<float> sums(cleaned.size());
  for_each_tile(target.area, bin, stop, [&](const Rect& tile) {
    const Planes developed = developer.develop(frame, tile.grown(1).clipped(whole));
    const Planes light = lights.over(tile.grown(1), 1);
    for (int y = tile.y - 1; y <= tile.bottom(); ++y) {
      sum_channels(developed, mirrored(y, whole.height), gain, light.at(developed.area().x, y, 0));
      for (const int x : {tile.x - 1, tile.right()})
        *light.at(x, y, 0) = *light.at(mirrored(x, whole.width), y, 0);
    }
    for (int y = tile.y; y < tile.bottom(); ++y) {
      float* const means = target.at<float>(tile.x / bin, y / bin);
      float* const row = bin == 1 ? means : y % bin == 0 ? sums.data() : cleaned.data();
      suppress_outliers(light.at(tile.x, y - 1, 0), light.at(tile.x, y, 0), light.at(tile.x, y + 1, 0),
                        tile.width, row);
      for (int x = 0; row == cleaned.data() && x < tile.width; ++x) sums[x] += cleaned[x];
      if (y % bin == bin - 1) add_across(sums.data(), bin, tile.width / bin, means);
    }
  });
}

}  // namespace cairn::cpu
