#include "core/io/pixels.hpp"

#include <algorithm>
#include <type_traits>

#include "core/io/interleave.hpp"
#include "core/io/pieces.hpp"

namespace cairn::io {
namespace {

template <class T>
void turn_plane(const T* from, const Shape& stored, int orientation, T* to, const std::stop_token& stop) {
  const Shape shown = upright_shape(stored, orientation);
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  from += (from_right ? stored.width - 1 : 0) + (from_bottom ? stored.pixels() - stored.width : 0);
  std::int64_t step_x = from_right ? -1 : 1;
  std::int64_t step_y = from_bottom ? -stored.width : stored.width;
  if (orientation >= 5) std::swap(step_x, step_y);
  // A quarter turn reads down columns, which stays in the cache only if it goes in narrow bands.
  const std::int64_t band = orientation >= 5 ? 128 : shown.width;
  for (std::int64_t left = 0; left < shown.width; left += band) {
    const std::int64_t right = std::min(left + band, shown.width);
    for (std::int64_t y = 0; y < shown.height; ++y) {
      throw_if_cancelled(stop);
      for (std::int64_t x = left; x < right; ++x) to[y * shown.width + x] = from[y * step_y + x * step_x];
    }
  }
}

template <class T>
T nearest(double value) {
  if constexpr (std::is_floating_point_v<T>) return static_cast<T>(value);
  return static_cast<T>(std::min(value + 0.5, opaque_value(kSampleTypeOf<T>)));
}

}  // namespace

Shape upright_shape(Shape shape, int orientation) {
  if (orientation >= 5 && orientation <= 8) std::swap(shape.width, shape.height);
  return shape;
}

Image upright(Image image, int orientation, const std::stop_token& stop) {
  if (orientation < 2 || orientation > 8) return image;
  Image turned(upright_shape(image.shape(), orientation));
  if (image.has_alpha()) turned.add_alpha();
  with_sample_type(image.type(), [&]<class T>(T) {
    for (int index = 0; index < planes_with_alpha(image); ++index) {
      turn_plane(reinterpret_cast<const T*>(plane_or_alpha(image, index)), image.shape(), orientation,
                 reinterpret_cast<T*>(plane_or_alpha(turned, index)), stop);
    }
  });
  turned.metadata = std::move(image.metadata);
  return turned;
}

Image rgb_from_cmyk(const Image& inks, bool inverted, const std::stop_token& stop) {
  Image rgb({inks.width(), inks.height(), 3, inks.type()});
  const double full = opaque_value(inks.type());
  const auto light = [=](double ink) { return inverted ? ink : full - ink; };
  with_sample_type(inks.type(), [&]<class T>(T) {
    for (int channel = 0; channel < 3; ++channel) {
      in_pieces(inks.shape().pixels(), stop, [&](std::int64_t first, std::int64_t count) {
        std::ranges::transform(inks.plane<T>(channel).subspan(first, count), inks.plane<T>(3).subspan(first),
                               rgb.plane<T>(channel).begin() + first,
                               [=](T ink, T black) { return nearest<T>(light(ink) * light(black) / full); });
      });
    }
  });
  if (inks.has_alpha()) {
    rgb.add_alpha();
    std::copy_n(inks.alpha_bytes(), inks.shape().plane_bytes(), rgb.alpha_bytes());
  }
  return rgb;
}

void unpremultiply(Image& image, const std::stop_token& stop) {
  const double full = opaque_value(image.type());
  with_sample_type(image.type(), [&]<class T>(T) {
    for (int channel = 0; channel < image.channels(); ++channel) {
      in_pieces(image.shape().pixels(), stop, [&](std::int64_t first, std::int64_t count) {
        const auto piece = image.plane<T>(channel).subspan(first, count);
        std::ranges::transform(piece, image.alpha<T>().subspan(first), piece.begin(), [=](T value, T alpha) {
          return alpha > 0 ? nearest<T>(value * full / alpha) : value;
        });
      });
    }
  });
}

void store_all_pixels(const std::byte* pixels, Image& image, const std::stop_token& stop) {
  in_pieces(image.shape().pixels(), stop, [&](std::int64_t first, std::int64_t count) {
    store_pixels(pixels + byte_count(first * planes_with_alpha(image), image.type()), count, image, first);
  });
}

}  // namespace cairn::io
