#include "core/canvas/canvas.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

/// The furthest that a disc's squares reach outside the image: the root of twice the largest radius,
/// and the rest of a vector.
constexpr int kLargestMargin = 45 + 15;
constexpr int kSmallestTileSide = 16;
/// The CPU takes floats through their passes in tiles whose planes stay in its last cache.
constexpr Rect kCachedTile{0, 0, 1024, 512};

/// Huge floats count too: differences of them can overflow, and ∞ − ∞ is missing for the next edit.
bool may_have_missing(const Image& image) {
  if (image.type() != SampleType::f32) return has_missing_samples(image);
  int found = 0;
  for (const float sample : image.samples<float>()) found |= static_cast<int>(!(std::abs(sample) < 1e30F));
  return found != 0 || (image.has_alpha() && has_missing_samples(image));
}

/// Halves the longer side at a multiple of `unit`; nothing if the halves would be under `smallest`.
std::vector<Rect> halves(const Rect& tile, int unit, int smallest) {
  const int side = std::max(tile.width, tile.height);
  const int first = divide_up(side / 2, unit) * unit;
  if (first < smallest || first >= side) return {};
  if (tile.width > tile.height) {
    return {{tile.x + first, tile.y, side - first, tile.height}, {tile.x, tile.y, first, tile.height}};
  }
  return {{tile.x, tile.y + first, tile.width, side - first}, {tile.x, tile.y, tile.width, first}};
}

}  // namespace

Canvas::Canvas(std::unique_ptr<PlaneProcessor> processor, const Image& image, Use use, int scale)
    : image_(&image),
      scale_(scale),
      resident_(use == Use::resident),
      processor_(std::move(processor)),
      planes_(*processor_),
      screens_(*processor_) {}

void Canvas::replace_image(const Image& image) {
  image_ = &image;
  masked_.reset();
  source_ = remembered_ = {};
  remembered_area_ = {};
}

Shape Canvas::shape_after(const Passes& passes) const {
  if (passes.empty()) return image_->shape();
  const Shape& shape = passes.back()->shape;
  const Rect area = bounds_at(shape, scale_);
  return {area.width, area.height, shape.channels, shape.type};
}

void Canvas::apply(const Passes& passes, Image& result, const std::stop_token& stop) {
  if (result.shape() != shape_after(passes)) throw std::logic_error("a result has the wrong shape");
  std::vector<Plane> host;
  host.reserve(result.channels() + 1);
  for (int channel = 0; channel < result.channels(); ++channel)
    host.push_back(channel_plane(result, channel));
  result.drop_alpha();
  if (image_->has_alpha()) {
    result.add_alpha();
    host.push_back(alpha_plane(result));
  }
  read(passes, host, stop);
}

void Canvas::read(const Passes& passes, std::span<const Plane> host, const std::stop_token& stop) {
  const auto channels = host.first(shape_after(passes).channels);
  in_tiles(passes, host.front().area, 1, [&](const Rect& tile) {
    const Layers layers =
        edited_layers(passes, tile, stop, processor_->works_in_host_memory() ? channels : channels.first(0));
    for (std::size_t i = 0; i < host.size(); ++i) {
      const Plane from = (i < channels.size() ? layers.channels[i] : layers.alpha).plane.cropped(tile);
      const Plane to = host[i].cropped(tile);
      if (from.data != to.data) processor_->download(from, to);
    }
  });
}

void Canvas::render(const Passes& passes, const Rect& region, int reduction,
                    const std::shared_ptr<const ToneTable>& tone, std::span<std::uint32_t> pixels,
                    const std::stop_token& stop) {
  const auto on_screen = [&](const Rect& part) {
    return Rect{(part.x - region.x) / reduction, (part.y - region.y) / reduction,
                divide_up(part.width, reduction), divide_up(part.height, reduction)};
  };
  const Rect whole = on_screen(region);
  if (!bounds(shape_after(passes)).contains(region) || std::ssize(pixels) != whole.pixels()) {
    throw std::logic_error("a picture does not match its region");
  }
  const Plane screen{reinterpret_cast<std::byte*>(pixels.data()), whole.width, whole, SampleType::f32};

  in_tiles(passes, region, reduction, [&](const Rect& tile) {
    const Layers layers = edited_layers(passes, tile, stop);
    const Plane host = screen.cropped(on_screen(tile));
    const HeldPlane target =
        processor_->works_in_host_memory() ? HeldPlane{host} : screens_.acquire(host.area, host.type);
    // Two channels show as magenta and green, the pair that most eyes can tell apart.
    const auto shown = [&](std::size_t colour) {
      return layers.channels[colour < layers.channels.size() ? colour : 0].plane;
    };
    processor_->run(RenderStep{shown(0), shown(1), shown(2), layers.alpha.plane, tile, reduction, tone->range,
                               tone_on_device(tone), target.plane, tone->balance},
                    stop);
    if (target.hold) processor_->download(target.plane, host);
    if (resident_ && !remembers(passes, tile)) {
      remembered_passes_ = passes;
      remembered_area_ = tile;
      remembered_ = layers;
    }
  });
}

std::vector<double> Canvas::values_at(const Passes& passes, int x, int y, const std::stop_token& stop) {
  const Shape shape = shape_after(passes);
  if (!bounds(shape).contains({x, y, 1, 1})) return {};
  Image pixel({1, 1, shape.channels + (image_->has_alpha() ? 1 : 0), shape.type});
  std::vector<Plane> host(pixel.channels());
  for (int i = 0; i < pixel.channels(); ++i) host[i] = {pixel.bytes(i), 1, {x, y, 1, 1}, shape.type};
  read(passes, host, stop);
  const bool transparent = image_->has_alpha() && pixel.at(0, 0, shape.channels) == 0;
  std::vector<double> values(shape.channels, std::numeric_limits<double>::quiet_NaN());
  for (int channel = 0; channel < shape.channels && !transparent; ++channel)
    values[channel] = pixel.at(0, 0, channel);
  return values;
}

bool Canvas::remembers(const Passes& passes, const Rect& region) const {
  return !remembered_.channels.empty() && remembered_area_.contains(region) && passes == remembered_passes_;
}

void Canvas::in_tiles(const Passes& passes, const Rect& region, int unit,
                      const std::function<void(const Rect&)>& work) {
  const Rect image = bounds(image_->shape());
  const auto most_read = [&](const Rect& area) {
    return std::ranges::max(areas_for(passes, image, area, scale_), {}, &Rect::pixels);
  };
  const Rect around = most_read({region.x + region.width / 2, region.y + region.height / 2, 1, 1});
  const int overlap = std::max(around.width, around.height) / 2;
  const SampleType type = shape_after(passes).type;
  const bool cached = processor_->works_in_host_memory() && type == SampleType::f32 && passes.size() > 1 &&
                      overlap < kCachedTile.height / 8;
  const bool reserves = !short_of_memory_ && (resident_ || cached);
  planes_.reserve_for(reserves ? (cached ? kCachedTile.clipped(image) : image).grown(kLargestMargin) : Rect(),
                      type);

  // Far smaller than their overlap, tiles would repeat nearly all of each other's work.
  const int smallest = std::max(kSmallestTileSide, overlap / 4);
  std::vector<Rect> waiting{region};
  while (!waiting.empty()) {
    const Rect tile = waiting.back();
    const std::vector<Rect> parts = halves(tile, unit, smallest);
    const bool fits =
        tile.pixels() <= largest_tile_ && (!cached || most_read(tile).pixels() <= kCachedTile.pixels());
    if (fits || parts.empty()) {
      try {
        work(tile);
        waiting.pop_back();
        continue;
      } catch (const OutOfMemory&) {
        source_ = remembered_ = {};
        planes_.reserve_for({}, type);
        planes_.trim();
        screens_.trim();
        resident_ = false;
        if (!std::exchange(short_of_memory_, true) && reserves) continue;
        if (parts.empty()) throw;
        largest_tile_ = tile.pixels() * 3 / 4;
      }
    }
    waiting.pop_back();
    waiting.insert(waiting.end(), parts.begin(), parts.end());
  }
}

Layers Canvas::source_layers(const Rect& area) {
  if (!source_.channels.empty()) return source_;
  const auto bring = [&](const Plane& host) {
    if (!host || processor_->works_in_host_memory()) return HeldPlane{host};
    HeldPlane copy = planes_.acquire(resident_ ? host.area : area, host.type);
    processor_->upload(host.cropped(copy.plane.area), copy.plane);
    return copy;
  };
  Layers layers{{}, bring(alpha_plane(*image_))};
  for (int channel = 0; channel < image_->channels(); ++channel) {
    layers.channels.push_back(bring(channel_plane(*image_, channel)));
  }
  if (resident_) source_ = layers;
  return layers;
}

Layers Canvas::edited_layers(const Passes& passes, const Rect& area, const std::stop_token& stop,
                             std::span<const Plane> into) {
  throw_if_cancelled(stop);
  if (remembers(passes, area)) return remembered_;
  if (area.pixels() > 1) remembered_ = {};  // Its buffers serve the new picture; a look-up leaves it be.
  if (!passes.empty() && !masked_) masked_ = may_have_missing(*image_);
  const std::vector<Rect> areas = areas_for(passes, bounds(image_->shape()), area, scale_);
  Layers layers = source_layers(areas.front());
  PassWork work{*processor_, planes_, layers, bounds(image_->shape()), {}, scale_, masked_.value_or(false),
                {},          stop};
  for (std::size_t i = 0; i < passes.size(); ++i) {
    work.area = areas[i + 1];
    if (i + 1 == passes.size()) work.into = into;
    passes[i]->run(work);
    work.image = bounds_at(passes[i]->shape, scale_);
    work.masked |= passes[i]->leaves_holes;
  }
  return layers;
}

const std::uint8_t* Canvas::tone_on_device(const std::shared_ptr<const ToneTable>& tone) {
  if (processor_->works_in_host_memory()) return tone->levels.data();
  if (tone != tone_) {
    const Rect area{0, 0, kToneLevels, 1};
    if (!tone_plane_.hold) tone_plane_ = screens_.acquire(area, SampleType::u8);
    auto* levels = reinterpret_cast<std::byte*>(const_cast<std::uint8_t*>(tone->levels.data()));
    tone_ = nullptr;
    processor_->upload({levels, kToneLevels, area, SampleType::u8}, tone_plane_.plane);
    tone_ = tone;
  }
  return tone_plane_.plane.at<std::uint8_t>(0, 0);
}

}  // namespace cairn
