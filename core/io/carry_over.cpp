#include "core/io/carry_over.hpp"

#include <cmath>

#include "core/image/maths.hpp"
#include "core/io/meta/icc.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/meta/sky_coordinates.hpp"

namespace cairn {

void fit_metadata(Metadata& metadata, const Shape& shape) {
  if (shape.type != SampleType::f32) metadata.full_scale.reset();
  if (shape.type != SampleType::u16) metadata.sensor_white.reset();
  if (metadata.covered == Rect{0, 0, static_cast<int>(shape.width), static_cast<int>(shape.height)})
    metadata.covered.reset();
  if (std::ssize(metadata.channels) != shape.channels) metadata.channels.clear();
  if (shape.channels == 1) {
    metadata.separate_channels = false;
  } else {
    metadata.mosaic.reset();
  }
  // For linear data the flag says it all. A profile kept beside it would apply the curve a second time.
  if (metadata.linear || metadata.separate_channels ||
      !io::profile_fits(metadata.icc_profile, shape.channels)) {
    metadata.icc_profile.clear();
  }
}

void crop_metadata(Metadata& metadata, const Shape& before, const CropArea& area) {
  move_metadata(metadata, before, {area.width, area.height},
                {1, 0, static_cast<double>(area.left), 0, 1, static_cast<double>(area.top)});
}

void move_metadata(Metadata& metadata, const Shape& before, const Shape& after,
                   const std::array<double, 6>& m) {
  const bool only_shifts = m[0] == 1 && m[1] == 0 && m[3] == 0 && m[4] == 1;
  if (metadata.mosaic && only_shifts)
    metadata.mosaic = io::shifted(*metadata.mosaic, std::llround(m[2]), std::llround(m[5]));
  if (!only_shifts) metadata.mosaic.reset();
  metadata.covered.reset();
  if (auto& size = metadata.pixel_size) {
    std::tie(size->width, size->height) = std::pair(maths::hypot(m[0] * size->width, m[3] * size->height),
                                                    maths::hypot(m[1] * size->width, m[4] * size->height));
  }
  if (!metadata.fits) return;
  // FITS counts from 1, and usually from the bottom row: a displayed row is first + sign × its FITS row.
  const double sign = metadata.fits->top_down ? 1 : -1;
  const auto first = [&](const Shape& shape) { return sign > 0 ? -1 : static_cast<double>(shape.height); };
  io::FitsCards cards(std::move(metadata.fits->cards));
  io::move_sky_coordinates(cards, {m[0], m[1] * sign, m[2] - m[0] + m[1] * first(after) + 1, m[3] * sign,
                                   m[4], sign * (m[5] - m[3] + m[4] * first(after) - first(before))});
  metadata.fits->cards = cards.all();
}

std::optional<std::array<double, 2>> range_in(const Metadata& metadata, int channel, double full_scale) {
  if (channel >= std::ssize(metadata.channels) || !metadata.channels[channel].range) return std::nullopt;
  const auto [low, high] = *metadata.channels[channel].range;
  const double gain = metadata.channel_scale > 0 ? full_scale / metadata.channel_scale : 1;
  return std::array{low * gain, high * gain};
}

}  // namespace cairn
