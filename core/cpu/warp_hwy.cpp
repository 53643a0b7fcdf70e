#include "core/cpu/warp_hwy.hpp"

#include <algorithm>
#include <vector>

#include "core/cpu/workers.hpp"
#include "core/ops/host_planes.hpp"
#include "core/ops/warp_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/warp_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Gathering 36 taps is slow on every processor. But along a line of the result, neighbours mostly read
// neighbouring taps; so each such run is done with plain vector loads from a float copy of the cell's taps.

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kLanes = 16;
constexpr int kLineRoom = kCellWidth + kLanes;
constexpr std::int32_t kUncovered = std::numeric_limits<std::int32_t>::min();
/// A cell that reads more samples than this shrinks the frame, and would use few of those that it copied.
constexpr std::int64_t kMostTaps = 16 * kCellWidth * kCellHeight;

/// Pixels of a cell, in the direction that comes nearest to going right in the frame.
struct Line {
  int column;
  int row;
  int column_step;
  int row_step;
  int length;
};

struct LinePlaces {
  /// The index of each pixel's first tap less the pixel's own, which stays the same throughout a run.
  HWY_ALIGN std::int32_t shifts[kLineRoom] = {};
  HWY_ALIGN float across[kLineRoom] = {};
  HWY_ALIGN float down[kLineRoom] = {};
};

template <class T>
void copy_taps(const WarpSource& source, const Rect& taps, float* HWY_RESTRICT copy) {
  const Rect inside = taps.clipped(source.samples.area);
  for (int y = taps.y; y < taps.bottom(); ++y, copy += taps.width) {
    const int row = std::clamp(y, 0, source.height - 1);
    const T* HWY_RESTRICT samples = source.samples.at<T>(inside.x, row);
    float* HWY_RESTRICT middle = copy + (inside.x - taps.x);
    // Rows are too many and too short for the processor to foresee; this fetches the next cell's.
    for (int x = inside.width; x < 2 * inside.width && inside.x + x < source.width; x += 64 / sizeof(T))
      __builtin_prefetch(samples + x, 0, 2);
    for (int x = 0; x < inside.width; ++x) middle[x] = samples[x];
    if (source.alpha) {
      const T* HWY_RESTRICT alpha = source.alpha.at<T>(inside.x, row);
      for (int x = 0; x < inside.width; ++x) middle[x] = alpha[x] == 0 ? missing_float() : middle[x];
    }
    std::fill(copy, middle, middle[0]);
    std::fill(middle + inside.width, copy + taps.width, middle[inside.width - 1]);
  }
}

HWY_NOINLINE HWY_FLATTEN void place_line(const WarpCell cell, const Line line, const Rect taps,
                                         const Rect frame, LinePlaces& places) {
  for (int i = 0; i < line.length; ++i) {
    const WarpPosition at = cell.locate(line.column + i * line.column_step, line.row + i * line.row_step);
    // Unsigned, since an uncovered pixel may be too far away for an int.
    const std::uint32_t shift =
        static_cast<std::uint32_t>(at.y - kWarpLead - taps.y) * taps.width + (at.x - kWarpLead - taps.x - i);
    places.shifts[i] = at.within(frame.width, frame.height) ? static_cast<std::int32_t>(shift) : kUncovered;
    places.across[i] = at.across;
    places.down[i] = at.down;
  }
}

/// Writes whole vectors, so the next run overwrites what lies beyond this one's end. Returns whether any
/// covered pixel may have met a missing tap.
template <int kWidest>
HWY_NOINLINE HWY_FLATTEN bool spline_line(const float* HWY_RESTRICT copy, std::ptrdiff_t pitch,
                                          const LinePlaces& HWY_RESTRICT places, int length,
                                          const SampleSpan possible, float* HWY_RESTRICT values) {
  const hn::CappedTag<std::int32_t, kWidest> ints;
  const hn::Rebind<float, decltype(ints)> floats;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(ints));
  auto trouble = hn::Zero(floats);
  for (std::ptrdiff_t first = 0; first < length;) {
    const std::int32_t shift = places.shifts[first];
    if (shift == kUncovered) {
      hn::StoreU(hn::Set(floats, missing_float()), floats, values + first);
    } else {
#pragma GCC unroll 1
      for (std::ptrdiff_t i = 0; i < lanes; ++i) {
        values[first + i] =
            clamped_spline(copy + (shift + first + i), pitch, spline_weights(places.across[first + i]),
                           spline_weights(places.down[first + i]), possible) +
            0.0F;
      }
      trouble = hn::Add(trouble, hn::Mul(hn::LoadU(floats, values + first), hn::Zero(floats)));
    }
    const auto same = hn::Eq(hn::LoadU(ints, places.shifts + first), hn::Set(ints, shift));
    const std::ptrdiff_t end = hn::FindFirstTrue(ints, hn::Not(same));
    first += end < 0 ? lanes : end;
  }
  return !hn::AllTrue(floats, hn::Eq(trouble, trouble));
}

Line first_line(const WarpCell& cell, const Rect& area) {
  if (std::abs(cell.x_steps[0]) >= std::abs(cell.x_steps[1]))
    return cell.x_steps[0] >= 0 ? Line{0, 0, 1, 0, area.width} : Line{area.width - 1, 0, -1, 0, area.width};
  return cell.x_steps[1] >= 0 ? Line{0, 0, 0, 1, area.height} : Line{0, area.height - 1, 0, -1, area.height};
}

/// Short runs would leave most of a wide vector unused, and narrow vectors load faster.
auto spline_line_for(const WarpCell& cell, const Line& line) {
  const int step = line.row_step == 0 ? 0 : 1;
  const float breaks = std::abs(cell.y_steps[step]) + std::abs(std::abs(cell.x_steps[step]) - 1);
  return breaks > 0.25F ? spline_line<4> : breaks > 0.1F ? spline_line<8> : spline_line<kLanes>;
}

template <class T>
HWY_NOINLINE void mend_line(const WarpSource& source, const WarpCell& cell, const Line& line, float* values) {
  for (int i = 0; i < line.length; ++i) {
    if (!is_nan(values[i])) continue;
    values[i] = warped_sample<T>(
        source, cell.locate(line.column + i * line.column_step, line.row + i * line.row_step));
  }
}

void store_line(const float* HWY_RESTRICT values, const Line& line, const Plane& target) {
  float* HWY_RESTRICT first = target.at<float>(target.area.x + line.column, target.area.y + line.row);
  if (line.column_step == 1) {
    std::copy_n(values, line.length, first);
  } else if (line.column_step == -1) {
    std::reverse_copy(values, values + line.length, first + 1 - line.length);
  } else {
    for (int i = 0; i < line.length; ++i) first[i * line.row_step * target.pitch] = values[i];
  }
}

template <class T>
void warp_typed(const Image& frame, const WarpPlan& plan, const Rect& cells, Image& result) {
  std::vector<float> copies;
  LinePlaces places;
  HWY_ALIGN float values[kLineRoom] = {};
  std::vector<WarpSource> sources(frame.channels());
  std::vector<Plane> targets(frame.channels());
  for (int channel = 0; channel < frame.channels(); ++channel) {
    sources[channel] = warp_source(frame, channel);
    targets[channel] = channel_plane(result, channel);
  }

  for (int column = cells.x; column < cells.right(); ++column) {
    const WarpCell cell = plan.cell(column, cells.y);
    const Rect area = plan.pixels({column, cells.y, 1, 1});
    const Rect taps = plan.taps(cell);
    const bool in_runs = !taps.empty() && taps.pixels() <= kMostTaps;
    if (in_runs) {
      copies.resize(std::max<std::size_t>(copies.size(), taps.pixels() * frame.channels() + kLanes));
      for (int channel = 0; channel < frame.channels(); ++channel)
        copy_taps<T>(sources[channel], taps, copies.data() + channel * taps.pixels());
    }
    const Line first = first_line(cell, area);
    const auto spline = spline_line_for(cell, first);
    for (Line line = first; line.column < area.width && line.row < area.height;
         ++(line.row_step == 0 ? line.row : line.column)) {
      if (in_runs) place_line(cell, line, taps, sources[0].samples.area, places);
      for (int channel = 0; channel < frame.channels(); ++channel) {
        if (!in_runs) std::fill_n(values, line.length, missing_float());
        const bool unfinished = in_runs ? spline(copies.data() + channel * taps.pixels(), taps.width, places,
                                                 line.length, possible_samples<T>(), values)
                                        : !taps.empty();
        if (unfinished) mend_line<T>(sources[channel], cell, line, values);
        store_line(values, line, targets[channel].cropped(area));
      }
    }
  }
}

/// `cells` lie in one row.
void warp_cells(const Image& frame, const WarpPlan& plan, const Rect& cells, Image& result) {
  with_sample_type(frame.type(), [&]<class T>(T) { warp_typed<T>(frame, plan, cells, result); });
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(warp_cells);

void warp(const Image& frame, const Transform& to_result, Image& result, int threads,
          const std::stop_token& stop) {
  constexpr int kPlaneCellsInTask = 96;
  const WarpPlan plan(frame.shape(), to_result, result.shape());
  const Rect cells = plan.cells();
  const int width = divide_up(kPlaneCellsInTask, frame.channels());
  const int across = divide_up(cells.width, width);
  Workers(threads).run(std::int64_t{across} * cells.height, stop, [&](std::int64_t task) {
    const Rect some{static_cast<int>(task % across) * width, static_cast<int>(task / across), width, 1};
    HWY_DYNAMIC_DISPATCH(warp_cells)(frame, plan, some.clipped(cells), result);
  });
}

}  // namespace cairn::cpu
#endif
