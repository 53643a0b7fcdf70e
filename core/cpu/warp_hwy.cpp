#include "core/cpu/warp_hwy.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/warp_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Gathering 36 taps is slow on every processor. But along a line of the result, neighbours mostly read
// neighbouring taps; so each such run is done with plain vector loads from the cell's taps.

HWY_BEFORE_NAMESPACE();
namespace cairn::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kLanes = 16;
constexpr int kLineRoom = kCellWidth + kLanes;
constexpr std::int32_t kUncovered = std::numeric_limits<std::int32_t>::min();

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

struct LineBends {
  HWY_ALIGN float across[kLineRoom] = {};
  HWY_ALIGN float down[kLineRoom] = {};

  Shift operator[](int i) const { return {across[i], down[i]}; }
};

/// `corner` is the cell's.
void gather_bends(const Planes& bends, const Spot corner, const Line& line, LineBends& into) {
  const std::ptrdiff_t step = line.column_step + line.row_step * bends.first.pitch;
  const float* const across = bends.at(corner.x + line.column, corner.y + line.row, 0);
  for (int i = 0; i < line.length; ++i) {
    into.across[i] = across[i * step];
    into.down[i] = across[i * step + bends.step];
  }
}

HWY_NOINLINE HWY_FLATTEN void place_line(const WarpCell cell, const Line line,
                                         const LineBends& HWY_RESTRICT bends, const Rect taps,
                                         const Rect frame, const int nearest,
                                         LinePlaces& HWY_RESTRICT places) {
  for (int i = 0; i < line.length; ++i) {
    const WarpPosition at =
        cell.locate(line.column + i * line.column_step, line.row + i * line.row_step, bends[i]);
    const int x = nearest != 0 ? at.nearest_x() : at.x - kWarpLead;
    const int y = nearest != 0 ? at.nearest_y() : at.y - kWarpLead;
    // Unsigned, since an uncovered pixel may be too far away for an int.
    const std::uint32_t shift = static_cast<std::uint32_t>(y - taps.y) * taps.width + (x - taps.x - i);
    places.shifts[i] = at.within(frame.width, frame.height) ? static_cast<std::int32_t>(shift) : kUncovered;
    places.across[i] = at.across;
    places.down[i] = at.down;
  }
}

/// Writes whole vectors, so the next run overwrites what lies beyond this one's end. Channels share their
/// weights, and lie `step` taps and kLineRoom values apart. Returns whether any covered pixel may have met a
/// missing tap.
template <int kWidest, int kChannels>
HWY_NOINLINE HWY_FLATTEN bool spline_line(const float* HWY_RESTRICT copy, std::ptrdiff_t pitch,
                                          std::ptrdiff_t step, const LinePlaces& HWY_RESTRICT places,
                                          int length, const SampleSpan possible, float* HWY_RESTRICT values) {
  const hn::CappedTag<std::int32_t, kWidest> ints;
  const hn::Rebind<float, decltype(ints)> floats;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(ints));
  auto trouble = hn::Zero(floats);
  for (std::ptrdiff_t first = 0; first < length;) {
    const std::int32_t shift = places.shifts[first];
    if (shift == kUncovered) {
      for (std::ptrdiff_t channel = 0; channel < kChannels; ++channel)
        hn::StoreU(hn::Set(floats, missing_float()), floats, values + channel * kLineRoom + first);
    } else {
#pragma GCC unroll 1
      for (std::ptrdiff_t i = 0; i < lanes; ++i) {
        const SplineWeights across = spline_weights(places.across[first + i]);
        const SplineWeights down = spline_weights(places.down[first + i]);
#pragma GCC unroll 3
        for (std::ptrdiff_t channel = 0; channel < kChannels; ++channel) {
          values[channel * kLineRoom + first + i] =
              clamped_spline(copy + (channel * step + shift + first + i), pitch, across, down, possible) +
              0.0F;
        }
      }
      for (std::ptrdiff_t channel = 0; channel < kChannels; ++channel)
        trouble = hn::Add(trouble,
                          hn::Mul(hn::LoadU(floats, values + channel * kLineRoom + first), hn::Zero(floats)));
    }
    const auto same = hn::Eq(hn::LoadU(ints, places.shifts + first), hn::Set(ints, shift));
    first += hn::AllTrue(ints, same) ? lanes : hn::FindFirstTrue(ints, hn::Not(same));
  }
  return !hn::AllTrue(floats, hn::Eq(trouble, trouble));
}

void nearest_line(const float* HWY_RESTRICT taps, const LinePlaces& HWY_RESTRICT places, int length,
                  float* HWY_RESTRICT values) {
  const hn::CappedTag<std::int32_t, kLanes> ints;
  const hn::Rebind<float, decltype(ints)> floats;
  for (std::ptrdiff_t first = 0; first < length;) {
    const std::int32_t shift = places.shifts[first];
    hn::StoreU(
        shift == kUncovered ? hn::Set(floats, missing_float()) : hn::LoadU(floats, taps + (shift + first)),
        floats, values + first);
    const auto same = hn::Eq(hn::LoadU(ints, places.shifts + first), hn::Set(ints, shift));
    // Nearly always so, and a branch lets the next vector start before this one is done.
    if (hn::AllTrue(ints, same)) {
      first += static_cast<std::ptrdiff_t>(hn::Lanes(ints));
    } else {
      first += hn::FindFirstTrue(ints, hn::Not(same));
    }
  }
}

/// `area` is counted from the cell's corner.
Line first_line(const WarpCell& cell, const Rect& area) {
  if (std::abs(cell.x_steps[0]) >= std::abs(cell.x_steps[1]) || area.height == 1) {
    return cell.x_steps[0] >= 0 ? Line{area.x, area.y, 1, 0, area.width}
                                : Line{area.right() - 1, area.y, -1, 0, area.width};
  }
  return cell.x_steps[1] >= 0 ? Line{area.x, area.y, 0, 1, area.height}
                              : Line{area.x, area.bottom() - 1, 0, -1, area.height};
}

struct SplineLoop {
  decltype(&spline_line<kLanes, 1>) run;
  int channels;
};

/// Short runs would leave most of a wide vector unused, and narrow vectors load faster.
SplineLoop spline_loop_for(const WarpCell& cell, const Line& line, int channels) {
  const int step = line.row_step == 0 ? 0 : 1;
  const float breaks = std::abs(cell.y_steps[step]) + std::abs(std::abs(cell.x_steps[step]) - 1);
  if (breaks > 0.1F) return {breaks > 0.25F ? spline_line<4, 1> : spline_line<8, 1>, 1};
  return channels == 3 ? SplineLoop{spline_line<kLanes, 3>, 3} : SplineLoop{spline_line<kLanes, 1>, 1};
}

HWY_NOINLINE void mend_line(const WarpSource& source, const WarpCell& cell, const Line& line,
                            const LineBends& bends, float* values) {
  for (int i = 0; i < line.length; ++i) {
    if (!is_nan(values[i])) continue;
    values[i] = warped_sample(
        source, cell.locate(line.column + i * line.column_step, line.row + i * line.row_step, bends[i]));
  }
}

void store_line(const float* HWY_RESTRICT values, const Line& line, float* HWY_RESTRICT first,
                std::ptrdiff_t pitch) {
  if (line.column_step == 1) {
    std::copy_n(values, line.length, first);
  } else if (line.column_step == -1) {
    std::reverse_copy(values, values + line.length, first + 1 - line.length);
  } else {
    for (int i = 0; i < line.length; ++i) first[i * line.row_step * pitch] = values[i];
  }
}

void warp_any(const CellWarp& warp, const Planes& target) {
  LinePlaces places;
  LineBends bends;
  HWY_ALIGN float values[3 * kLineRoom] = {};
  const Rect& area = target.area();
  const Rect& taps = warp.taps.area();
  const Rect own{area.x % kCellWidth, area.y % kCellHeight, area.width, area.height};
  const Line first = first_line(warp.cell, own);
  const SplineLoop spline = spline_loop_for(warp.cell, first, target.channels);
  for (Line line = first; line.column < own.right() && line.row < own.bottom();
       ++(line.row_step == 0 ? line.row : line.column)) {
    if (warp.bends) gather_bends(warp.bends, {area.x - own.x, area.y - own.y}, line, bends);
    place_line(warp.cell, line, bends, taps, taps.empty() ? Rect() : warp.frame,
               static_cast<int>(warp.nearest), places);
    bool unfinished = false;
    for (int channel = 0; channel < target.channels; ++channel) {
      const float* const samples = warp.taps.at(taps.x, taps.y, channel);
      float* const own_values = values + channel % spline.channels * kLineRoom;
      if (warp.nearest) {
        nearest_line(samples, places, line.length, own_values);
      } else if (own_values == values) {
        unfinished =
            spline.run(samples, taps.width, warp.taps.step, places, line.length, warp.possible, values);
      }
      if (unfinished)
        mend_line({warp.taps[channel], warp.frame.width, warp.frame.height, warp.possible}, warp.cell, line,
                  bends, own_values);
      store_line(own_values, line,
                 target.at(area.x + line.column - own.x, area.y + line.row - own.y, channel),
                 target.first.pitch);
    }
  }
}

}  // namespace cairn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::cpu {

HWY_EXPORT(warp_any);

void warp_cell(const CellWarp& warp, const Planes& target) {
  HWY_DYNAMIC_DISPATCH(warp_any)(warp, target);
}

}  // namespace cairn::cpu
#endif
