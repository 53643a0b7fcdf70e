#include "core/compose/sway.hpp"

#include <cmath>

#include "core/align/filters.hpp"

namespace cairn {
namespace {

using align::Raster;

/// In deviations of the noise. Noise alone then leaves only specks.
constexpr float kClearlyMoved = 4;
constexpr std::size_t kMostCandidates = 12;

/// Of the values where `where` is above 0.
Raster only_where(Raster values, const Raster& where) {
  std::ranges::transform(values.values, where.values, values.values.begin(),
                         [](float value, float kept) { return kept > 0 ? value : NAN; });
  return values;
}

}  // namespace

int largest_star_area(const Rect& frame) {
  return std::max(200, static_cast<int>(frame.pixels() / 80'000));
}

Sway::Sway(const Composition& frames, const Store& still, const Image& stacked, const Raster& open)
    : frames_(frames), still_(still), open_(open), usual_(luminance_of(stacked, 0)), within_reach_(open) {
  for (float& value : within_reach_.values) value = 1 - value;
  within_reach_ = align::dilated(within_reach_, std::max(open.width, open.height) / 50);
  reference_ = frames.reference().value_or(0);
  in_reference_ = swaying_in(frame_as_it_lies(reference_));
}

Image Sway::frame_as_it_lies(std::size_t frame) const {
  throw_if_cancelled(frames_.stop());
  return frames_.read(still_.frame(static_cast<int>(frame)), frames_.area());
}

Raster Sway::difference_of(const Image& frame) const {
  Raster difference = luminance_of(frame, 0);
  std::ranges::transform(difference.values, usual_.values, difference.values.begin(), std::minus());
  return difference;
}

Raster Sway::swaying_in(const Image& frame) const {
  // Only fine detail counts, since clouds and changing light move nothing.
  Raster difference = difference_of(frame);
  align::soften(difference);
  const float sky_difference = align::rough_median(only_where(difference, open_));
  Raster change = difference;
  std::ranges::transform(change.values, align::gaussian_blur(change, 3).values, change.values.begin(),
                         std::minus());
  const float sky_level = align::rough_median(only_where(usual_, open_));
  const float noise = std::max(align::lower_spread(only_where(change, open_)), 0.002F * sky_level);
  Raster moved(change.width, change.height);
  std::vector<bool> darkened(moved.values.size());
  for (std::size_t i = 0; i < moved.values.size(); ++i) {
    // Photons are noisier where there are more.
    const float own_noise =
        noise * std::sqrt(sky_level > 0 ? std::max(1.0F, usual_.values[i] / sky_level) : 1);
    moved.values[i] = std::abs(change.values[i]) > kClearlyMoved * own_noise ? within_reach_.values[i] : 0;
    darkened[i] = difference.values[i] < std::min(sky_difference, 0.0F) - kClearlyMoved * own_noise;
  }

  // A star's place differs too, but is small and brighter. What sways also leaves darker places on the
  // ground.
  Raster swaying = align::dilated(moved, 2);
  const align::Regions regions(swaying);
  std::vector<int> areas(regions.count + 1);
  std::vector<int> on_ground(regions.count + 1);
  for (std::size_t i = 0; i < moved.values.size(); ++i) {
    areas[regions.numbers[i]] += moved.values[i] > 0 ? 1 : 0;
    on_ground[regions.numbers[i]] += moved.values[i] > 0 && darkened[i] && open_.values[i] == 0 ? 1 : 0;
  }
  const int largest_star = largest_star_area(frames_.area());
  std::ranges::transform(regions.numbers, swaying.values.begin(), [&](int region) {
    return on_ground[region] > largest_star / 4 && areas[region] > largest_star ? 1.0F : 0.0F;
  });
  if (std::ranges::max(swaying.values) == 0) return {};
  // Closed, as gaps among leaves are where they happen to look the same.
  return align::eroded(align::dilated(swaying, 8), 6);
}

/// The reference's stars are in their places, so another frame must be clearly more like the rest.
std::size_t Sway::most_typical_frame() const {
  const auto oddity = [&](std::size_t frame) {
    const Raster difference = difference_of(frame_as_it_lies(frame));
    double total = 0;
    for (std::size_t i = 0; i < difference.values.size(); ++i)
      total += in_reference_.values[i] * std::abs(difference.values[i]);
    return total;
  };
  const std::size_t count = frames_.frames().size();
  const std::size_t first = reference_ - std::min(reference_, kMostCandidates / 2);
  std::size_t best = reference_;
  double least = 0.7 * oddity(reference_);
  for (std::size_t frame = first; frame < std::min(count, first + kMostCandidates); ++frame) {
    if (frame == reference_) continue;
    if (const double own = oddity(frame); own < least) std::tie(best, least) = std::pair(frame, own);
  }
  return best;
}

void Sway::freeze(Image& result) const {
  if (in_reference_.values.empty()) return;
  const Image typical = frame_as_it_lies(most_typical_frame());
  const Raster swaying = swaying_in(typical);
  if (swaying.values.empty()) return;
  const Raster share = align::gaussian_blur(swaying, 1.5);
  const int cell = std::max(24, std::max(share.width, share.height) / 32);
  for (int channel = 0; channel < result.channels(); ++channel) {
    throw_if_cancelled(frames_.stop());
    const std::span<float> plane = result.plane<float>(channel);
    const std::span<const float> single = typical.plane<float>(channel);
    // The sky between the leaves must be as bright as that around them.
    Raster excess(share.width, share.height);
    for (std::size_t i = 0; i < plane.size(); ++i)
      excess.values[i] =
          open_.values[i] > 0 && single[i] > 0 ? std::clamp(plane[i] / single[i] - 1, -0.5F, 1.0F) : NAN;
    Raster cells = align::cell_medians(excess, cell);
    align::fill_all_holes(cells);
    excess = align::from_cells(cells, cell, share.width, share.height);
    for (std::size_t i = 0; i < plane.size(); ++i) {
      if (share.values[i] > 0 && is_finite(single[i]))
        plane[i] += share.values[i] * (single[i] * (1 + excess.values[i]) - plane[i]);
    }
  }
}

}  // namespace cairn
