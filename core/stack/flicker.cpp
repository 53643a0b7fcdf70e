#include "core/stack/flicker.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/image/maths.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kCells = 64;
constexpr std::int64_t kSmallestCell = 4;
constexpr std::int64_t kRowsRead = 768;
/// Cells are pooled into this many blocks a side, so large that blur moves little light between them.
constexpr std::int64_t kBlocks = 6;

// Gains are judged by their logarithms.
constexpr double kSmallestFlicker = 0.004;
constexpr double kLargestFlicker = 1.5;
/// From here on, saturation in the brighter frame matters.
constexpr double kLargeFlicker = 0.1;
constexpr double kWidestAgreement = 0.12;
constexpr double kAgreeingShare = 2.0 / 3;

struct Sums {
  double values = 0;
  int present = 0;
  int saturated = 0;
};

/// A run is a 64th of a row at most, so integers cannot overflow.
template <class T>
Sums add_up(const T* samples, const T* alpha, std::int64_t count, float ceiling) {
  using Sum = std::conditional_t<std::is_integral_v<T>, std::int32_t, double>;
  Sum values = 0;
  Sums sums;
  for (std::int64_t i = 0; i < count; ++i) {
    if ((alpha != nullptr && alpha[i] == 0) || !std::isfinite(samples[i])) continue;
    values += samples[i];
    ++sums.present;
    sums.saturated += static_cast<int>(samples[i] >= ceiling);
  }
  sums.values = values;
  return sums;
}

struct Light {
  double own = 0;
  double other = 0;

  double log_gain() const { return maths::log(other / own); }
};

struct Blocks {
  std::array<Light, kBlocks * kBlocks> each{};
  Light all;

  bool agree() const {
    const double tolerance = std::min(std::abs(all.log_gain()) / 2, kWidestAgreement);
    double agreeing = 0;
    for (const Light& block : each) {
      if (std::abs(block.log_gain() - all.log_gain()) < tolerance)
        agreeing += block.own / all.own + block.other / all.other;
    }
    return agreeing / 2 > kAgreeingShare;
  }
};

}  // namespace

LightGrid::LightGrid(const Shape& frame, const Rows& rows, float ceiling)
    : columns_(std::clamp<std::int64_t>(frame.width / kSmallestCell, 1, kCells)),
      rows_(std::clamp<std::int64_t>(frame.height / kSmallestCell, 1, kCells)),
      channels_(frame.channels, std::vector<Cell>(columns_ * rows_)) {
  std::vector<double> rows_read(rows_);
  for (std::int64_t y = 0; y < frame.height; y += frame.height / kRowsRead | 1) {
    const std::pair<const Image*, std::int64_t> band = rows(y);
    const std::int64_t row = y * rows_ / frame.height;
    with_sample_type(band.first->type(),
                     [&]<class T>(T) { add_row<T>(*band.first, y - band.second, row * columns_, ceiling); });
    ++rows_read[row];
  }
  for (std::vector<Cell>& cells : channels_) {
    for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
      const Cell sums = cells[i];
      const std::int64_t column = i % columns_;
      const std::int64_t width = (column + 1) * frame.width / columns_ - column * frame.width / columns_;
      const double count = rows_read[i / columns_] * static_cast<double>(width);
      if (sums.present > 0)
        cells[i] = {sums.mean / sums.present, sums.present / count, sums.saturated / sums.present};
    }
  }
}

template <class T>
void LightGrid::add_row(const Image& band, std::int64_t y, std::int64_t first_cell, float ceiling) {
  const std::int64_t width = band.width();
  const T* const alpha = band.alpha<T>().data();
  for (int channel = 0; channel < band.channels(); ++channel) {
    const T* const samples = band.plane<T>(channel).data();
    for (std::int64_t column = 0; column < columns_; ++column) {
      const std::int64_t first = y * width + column * width / columns_;
      const std::int64_t end = y * width + (column + 1) * width / columns_;
      const Sums sums =
          add_up(samples + first, alpha == nullptr ? nullptr : alpha + first, end - first, ceiling);
      Cell& cell = channels_[channel][first_cell + column];
      cell.mean += sums.values;
      cell.present += sums.present;
      cell.saturated += sums.saturated;
    }
  }
}

bool LightGrid::has_saturated_samples() const {
  return std::ranges::any_of(channels_, [](const std::vector<Cell>& cells) {
    return std::ranges::any_of(cells, [](const Cell& cell) { return cell.saturated > 0; });
  });
}

std::vector<double> LightGrid::channel_means() const {
  std::vector<double> means(channels_.size());
  for (std::size_t channel = 0; channel < means.size(); ++channel) {
    double present = 0;
    for (const Cell& cell : channels_[channel]) {
      means[channel] += cell.mean * cell.present;
      present += cell.present;
    }
    if (present > 0) means[channel] /= present;
  }
  return means;
}

float LightGrid::gain_to(const LightGrid& other, std::size_t channel) const {
  const std::vector<Cell>& own = channels_[channel];
  const std::vector<Cell>& theirs = other.channels_[channel];
  const auto pooled = [&](double most_saturated) {
    Blocks blocks;
    for (std::int64_t i = 0; i < columns_ * rows_; ++i) {
      if (std::min(own[i].present, theirs[i].present) < 0.8) continue;
      if (std::max(own[i].saturated, theirs[i].saturated) > most_saturated) continue;
      Light& block =
          blocks.each.at(i / columns_ * kBlocks / rows_ * kBlocks + i % columns_ * kBlocks / columns_);
      for (Light* light : {&block, &blocks.all})
        *light = {light->own + own[i].mean, light->other + theirs[i].mean};
    }
    return blocks;
  };
  // Blur keeps the sum of all light, so cells are left out only where that is the lesser error.
  Blocks blocks = pooled(1);
  if (std::abs(blocks.all.log_gain()) > kLargeFlicker) {
    if (const Blocks unsaturated = pooled(0.1); unsaturated.all.own > 0) blocks = unsaturated;
  }
  const double size = std::abs(blocks.all.log_gain());
  const bool flickers =
      blocks.all.own > 0 && size > kSmallestFlicker && size < kLargestFlicker && blocks.agree();
  return flickers ? static_cast<float>(blocks.all.other / blocks.all.own) : 1;
}

std::vector<float> LightGrid::gains_to(const LightGrid& other) const {
  std::vector<float> gains(channels_.size());
  for (std::size_t channel = 0; channel < gains.size(); ++channel) gains[channel] = gain_to(other, channel);
  return gains;
}

bool changes_smoothly(std::span<const double> means) {
  constexpr std::size_t kFewestFrames = 5;
  // Bends come to 1.7 times the steps in random flicker, twice in one odd frame, and once if that is at an
  // end.
  constexpr double kMostBend = 0.8;
  double steps = 0;
  double bends = 0;
  for (std::size_t i = 1; i < means.size(); ++i) {
    steps += std::abs(means[i] - means[i - 1]);
    if (i > 1) bends += std::abs(means[i] - 2 * means[i - 1] + means[i - 2]);
  }
  return means.size() >= kFewestFrames && bends < kMostBend * steps;
}

}  // namespace cairn
