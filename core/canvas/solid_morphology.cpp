// Slices are laid one under another in a tall plane, with neutral rows between them. A step to the next slice
// is then a step down, and the primitives of two dimensions serve for three.

#include "core/canvas/solid_morphology.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kMostBrickBytes = std::int64_t{256} << 20;

/// Rows and slices of the volume that are worked on at once.
struct Brick {
  Rect rows;
  int first = 0;
  int count = 0;
};

/// Calls act(x) for each missing sample of a row.
template <class T>
void for_missing(const Image& image, int channel, int y, const auto& act) {
  const T* const samples = channel_plane(image, channel).at<T>(0, y);
  const T* const alpha = image.has_alpha() ? alpha_plane(image).at<T>(0, y) : nullptr;
  for (int x = 0; x < image.width(); ++x) {
    if (is_nan(samples[x]) || (alpha != nullptr && alpha[x] == 0)) act(x);
  }
}

class VolumeFilter {
 public:
  VolumeFilter(Backend& backend, const Slices& original, const Solid& solid, std::stop_token stop)
      : processor_(backend.start_processor()),
        pool_(*processor_),
        original_(original),
        solid_(solid),
        shape_(original.front()->shape()),
        reach_(static_cast<int>(std::min<double>({solid.radius / solid.spacing + 1e-9, kMaxSolidRadius,
                                                  static_cast<double>(original.size() - 1)}))),
        masked_(std::ranges::any_of(original, [](const auto& slice) { return has_missing_samples(*slice); })),
        stop_(std::move(stop)) {}

  std::vector<std::shared_ptr<Image>> extreme(const Slices& source, Extreme which) {
    std::vector<std::shared_ptr<Image>> result(source.size());
    for (auto& slice : result) slice = std::make_shared<Image>(shape_);
    std::vector<Brick> waiting{{bounds(shape_), 0, static_cast<int>(source.size())}};
    while (!waiting.empty()) {
      const Brick brick = waiting.back();
      waiting.pop_back();
      const bool too_tall = band(brick) * reach_ + solid_.radius > std::numeric_limits<std::int16_t>::max();
      const bool single = brick.count == 1 && brick.rows.height == 1;
      const std::int64_t bytes =
          byte_count(band(brick) * shape_.width * (brick.count + 2 * reach_), shape_.type);
      try {
        if (single || (!too_tall && bytes <= most_bytes_)) {
          for (int channel = 0; channel < shape_.channels; ++channel)
            filter(brick, channel, source, which, result);
          continue;
        }
      } catch (const OutOfMemory&) {
        if (single) throw;
        pool_.trim();
        most_bytes_ = bytes / 2;
      }
      halve(brick, too_tall || brick.count < brick.rows.height, waiting);
    }
    return result;
  }

  bool masked() const { return masked_; }

 private:
  /// The rows from one slice to the next.
  std::int64_t band(const Brick& brick) const { return brick.rows.height + 2 * solid_.radius; }

  static void halve(const Brick& brick, bool by_rows, std::vector<Brick>& halves) {
    Brick first = brick;
    Brick second = brick;
    if (by_rows && brick.rows.height > 1) {
      second.rows.y += first.rows.height /= 2;
      second.rows.height -= first.rows.height;
    } else {
      second.first += first.count /= 2;
      second.count -= first.count;
    }
    halves.insert(halves.end(), {second, first});
  }

  void filter(const Brick& brick, int channel, const Slices& source, Extreme which,
              std::span<const std::shared_ptr<Image>> result) {
    const auto step = static_cast<int>(band(brick));
    const int width = brick.rows.width;
    const int first = std::max(brick.first - reach_, 0);
    const int end = std::min(brick.first + brick.count + reach_, static_cast<int>(source.size()));
    const HeldPlane packed = pool_.acquire({0, 0, width, (end - first) * step}, shape_.type);
    Image staged({width, step, 1, shape_.type});
    for (int slice = first; slice < end; ++slice) {
      const Plane place = packed.plane.cropped({0, (slice - first) * step, width, step});
      Plane host = processor_->works_in_host_memory() ? place : channel_plane(staged, 0);
      host.area = brick.rows.grown(0, solid_.radius);
      pack(*source[slice], *original_[slice], channel, which, host);
      host.area = place.area;
      if (host.data != place.data) processor_->upload(host, place);
    }

    const Rect wanted{0, (brick.first - first) * step + solid_.radius, width,
                      brick.count * step - 2 * solid_.radius};
    const HeldPlane filtered =
        solid_.cube ? by_cube(packed.plane, wanted, step, which) : by_ball(packed.plane, wanted, step, which);
    for (int slice = 0; slice < brick.count; ++slice) {
      Plane host = channel_plane(*result[brick.first + slice], channel).cropped(brick.rows);
      host.area.y = wanted.y + slice * step;
      processor_->download(filtered.plane.cropped(host.area), host);
    }
  }

  void pack(const Image& slice, const Image& original, int channel, Extreme which,
            const Plane& target) const {
    throw_if_cancelled(stop_);
    with_sample_type(shape_.type, [&]<class T>(T) {
      for (int y = target.area.y; y < target.area.bottom(); ++y) {
        T* const row = target.at<T>(0, y);
        if (y < 0 || y >= shape_.height) {
          std::fill_n(row, shape_.width, neutral<T>(which));
          continue;
        }
        std::copy_n(channel_plane(slice, channel).at<T>(0, y), shape_.width, row);
        if (masked_) for_missing<T>(original, channel, y, [&](int x) { row[x] = neutral<T>(which); });
      }
    });
  }

  static Tap tap_at(int dx, int dy) { return {static_cast<std::int16_t>(dx), static_cast<std::int16_t>(dy)}; }

  HeldPlane gather(const Plane& one, std::span<const Tap> taps, const Plane& other,
                   std::span<const Tap> other_taps, const Rect& wanted, Extreme which) {
    HeldPlane result = pool_.acquire(wanted, shape_.type);
    processor_->run(GatherStep{{one, taps.data(), static_cast<int>(taps.size())},
                               {other, other_taps.data(), static_cast<int>(other_taps.size())},
                               result.plane,
                               which},
                    stop_);
    return result;
  }

  HeldPlane by_cube(const Plane& packed, const Rect& wanted, int step, Extreme which) {
    std::vector<Tap> through;
    for (int dz = -reach_; dz <= reach_; ++dz) through.push_back(tap_at(0, dz * step));
    HeldPlane deep = gather(packed, through, {}, {}, wanted.grown(0, solid_.radius), which);
    if (solid_.radius == 0) return deep;
    const HeldPlane across = pool_.acquire(deep.plane.area, shape_.type);
    processor_->run(RowStep{deep.plane, across.plane, which, solid_.radius}, stop_);
    const Plane result = deep.plane.cropped(wanted);
    processor_->run(ColumnStep{across.plane, result, which, solid_.radius}, stop_);
    return {result, deep.hold};
  }

  /// A ball is a bundle of runs along x. As in Horner's rule, the longest are gathered first, and all that is
  /// gathered is widened by a pixel before the next shorter ones join. So each run is read once.
  HeldPlane by_ball(const Plane& packed, const Rect& wanted, int step, Extreme which) {
    const int radius = solid_.radius;
    std::vector<std::vector<Tap>> runs(radius + 1);
    for (int dz = -reach_; dz <= reach_; ++dz) {
      for (int dy = -radius; dy <= radius; ++dy) {
        const double rest = radius * radius - dy * dy - dz * solid_.spacing * dz * solid_.spacing + 1e-6;
        if (rest >= 0) runs[static_cast<int>(std::sqrt(rest))].push_back(tap_at(0, dz * step + dy));
      }
    }
    const std::array widening{tap_at(-1, 0), tap_at(0, 0), tap_at(1, 0)};
    HeldPlane gathered = gather(packed, runs[radius], {}, {}, wanted, which);
    for (int half = radius - 1; half >= 0; --half)
      gathered = gather(gathered.plane, widening, packed, runs[half], wanted, which);
    return gathered;
  }

  std::unique_ptr<PlaneProcessor> processor_;
  PlanePool pool_;
  const Slices& original_;
  Solid solid_;
  Shape shape_;
  /// In slices.
  int reach_;
  bool masked_;
  std::stop_token stop_;
  std::int64_t most_bytes_ = kMostBrickBytes;
};

void subtract_into(Image& result, const Image& high, const Image& low) {
  with_sample_type(result.type(), [&]<class T>(T) {
    std::ranges::transform(high.samples<T>(), low.samples<T>(), result.samples<T>().begin(),
                           difference_of<T>);
  });
}

void restore_missing(Image& result, const Image& original) {
  with_sample_type(result.type(), [&]<class T>(T) {
    for (int channel = 0; channel < result.channels(); ++channel) {
      const Plane to = channel_plane(result, channel);
      const Plane from = channel_plane(original, channel);
      for (int y = 0; y < result.height(); ++y)
        for_missing<T>(original, channel, y, [&](int x) { *to.at<T>(x, y) = *from.at<T>(x, y); });
    }
  });
}

}  // namespace

Slices morph_volume(Backend& backend, const Slices& slices, MorphOp op, const Solid& solid,
                    const std::stop_token& stop) {
  VolumeFilter filter(backend, slices, solid, stop);
  const bool shrinks_first = op == MorphOp::erode || op == MorphOp::open || op == MorphOp::tophat;
  auto result = filter.extreme(slices, shrinks_first ? Extreme::min : Extreme::max);
  if (depth_of(op) == 2)
    result = filter.extreme({result.begin(), result.end()}, shrinks_first ? Extreme::max : Extreme::min);
  const auto eroded = op == MorphOp::gradient ? filter.extreme(slices, Extreme::min) : result;
  for (std::size_t z = 0; z < slices.size(); ++z) {
    Image& slice = *result[z];
    if (op == MorphOp::gradient) subtract_into(slice, slice, *eroded[z]);
    if (op == MorphOp::tophat) subtract_into(slice, *slices[z], slice);
    if (op == MorphOp::blackhat) subtract_into(slice, slice, *slices[z]);
    if (filter.masked()) restore_missing(slice, *slices[z]);
    copy_alpha(*slices[z], slice);
    slice.metadata = slices[z]->metadata;
  }
  return {result.begin(), result.end()};
}

}  // namespace cairn
