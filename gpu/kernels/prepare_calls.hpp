#pragma once

#include <variant>

#include "core/ops/level_maths.hpp"
#include "core/ops/measure_maths.hpp"
#include "core/ops/warp_maths.hpp"

// The steps that take a stored frame into a stack, or measure it. A thread does at(x, y) for one item.

namespace cairn::gpu {

struct CalibrateStep {
  Planes stored;
  /// Either may be none.
  Planes dark;
  Planes flat;
  float dark_gain;
  Planes target;

  CAIRN_SHARED void at(int x, int y) const {
    for (int channel = 0; channel < target.channels; ++channel) {
      const float sample = calibrated_sample(stored.value(x, y, channel), dark ? *dark.at(x, y, channel) : 0,
                                             dark_gain, flat ? *flat.at(x, y, channel) : 1);
      *target.at(x, y, channel) = sample;
    }
  }
};

/// An item's x is its place in the list.
struct RepairStep {
  const Repair* repairs;
  Planes target;

  CAIRN_SHARED void at(int index, int /*y*/) const {
    const Repair repair = repairs[index];
    if (target.area().contains({repair.x, repair.y, 1, 1}))
      *target.at(repair.x, repair.y, repair.channel) = repair.value;
  }
};

/// A mosaic without holes, which goes on beyond the sensor's edges.
struct BalanceStep {
  Planes calibrated;
  ColourSteps colour;
  Rect sensor;
  Planes target;

  CAIRN_SHARED void at(int x, int y) const {
    const int column = under_same_colour(x, sensor.width, colour.period);
    const int row = under_same_colour(y, sensor.height, colour.period);
    const auto sample_at = [&](int u, int v) { return *calibrated.at(u, v, 0); };
    const float own = sample_at(column, row);
    *target.at(x, y, 0) = colour.balanced(
        is_nan(own) ? stand_in(sample_at, colour, sensor, column, row) : own, colour.colour_at(column, row));
  }
};

/// The first half of demosaicing by differences.
struct GreenStep {
  Planes balanced;
  ColourSteps colour;
  Planes target;

  CAIRN_SHARED void at(int x, int y) const {
    float sum = 0;
    for_each_colour_tap(colour, x, y, 1, [&](int dx, int dy, float weight) {
      sum += weight * *balanced.at(x + dx, y + dy, 0);
    });
    *target.at(x, y, 0) = sum;
  }
};

/// Demosaics, converts and turns. Items are upright pixels.
struct ColourStep {
  Planes calibrated;
  Planes balanced;
  Planes greens;
  ColourSteps colour;
  SensorLayout layout;
  Planes target;

  CAIRN_SHARED float by_differences(int x, int y, int channel) const {
    if (colour.colour_at(x, y) == channel) return *balanced.at(x, y, 0);
    float difference = 0;
    for_each_colour_tap(colour, x, y, channel, [&](int dx, int dy, float weight) {
      difference += weight * (*balanced.at(x + dx, y + dy, 0) - *greens.at(x + dx, y + dy, 0));
    });
    return *greens.at(x, y, 0) + difference;
  }

  CAIRN_SHARED Rgb demosaiced(int x, int y) const {
    if (is_nan(*calibrated.at(x, y, 0))) return {missing_float(), missing_float(), missing_float()};
    if (colour.period != 2)
      return {by_differences(x, y, 0), by_differences(x, y, 1), by_differences(x, y, 2)};
    const float* const own = balanced.at(x, y, 0);
    const auto pitch = static_cast<int>(balanced.first.pitch);
    const bool on_green = colour.colour_at(x, y) == 1;
    const BayerColours found = malvar([&](int dx, int dy) { return own[dy * pitch + dx]; }, on_green);
    const bool in_red_row = colour.colour_at(on_green ? x + 1 : x, y) == 0;
    return {in_red_row ? found.same : found.other, found.green, in_red_row ? found.other : found.same};
  }

  CAIRN_SHARED void at(int x, int y) const {
    const Spot spot = layout.stored_spot(x, y);
    const auto own = [&](int channel) { return *calibrated.at(spot.x, spot.y, channel); };
    if (colour.period == 0 && !colour.converts) {
      for (int channel = 0; channel < target.channels; ++channel) *target.at(x, y, channel) = own(channel);
      return;
    }
    Rgb pixel = colour.period > 0 ? demosaiced(spot.x, spot.y) : Rgb{own(0), own(1), own(2)};
    pixel = {colour.rounded(pixel.red), colour.rounded(pixel.green), colour.rounded(pixel.blue)};
    if (colour.converts) pixel = colour.converted(pixel);
    *target.at(x, y, 0) = pixel.red;
    *target.at(x, y, 1) = pixel.green;
    *target.at(x, y, 2) = pixel.blue;
  }
};

/// Warps and levels.
struct SampleStep {
  static constexpr int kMostWitnesses = 4;

  Planes developed;
  Rect frame;
  SampleSpan possible;
  /// Row by row over `cell_area`; null for a frame that lies as the result does.
  const WarpCell* cells = nullptr;
  Rect cell_area = {};
  /// As in Bending and Preparation. Each may be none.
  MeshView mesh = {};
  StencilView usable = {};
  StencilView part = {};
  bool nearest = false;
  /// Either may be null.
  const Adjustment* adjustments = nullptr;
  const float* field = nullptr;
  FieldGrid grid = {};
  float ceiling = 0;
  int witnesses = 0;
  Plane witness_lights[kMostWitnesses] = {};
  /// If so, the target has one channel, for the sum of all.
  bool adds_channels = false;
  Planes target = {};

  /// Apart, since it is rare, and would take many registers.
  static CAIRN_SHARED_APART float mended(WarpSource source, WarpPosition place) {
    return warped_sample(source, place);
  }

  CAIRN_SHARED void store(int x, int y, int channel, float value) const {
    if (target.first.type == SampleType::f32) {
      *target.at(x, y, channel) = value;
    } else if (target.first.type == SampleType::u16) {
      *target.at<std::uint16_t>(x, y, channel) = static_cast<std::uint16_t>(value);
    } else {
      *target.at<std::uint8_t>(x, y, channel) = static_cast<std::uint8_t>(value);
    }
  }

  CAIRN_SHARED bool is_outshone(int x, int y, const WarpPosition& place, float light) const {
    const Burn burn = burn_at(developed, frame, place.nearest_x(), place.nearest_y(), ceiling);
    for (int i = 0; burn != Burn::none && i < witnesses; ++i) {
      if (gives_way(burn, light, *witness_lights[i].at<float>(x, y))) return true;
    }
    return false;
  }

  CAIRN_SHARED void at(int x, int y) const {
    const WarpPosition place =
        cells == nullptr
            ? WarpPosition{x, y, 0, 0}
            : cells[(y / kCellHeight - cell_area.y) * cell_area.width + x / kCellWidth - cell_area.x].locate(
                  x % kCellWidth, y % kCellHeight, mesh ? mesh.shift_at(x, y) : Shift());
    const bool covered = place.within(frame.width, frame.height) && (!part || part.is_open(x, y)) &&
                         (!usable || usable.is_open(place.nearest_x(), place.nearest_y()));
    const bool interpolates = covered && cells != nullptr && !nearest;
    const bool inside = frame.contains({place.x - kWarpLead, place.y - kWarpLead, kWarpTaps, kWarpTaps});
    const SplineWeights across = spline_weights(place.across);
    const SplineWeights down = spline_weights(place.down);
    const FieldAxis::Basis row = grid.down.at(static_cast<float>(y));
    const int span = field != nullptr ? grid.across.span_at(x) : 0;
    float light = 0;
    for (int channel = 0; channel < developed.channels; ++channel) {
      float value = missing_float();
      if (covered && !interpolates) value = *developed.at(place.nearest_x(), place.nearest_y(), channel);
      if (interpolates && inside) {
        value = clamped_spline(developed.at(place.x - kWarpLead, place.y - kWarpLead, channel),
                               developed.first.pitch, across, down, possible) +
                0.0F;
      }
      if (interpolates && is_nan(value))
        value = mended({developed[channel], frame.width, frame.height, possible}, place);
      if (adjustments != nullptr) value = adjustments[channel](value);
      if (field != nullptr) value += grid.cubic(field + channel * grid.nodes(), row, span)(x);
      light += value;
      if (!adds_channels) store(x, y, channel, is_nan(value) ? missing_float() : value);
    }
    if (adds_channels) store(x, y, 0, light);
    if (witnesses == 0 || !covered || !is_outshone(x, y, place, light)) return;
    for (int channel = 0; channel < developed.channels; ++channel) store(x, y, channel, missing_float());
  }
};

/// The sum of the channels, mirrored beyond the frame.
struct LightStep {
  Planes developed;
  Rect frame;
  float gain;
  Planes target;

  CAIRN_SHARED void at(int x, int y) const {
    const int column = mirrored(x, frame.width);
    const int row = mirrored(y, frame.height);
    float sum = gain * *developed.at(column, row, 0);
    for (int channel = 1; channel < developed.channels; ++channel)
      sum += gain * *developed.at(column, row, channel);
    *target.at(x, y, 0) = usable_light(sum);
  }
};

struct ReduceStep {
  Planes light;
  int bin;
  Planes target;

  CAIRN_SHARED void at(int x, int y) const {
    const auto pitch = static_cast<int>(light.first.pitch);
    float sum = 0;
    for (int u = 0; u < bin; ++u) {
      float column = 0;
      for (int v = 0; v < bin; ++v) {
        const float* const own = light.at(x * bin + u, y * bin + v, 0);
        column += without_outlier([&](int dx, int dy) { return own[dy * pitch + dx]; });
      }
      sum += column;
    }
    *target.at(x, y, 0) = 1.0F / static_cast<float>(bin * bin) * sum;
  }
};

/// As SquareLights.
struct SquareStep {
  Planes prepared;
  int size;
  float least;
  Planes target;

  CAIRN_SHARED void at(int x, int y) const {
    float peak = SquareTotal().peak;
    for (int channel = 0; channel < prepared.channels; ++channel) {
      SquareTotal total;
      for (int u = 0; u < size; ++u) {
        SquareTotal column;
        for (int v = 0; v < size; ++v) column.add(*prepared.at(x * size + u, y * size + v, channel), least);
        total.add(column);
      }
      *target.at(x, y, channel) = total.mean(size);
      peak = larger(peak, total.peak);
    }
    *target.at(x, y, prepared.channels) = peak;
  }
};

/// A block does kBlockWidth items of each of a few rows.
template <class Step>
struct PrepareStepCall {
  static constexpr int kMaxThreads = 256;
  static constexpr int kBlockWidth = 32;
  Step step;
  Rect items;
};

using PrepareCall = PrepareStepCall<std::variant<CalibrateStep, RepairStep, BalanceStep, GreenStep,
                                                 ColourStep, SampleStep, LightStep, ReduceStep, SquareStep>>;

}  // namespace cairn::gpu
