#include "core/steps/canvas.hpp"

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

Canvas::Canvas(Backend& backend, const Image& image, Use use)
    : image_(&image),
      masked_(may_have_missing(image)),
      resident_(use == Use::resident),
      largest_tile_(image.shape().pixels()),
      processor_(backend.start_processor()),
      planes_(*processor_),
      screens_(*processor_) {
  if (resident_) planes_.reserve_for(bounds(image.shape()).grown(kLargestMargin), image.type());
}

void Canvas::replace_image(const Image& image) {
  image_ = &image;
  masked_ = may_have_missing(image);
  source_ = remembered_ = {};
  remembered_area_ = {};
}

void Canvas::apply(std::span<const Edit> edits, Image& result, const std::stop_token& stop) {
  if (result.shape() != edited_shape(image_->shape(), edits))
    throw std::logic_error("a result has the wrong shape");
  std::vector<Plane> host;
  host.reserve(result.channels());
  for (int channel = 0; channel < result.channels(); ++channel)
    host.push_back(channel_plane(result, channel));

  in_tiles(bounds(image_->shape()), 1, reach(edits), [&](const Rect& tile) {
    const Layers layers =
        edited_layers(edits, tile, stop, processor_->works_in_host_memory() ? host : std::vector<Plane>());
    for (std::size_t channel = 0; channel < host.size(); ++channel) {
      const Plane from = layers.channels[channel].plane.cropped(tile);
      const Plane to = host[channel].cropped(tile);
      if (from.data != to.data) processor_->download(from, to);
    }
  });
  copy_alpha(*image_, result);
}

void Canvas::render(std::span<const Edit> edits, const Rect& region, int reduction,
                    const std::shared_ptr<const ToneTable>& tone, std::span<std::uint32_t> pixels,
                    const std::stop_token& stop) {
  edited_shape(image_->shape(), edits);
  const auto on_screen = [&](const Rect& part) {
    return Rect{(part.x - region.x) / reduction, (part.y - region.y) / reduction,
                divide_up(part.width, reduction), divide_up(part.height, reduction)};
  };
  const Rect whole = on_screen(region);
  if (!bounds(image_->shape()).contains(region) || std::ssize(pixels) != whole.pixels()) {
    throw std::logic_error("a picture does not match its region");
  }
  const Plane screen{reinterpret_cast<std::byte*>(pixels.data()), whole.width, whole, SampleType::f32};

  in_tiles(region, reduction, reach(edits), [&](const Rect& tile) {
    const Layers layers = edited_layers(edits, tile, stop);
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
    if (resident_ && !remembers(edits, tile)) {
      remembered_edits_.assign(edits.begin(), edits.end());
      remembered_area_ = tile;
      remembered_ = layers;
    }
  });
}

std::vector<double> Canvas::values_at(std::span<const Edit> edits, int x, int y,
                                      const std::stop_token& stop) {
  Image pixel({1, 1, edited_shape(image_->shape(), edits).channels, image_->type()});
  if (!bounds(image_->shape()).contains({x, y, 1, 1})) return {};
  in_tiles({x, y, 1, 1}, 1, 0, [&](const Rect& tile) {
    const Layers layers = edited_layers(edits, tile, stop);
    for (int channel = 0; channel < pixel.channels(); ++channel) {
      processor_->download(layers.channels[channel].plane.cropped(tile),
                           {pixel.bytes(channel), 1, tile, pixel.type()});
    }
  });
  const bool transparent = image_->has_alpha() && with_sample_type(image_->type(), [&]<class T>(T) {
                             return *alpha_plane(*image_).at<T>(x, y) == 0;
                           });
  std::vector<double> values(pixel.channels(), std::numeric_limits<double>::quiet_NaN());
  for (int channel = 0; channel < pixel.channels() && !transparent; ++channel)
    values[channel] = pixel.at(0, 0, channel);
  return values;
}

bool Canvas::remembers(std::span<const Edit> edits, const Rect& region) const {
  return !remembered_.channels.empty() && remembered_area_.contains(region) &&
         std::ranges::equal(edits, remembered_edits_);
}

void Canvas::in_tiles(const Rect& region, int unit, int overlap,
                      const std::function<void(const Rect&)>& work) {
  // Far smaller than their overlap, tiles would repeat nearly all of each other's work.
  const int smallest = std::max(kSmallestTileSide, overlap / 4);
  std::vector<Rect> waiting{region};
  while (!waiting.empty()) {
    const Rect tile = waiting.back();
    const std::vector<Rect> parts = halves(tile, unit, smallest);
    if (tile.pixels() <= largest_tile_ || parts.empty()) {
      try {
        work(tile);
        waiting.pop_back();
        continue;
      } catch (const OutOfMemory&) {
        source_ = remembered_ = {};
        planes_.reserve_for({}, image_->type());
        planes_.trim();
        screens_.trim();
        if (std::exchange(resident_, false)) continue;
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

Layers Canvas::edited_layers(std::span<const Edit> edits, const Rect& area, const std::stop_token& stop,
                             std::span<const Plane> into) {
  throw_if_cancelled(stop);
  if (remembers(edits, area)) return remembered_;
  if (area.pixels() > 1) remembered_ = {};  // Its buffers serve the new picture; a look-up leaves it be.
  const Rect image = bounds(image_->shape());
  const EditRunner runner{*processor_, planes_, image, masked_, stop};
  return runner.run(source_layers(area.grown(reach(edits)).clipped(image)), edits, area, into);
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

ToneCurve stretch_after(std::span<const Edit> edits, const Levels& levels) {
  const Effect on_colour = effect_of({1, 1, 3}, edits);
  return stretch_curve(levels, on_colour.shape.channels == 1, on_colour.removes_background);
}

Image apply_edits(Backend& backend, const Image& image, std::span<const Edit> edits,
                  const std::stop_token& stop) {
  Image result(edited_shape(image.shape(), edits));
  Canvas(backend, image, Canvas::Use::once).apply(edits, result, stop);
  result.metadata = image.metadata;
  return result;
}

}  // namespace cairn
