#include "core/io/develop.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <limits>

#include "core/io/carry_over.hpp"
#include "core/io/demosaic.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/pixels.hpp"

namespace cairn {
namespace {

constexpr float kNoCeiling = std::numeric_limits<float>::infinity();

const char* pattern_name(Debayer debayer) {
  switch (debayer) {
    case Debayer::rggb: return "RGGB";
    case Debayer::bggr: return "BGGR";
    case Debayer::grbg: return "GRBG";
    case Debayer::gbrg: return "GBRG";
    default: return "";
  }
}

/// Whether the image stays as the sensor gave it.
bool keeps_mosaic(const Shape& shape, Debayer debayer) {
  return debayer == Debayer::none && shape.channels == 1;
}

/// Applies `gains`, limited to `ceiling`, and then the matrix.
template <class T>
void convert_colours(Image& image, const std::array<float, 3>& gains, float ceiling,
                     const std::array<float, 9>& matrix, const std::stop_token& stop) {
  const std::array planes{image.plane<T>(0).data(), image.plane<T>(1).data(), image.plane<T>(2).data()};
  const std::int64_t width = image.width();
  tbb::parallel_for(std::int64_t{0}, image.height(), [=](std::int64_t y) {
    throw_if_cancelled(stop);
    for (std::int64_t pixel = y * width; pixel < (y + 1) * width; ++pixel) {
      std::array<float, 3> camera{};
      for (int c = 0; c < 3; ++c)
        camera[c] = std::min(static_cast<float>(planes[c][pixel]) * gains[c], ceiling);
      for (int c = 0; c < 3; ++c) {
        float value =
            matrix[3 * c] * camera[0] + matrix[3 * c + 1] * camera[1] + matrix[3 * c + 2] * camera[2];
        if constexpr (std::is_integral_v<T>)
          value = std::clamp<float>(value + 0.5F, 0, std::numeric_limits<T>::max());
        planes[c][pixel] = static_cast<T>(value);
      }
    }
  });
}

}  // namespace

std::optional<Mosaic> mosaic_of(const Shape& shape, const Metadata& metadata, Debayer debayer) {
  if (shape.channels != 1) return std::nullopt;
  const auto named = io::parse_mosaic(pattern_name(debayer));
  if (!named) return metadata.mosaic;
  return metadata.fits && !metadata.fits->top_down ? io::flipped(*named, shape.height) : *named;
}

Shape developed_shape(const Shape& shape, const Metadata& metadata, Debayer debayer) {
  if (keeps_mosaic(shape, debayer)) return shape;
  Shape developed = io::upright_shape(shape, metadata.raw ? metadata.raw->orientation : 1);
  if (mosaic_of(shape, metadata, debayer)) developed.channels = 3;
  return developed;
}

Metadata developed_metadata(const Shape& shape, Metadata metadata, Debayer debayer) {
  if (keeps_mosaic(shape, debayer)) return metadata;
  fit_metadata(metadata, developed_shape(shape, metadata, debayer));
  metadata.raw.reset();
  return metadata;
}

Image develop(Image frame, Debayer debayer, const Metadata& reference, const std::stop_token& stop) {
  const auto mosaic = mosaic_of(frame.shape(), frame.metadata, debayer);
  const std::optional<RawColour> own = frame.metadata.raw;
  if (keeps_mosaic(frame.shape(), debayer) || (!mosaic && !own)) return frame;

  const RawColour raw = own ? reference.raw.value_or(*own) : RawColour();
  // A saturated pixel is white only if every colour is cut off at the same level after balancing.
  const double white = frame.type() == SampleType::f32 ? frame.metadata.full_scale.value_or(kNoCeiling)
                                                       : opaque_value(frame.type());
  const float ceiling = own ? static_cast<float>(white) : kNoCeiling;
  Metadata metadata = developed_metadata(frame.shape(), frame.metadata, debayer);
  if (mosaic) frame = io::demosaic(frame, *mosaic, raw.white_balance, ceiling, stop);
  if (own && frame.channels() == 3) {
    with_sample_type(frame.type(), [&]<class T>(T) {
      convert_colours<T>(frame, mosaic ? RawColour().white_balance : raw.white_balance, ceiling, raw.to_srgb,
                         stop);
    });
  }
  frame = io::upright(std::move(frame), raw.orientation, stop);
  frame.metadata = std::move(metadata);
  settle(frame);
  return frame;
}

}  // namespace cairn
