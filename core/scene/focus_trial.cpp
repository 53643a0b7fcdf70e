#include "core/scene/focus_trial.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "core/scene/likeness.hpp"

namespace cairn::scene {
namespace {

using align::Raster;

constexpr int kTilesAcross = 12;
/// Pixels of the working level along a side of a cell of finest_detail().
constexpr int kDetailCell = 4;
/// Noise, compression and a pixel's misalignment change a tile's detail by less than this factor.
constexpr double kSameSharpness = 0.88;
/// The gain at which merging wins. Real bursts gave up to 0.012, and two neighbours of a real bracket 0.09 or
/// more.
constexpr double kLeastFocusGain = 0.03;

Raster without_detail(const Raster& raster) {
  Raster coarse = align::halved(align::halved(raster));
  align::soften(coarse);
  align::soften(coarse);
  return coarse;
}

/// One tile of one frame.
struct Tile {
  /// The root mean square of its detail on the working level and on the finest; NaN if the frame does not
  /// cover it.
  std::array<double, 2> detail{};
  std::vector<float> coarse;
};

std::vector<Tile> measure_tiles(const Specimen& specimen, const Raster& laid, const Transform& transform,
                                const Raster& reference) {
  const float gain = exposure_gain(laid, reference);
  const Raster coarse = without_detail(laid);
  const Raster finest = laid_on(specimen.detail, transform);
  const int side = std::max(16, std::max(laid.width, laid.height) / kTilesAcross);
  std::vector<Tile> tiles;
  for (int top = 4; top + side + 4 <= laid.height; top += side / 2) {
    for (int left = 4; left + side + 4 <= laid.width; left += side / 2) {
      Tile& tile = tiles.emplace_back();
      std::array<double, 2> sums{};
      for (int y = top; y < top + side; y += 2) {
        for (int x = left; x < left + side; ++x) {
          const double around = laid.at(x - 2, y) + laid.at(x + 2, y) + laid.at(x, y - 2) + laid.at(x, y + 2);
          const double detail = laid.at(x, y) - around / 4;
          sums[0] += detail * detail;
          if ((x - left) % kDetailCell != 0 || (y - top) % kDetailCell != 0) continue;
          tile.coarse.push_back(gain * coarse.at(x / 4, y / 4));
          sums[1] += finest.at(x / kDetailCell, y / kDetailCell);
        }
      }
      // The noise's part stays in, so that it can only make frames seem more alike.
      tile.detail = {gain * std::sqrt(sums[0] / (side * std::ceil(side / 2.0))),
                     gain * std::sqrt(sums[1] / static_cast<double>(tile.coarse.size()))};
    }
  }
  return tiles;
}

/// Blur only spreads light, where a passer-by adds it or takes it away.
bool shows_the_same(const Tile& sharp, const Tile& other, double contrast) {
  align::PairMoments moments;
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

bool has_one_peak(const std::vector<double>& values) {
  double travelled = 0;
  for (std::size_t i = 1; i < values.size(); ++i) travelled += std::abs(values[i] - values[i - 1]);
  const auto [least, most] = std::ranges::minmax(values);
  return travelled - (2 * most - values.front() - values.back()) < 0.2 * (most - least);
}

/// The trial on one of Tile::detail's two scales.
FocusTrial judge_tiles(const std::vector<std::vector<Tile>>& tiles, std::size_t scale, double least_detail,
                       double contrast) {
  const std::size_t count = tiles.size();
  int detailed = 0;
  double merged = 0;
  double changing = 0;
  double orderly = 0;
  std::vector<double> lacking(count);
  std::vector<double> details(count);
  std::vector<bool> alike(count);
  for (std::size_t at = 0; at < tiles.front().size(); ++at) {
    for (std::size_t i = 0; i < count; ++i) details[i] = tiles[i][at].detail[scale];
    if (std::ranges::any_of(details, [](double one) { return !std::isfinite(one); })) continue;
    const Tile& best = tiles[std::ranges::max_element(details) - details.begin()][at];
    if (!(best.detail[0] > least_detail)) continue;
    // The root, so that a few stark edges do not outvote the rest of the picture.
    const double weight = std::sqrt(best.detail[scale]);
    ++detailed;
    merged += weight;
    for (std::size_t i = 0; i < count; ++i) alike[i] = shows_the_same(best, tiles[i][at], contrast);
    // The far ends of a long bracket may be blurred beyond likeness.
    const auto unlike = static_cast<std::size_t>(std::ranges::count(alike, false));
    if (unlike > (count > 3 ? count / 3 : 0)) continue;
    for (std::size_t i = 0; i < count; ++i)
      lacking[i] += weight * std::max(0.0, 1 - details[i] / (kSameSharpness * best.detail[scale]));
    if (std::ranges::min(details) > kSameSharpness * kSameSharpness * best.detail[scale]) continue;
    changing += weight;
    if (has_one_peak(details)) orderly += weight;
  }
  if (detailed < 4 || !(merged > 0)) return {};
  FocusTrial trial{std::ranges::min(lacking) / merged};
  for (const double one : lacking) trial.average_loss += one / merged / static_cast<double>(count);
  if (count >= 4 && changing > 0) trial.order = orderly / changing;
  return trial;
}

bool focus_is_tagged(const Sample& sample) {
  std::vector<double> distances;
  for (const Specimen& frame : sample.frames) {
    if (!frame.header.capture.focus_distance_m) return false;
    distances.push_back(*frame.header.capture.focus_distance_m);
  }
  return 2 * std::set(distances.begin(), distances.end()).size() > distances.size() &&
         (std::ranges::is_sorted(distances) || std::ranges::is_sorted(distances, std::greater()));
}

}  // namespace

align::Level finest_detail(const align::Sketch& sketch) {
  const align::Level& finest = sketch.levels.front();
  const align::Level& working = working_level(sketch);
  const Raster& raster = finest.raster;
  const int cell = kDetailCell * working.scale / finest.scale;
  align::Level map{Raster(working.raster.width / kDetailCell, working.raster.height / kDetailCell),
                   kDetailCell * working.scale};
  std::ranges::fill(map.raster.values, 0.0F);
  const auto share = static_cast<float>(2 / (cell * cell * sketch.gain * sketch.gain));
  for (int y = 1; y < std::min(cell * map.raster.height, raster.height - 1); y += 2) {
    for (int column = 0; column < map.raster.width; ++column) {
      float sum = 0;
      for (int x = std::max(1, cell * column); x < std::min(cell * (column + 1), raster.width - 1); ++x) {
        const float around =
            raster.at(x - 1, y) + raster.at(x + 1, y) + raster.at(x, y - 1) + raster.at(x, y + 1);
        const float detail = raster.at(x, y) - around / 4;
        sum += detail * detail;
      }
      map.raster.row(y / cell)[column] += share * sum;
    }
  }
  return map;
}

double FocusTrial::evidence() const {
  // A sweep needs less gain to be believed, if averaging it would also blur; disorder needs more.
  const bool sweeps = (tagged || order.value_or(0) > 0.75) && average_loss > 0.05;
  return gain / kLeastFocusGain * (sweeps ? 4 : order.value_or(1) < 0.4 ? 0.4 : 1);
}

bool FocusTrial::is_close() const {
  return evidence() > 0.6 && evidence() < 1.5;
}

FocusTrial try_focus(const Sample& sample, const Overlay& laid) {
  const Raster& middle = laid.rasters[sample.middle];
  std::vector<std::vector<Tile>> tiles(sample.frames.size());
  tbb::parallel_for(std::size_t{0}, tiles.size(), [&](std::size_t i) {
    tiles[i] = measure_tiles(sample.frames[i], laid.rasters[i], laid.transforms[i], middle);
  });
  const Reach reach = reach_of(middle);
  const double contrast = reach.above + reach.below;
  const double noise = working_level(sample.reference()).noise / sample.reference().gain;
  FocusTrial best;
  for (const std::size_t scale : {0, 1}) {
    FocusTrial trial = judge_tiles(tiles, scale, std::max(1.4 * noise, 0.002 * contrast), contrast);
    trial.tagged = focus_is_tagged(sample);
    if (trial.evidence() >= best.evidence()) best = trial;
  }
  return best;
}

}  // namespace cairn::scene
