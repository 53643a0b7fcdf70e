#include "core/scene/likeness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cairn::scene {
namespace {

using align::Raster;

constexpr int kWorkingSide = 1100;
constexpr int kTilesAcross = 12;
/// A tile is blurred where it has less than this share of the fine contrast that another frame shows there.
constexpr double kBlurred = 0.78;

/// An even scatter of value(index), without those that are missing.
template <class Value>
std::vector<float> scatter(const Raster& raster, const Value& value) {
  auto stride = std::max<std::size_t>(1, raster.values.size() / 20'000);
  while (std::gcd(stride, raster.width) != 1) ++stride;
  std::vector<float> values;
  for (std::size_t i = 0; i < raster.values.size(); i += stride) {
    if (const auto one = static_cast<float>(value(i)); !std::isnan(one)) values.push_back(one);
  }
  return values;
}

struct Moments {
  double count = 0;
  double a = 0;
  double b = 0;
  double aa = 0;
  double ab = 0;
  double bb = 0;

  void add(double x, double y) {
    if (std::isnan(x + y)) return;
    count += 1;
    a += x;
    b += y;
    aa += x * x;
    ab += x * y;
    bb += y * y;
  }
  double correlation() const {
    const double spreads = (aa * count - a * a) * (bb * count - b * b);
    return spreads > 0 ? (ab * count - a * b) / std::sqrt(spreads) : 0;
  }
};

Raster without_detail(const Raster& raster) {
  Raster coarse = align::halved(align::halved(raster));
  align::soften(coarse);
  align::soften(coarse);
  return coarse;
}

/// One tile of one frame.
struct Tile {
  /// The root mean square of the finest detail, less the noise's part; NaN if the frame does not cover it.
  double fine = 0;
  std::vector<float> coarse;
};

Tile measure_tile(const Raster& raster, const Raster& coarse, int left, int top, int side, double noise) {
  Tile tile;
  for (int y = top; y < top + side; y += 2) {
    for (int x = left; x < left + side; ++x) {
      const double around =
          raster.at(x - 2, y) + raster.at(x + 2, y) + raster.at(x, y - 2) + raster.at(x, y + 2);
      const double detail = raster.at(x, y) - around / 4;
      tile.fine += detail * detail;
      if ((x - left) % 4 == 0 && (y - top) % 4 == 0) tile.coarse.push_back(coarse.at(x / 4, y / 4));
    }
  }
  const double count = side * std::ceil(side / 2.0);
  if (!std::isnan(tile.fine)) tile.fine = std::sqrt(std::max(0.0, tile.fine / count - noise * noise));
  return tile;
}

/// Blur only spreads light, where a passer-by adds it or takes it away.
bool shows_the_same(const Tile& sharp, const Tile& other, double contrast) {
  Moments moments;
  double gained = 0;
  double moved = 0;
  double largest = 0;
  for (std::size_t i = 0; i < sharp.coarse.size(); ++i) {
    const double difference = sharp.coarse[i] - other.coarse[i];
    moments.add(sharp.coarse[i], other.coarse[i]);
    gained += difference;
    moved += std::abs(difference);
    largest = std::max(largest, std::abs(difference));
  }
  return largest < 0.06 * contrast || (moments.correlation() > 0.6 && std::abs(gained) < 0.93 * moved);
}

/// `frame` with the exposure of `model`.
Raster exposed_like(Raster frame, const Raster& model) {
  std::vector<float> own =
      scatter(frame, [&](std::size_t i) { return frame.values[i] + 0 * model.values[i]; });
  std::vector<float> wanted =
      scatter(frame, [&](std::size_t i) { return model.values[i] + 0 * frame.values[i]; });
  // A black ground says nothing of the exposure, but all of the light together does.
  const bool on_black = align::quantile(wanted, 0.7) < 0.25F * align::quantile(wanted, 0.99);
  const auto exposure = [&](std::vector<float>& values) {
    return on_black ? std::accumulate(values.begin(), values.end(), 0.0) : align::quantile(values, 0.7);
  };
  const double level = exposure(own);
  const auto gain = static_cast<float>(level > 0 ? std::clamp(exposure(wanted) / level, 0.25, 4.0) : 1);
  for (float& value : frame.values) value *= gain;
  return frame;
}

}  // namespace

const align::Level& working_level(const align::Sketch& sketch) {
  return sketch.levels[sketch.level_within(kWorkingSide)];
}

Raster laid_on(const align::Sketch& frame, const Transform& to_reference) {
  const align::Level& level = working_level(frame);
  const Raster& source = level.raster;
  const auto m = level.to_frame().inverse().after(to_reference.inverse().after(level.to_frame())).matrix;
  const auto gain = static_cast<float>(1 / frame.gain);
  Raster laid(source.width, source.height);
  if (to_reference.is_identity()) {
    std::ranges::transform(source.values, laid.values.begin(), [&](float value) { return value * gain; });
    return laid;
  }
  for (int y = 0; y < laid.height; ++y) {
    for (int x = 0; x < laid.width; ++x) {
      // The nearest sample, since interpolation would blur some frames more than others.
      const double scale = 1 / (m[6] * x + m[7] * y + m[8]);
      const double column = (m[0] * x + m[1] * y + m[2]) * scale + 0.5;
      const double row = (m[3] * x + m[4] * y + m[5]) * scale + 0.5;
      const bool inside = column >= 0 && row >= 0 && column < source.width && row < source.height;
      laid.row(y)[x] = inside ? source.at(static_cast<int>(column), static_cast<int>(row)) * gain : NAN;
    }
  }
  return laid;
}

double correlation(const Raster& a, const Raster& b) {
  Moments moments;
  for (std::size_t i = 0; i < a.values.size(); i += 3) moments.add(a.values[i], b.values[i]);
  return moments.correlation();
}

double changed_share(const Raster& a, const Raster& b) {
  const Raster other = exposed_like(b, a);
  std::vector<float> differences = scatter(a, [&](std::size_t i) { return a.values[i] - other.values[i]; });
  const float offset = align::quantile(differences, 0.5);
  for (float& difference : differences) difference = std::abs(difference - offset);
  const Reach reach = reach_of(a);
  // Ten median deviations are nearly seven standard ones, which noise does not reach.
  const double clear = std::max(10.0 * align::quantile(differences, 0.5), 0.08 * (reach.above + reach.below));
  return static_cast<double>(std::ranges::count_if(differences, [&](float one) { return one > clear; })) /
         static_cast<double>(std::max<std::size_t>(1, differences.size()));
}

bool mostly_same(const Raster& a, const Raster& b) {
  std::vector<float> differences =
      scatter(a, [&](std::size_t i) { return std::abs(a.values[i] - b.values[i]); });
  const Reach reach = reach_of(a);
  return align::quantile(differences, 0.8) < 0.05 * (reach.above + reach.below);
}

double share_sharper_elsewhere(std::span<const Raster> frames, double noise) {
  const Raster& middle = frames[frames.size() / 2];
  const int side = std::max(16, std::max(middle.width, middle.height) / kTilesAcross);
  std::vector<std::vector<Tile>> tiles(frames.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Raster frame = exposed_like(frames[i], middle);
    const Raster coarse = without_detail(frame);
    for (int top = 4; top + side + 4 <= frame.height; top += side / 2) {
      for (int left = 4; left + side + 4 <= frame.width; left += side / 2)
        tiles[i].push_back(measure_tile(frame, coarse, left, top, side, noise));
    }
  }

  const Reach reach = reach_of(middle);
  const double contrast = reach.above + reach.below;
  int detailed = 0;
  std::vector<int> blurred(frames.size());
  for (std::size_t at = 0; at < tiles.front().size(); ++at) {
    if (std::ranges::any_of(tiles, [&](const auto& frame) { return std::isnan(frame[at].fine); })) continue;
    const Tile& best =
        (*std::ranges::max_element(tiles, {}, [&](const auto& frame) { return frame[at].fine; }))[at];
    if (best.fine < std::max(noise, 0.002 * contrast)) continue;
    ++detailed;
    // What another frame lacks counts only if most frames show the same thing there.
    const auto alike = std::ranges::count_if(
        tiles, [&](const auto& frame) { return shows_the_same(best, frame[at], contrast); });
    if (3 * alike < 2 * std::ssize(frames)) continue;
    for (std::size_t i = 0; i < frames.size(); ++i)
      blurred[i] += static_cast<int>(tiles[i][at].fine < kBlurred * best.fine);
  }
  return detailed < 4 ? 0 : 1.0 * std::ranges::min(blurred) / detailed;
}

Reach reach_of(const Raster& raster, double outlying) {
  std::vector<float> values = scatter(raster, [&](std::size_t i) { return raster.values[i]; });
  const double level = align::quantile(values, 0.5);
  return {align::quantile(values, 1 - outlying) - level, level - align::quantile(values, outlying), level};
}

}  // namespace cairn::scene
