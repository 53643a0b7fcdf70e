#include "core/scene/thumbnails.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/image/maths.hpp"
#include "core/scene/likeness.hpp"
#include "core/scene/overlay.hpp"

namespace cairn::scene {
namespace {

bool keeps_brightest(StackMethod method) {
  return method == StackMethod::max || method == StackMethod::trails;
}

using align::Raster;

constexpr int kThumbnailSide = 240;
constexpr std::size_t kMostTrails = 80;

/// The mean square of the detail around each pixel, at half the size.
Raster local_detail(const Raster& frame) {
  Raster detail = frame;
  align::soften(detail);
  std::ranges::transform(frame.values, detail.values, detail.values.begin(),
                         [](float own, float soft) { return (own - soft) * (own - soft); });
  detail = align::halved(detail);
  for (int pass = 0; pass < 3; ++pass) align::soften(detail);
  return detail;
}

Raster sharpest_of(const Overlay& laid, const Raster& reference) {
  Raster result = reference;
  Raster most = local_detail(reference);
  for (const Raster& frame : laid.rasters) {
    const Raster detail = local_detail(frame);
    for (int y = 0; y < 2 * detail.height; ++y) {
      for (int x = 0; x < 2 * detail.width; ++x) {
        if (!(detail.at(x / 2, y / 2) >= most.at(x / 2, y / 2))) continue;
        most.row(y / 2)[x / 2] = detail.at(x / 2, y / 2);
        result.row(y)[x] = frame.at(x, y);
      }
    }
  }
  return result;
}

/// A few frames give only dots, so the stars' paths between them are filled in.
void join_trails(const Sample& sample, Raster& picture) {
  const auto found = sample.tried.find(Alignment::stars);
  if (found == sample.tried.end()) return;
  const align::Sketch& reference = sample.reference();
  const Transform to_level = working_level(reference).to_frame().inverse();
  const auto pixel = [&](Point at) -> float* {
    const bool inside = at.x >= 0 && at.y >= 0 && at.x < picture.width - 1 && at.y < picture.height - 1;
    return inside ? picture.row(static_cast<int>(std::lround(at.y))) + std::lround(at.x) : nullptr;
  };
  for (const align::Star& star :
       std::span(reference.stars).first(std::min(kMostTrails, reference.stars.size()))) {
    const float* own = pixel(to_level(star.centre));
    const float light = own != nullptr ? *own : 0;
    std::optional<Point> last;
    for (const std::optional<Transform>& transform : found->second) {
      if (!transform) continue;
      const Point to = to_level(transform->inverse()(star.centre));
      const Point from = last.value_or(to);
      const double steps = std::min(std::ceil(maths::hypot(to.x - from.x, to.y - from.y)), 2000.0);
      for (int step = 0; step < steps; ++step) {
        float* on_path =
            pixel({std::lerp(from.x, to.x, step / steps), std::lerp(from.y, to.y, step / steps)});
        if (on_path != nullptr) *on_path = std::max(*on_path, light);
      }
      last = to;
    }
  }
}

Raster stack_sample(const Sample& sample, const SceneSettings& settings) {
  Overlay laid = overlay(
      sample, settings.align == Alignment::local ? Alignment::features : for_whole_frames(settings.align));
  Raster result = laid.rasters[sample.middle];
  if (settings.method == StackMethod::focus) return sharpest_of(laid, result);
  for (Raster& frame : laid.rasters) {
    const float gain = settings.normalize == Normalize::gain ? exposure_gain(frame, result) : 1;
    for (float& value : frame.values) value *= gain;
  }
  std::vector<float> values;
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    values.clear();
    for (const Raster& frame : laid.rasters) {
      if (!std::isnan(frame.values[i])) values.push_back(frame.values[i]);
    }
    if (values.empty()) continue;
    result.values[i] = keeps_brightest(settings.method) ? std::ranges::max(values)
                       : rejects(settings.method)       ? align::quantile(values, 0.5)
                                                  : std::accumulate(values.begin(), values.end(), 0.0F) /
                                                        static_cast<float>(values.size());
  }
  if (keeps_brightest(settings.method) && settings.align == Alignment::none) join_trails(sample, result);
  return result;
}

/// Of the windows a third of the picture across.
Rect most_different(const Raster& a, const Raster& b) {
  Rect best{0, 0, a.width / 3, a.height / 3};
  double most = 0;
  for (int place = 0; place < 25; ++place) {
    const Rect window{place % 5 * best.width / 2, place / 5 * best.height / 2, best.width, best.height};
    double sum = 0;
    for (int y = window.y; y < window.bottom(); y += 2) {
      for (int x = window.x; x < window.right(); x += 2)
        sum += std::fmax(0.0F, std::abs(a.at(x, y) - b.at(x, y)));
    }
    if (sum > most) std::tie(most, best) = std::pair(sum, window);
  }
  return best;
}

/// Stars would vanish in a mean, so a sky keeps the brightest of the pixels that become one.
Raster shrunk(const Raster& picture, const Rect& part, bool is_sky) {
  const int bin = divide_up(std::max(part.width, part.height), kThumbnailSide);
  Raster small(part.width / bin, part.height / bin);
  std::ranges::fill(small.values, is_sky ? NAN : 0.0F);
  for (int y = 0; y < small.height * bin; ++y) {
    for (int x = 0; x < small.width * bin; ++x) {
      float& value = small.row(y / bin)[x / bin];
      const float own = picture.at(part.x + x, part.y + y);
      value = is_sky ? std::fmax(value, own) : value + own / static_cast<float>(bin * bin);
    }
  }
  return small;
}

SceneThumbnail toned(const Raster& small, const Reach& tones, double power, int orientation) {
  const bool on_its_side = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  SceneThumbnail thumbnail{on_its_side ? small.height : small.width,
                           on_its_side ? small.width : small.height};
  for (int row = 0; row < thumbnail.height; ++row) {
    for (int column = 0; column < thumbnail.width; ++column) {
      const auto [x, y] = on_its_side ? std::pair(row, column) : std::pair(column, row);
      const double value =
          small.at(from_right ? small.width - 1 - x : x, from_bottom ? small.height - 1 - y : y);
      const double share = (value - tones.level + tones.below) / (tones.above + tones.below);
      thumbnail.greys.push_back(
          share > 0 ? static_cast<std::uint8_t>(255 * maths::pow(std::min(share, 1.0), power)) : 0);
    }
  }
  return thumbnail;
}

}  // namespace

std::array<SceneThumbnail, 2> draw_candidates(const Sample& sample, const SceneReading& reading) {
  const Raster chosen = stack_sample(sample, reading.settings);
  const Raster other = stack_sample(sample, reading.other_settings.value_or(usual_settings(*reading.other)));
  const bool is_sky = reading.scene == Scene::star_trails || reading.other == Scene::star_trails;
  const Rect part = is_sky ? Rect{0, 0, chosen.width, chosen.height} : most_different(chosen, other);
  const Raster first = shrunk(chosen, part, is_sky);
  const Reach tones = reach_of(first, 0.004);
  // A dark picture is lifted, so that its typical level shows as a dark grey.
  const double typical = tones.below / (tones.above + tones.below);
  const double power =
      typical > 0 && typical < 0.2 ? std::max(0.4, maths::log(0.2) / maths::log(typical)) : 1;
  const int orientation = sample.header().orientation;
  return {toned(first, tones, power, orientation),
          toned(shrunk(other, part, is_sky), tones, power, orientation)};
}

}  // namespace cairn::scene
