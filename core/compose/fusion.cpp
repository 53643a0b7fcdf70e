// Durand and Dorsey, "Fast bilateral filtering for the display of high-dynamic-range images", 2002, on Chen,
// Paris and Durand's bilateral grid. A place's exposure follows only those neighbours that are about as
// bright, so a window does not darken the wall beside it, as it does in a blend of pyramids.

#include "core/compose/fusion.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "core/image/maths.hpp"
#include "core/image/plane.hpp"

namespace cairn {
namespace {

constexpr int kCellsAlongLongerSide = 16;
/// The middle exposure suits a place that it shows this many stops below white. The darkest is reached at its
/// own white, so no more clips than there.
constexpr double kHeadroomStops = 2.2;
/// The brightest is reached where it shows a place this much darker still. Any sooner, and shadows look flat.
constexpr double kShadowStops = 3.5;
/// The grid has a layer for each stop, from this far below the brightest exposure's white.
constexpr int kStopsBelowWhite = 10;

/// The binary logarithm to within 0.01, from a float's own exponent and mantissa.
float rough_stops(float light) {
  constexpr int kMantissaBits = 23;
  const auto bits = std::bit_cast<std::int32_t>(light);
  const float rest = static_cast<float>(bits & ((1 << kMantissaBits) - 1)) / (1 << kMantissaBits);
  return static_cast<float>((bits >> kMantissaBits) - 127) + rest + 0.346F * rest * (1 - rest);
}

/// The gain for each place and brightness.
class ExposureGrid {
 public:
  ExposureGrid(const Image& radiance, double least_gain, double greatest_gain, double white_light)
      : radiance_(radiance),
        darkest_(static_cast<float>(white_light * maths::exp2(-kStopsBelowWhite) / greatest_gain)),
        cell_(static_cast<int>(
            divide_up<std::int64_t>(std::max(radiance.width(), radiance.height()), kCellsAlongLongerSide))),
        columns_(static_cast<int>(radiance.width()) / cell_ + 2),
        rows_(static_cast<int>(radiance.height()) / cell_ + 2),
        layers_(kStopsBelowWhite + static_cast<int>(maths::log2(greatest_gain / least_gain)) + 4) {
    std::vector<Node> nodes = gathered();
    // Less along the layers, or an edge of two stops would leave a halo.
    nodes = blurred(nodes, 1, layers_);
    for (int pass = 0; pass < 2; ++pass)
      nodes = blurred(blurred(nodes, layers_, columns_), layers_ * columns_, rows_);
    const double reach = maths::log2(greatest_gain / least_gain) / 2;
    const double middle = std::sqrt(least_gain * greatest_gain);
    const double grey_layer = maths::log2(white_light / middle / darkest_) - kHeadroomStops;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      // What is too small to have been sampled goes by its own brightness.
      const double base = (nodes[i].sum + static_cast<double>(i % layers_)) / (nodes[i].count + 1);
      const double stops =
          (grey_layer - base) * reach / (reach + (base > grey_layer ? kHeadroomStops : kShadowStops));
      gains_.push_back(static_cast<float>(middle * maths::exp2(std::clamp(stops, -reach, reach))));
    }
  }

  std::vector<float> gains_of_row(int y) const {
    const int pitch = columns_ * layers_;
    const float* const above = &gains_[std::size_t{1} * (y / cell_) * pitch];
    std::vector<float> slice(pitch);
    for (int i = 0; i < pitch; ++i) slice[i] = between(above[i], above[i + pitch], share_of(y % cell_));
    std::vector<float> row = layers_of_row(y);
    for (int first = 0; first < std::ssize(row); first += cell_) {
      const float* const left = &slice[std::size_t{1} * (first / cell_) * layers_];
      const float* const right = left + layers_;
      for (int x = first; x < std::min<int>(first + cell_, row.size()); ++x) {
        const auto layer = static_cast<int>(row[x]);
        const float beyond = row[x] - static_cast<float>(layer);
        row[x] = between(between(left[layer], left[layer + 1], beyond),
                         between(right[layer], right[layer + 1], beyond), share_of(x - first));
      }
    }
    return row;
  }

 private:
  struct Node {
    double sum = 0;
    double count = 0;
  };

  static float between(float one, float other, float share) { return one + share * (other - one); }
  float share_of(int pixels) const { return static_cast<float>(pixels) * (1 / static_cast<float>(cell_)); }

  /// Half the brightness is the highest channel's, so that a deep colour does not clip.
  std::vector<float> layers_of_row(int y) const {
    const std::int64_t width = radiance_.width();
    std::vector<float> row(width);
    std::vector<float> highest(width);
    for (int channel = 0; channel < radiance_.channels(); ++channel) {
      const float* const samples = &radiance_.plane<float>(channel)[y * width];
      for (std::int64_t x = 0; x < width; ++x) {
        row[x] += samples[x];
        highest[x] = std::max(highest[x], samples[x]);
      }
    }
    const float share = 1 / static_cast<float>(radiance_.channels());
    for (std::int64_t x = 0; x < width; ++x) {
      const float light = (row[x] * share + highest[x]) * (0.5F / darkest_);
      row[x] = std::min(rough_stops(light > 1 ? light : 1), static_cast<float>(layers_ - 2));
    }
    return row;
  }

  std::vector<Node> gathered() const {
    constexpr int kRowsInCell = 32;
    std::vector<Node> nodes(std::size_t{1} * rows_ * columns_ * layers_);
    for (int y = 0; y < radiance_.height(); y += divide_up(cell_, kRowsInCell)) {
      const std::vector<float> row = layers_of_row(y);
      for (int x = 0; x < std::ssize(row); ++x) {
        const int place = (y + cell_ / 2) / cell_ * columns_ + (x + cell_ / 2) / cell_;
        const auto layer = static_cast<int>(row[x]);
        const float beyond = row[x] - static_cast<float>(layer);
        Node* node = &nodes[place * layers_ + layer];
        for (const float share : {1 - beyond, beyond}) {
          node->sum += share * row[x];
          node++->count += share;
        }
      }
    }
    return nodes;
  }

  /// Along the axis of `count` nodes that lie `pitch` apart.
  static std::vector<Node> blurred(const std::vector<Node>& nodes, int pitch, int count) {
    constexpr std::array kBinomial{0.5, 1.0, 0.5};
    std::vector<Node> result(nodes.size());
    for (int i = 0; i < std::ssize(nodes); ++i) {
      const int at = i / pitch % count;
      for (int off = std::max(-1, -at); off <= std::min(1, count - 1 - at); ++off) {
        result[i].sum += kBinomial.at(off + 1) * nodes[i + off * pitch].sum;
        result[i].count += kBinomial.at(off + 1) * nodes[i + off * pitch].count;
      }
    }
    return result;
  }

  const Image& radiance_;
  /// The light of layer 0.
  float darkest_;
  int cell_;
  int columns_;
  int rows_;
  int layers_;
  std::vector<float> gains_;
};

}  // namespace

void fuse_exposures(Image& radiance, double least_gain, double greatest_gain, const Response& response,
                    float white, const Workers& workers) {
  const ExposureGrid grid(radiance, least_gain, greatest_gain, response.to_light(1));
  workers.in_parallel(radiance.height(), [&](std::size_t y) {
    const std::vector<float> gains = grid.gains_of_row(static_cast<int>(y));
    for (int channel = 0; channel < radiance.channels(); ++channel) {
      const std::span row = radiance.plane<float>(channel).subspan(y * gains.size(), gains.size());
      std::ranges::transform(row, gains, row.begin(), std::multiplies());
      response.from_light(row, white);
    }
  });
}

}  // namespace cairn
