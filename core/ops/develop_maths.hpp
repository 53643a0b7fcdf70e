#pragma once

#include "core/ops/pixel_maths.hpp"

// From a sensor's samples to upright RGB, written once for both back ends.

namespace cairn {

/// The channels of one area, `step` samples apart.
struct Planes {
  Plane first;
  std::int64_t step = 0;
  int channels = 0;

  /// Over `area` without padding.
  static Planes packed(void* memory, const Rect& area, int channels, SampleType type = SampleType::f32) {
    return {{static_cast<std::byte*>(memory), area.width, area, type}, area.pixels(), channels};
  }
  CAIRN_SHARED explicit operator bool() const { return first.data != nullptr; }
  CAIRN_SHARED const Rect& area() const { return first.area; }
  CAIRN_SHARED Plane operator[](int channel) const {
    return {first.data + byte_count(channel * step, first.type), first.pitch, first.area, first.type};
  }
  template <class T = float>
  CAIRN_SHARED T* at(int x, int y, int channel) const {
    return first.at<T>(x, y) + channel * step;
  }
  CAIRN_SHARED float value(int x, int y, int channel) const {
    if (first.type == SampleType::u16) return *at<std::uint16_t>(x, y, channel);
    return first.type == SampleType::u8 ? *at<std::uint8_t>(x, y, channel) : *at(x, y, channel);
  }
  Planes cropped(const Rect& part) const { return {first.cropped(part), step, channels}; }
};

CAIRN_SHARED float calibrated_sample(float sample, float dark, float dark_gain, float flat) {
  return settled((sample - dark * dark_gain) / flat);
}

/// A calibrated sample that takes the place of a hot one.
struct Repair {
  int x = 0;
  int y = 0;
  int channel = 0;
  float value = 0;
};

struct Spot {
  int x = 0;
  int y = 0;
};

/// A sensor's size, and the EXIF orientation that turns it upright.
struct SensorLayout {
  int width = 0;
  int height = 0;
  int orientation = 1;

  CAIRN_SHARED bool sideways() const { return orientation >= 5; }
  CAIRN_SHARED Rect stored() const { return {0, 0, width, height}; }
  CAIRN_SHARED Rect upright() const { return sideways() ? Rect{0, 0, height, width} : stored(); }

  CAIRN_SHARED Spot stored_spot(int x, int y) const {
    const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const int across = sideways() ? y : x;
    const int down = sideways() ? x : y;
    return {from_right ? width - 1 - across : across, from_bottom ? height - 1 - down : down};
  }
  Rect stored_area(const Rect& area) const {
    const Spot one = stored_spot(area.x, area.y);
    const Spot other = stored_spot(area.right() - 1, area.bottom() - 1);
    return {smaller(one.x, other.x), smaller(one.y, other.y), sideways() ? area.height : area.width,
            sideways() ? area.width : area.height};
  }
};

struct Rgb {
  float red;
  float green;
  float blue;
};

inline constexpr int kBayerReach = 2;

/// The colour filter over a sensor, as in Mosaic, and what is done to its colours.
struct ColourSteps {
  /// 0 without a filter.
  int period = 0;
  std::uint8_t colours[36] = {};
  /// The white balance. A saturated pixel is white only if every colour is then cut off at one ceiling.
  float gains[3] = {1, 1, 1};
  float ceiling = 0;
  bool converts = false;
  float matrix[9] = {};
  /// For samples that stay whole numbers, the highest; else 0.
  float top = 0;

  /// How far demosaicing looks.
  int reach() const { return period == 0 ? 0 : period == 2 ? kBayerReach : 2 * kBayerReach; }
  /// Down to −12 along either side.
  CAIRN_SHARED int colour_at(int x, int y) const {
    if (period == 2) return colours[(y & 1) * 2 + (x & 1)];
    return colours[(y + 2 * period) % period * period + (x + 2 * period) % period];
  }
  CAIRN_SHARED float balanced(float sample, int colour) const {
    return smaller(sample * gains[colour], ceiling);
  }

  CAIRN_SHARED float rounded(float value) const {
    const auto whole = static_cast<float>(static_cast<int>(larger(0.0F, smaller(top, value + 0.5F))));
    return top > 0 && !is_nan(value) ? whole : settled(value);
  }
  /// From the camera's colours, which demosaicing has balanced already, to sRGB's.
  CAIRN_SHARED Rgb converted(const Rgb& camera) const {
    const float red = smaller(camera.red * (period > 0 ? 1 : gains[0]), ceiling);
    const float green = smaller(camera.green * (period > 0 ? 1 : gains[1]), ceiling);
    const float blue = smaller(camera.blue * (period > 0 ? 1 : gains[2]), ceiling);
    return {rounded(matrix[0] * red + matrix[1] * green + matrix[2] * blue),
            rounded(matrix[3] * red + matrix[4] * green + matrix[5] * blue),
            rounded(matrix[6] * red + matrix[7] * green + matrix[8] * blue)};
  }
};

/// The nearest position within 0 to `size` that lies under the same colour of the filter.
CAIRN_SHARED int under_same_colour(int at, int size, int period) {
  // Mirroring keeps a Bayer filter's phase, and follows gradients better than repeating does.
  if (period == 2) at = at < 0 ? -at : at >= size ? 2 * (size - 1) - at : at;
  while (at < 0) at += period;
  while (at >= size) at -= period;
  return larger(at, 0);
}

inline constexpr int kStandInReach = 2;

/// For a missing sample of a mosaic, so that the hole does not spread: the mean of the near ones of its
/// colour.
template <class SampleAt>
CAIRN_SHARED float stand_in(const SampleAt& sample_at, const ColourSteps& filter, const Rect& frame, int x,
                            int y) {
  const Rect near = Rect{x, y, 1, 1}.grown(kStandInReach).clipped(frame);
  float sum = 0;
  int count = 0;
  for (int v = near.y; v < near.bottom(); ++v) {
    for (int u = near.x; u < near.right(); ++u) {
      if (filter.colour_at(u, v) != filter.colour_at(x, y)) continue;
      const float sample = sample_at(u, v);
      if (is_nan(sample)) continue;
      sum += sample;
      ++count;
    }
  }
  return sum / static_cast<float>(larger(count, 1));
}

/// `same` is the colour that shares the pixel's row with green.
struct BayerColours {
  float same;
  float green;
  float other;
};

/// Malvar, He and Cutler's filters: bilinear estimates corrected by the curvature of the pixel's own colour.
/// They are linear, so noise averages out in a stack as it would have in the mosaic.
template <class Tap>
CAIRN_SHARED BayerColours malvar(const Tap& tap, bool on_green) {
  const float own = tap(0, 0);
  const float corners = (tap(-1, -1) + tap(1, -1)) + (tap(-1, 1) + tap(1, 1));
  const float across = tap(-1, 0) + tap(1, 0);
  const float down = tap(0, -1) + tap(0, 1);
  const float far_across = tap(-2, 0) + tap(2, 0);
  const float far_down = tap(0, -2) + tap(0, 2);
  const float centre = 5 * own - corners;
  const float far = far_across + far_down;
  const float beside = (centre + 4 * across - far_across + 0.5F * far_down) / 8;
  const float above = (centre + 4 * down - far_down + 0.5F * far_across) / 8;
  const float green = (4 * own + 2 * (across + down) - far) / 8;
  const float opposite = (6 * own + 2 * corners - 1.5F * far) / 8;
  return {on_green ? beside : own, on_green ? own : green, on_green ? above : opposite};
}

/// Calls visit(dx, dy, weight) for the samples of one colour within two pixels of a place, or only for its
/// own.
template <class Visit>
CAIRN_SHARED void for_each_colour_tap(const ColourSteps& filter, int x, int y, int colour,
                                      const Visit& visit) {
  if (filter.colour_at(x, y) == colour) return visit(0, 0, 1.0F);
  float total = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (int place = 0; place < 25; ++place) {
      const int dx = place % 5 - 2;
      const int dy = place / 5 - 2;
      if (filter.colour_at(x + dx, y + dy) != colour) continue;
      const auto squared = static_cast<float>(dx * dx + dy * dy);
      const float weight = 1 / (colour == 1 ? squared * squared * squared : squared);
      if (pass == 0) total += weight;
      if (pass == 1) visit(dx, dy, weight / total);
    }
  }
}

}  // namespace cairn
