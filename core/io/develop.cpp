#include "core/io/develop.hpp"

#include <algorithm>
#include <limits>

#include "core/cpu/tile_developer.hpp"
#include "core/io/carry_over.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/pixels.hpp"
#include "core/ops/host_planes.hpp"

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

void plan_colours(const Metadata& metadata, Debayer debayer, const Metadata& reference, Undeveloped& frame) {
  const Shape& shape = frame.samples->shape();
  const auto mosaic = mosaic_of(shape, metadata, debayer);
  if (keeps_mosaic(shape, debayer) || (!mosaic && !metadata.raw)) return;

  ColourSteps& steps = frame.colour;
  steps.ceiling = kNoCeiling;
  if (mosaic) {
    steps.period = mosaic->period;
    std::ranges::copy(mosaic->colours, steps.colours);
  }
  if (!metadata.raw) return;
  const RawColour raw = reference.raw.value_or(*metadata.raw);
  steps.converts = mosaic || shape.channels == 3;
  steps.ceiling = steps.top > 0 ? steps.top : static_cast<float>(metadata.full_scale.value_or(kNoCeiling));
  std::ranges::copy(raw.white_balance, steps.gains);
  std::ranges::copy(raw.to_srgb, steps.matrix);
  frame.orientation = raw.orientation >= 1 && raw.orientation <= 8 ? raw.orientation : 1;
}

Image develop(Image frame, Debayer debayer, const Metadata& reference, const std::stop_token& stop) {
  if (keeps_mosaic(frame.shape(), debayer) ||
      (!mosaic_of(frame.shape(), frame.metadata, debayer) && !frame.metadata.raw))
    return frame;
  Undeveloped undeveloped = Undeveloped::plain(borrowed(frame));
  plan_colours(frame.metadata, debayer, reference, undeveloped);
  Image developed = cpu::develop_whole(undeveloped, stop);
  developed.metadata = developed_metadata(frame.shape(), frame.metadata, debayer);
  if (!frame.has_alpha()) return developed;
  const Image turned = io::upright(std::move(frame), undeveloped.orientation, stop);
  copy_alpha(turned, developed);
  settle(developed);
  return developed;
}

}  // namespace cairn
