#include "core/io/demosaic.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace cairn::io {
namespace {

constexpr std::int64_t kBandRows = 48;
constexpr int kMargin = 4;

/// The nearest position within 0 to `size` that lies under the same colour of the filter.
std::int64_t inside(std::int64_t at, std::int64_t size, int period) {
  // Mirroring keeps a Bayer filter's phase, and follows gradients better than repeating does.
  if (period == 2) at = at < 0 ? -at : at >= size ? 2 * (size - 1) - at : at;
  while (at < 0) at += period;
  while (at >= size) at -= period;
  return std::max<std::int64_t>(at, 0);
}

/// Rows of the mosaic as balanced floats, with a margin all round and no holes.
class Band {
 public:
  Band(const Mosaic& mosaic, std::int64_t width, std::int64_t top, std::int64_t bottom)
      : mosaic_(mosaic),
        width_(width),
        top_(top),
        bottom_(bottom),
        samples_((bottom - top + 2 * kMargin) * stride()) {}

  std::int64_t stride() const { return width_ + 2 * kMargin; }
  float* row(std::int64_t y) { return &samples_[(y - top_ + kMargin) * stride() + kMargin]; }
  int colour_at(std::int64_t x, std::int64_t y) const {
    return mosaic_.colour_at(x + kMargin * mosaic_.period, y + kMargin * mosaic_.period);
  }

  template <class T>
  void load(const Image& image, const std::array<float, 3>& gains, float ceiling, bool has_holes) {
    const int period = mosaic_.period;
    const T* samples = image.plane<T>(0).data();
    for (std::int64_t y = top_ - kMargin; y < bottom_ + kMargin; ++y) {
      const std::int64_t source_y = inside(y, image.height(), period);
      float* out = row(y);
      for (int phase = 0; phase < period; ++phase) {
        const float gain = gains[mosaic_.colour_at(phase, source_y)];
        for (std::int64_t x = phase; x < width_; x += period) {
          out[x] = std::min(static_cast<float>(samples[source_y * width_ + x]) * gain, ceiling);
        }
      }
      for (std::int64_t x = 0; has_holes && x < width_; ++x) {
        if (!is_missing<T>(image, x, source_y)) continue;
        out[x] = std::min(stand_in<T>(image, x, source_y) * gains[mosaic_.colour_at(x, source_y)], ceiling);
      }
      for (int step = 1; step <= kMargin; ++step) {
        out[-step] = out[inside(-step, width_, period)];
        out[width_ - 1 + step] = out[inside(width_ - 1 + step, width_, period)];
      }
    }
  }

 private:
  template <class T>
  static bool is_missing(const Image& image, std::int64_t x, std::int64_t y) {
    const std::int64_t pixel = y * image.width() + x;
    return std::isnan(static_cast<float>(image.plane<T>(0)[pixel])) ||
           (image.has_alpha() && image.alpha<T>()[pixel] == 0);
  }

  /// The mean of the nearby samples of the same colour.
  template <class T>
  float stand_in(const Image& image, std::int64_t x, std::int64_t y) const {
    float sum = 0;
    int count = 0;
    for (std::int64_t v = std::max<std::int64_t>(y - 2, 0); v <= std::min(y + 2, image.height() - 1); ++v) {
      for (std::int64_t u = std::max<std::int64_t>(x - 2, 0); u <= std::min(x + 2, width_ - 1); ++u) {
        if (mosaic_.colour_at(u, v) != mosaic_.colour_at(x, y) || is_missing<T>(image, u, v)) continue;
        sum += static_cast<float>(image.plane<T>(0)[v * width_ + u]);
        ++count;
      }
    }
    return sum / static_cast<float>(std::max(count, 1));
  }

  const Mosaic& mosaic_;
  std::int64_t width_;
  std::int64_t top_;
  std::int64_t bottom_;
  std::vector<float> samples_;
};

using RgbRow = std::array<std::vector<float>, 3>;

/// Malvar, He and Cutler's filters: bilinear estimates corrected by the curvature of the pixel's own colour.
/// They are linear, so noise averages out in a stack as it would have in the mosaic.
void bayer_row(Band& band, std::int64_t y, RgbRow& rgb) {
  const std::int64_t width = std::ssize(rgb[0]);
  const std::int64_t down = band.stride();
  const float* row = band.row(y);
  const int first_green = band.colour_at(0, y) == 1 ? 0 : 1;
  const int row_colour = band.colour_at(1 - first_green, y);
  float* same = rgb[row_colour].data();
  float* green = rgb[1].data();
  float* other = rgb[2 - row_colour].data();
  const auto corners = [=](const float* p) {
    return (p[-down - 1] + p[-down + 1]) + (p[down - 1] + p[down + 1]);
  };
  for (std::int64_t x = first_green; x < width; x += 2) {
    const float* p = row + x;
    const float centre = 5 * p[0] - corners(p);
    const float far_across = p[-2] + p[2];
    const float far_down = p[-2 * down] + p[2 * down];
    green[x] = p[0];
    same[x] = (centre + 4 * (p[-1] + p[1]) - far_across + 0.5F * far_down) / 8;
    other[x] = (centre + 4 * (p[-down] + p[down]) - far_down + 0.5F * far_across) / 8;
  }
  for (std::int64_t x = 1 - first_green; x < width; x += 2) {
    const float* p = row + x;
    const float far = (p[-2] + p[2]) + (p[-2 * down] + p[2 * down]);
    same[x] = p[0];
    green[x] = (4 * p[0] + 2 * ((p[-1] + p[1]) + (p[-down] + p[down])) - far) / 8;
    other[x] = (6 * p[0] + 2 * corners(p) - 1.5F * far) / 8;
  }
}

/// For any filter rich in green: green from its neighbours, then the others as differences from green.
class DifferenceFilter {
 public:
  DifferenceFilter(Band& band, int period, std::int64_t width, std::int64_t top, std::int64_t bottom)
      : band_(band), green_(band), period_(period) {
    for (std::int64_t y = top - 2; y < bottom + 2; ++y) {
      for (int phase = -2; phase < period - 2; ++phase) {
        const std::vector<Tap> taps = taps_for(phase, y, 1);
        for (std::int64_t x = phase; x < width + 2; x += period) {
          float sum = 0;
          for (const Tap& tap : taps) sum += tap.weight * band.row(y)[x + tap.offset];
          green_.row(y)[x] = sum;
        }
      }
    }
  }

  void row(std::int64_t y, RgbRow& rgb) {
    const float* samples = band_.row(y);
    const float* green = green_.row(y);
    for (int colour = 0; colour < 3; ++colour) {
      for (int phase = 0; phase < period_; ++phase) {
        const std::vector<Tap> taps = taps_for(phase, y, colour);
        const bool measured = band_.colour_at(phase, y) == colour;
        for (std::int64_t x = phase; x < std::ssize(rgb[0]); x += period_) {
          float difference = 0;
          for (const Tap& tap : taps)
            difference += tap.weight * (samples[x + tap.offset] - green[x + tap.offset]);
          rgb[colour][x] = measured ? samples[x] : green[x] + difference;
        }
      }
    }
  }

 private:
  struct Tap {
    std::int64_t offset;
    float weight;
  };

  std::vector<Tap> taps_for(std::int64_t x, std::int64_t y, int colour) const {
    if (band_.colour_at(x, y) == colour) return {{0, 1}};
    std::vector<Tap> taps;
    float total = 0;
    for (int dy = -2; dy <= 2; ++dy) {
      for (int dx = -2; dx <= 2; ++dx) {
        if (band_.colour_at(x + dx, y + dy) != colour) continue;
        const auto squared = static_cast<float>(dx * dx + dy * dy);
        taps.push_back({dy * band_.stride() + dx, 1 / (colour == 1 ? squared * squared * squared : squared)});
        total += taps.back().weight;
      }
    }
    for (Tap& tap : taps) tap.weight /= total;
    return taps;
  }

  Band& band_;
  Band green_;
  int period_;
};

template <class T>
void store_row(const RgbRow& rgb, const Image& source, std::int64_t y, Image& result) {
  const std::int64_t width = result.width();
  for (int channel = 0; channel < 3; ++channel) {
    const float* values = rgb[channel].data();
    T* out = result.plane<T>(channel).data() + y * width;
    const T* measured = source.plane<T>(0).data() + y * width;
    for (std::int64_t x = 0; x < width; ++x) {
      if constexpr (std::is_floating_point_v<T>) {
        out[x] = std::isnan(measured[x]) ? measured[x] : values[x];
      } else {
        constexpr float kLargest = std::numeric_limits<T>::max();
        out[x] = static_cast<T>(std::clamp(values[x] + 0.5F, 0.0F, kLargest));
      }
    }
  }
}

}  // namespace

Image demosaic(const Image& image, const Mosaic& mosaic, const std::array<float, 3>& gains, float ceiling,
               const std::stop_token& stop) {
  const std::int64_t width = image.width();
  Image result({width, image.height(), 3, image.type()});
  const bool has_holes = has_missing_samples(image);
  with_sample_type(image.type(), [&]<class T>(T) {
    tbb::parallel_for(std::int64_t{0}, image.height(), kBandRows, [&](std::int64_t top) {
      throw_if_cancelled(stop);
      const std::int64_t bottom = std::min(top + kBandRows, image.height());
      Band band(mosaic, width, top, bottom);
      band.load<T>(image, gains, ceiling, has_holes);
      std::optional<DifferenceFilter> general;
      if (mosaic.period != 2) general.emplace(band, mosaic.period, width, top, bottom);
      RgbRow rgb;
      rgb.fill(std::vector<float>(width));
      for (std::int64_t y = top; y < bottom; ++y) {
        if (general) {
          general->row(y, rgb);
        } else {
          bayer_row(band, y, rgb);
        }
        store_row<T>(rgb, image, y, result);
      }
    });
  });
  if (image.has_alpha()) {
    result.add_alpha();
    std::copy_n(image.alpha_bytes(), image.shape().plane_bytes(), result.alpha_bytes());
  }
  return result;
}

}  // namespace cairn::io
