#include "core/align/flow_hwy.hpp"

#include <algorithm>
#include <cmath>

#include "core/align/rows_hwy.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/align/flow_hwy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::align::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kLineStep>;
using Vector = hn::Vec<Floats>;

HWY_INLINE Vector mix(Vector one, Vector other, Vector share) {
  return hn::Add(one, hn::Mul(share, hn::Sub(other, one)));
}

/// Between three values, `place` being from 0 to 2.
HWY_INLINE Vector mix_of_three(Vector first, Vector second, Vector third, Vector place) {
  const Vector near = hn::Min(place, hn::Set(Floats(), 1));
  return hn::Add(mix(first, second, near), hn::Mul(hn::Sub(place, near), hn::Sub(third, second)));
}

/// Stores sample(x, y, across, down) over a cell, for the shifts that its corners give less `base`.
template <class Sample>
HWY_INLINE void fill_cell(const Rect& cell, int spacing, const std::array<Shift, 4>& corners, Shift base,
                          Raster& band, const Sample& sample) {
  const Floats tag;
  const float step = 1 / static_cast<float>(spacing);
  for (int i = 0; i < cell.width; i += static_cast<int>(hn::Lanes(tag))) {
    const Vector share = hn::Mul(hn::Iota(tag, static_cast<float>(i)), hn::Set(tag, step));
    const auto along = [&](int first, float Shift::*axis) HWY_ATTR {
      return mix(hn::Set(tag, corners[first].*axis - base.*axis),
                 hn::Set(tag, corners[first + 1].*axis - base.*axis), share);
    };
    const Vector top_x = along(0, &Shift::x);
    const Vector top_y = along(0, &Shift::y);
    const Vector bottom_x = along(2, &Shift::x);
    const Vector bottom_y = along(2, &Shift::y);
    float* target = band.row(cell.y % band.height) + cell.x + i;
    for (int y = 0, pitch = band.width; y < cell.height; ++y, target += pitch) {
      const Vector lower = hn::Set(tag, static_cast<float>(y) * step);
      hn::StoreU(sample(cell.x + i, cell.y + y, mix(top_x, bottom_x, lower), mix(top_y, bottom_y, lower)),
                 tag, target);
    }
  }
}

/// For a cell whose shifts are from `base` to two pixels more, as most are. Its taps then lie side by side.
void sample_even_cell(const Raster& frame, const Rect& cell, int spacing, const std::array<Shift, 4>& corners,
                      Shift base, Raster& band) {
  const Floats tag;
  const Rect taps{cell.x + static_cast<int>(base.x), cell.y + static_cast<int>(base.y),
                  divide_up(cell.width, kLineStep) * kLineStep + 2, cell.height + 2};
  Raster padded;
  const bool inside = Rect{0, 0, frame.width, frame.height}.contains(taps);
  if (!inside) padded = Raster(taps.width, taps.height);
  for (int y = 0; y < padded.height; ++y) {
    const float* const row = frame.row(std::clamp(taps.y + y, 0, frame.height - 1));
    for (int x = 0; x < padded.width; ++x) padded.row(y)[x] = row[std::clamp(taps.x + x, 0, frame.width - 1)];
  }
  const float* const source = inside ? frame.row(taps.y) + taps.x : padded.row(0);
  const int pitch = inside ? frame.width : padded.width;
  fill_cell(cell, spacing, corners, base, band, [=](int x, int y, Vector across, Vector down) HWY_ATTR {
    const auto in_row = [&](std::ptrdiff_t row) HWY_ATTR {
      const float* const first = source + (y - cell.y + row) * pitch + (x - cell.x);
      return mix_of_three(hn::LoadU(tag, first), hn::LoadU(tag, first + 1), hn::LoadU(tag, first + 2),
                          across);
    };
    return mix_of_three(in_row(0), in_row(1), in_row(2), down);
  });
}

void sample_torn_cell(const Raster& frame, const Rect& cell, int spacing, const std::array<Shift, 4>& corners,
                      Raster& band) {
  const Floats tag;
  const float* const source = frame.values.data();
  const int width = frame.width;
  const int height = frame.height;
  fill_cell(cell, spacing, corners, {}, band, [=](int x, int y, Vector across, Vector down) HWY_ATTR {
    const hn::RebindToSigned<Floats> whole;
    // Returns the first of two taps, and leaves how far the place is beyond it.
    const auto locate = [&](Vector& place, Vector pixel, int size) HWY_ATTR {
      place =
          hn::Min(hn::Max(hn::Add(place, pixel), hn::Zero(tag)), hn::Set(tag, static_cast<float>(size - 1)));
      const auto first = hn::Min(hn::ConvertTo(whole, place), hn::Set(whole, std::max(size - 2, 0)));
      place = hn::Sub(place, hn::ConvertTo(tag, first));
      return first;
    };
    const auto firsts =
        hn::Add(locate(across, hn::Iota(tag, static_cast<float>(x)), width),
                hn::Mul(locate(down, hn::Set(tag, static_cast<float>(y)), height), hn::Set(whole, width)));
    const auto in_row = [&](const float* row) HWY_ATTR {
      return mix(hn::GatherIndex(tag, row, firsts), hn::GatherIndex(tag, row + (width > 1 ? 1 : 0), firsts),
                 across);
    };
    return mix(in_row(source), in_row(source + (height > 1 ? width : 0)), down);
  });
}

void sample_cell(const Raster& frame, const Rect& cell, int spacing, const std::array<Shift, 4>& corners,
                 Raster& band) {
  const auto [least_x, most_x] = std::minmax({corners[0].x, corners[1].x, corners[2].x, corners[3].x});
  const auto [least_y, most_y] = std::minmax({corners[0].y, corners[1].y, corners[2].y, corners[3].y});
  const Shift base{std::floor(least_x), std::floor(least_y)};
  if (most_x <= base.x + 2 && most_y <= base.y + 2)
    return sample_even_cell(frame, cell, spacing, corners, base, band);
  if (spacing % (2 * kLineStep) != 0) return sample_torn_cell(frame, cell, spacing, corners, band);
  // The shifts vary half as much over a quarter of the cell.
  const int half = spacing / 2;
  const auto at = [&](int column, int row) {
    const float across = static_cast<float>(column) / 2;
    return mixed(mixed(corners[0], corners[1], across), mixed(corners[2], corners[3], across),
                 static_cast<float>(row) / 2);
  };
  for (const auto& [x, y] : {std::pair(0, 0), {1, 0}, {0, 1}, {1, 1}}) {
    if (const Rect part = Rect{cell.x + x * half, cell.y + y * half, half, half}.clipped(cell); !part.empty())
      sample_cell(frame, part, half, {at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)}, band);
  }
}

void add_terms(const float* samples, ReferenceRow reference, int width, float* __restrict sums,
               float* __restrict along_x, float* __restrict along_y, float* __restrict squares) {
  for (int x = 0; x < width; ++x) {
    const float difference = samples[x] - reference.values[x];
    sums[x] += difference;
    along_x[x] += difference * reference.slope_x[x];
    along_y[x] += difference * reference.slope_y[x];
    squares[x] += difference * difference;
  }
}

}  // namespace cairn::align::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::align {

HWY_EXPORT(sample_cell);
HWY_EXPORT(add_terms);

Raster band_for(const Raster& frame, const Lattice& lattice) {
  return {frame.width + kLineStep, lattice.spacing};
}

void follow_flow(const Raster& frame, const Flow& flow, int row, Raster& band) {
  const Lattice& lattice = flow.lattice;
  const int side = lattice.spacing;
  const auto at = [&](int across, int down) {
    return flow
        .shifts[lattice.index(std::min(across, lattice.columns - 1), std::min(down, lattice.rows - 1))];
  };
  for (int column = 0; column * side < frame.width; ++column) {
    HWY_DYNAMIC_DISPATCH(sample_cell)
    (frame, Rect{column * side, row * side, side, side}.clipped({0, 0, frame.width, frame.height}), side,
     {at(column, row), at(column + 1, row), at(column, row + 1), at(column + 1, row + 1)}, band);
  }
}

void add_differences(const float* samples, ReferenceRow reference,
                     std::array<std::vector<float>, 4>& columns) {
  HWY_DYNAMIC_DISPATCH(add_terms)
  (samples, reference, static_cast<int>(columns[0].size()), columns[0].data(), columns[1].data(),
   columns[2].data(), columns[3].data());
}

}  // namespace cairn::align
#endif
