#pragma once

#include "core/ops/develop_maths.hpp"

// What brings a frame to the reference's level, written once for both back ends.

namespace cairn {

/// For one channel.
struct Adjustment {
  float gain = 1;
  float offset = 0;

  /// The gain is positive and both are finite, so a NaN stays one, and adding 0 settles −0.
  CAIRN_SHARED float operator()(float sample) const { return sample * gain + offset + 0.0F; }
  bool operator==(const Adjustment& other) const { return gain == other.gain && offset == other.offset; }
};

/// One side of a uniform cubic B-spline surface.
struct FieldAxis {
  /// Four nodes from `first` on bear on a place.
  struct Basis {
    int first;
    float weights[4];
  };

  int length = 1;
  int spans = 1;

  CAIRN_SHARED int nodes() const { return spans + 3; }
  CAIRN_SHARED float per_pixel() const { return static_cast<float>(spans) / static_cast<float>(length); }
  CAIRN_SHARED int start_of(int span) const { return span * length / spans; }
  CAIRN_SHARED int span_at(int pixel) const { return ((pixel + 1) * spans - 1) / length; }

  CAIRN_SHARED Basis at(float pixel) const {
    constexpr float kSixth = 1.0F / 6;
    const float position = (pixel + 0.5F) * per_pixel();
    const int first = larger(0, smaller(static_cast<int>(position), spans - 1));
    const float t = position - static_cast<float>(first);
    const float u = 1 - t;
    return {first,
            {u * u * u * kSixth, ((3 * t - 6) * t * t + 4) * kSixth, ((3 * u - 6) * u * u + 4) * kSixth,
             t * t * t * kSixth}};
  }
};

/// Within a span, a row of the surface is one cubic.
struct FieldCubic {
  float constant;
  float linear;
  float square;
  float cube;
  float per_pixel;
  float origin;

  CAIRN_SHARED float operator()(int x) const {
    const float t = static_cast<float>(x) * per_pixel + origin;
    return ((cube * t + square) * t + linear) * t + constant;
  }
};

/// The nodes of a smooth background over frames of one size, row by row. Recipes store nodes, so this layout
/// must not change.
struct FieldGrid {
  FieldAxis across;
  FieldAxis down;

  static FieldGrid over(const Rect& frame) {
    // That follows a town's glow, the Moon's and a bank of haze, but no nebula's detail.
    constexpr int kMostSpans = 6;
    constexpr int kShortestSpan = 48;
    const int span = larger(kShortestSpan, larger(frame.width, frame.height) / kMostSpans);
    return {{frame.width, larger(1, (frame.width + span / 2) / span)},
            {frame.height, larger(1, (frame.height + span / 2) / span)}};
  }
  CAIRN_SHARED int nodes() const { return across.nodes() * down.nodes(); }

  CAIRN_SHARED FieldCubic cubic(const float* surface, const FieldAxis::Basis& row, int span) const {
    constexpr float kSixth = 1.0F / 6;
    const float* const corner = surface + row.first * across.nodes() + span;
    float node[4] = {};
    for (int i = 0; i < 16; ++i) node[i % 4] += row.weights[i / 4] * corner[i / 4 * across.nodes() + i % 4];
    return {(node[0] + 4 * node[1] + node[2]) * kSixth,
            (node[2] - node[0]) / 2,
            (node[0] - 2 * node[1] + node[2]) / 2,
            (node[3] - node[0]) * kSixth + (node[1] - node[2]) / 2,
            across.per_pixel(),
            0.5F * across.per_pixel() - static_cast<float>(span)};
  }
};

/// Demosaicing and warping spread a clipped sample to its neighbours.
enum class Burn : std::uint8_t { none, beside, own };

/// At a pixel of a developed frame. The planes hold its neighbours, as far as the frame has them.
CAIRN_SHARED Burn burn_at(const Planes& developed, const Rect& frame, int x, int y, float ceiling) {
  const Rect near = Rect{x, y, 1, 1}.grown(1).clipped(frame);
  bool any = false;
  bool own = false;
  for (int channel = 0; channel < developed.channels; ++channel) {
    own |= *developed.at(x, y, channel) >= ceiling;
    for (int v = near.y; v < near.bottom(); ++v) {
      for (int u = near.x; u < near.right(); ++u) any |= *developed.at(u, v, channel) >= ceiling;
    }
  }
  return own ? Burn::own : any ? Burn::beside : Burn::none;
}

/// Whether a burnt pixel gives way to a frame that reaches higher; both lights are sums of levelled channels.
/// The other must show about as much, so that no hole opens, and a bird in its white sky does not become the
/// only sample there.
CAIRN_SHARED bool gives_way(Burn burn, float own_light, float other_light) {
  return other_light >= (burn == Burn::own ? 0.85F * own_light : own_light - fabsf(own_light) / 2);
}

}  // namespace cairn
