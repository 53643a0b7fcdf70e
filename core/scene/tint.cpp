#include "core/scene/tint.hpp"

#include <algorithm>
#include <cmath>

#include "core/align/raster.hpp"
#include "core/image/plane.hpp"

namespace cairn::scene {
namespace {

/// Both are multiples of Bayer's period and of X-Trans's.
constexpr int kTintTile = 48;
constexpr int kTintStep = 6;

/// What brings each colour's median to the mean of all, which keeps the light of each cell of the filter.
template <class T>
std::array<float, 3> offsets_in(const Image& image, const Rect& tile,
                                std::array<std::vector<float>, 3>& samples) {
  const Mosaic& filter = *image.metadata.mosaic;
  const int period = filter.period;
  const T* plane = image.plane<T>(0).data();
  const int step = std::max(kTintStep, 2 * period);
  for (int top = tile.y; top + period <= tile.bottom(); top += step) {
    for (int left = tile.x; left + period <= tile.right(); left += step) {
      for (int y = 0; y < period; ++y) {
        for (int x = 0; x < period; ++x) {
          const float value = plane[(top + y) * image.width() + left + x];
          if (std::isfinite(value)) samples[filter.colours[y * period + x]].push_back(value);
        }
      }
    }
  }
  std::array<float, 3> offsets{};
  for (int colour = 0; colour < 3; ++colour) {
    offsets[colour] = -align::quantile(samples[colour], 0.5);
    samples[colour].clear();
  }
  float mean = 0;
  for (int site = 0; site < period * period; ++site)
    mean -= offsets[filter.colours[site]] / static_cast<float>(period * period);
  for (float& offset : offsets) offset += mean;
  return offsets;
}

template <class T>
void add_offsets(Image& image, const Rect& tile, const std::array<float, 3>& offsets) {
  const Mosaic& filter = *image.metadata.mosaic;
  using Offset = std::conditional_t<std::is_floating_point_v<T>, float, int>;
  std::array<std::array<Offset, kTintTile>, kTintStep> phases{};
  for (int y = 0; y < filter.period; ++y) {
    for (int x = 0; x < kTintTile; ++x)
      phases[y][x] = x < filter.period ? static_cast<Offset>(offsets[filter.colour_at(x, y)])
                                       : phases[y][x - filter.period];
  }
  for (int y = tile.y; y < tile.bottom(); ++y) {
    const auto& along = phases[y % filter.period];
    T* row = image.plane<T>(0).data() + y * image.width() + tile.x;
    for (int x = 0; x < tile.width; ++x) {
      if constexpr (std::is_floating_point_v<T>) {
        row[x] += along[x];
      } else {
        row[x] = static_cast<T>(std::clamp<int>(row[x] + along[x], 0, std::numeric_limits<T>::max()));
      }
    }
  }
}

}  // namespace

void remove_tint(Image& mosaic, const std::stop_token& stop) {
  const Rect whole{0, 0, static_cast<int>(mosaic.width()), static_cast<int>(mosaic.height())};
  std::array<std::vector<float>, 3> samples;
  with_sample_type(mosaic.type(), [&]<class T>(T) {
    for (int top = 0; top < whole.height; top += kTintTile) {
      throw_if_cancelled(stop);
      for (int left = 0; left < whole.width; left += kTintTile) {
        const Rect tile = Rect{left, top, kTintTile, kTintTile}.clipped(whole);
        add_offsets<T>(mosaic, tile, offsets_in<T>(mosaic, tile, samples));
      }
    }
  });
}

}  // namespace cairn::scene
