#include "core/stack/glints.hpp"

#include <cmath>

#include "core/align/filters.hpp"
#include "core/ops/host_planes.hpp"
#include "core/ops/warp_plan.hpp"

namespace cairn {
namespace {

constexpr int kGlintCell = 16;
/// In cells. Anything wider is a lamp or a window.
constexpr int kWidestGlint = 16;

}  // namespace

void Glints::measure(const Shape& frame, const LightGrid::Rows& rows, float full_scale) {
  whole_ = bounds(frame);
  columns_ = divide_up(whole_.width, kGlintCell);
  std::vector<Counts>& cells =
      frames_.emplace_back(std::size_t{1} * columns_ * divide_up(whole_.height, kGlintCell));
  for (int y = 0; y < whole_.height; ++y) {
    const std::pair<const Image*, std::int64_t> band = rows(y);
    with_sample_type(band.first->type(), [&]<class T>(T) {
      const T* const green = &band.first->plane<T>(frame.channels / 2)[(y - band.second) * whole_.width];
      const auto clip = static_cast<T>(0.97F * full_scale);
      const auto light = static_cast<T>(0.6F * full_scale);
      for (int column = 0; column < columns_; ++column) {
        Counts& cell = cells[std::size_t{1} * (y / kGlintCell) * columns_ + column];
        int clipped = 0;
        int bright = 0;
        for (int x = column * kGlintCell; x < std::min((column + 1) * kGlintCell, whole_.width); ++x) {
          clipped += green[x] > clip ? 1 : 0;
          bright += green[x] > light ? 1 : 0;
        }
        cell.clipped += clipped;
        cell.bright += bright;
      }
    });
  }
}

std::vector<Glints::Glint> Glints::swollen() const {
  if (frames_.empty()) return {};
  align::Raster burnt(columns_, divide_up(whole_.height, kGlintCell));
  for (const std::vector<Counts>& cells : frames_)
    std::ranges::transform(cells, burnt.values, burnt.values.begin(),
                           [](Counts cell, float sum) { return sum + static_cast<float>(cell.clipped); });
  const align::Regions regions(burnt);
  std::vector<Rect> boxes(regions.count);
  for (int i = 0; i < std::ssize(regions.numbers); ++i) {
    if (const int number = regions.numbers[i]; number > 0)
      boxes[number - 1] = joined(boxes[number - 1], {i % columns_, i / columns_, 1, 1});
  }
  std::vector<Glint> glints;
  for (const Rect& clipped : boxes) {
    if (std::max(clipped.width, clipped.height) > kWidestGlint) continue;
    // Discs go on growing after they have ceased to clip.
    const Rect box = clipped.grown(1).clipped({0, 0, burnt.width, burnt.height});
    std::optional<std::size_t> smallest;
    int least = 0;
    int most = 0;
    for (std::size_t frame = 0; frame < frames_.size(); ++frame) {
      int bright = 0;
      bool clips = false;
      for (int i = 0; i < box.pixels(); ++i) {
        const Counts cell = at(frame, box.x + i % box.width, box.y + i / box.width);
        bright += cell.bright;
        clips |= cell.clipped > 0;
      }
      most = std::max(most, bright);
      if (clips && (!smallest || bright < least)) std::tie(smallest, least) = std::pair(frame, bright);
    }
    // Among other bright things, the counts say nothing of the glint.
    if (smallest && 3 * least < 2 * most &&
        8 * std::int64_t{least} < box.pixels() * kGlintCell * kGlintCell) {
      glints.push_back(
          {Rect{box.x * kGlintCell, box.y * kGlintCell, box.width * kGlintCell, box.height * kGlintCell}
               .clipped(whole_),
           *smallest});
    }
  }
  return glints;
}

void shrink_glint(const Rect& area, const Image& frame, const Rect& held, std::span<const float> gains,
                  float full_scale, Image& merged) {
  const auto own = [&](int x, int y, int channel) {
    return static_cast<float>(frame.at(area.x - held.x + x, area.y - held.y + y, channel)) *
           (gains.empty() ? 1 : gains[channel]);
  };
  const auto sample = [&](int x, int y, int channel) -> float& {
    return merged.plane<float>(channel)[(area.y + y) * merged.width() + area.x + x];
  };
  align::Raster excess(area.width, area.height);
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x)
      excess.row(y)[x] =
          sample(x, y, 1) > std::max(0.7F * full_scale, own(x, y, 1) + 0.15F * full_scale) ? 1 : 0;
  }
  // The margin takes in a disc's dark rim.
  const align::Raster share = align::gaussian_blur(align::dilated(excess, 5), 1.5);
  for (int channel = 0; channel < merged.channels(); ++channel) {
    for (int y = 0; y < area.height; ++y) {
      for (int x = 0; x < area.width; ++x) {
        const float change = share.at(x, y) * (own(x, y, channel) - sample(x, y, channel));
        sample(x, y, channel) += std::isfinite(change) ? change : 0;
      }
    }
  }
}

}  // namespace cairn
