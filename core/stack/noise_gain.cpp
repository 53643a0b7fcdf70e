#include "core/stack/noise_gain.hpp"

#include <algorithm>
#include <cmath>

#include "core/ops/quantile.hpp"
#include "core/stack/levels.hpp"

namespace cairn {
namespace {

constexpr int kGainRows = 16;
constexpr int kWidestGainRow = 640;
constexpr std::size_t kMostFramesCompared = 8;

/// The same few rows of a frame or a stack, each channel's after the other.
using Strips = std::vector<float>;

/// A difference in level is no noise, so each row loses its median.
double variance_between(const Strips& one, const Strips& other, std::size_t width) {
  std::vector<float> all;
  std::vector<float> row;
  for (std::size_t first = 0; first < one.size(); first += width) {
    row.clear();
    for (std::size_t i = first; i < first + width; ++i) {
      if (const float difference = one[i] - other[i]; std::isfinite(difference)) row.push_back(difference);
    }
    const auto level = static_cast<float>(mean_between(row, 0.25, 0.75));
    for (const float difference : row) all.push_back(difference - level);
  }
  const double spread = robust_spread(all);
  return spread * spread;
}

/// Whether most of what stands out in the frame does so in the stack too. Frames that do not lie on each
/// other leave a fraction of it.
bool keeps_detail(const Strips& frame, double noise, const std::array<Strips, 2>& halves, std::size_t width) {
  constexpr std::size_t kReach = 4;
  constexpr std::size_t kFewestDetails = 12;
  const auto detail = [](const Strips& strips, std::size_t i) {
    // Of two pixels, so that a hot one is none.
    const float ground = (strips[i - kReach] + strips[i + 1 + kReach]) / 2;
    const float one = strips[i] - ground;
    const float next = strips[i + 1] - ground;
    return one * next <= 0 ? 0 : std::abs(one) < std::abs(next) ? one : next;
  };
  std::vector<float> shares;
  for (std::size_t first = 0; first < frame.size(); first += width) {
    for (std::size_t i = first + kReach; i + 1 + kReach < first + width; ++i) {
      const float own = detail(frame, i);
      const float share = (detail(halves[0], i) + detail(halves[1], i)) / (2 * own);
      if (std::abs(own) > 4 * noise && std::isfinite(share)) shares.push_back(share);
    }
  }
  return shares.size() < kFewestDetails || quantile(shares, 0.5) > 0.65;
}

/// Whether a difference is as rough from pixel to pixel as noise is, even that of a JPEG. That between frames
/// of other content is far smoother.
bool differs_by_noise(const Strips& one, const Strips& other, double variance, std::size_t width) {
  constexpr std::size_t kReach = 3;
  std::vector<float> bends;
  for (std::size_t first = 0; first < one.size(); first += width) {
    for (std::size_t i = first + kReach; i + kReach < first + width; ++i) {
      const auto at = [&](std::size_t place) { return one[place] - other[place]; };
      if (const float bend = at(i - kReach) - 2 * at(i) + at(i + kReach); std::isfinite(bend))
        bends.push_back(bend);
    }
  }
  const double spread = robust_spread(bends);
  return spread * spread / 6 > 0.3 * variance;
}

}  // namespace

std::optional<double> measure_noise_gain(const Store& store, const Combination& combination,
                                         Combiner& combiner, const std::stop_token& stop) {
  const StackMethod method = has(combination.method, kAddsLight) ? StackMethod::mean : combination.method;
  const std::size_t frames = combination.frames.size();
  if (frames < 2 || !has(method, kAverages)) return {};

  Rect middle = combination.area;
  middle.x += std::max(0, middle.width - kWidestGainRow) / 2;
  middle.width = std::min(middle.width, kWidestGainRow);
  const std::vector<Rect> rows = spread_rows(middle, kGainRows);
  const auto width = static_cast<std::size_t>(middle.width);
  Image row_samples({middle.width, 1, store.shape().channels, SampleType::f32});
  const auto strips_from = [&](const auto& fill) {
    Strips strips;
    for (const Rect& row : rows) {
      fill(row);
      std::ranges::copy(row_samples.samples<float>(), std::back_inserter(strips));
    }
    return strips;
  };

  std::array<Strips, 2> halves;
  std::array<double, 2> weights{};
  for (std::size_t side = 0; side < 2; ++side) {
    Combination half{
        method, {}, {}, {combination.rejection.low, combination.rejection.high}, {}, combination.floors};
    for (std::size_t i = side; i < frames; i += 2) {
      half.frames.push_back(combination.frames[i]);
      if (!combination.weights.empty()) half.weights.push_back(combination.weights[i]);
      weights.at(side) += combination.weights.empty() ? 1 : combination.weights[i];
    }
    halves.at(side) = strips_from([&](const Rect& row) {
      half.area = row;
      Combined into{&row_samples};
      combiner.combine(store, half, row, into, stop);
    });
  }
  // The halves' difference has the variance of both, each of which falls with its weight.
  const double total = weights[0] + weights[1];
  const double between_halves = variance_between(halves[0], halves[1], width);
  const double of_result = between_halves * weights[0] * weights[1] / (total * total);
  if (!(of_result > 0) || !differs_by_noise(halves[0], halves[1], between_halves, width)) return {};

  const std::size_t compared = std::min(frames, kMostFramesCompared);
  std::vector<double> of_frames;
  std::size_t blurred = 0;
  for (std::size_t step = 0; step < compared; ++step) {
    const std::size_t i = step * frames / compared;
    const Strips frame = strips_from([&](const Rect& row) {
      store.read_floats(combination.frames[i], row, row_samples.samples<float>().data(), row.width, true);
    });
    // A frame is no part of the other half, so their variances add.
    const double of_other_half = between_halves * weights.at(i % 2) / total;
    of_frames.push_back(variance_between(frame, halves.at(1 - i % 2), width) - of_other_half);
    // Frames that do not lie on each other seem noisy by that measure, but not by their own roughness.
    const double noise =
        std::min(std::sqrt(std::max(of_frames.back(), of_result)), 2 * noise_along_rows(frame, width));
    blurred += static_cast<std::size_t>(!keeps_detail(frame, noise, halves, width));
  }
  std::ranges::sort(of_frames);
  if (2 * blurred >= compared || of_frames.front() < of_result) return {};
  const double gain = std::sqrt(of_frames[(compared - 1) / 3] / of_result);
  // The estimate scatters by a few per cent. Much more than averaging allows is no noise that was averaged.
  const double most = std::sqrt(static_cast<double>(frames));
  return gain < 1.2 * most ? std::optional(std::min(gain, most)) : std::nullopt;
}

}  // namespace cairn
