#include "core/ops/host_planes.hpp"

#include <algorithm>

#include "core/ops/pixel_maths.hpp"

namespace cairn {

Rect bounds(const Shape& shape) {
  return {0, 0, static_cast<int>(shape.width), static_cast<int>(shape.height)};
}

Plane channel_plane(const Image& image, int channel) {
  return {const_cast<std::byte*>(image.bytes(channel)), image.width(), bounds(image.shape()), image.type()};
}

Plane alpha_plane(const Image& image) {
  return {const_cast<std::byte*>(image.alpha_bytes()), image.width(), bounds(image.shape()), image.type()};
}

void copy_samples(const Plane& from, const Plane& to) {
  for (int row = 0; row < from.area.height; ++row)
    std::copy_n(from.data + row * from.pitch_bytes(), from.row_bytes(), to.data + row * to.pitch_bytes());
}

Image transparent_as_nan(const Image& frame) {
  Image floats({frame.width(), frame.height(), frame.channels(), SampleType::f32});
  with_sample_type(frame.type(), [&]<class T>(T) {
    const std::span<const T> alpha = frame.alpha<T>();
    for (int channel = 0; channel < frame.channels(); ++channel) {
      const std::span<const T> from = frame.plane<T>(channel);
      const std::span<float> to = floats.plane<float>(channel);
      for (std::size_t i = 0; i < from.size(); ++i) to[i] = alpha[i] == 0 ? missing_float() : from[i];
    }
  });
  return floats;
}

void copy_alpha(const Image& source, Image& result) {
  result.drop_alpha();
  if (!source.has_alpha()) return;
  result.add_alpha();
  std::copy_n(source.alpha_bytes(), source.shape().plane_bytes(), result.alpha_bytes());
}

void hide_uncounted(std::span<const std::uint32_t> counts, std::int64_t first, Image& image) {
  image.add_alpha();
  with_sample_type(image.type(), [&]<class T>(T) {
    const std::span<T> alpha = image.alpha<T>();
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) alpha[(first + i) % alpha.size()] = 0;
    }
  });
}

}  // namespace cairn
