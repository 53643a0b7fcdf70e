#include "core/stack/light_meter.hpp"

#include <algorithm>
#include <cmath>

#include "core/ops/quantile.hpp"
#include "core/stack/background_field.hpp"
#include "core/stack/common_ratio.hpp"
#include "core/stack/levels.hpp"
#include "core/stack/lights.hpp"

namespace cairn {
namespace {

/// No series of exposures spans more.
constexpr double kLargestGain = 1e4;
/// A gain that is known less well must differ clearly from what the exposures lead one to expect.
constexpr double kTrustedError = 0.03;
/// That of pairing by rank: a few stars that leave the frame move all others up.
constexpr double kRankError = 0.15;

/// One of the contrasts in one of the layers.
using ContrastIn = std::function<Contrast(std::size_t layer, std::size_t place)>;

struct ChannelGains {
  std::vector<double> each;
  std::vector<std::size_t> agreeing;
  double error = 0;
};

/// Channels share the grey layer's gain, unless the contrasts that agree on it show clearly that one differs.
/// Chance then gives no cast. `noise` is that of a contrast, in those of a cell.
std::optional<ChannelGains> gains_by_channel(const Cells& own, const Cells& wanted, std::size_t count,
                                             double noise, const ContrastIn& contrast) {
  const auto noise_in = [&](std::size_t layer) {
    return Contrast{noise * own.layers[layer].noise, noise * wanted.layers[layer].noise};
  };
  const std::size_t grey = own.layers.size() - 1;
  std::vector<Contrast> contrasts(count);
  for (std::size_t i = 0; i < count; ++i) contrasts[i] = contrast(grey, i);
  const std::optional<CommonRatio> common = find_common_ratio(contrasts, noise_in(grey));
  if (!common) return std::nullopt;
  ChannelGains gains{std::vector(own.channels(), common->gain), common->agreeing, common->error};
  for (std::size_t channel = 0; channel < grey; ++channel) {
    contrasts.clear();
    for (const std::size_t i : gains.agreeing) {
      if (const Contrast one = contrast(channel, i); one.wanted > 3 * noise_in(channel).wanted)
        contrasts.push_back(one);
    }
    const std::optional<CommonRatio> single = find_common_ratio(contrasts, noise_in(channel));
    // A few contrasts may agree by chance, and say little of their own error.
    constexpr std::size_t kFewestForColour = 8;
    if (single && single->agreeing.size() >= kFewestForColour &&
        std::abs(single->gain / common->gain - 1) > std::max(0.005, 4 * single->error))
      gains.each[channel] = single->gain;
  }
  return gains;
}

/// What the reference has more than the frame after a gain, in these cells.
std::vector<float> shortfalls(const Cells::Layer& own, const Cells::Layer& wanted, double gain,
                              std::span<const int> cells) {
  std::vector<float> values;
  values.reserve(cells.size());
  for (const int cell : cells)
    values.push_back(static_cast<float>(wanted.means[cell] - gain * own.means[cell]));
  return values;
}

double middle_mean(std::vector<float> values) {
  return mean_between(values, 0.25, 0.75);
}

double level_in(const Cells::Layer& layer, std::span<const int> cells) {
  return middle_mean(shortfalls(layer, layer, 0, cells));
}

/// How much the frames still differ after a gain and the best offset.
double misfit(const Cells::Layer& own, const Cells::Layer& wanted, double gain, std::span<const int> cells) {
  std::vector<float> values = shortfalls(own, wanted, gain, cells);
  const auto offset = static_cast<float>(middle_mean(values));
  for (float& value : values) value -= offset;
  return robust_spread(values);
}

/// The mean of 3 × 3 cells.
double patch_mean(const Cells& cells, std::size_t layer, int centre) {
  double total = 0;
  for (int i = 0; i < 9; ++i) {
    const int cell = centre + (i / 3 - 1) * cells.columns + i % 3 - 1;
    total += cells.is_burnt(cell) ? missing_float() : cells.layers[layer].means[cell];
  }
  return total / 9;
}

/// Patches an eighth of the frame apart that differ well beyond the noise, the brighter first. They are near
/// enough that both often lie in the part of a scene that has not changed.
std::vector<std::pair<int, int>> contrasting_patches(const Cells& cells) {
  constexpr int kPairs = 4000;
  const int reach = std::max(3, std::min(cells.columns, cells.rows) / 8);
  const Rect inner = Rect{0, 0, cells.columns, cells.rows}.grown(-1);
  const std::size_t grey = cells.layers.size() - 1;
  std::vector<std::pair<double, std::pair<int, int>>> found;
  for (int cell = 0, turn = 0; cell < cells.count(); cell += cells.count() / kPairs | 1, ++turn) {
    const Rect here{cell % cells.columns, cell / cells.columns, 1, 1};
    const Rect there{here.x + (turn % 3 - 1) * reach, here.y + (turn % 3 == 1 || turn % 2 == 0 ? reach : 0),
                     1, 1};
    if (!inner.contains(here) || !inner.contains(there)) continue;
    const int other = there.y * cells.columns + there.x;
    const double step = patch_mean(cells, grey, cell) - patch_mean(cells, grey, other);
    if (std::abs(step) > 5 * cells.grey().noise)
      found.emplace_back(std::abs(step), step > 0 ? std::pair(cell, other) : std::pair(other, cell));
  }
  std::ranges::sort(found);
  std::vector<std::pair<int, int>> pairs;
  for (std::size_t i = found.size() / 3; i < found.size(); ++i) pairs.push_back(found[i].second);
  return pairs;
}

/// To a hundredth of the noise or better, in decimal digits, which keeps recipes short.
double rounded_within(double value, double noise) {
  double steps = 1;
  while (steps * noise < 100 && steps < 1e15) steps *= 10;
  return std::round(value * steps) / steps + 0.0;
}

}  // namespace

LightMeter::LightMeter(const HeldFrames& held, int reference, std::stop_token stop)
    : held_(held),
      slot_(reference),
      stop_(std::move(stop)),
      reference_(held, reference, stop_),
      subject_(find_subject(reference_)),
      filled_(is_filled_with_detail(reference_)),
      lights_(find_lights(reference_)),
      isolated_lights_(isolated_among(reference_, lights_)) {
  if (subject_.empty() || lights_.empty()) return;
  // A galaxy among stars is better matched by those, which no gradient or passing satellite sways.
  constexpr int kStarField = 8;
  const std::vector<float>& means = reference_.grey().means;
  std::vector<float> there = means;
  std::erase_if(there, is_nan<float>);
  const double ground = quantile(there, 0.25);
  // Compression leaves faint specks on a black ground.
  const double faintest = ground + 0.05 * (std::ranges::max(there) - ground);
  const auto is_star = [&](int cell) { return !subject_[cell] && means[cell] > faintest; };
  if (std::ranges::count_if(lights_, is_star) >= kStarField) subject_.clear();
}

std::vector<int> LightMeter::cells_sound_in_both(const Cells& own) const {
  std::vector<int> cells;
  for (int cell = 0; cell < own.count(); ++cell) {
    if (own.is_sound(cell) && reference_.is_sound(cell)) cells.push_back(cell);
  }
  return cells;
}

/// All of its light counts, which neither blurring nor a shift changes.
std::optional<LightMeter::Gains> LightMeter::gains_of_subject(const Cells& own) const {
  const std::vector<bool> own_subject = find_subject(own);
  std::vector<int> lit;
  Gains gains;
  for (const int cell : cells_sound_in_both(own))
    (subject_[cell] || (!own_subject.empty() && own_subject[cell]) ? lit : gains.ground).push_back(cell);
  if (gains.ground.empty()) return std::nullopt;
  const auto light_of = [&](const Cells::Layer& layer) {
    // A plain mean of the ground, like the sum, since black is often clipped.
    std::vector<float> dark = shortfalls(layer, layer, 0, gains.ground);
    const double ground = mean_between(dark, 0.02, 0.98);
    double total = 0;
    for (const int cell : lit) total += layer.means[cell] - ground;
    return total > 10 * layer.noise * std::sqrt(static_cast<double>(lit.size())) ? total : 0;
  };
  const auto gain_in = [&](std::size_t layer, double otherwise) {
    const double has = light_of(own.layers[layer]);
    const double wanted = light_of(reference_.layers[layer]);
    return has > 0 && wanted > 0 ? wanted / has : otherwise;
  };
  const double common = gain_in(own.layers.size() - 1, 0);
  if (common == 0) return std::nullopt;
  for (int channel = 0; channel < own.channels(); ++channel) gains.each.push_back(gain_in(channel, common));
  return gains;
}

std::optional<LightMeter::Gains> LightMeter::gains_of_apertures(const Cells& own, std::span<const int> places,
                                                                std::span<const int> reference_places) const {
  const auto contrast = [&](std::size_t layer, std::size_t i) {
    if (is_aperture_burnt(own, places[i]) || is_aperture_burnt(reference_, reference_places[i]))
      return Contrast{missing_float(), missing_float()};
    return Contrast{aperture_light(own, own.layers[layer], places[i]),
                    aperture_light(reference_, reference_.layers[layer], reference_places[i])};
  };
  const std::size_t count = std::min(places.size(), reference_places.size());
  auto gains = gains_by_channel(own, reference_, count, kApertureNoise, contrast);
  if (!gains) return std::nullopt;
  return Gains{std::move(gains->each), cells_sound_in_both(own), gains->error};
}

std::optional<LightMeter::Gains> LightMeter::gains_of_stars(const Cells& own) const {
  std::optional<Gains> in_place = gains_of_apertures(own, isolated_lights_, isolated_lights_);
  if ((in_place && in_place->error < kTrustedError) || filled_ || lights_.size() < kFewestLights)
    return in_place;
  // Stars that do not lie on each other are paired by their rank.
  const std::vector<int> lights = find_lights(own);
  std::optional<Gains> by_rank =
      lights.size() < kFewestLights ? std::nullopt : gains_of_apertures(own, lights, lights_);
  if (by_rank) by_rank->error = std::max(by_rank->error, kRankError);
  return by_rank && (!in_place || in_place->each.front() > 2 * by_rank->each.front()) ? by_rank : in_place;
}

/// Theil and Sen's slopes, between pairs of patches. Only those that agree count for the offset, so that
/// crowds and clouds do not.
std::optional<LightMeter::Gains> LightMeter::gains_of_picture(const Cells& own) const {
  constexpr std::size_t kFewestPairs = 12;
  const std::vector<std::pair<int, int>> pairs = contrasting_patches(reference_);
  const auto contrast = [&](std::size_t layer, std::size_t i) {
    const auto [bright, dark] = pairs[i];
    return Contrast{patch_mean(own, layer, bright) - patch_mean(own, layer, dark),
                    patch_mean(reference_, layer, bright) - patch_mean(reference_, layer, dark)};
  };
  auto found = gains_by_channel(own, reference_, pairs.size(), 0.5, contrast);
  if (!found || found->agreeing.size() < kFewestPairs) return std::nullopt;
  Gains gains{std::move(found->each), {}};
  for (const std::size_t i : found->agreeing)
    gains.ground.insert(gains.ground.end(), {pairs[i].first, pairs[i].second});

  // Blur lowers contrast but not brightness. So the ratio of brightness is taken if it fits nearly as well.
  for (int channel = 0; channel < own.channels(); ++channel) {
    const Cells::Layer& has = own.layers[channel];
    const Cells::Layer& wanted = reference_.layers[channel];
    std::vector<float> ratios;
    for (const int cell : gains.ground) {
      if (has.means[cell] > 10 * has.noise && wanted.means[cell] > 10 * wanted.noise)
        ratios.push_back(wanted.means[cell] / has.means[cell]);
    }
    if (2 * ratios.size() < gains.ground.size()) continue;
    const double plain = middle_mean(std::move(ratios));
    double& gain = gains.each[channel];
    // A shake of half a cell takes about a tenth off the contrast.
    if (std::abs(plain / gain - 1) < 0.15 &&
        misfit(has, wanted, plain, gains.ground) <= 1.2 * misfit(has, wanted, gain, gains.ground))
      gain = plain;
  }
  return gains;
}

std::optional<LightMeter::Gains> LightMeter::gains_of(const Cells& own) const {
  std::optional<Gains> gains;
  if (!subject_.empty()) gains = gains_of_subject(own);
  if (!gains && filled_) gains = gains_of_picture(own);
  if (!gains) gains = gains_of_stars(own);
  if (!gains && !sees_light()) gains = gains_of_picture(own);
  const auto absurd = [](double gain) { return !(gain < kLargestGain && gain > 1 / kLargestGain); };
  return gains && std::ranges::any_of(gains->each, absurd) ? std::nullopt : gains;
}

/// It is fitted to the difference between the frames, in which nebulae and galaxies cancel. Bright places
/// count for less, since an error of the gain leaves some of them there.
std::vector<double> LightMeter::fit_field(const Cells& own, const LightMatch& match) const {
  constexpr int kTilesAlong = 32;
  constexpr double kGainError = 0.02;
  const int side = std::max(2, divide_up(std::max(own.columns, own.rows), kTilesAlong));
  const int across = divide_up(own.columns, side);
  std::vector<std::vector<int>> tiles(std::size_t{1} * across * divide_up(own.rows, side));
  for (const int cell : cells_sound_in_both(own)) {
    if (subject_.empty() || !subject_[cell])
      tiles[cell / own.columns / side * across + cell % own.columns / side].push_back(cell);
  }
  std::erase_if(tiles, [&](const std::vector<int>& tile) { return 3 * std::ssize(tile) < side * side; });

  const BackgroundField field(held_.store.shape());
  std::vector<double> nodes;
  for (int channel = 0; channel < own.channels(); ++channel) {
    const Cells::Layer& has = own.layers[channel];
    const Cells::Layer& wanted = reference_.layers[channel];
    const double gain = match.gains[channel];
    const double variance = wanted.noise * wanted.noise + gain * gain * has.noise * has.noise + 1e-60;
    std::vector<double> levels(tiles.size());
    std::ranges::transform(tiles, levels.begin(), [&](const auto& tile) { return level_in(wanted, tile); });
    std::vector<double> reordered = levels;
    const double sky = tiles.empty() ? 0 : quantile(reordered, 0.5);
    std::vector<BackgroundField::Sample> samples(tiles.size());
    for (std::size_t i = 0; i < tiles.size(); ++i) {
      const auto count = static_cast<double>(tiles[i].size());
      const double doubt = kGainError * std::max(0.0, levels[i] - sky);
      BackgroundField::Sample& sample = samples[i];
      for (const int cell : tiles[i])
        sample.place = {sample.place.x + own.centre(cell).x / count,
                        sample.place.y + own.centre(cell).y / count};
      sample.value = middle_mean(shortfalls(has, wanted, gain, tiles[i])) - match.offsets[channel];
      // The sky's own gradient is bright too, and still has to count.
      sample.weight = std::max(0.02 * count, 1 / (1 / count + doubt * doubt / variance));
    }
    for (const double node : field.fit(std::move(samples)))
      nodes.push_back(
          std::isfinite(static_cast<float>(node)) ? rounded_within(node, std::sqrt(variance) / side) : 0);
  }
  return nodes;
}

LightMatch LightMeter::match(int slot, bool with_field) const {
  const std::optional<Cells> other = slot == slot_ ? std::nullopt : std::optional(Cells(held_, slot, stop_));
  const Cells& own = other ? *other : reference_;
  const auto channels = static_cast<std::size_t>(own.channels());
  LightMatch match{std::vector(channels, 1.0), std::vector(channels, 0.0), own.ceiling};
  match.burnt = std::ranges::max(own.peaks) >= kNearlySaturated * own.ceiling;
  if (!other) {
    if (with_field) match.field.resize(channels * BackgroundField(held_.store.shape()).nodes());
    return match;
  }

  std::optional<Gains> gains = gains_of(own);
  if (!gains) {
    match.empty = sees_light() && find_lights(own).size() * 10 < std::max(lights_.size(), kFewestLights) &&
                  find_subject(own).empty() && !is_filled_with_detail(own);
  }
  const double has = held_.traits_of(slot).metadata->frame_exposure_seconds.value_or(0);
  const double wanted = held_.traits_of(slot_).metadata->frame_exposure_seconds.value_or(0);
  const bool timed = has > 0 && wanted / has < kLargestGain && wanted / has > 1 / kLargestGain;
  const double expected = timed ? wanted / has : 1;
  if (!gains) gains = {std::vector(channels, expected), cells_sound_in_both(own)};
  if (gains->error >= kTrustedError &&
      std::abs(gains->each[channels / 2] / expected - 1) < 2.5 * gains->error)
    gains->each.assign(channels, expected);
  match.gains = gains->each;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    match.offsets[channel] = middle_mean(
        shortfalls(own.layers[channel], reference_.layers[channel], match.gains[channel], gains->ground));
    // An 8-bit ground that was clipped to black in both frames has no level to match, and must not go below
    // black.
    if (!subject_.empty() && std::abs(match.offsets[channel]) < 1 && held_.full_scale_of(slot) == 255 &&
        level_in(reference_.layers[channel], gains->ground) < 2)
      match.offsets[channel] = 0;
  }
  if (with_field) match.field = fit_field(own, match);
  return match;
}

}  // namespace cairn
