#include "core/calibrate/hot_pixels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/image/error.hpp"
#include "core/ops/tone.hpp"

namespace cairn {
namespace {

constexpr int kReach = 2;
constexpr int kSide = 2 * kReach + 1;
constexpr float kHotInSpreads = 8;
/// Of the full scale; it counts in a dark that has no noise.
constexpr double kLeastExcess = 1.0 / 2048;
constexpr double kSaturated = 0.999;
/// A sample that is off by more than this many times its excess in the dark shows something real.
constexpr float kMostFlicker = 4;
constexpr std::size_t kFewestNeighbours = 3;

std::int64_t offset_of(int place, std::int64_t width) {
  return (place / kSide - kReach) * width + place % kSide - kReach;
}

std::uint32_t neighbours_of(const Shape& shape, const std::optional<Mosaic>& mosaic, std::int64_t x,
                            std::int64_t y) {
  std::uint32_t places = 0;
  for (int place = 0; place < kSide * kSide; ++place) {
    const int dx = place % kSide - kReach;
    const int dy = place / kSide - kReach;
    if ((dx == 0 && dy == 0) || x + dx < 0 || y + dy < 0 || x + dx >= shape.width || y + dy >= shape.height)
      continue;
    const bool alike = mosaic ? mosaic->colour_at(x + dx, y + dy) == mosaic->colour_at(x, y)
                              : std::abs(dx) <= 1 && std::abs(dy) <= 1;
    if (alike) places |= 1U << place;
  }
  return places;
}

/// The values around a sample that are not missing.
class Around {
 public:
  /// `value` takes the offset from that sample.
  template <class Value>
  Around(std::int64_t width, std::uint32_t places, const Value& value) {
    for (; places != 0; places &= places - 1) {
      const float one = value(offset_of(std::countr_zero(places), width));
      if (std::isfinite(one)) values_.at(count_++) = one;
    }
  }

  bool enough() const { return count_ >= kFewestNeighbours; }
  float median() {
    std::ranges::sort(std::span(values_).first(count_));
    return (values_.at((count_ - 1) / 2) + values_.at(count_ / 2)) / 2;
  }
  /// Further from all of them than they are from each other.
  bool excludes(float value) const {
    const auto [low, high] = std::ranges::minmax(std::span(values_).first(count_));
    return value < low - (high - low) || value > high + (high - low);
  }

 private:
  std::array<float, std::size_t{kSide} * kSide> values_{};
  std::size_t count_ = 0;
};

/// From differences between like samples, so that a glow across the sensor does not count as noise.
float spread_of(std::span<const float> plane, std::size_t period) {
  constexpr std::size_t kSamples = 50'000;
  constexpr float kMedianGapToSpread = 1.0484F;
  std::vector<float> gaps;
  for (std::size_t i = period; i < plane.size(); i += plane.size() / kSamples | 1) {
    if (const float gap = std::abs(plane[i] - plane[i - period]); std::isfinite(gap)) gaps.push_back(gap);
  }
  if (gaps.empty()) return 0;
  const auto middle = gaps.begin() + std::ssize(gaps) / 2;
  std::ranges::nth_element(gaps, middle);
  return kMedianGapToSpread * *middle;
}

}  // namespace

HotPixels::HotPixels(const Image& dark, const std::optional<Mosaic>& mosaic, const std::stop_token& stop) {
  const Shape& shape = dark.shape();
  const std::int64_t period = mosaic ? mosaic->period : 1;
  for (int channel = 0; channel < shape.channels; ++channel) {
    const std::span<const float> plane = dark.plane<float>(channel);
    const float limit = std::max(kHotInSpreads * spread_of(plane, period),
                                 static_cast<float>(kLeastExcess * full_scale(dark)));
    for (std::int64_t y = 0; y < shape.height; ++y) {
      throw_if_cancelled(stop);
      const float* const row = &plane[y * shape.width];
      // Nearly all samples are cleared by the two beside them, and most of those by a vector loop.
      const auto is_cleared = [&](std::int64_t x) {
        return static_cast<int>(row[x] - row[x - period] < limit / 2) &
               static_cast<int>(row[x] - row[x + period] < limit / 2);
      };
      for (std::int64_t x = 0; x < shape.width; ++x) {
        for (constexpr int kRun = 64; x % kRun == 0 && x > 0 && x + kRun + period < shape.width; x += kRun) {
          int all = 1;
          for (int i = 0; i < kRun; ++i) all &= is_cleared(x + i);
          if (all == 0) break;
        }
        if (x >= period && x + period < shape.width && is_cleared(x) != 0) continue;
        const std::uint32_t places = neighbours_of(shape, mosaic, x, y);
        Around around(shape.width, places, [&](std::int64_t offset) { return row[x + offset]; });
        if (around.enough() && row[x] - around.median() > limit)
          hot_.push_back({channel * shape.pixels() + y * shape.width + x, row[x] - around.median(), places});
      }
    }
  }
  for (Hot& hot : hot_) {
    throw_if_cancelled(stop);
    for (std::uint32_t places = hot.neighbours; places != 0; places &= places - 1) {
      const int place = std::countr_zero(places);
      if (std::ranges::binary_search(hot_, hot.index + offset_of(place, shape.width), {}, &Hot::index))
        hot.neighbours &= ~(1U << place);
    }
  }
}

std::optional<double> HotPixels::share_seen_in(const Image& light, float dark_gain, bool upside_down) const {
  constexpr std::size_t kMostAsked = 2000;
  constexpr int kFewestAsked = 12;
  int asked = 0;
  int seen = 0;
  for (std::size_t i = 0; i < hot_.size(); i += 1 + hot_.size() / kMostAsked) {
    const std::int64_t x = hot_[i].index % light.width();
    const std::int64_t row = hot_[i].index / light.width() % light.height();
    const std::int64_t y = upside_down ? light.height() - 1 - row : row;
    const auto channel = static_cast<int>(hot_[i].index / light.shape().pixels());
    if (x < kReach || x + kReach >= light.width()) continue;
    ++asked;
    const double beside = std::max(light.at(x - kReach, y, channel), light.at(x + kReach, y, channel));
    seen += static_cast<int>(light.at(x, y, channel) - beside > 0.5 * dark_gain * hot_[i].excess);
  }
  return asked < kFewestAsked ? std::nullopt : std::optional(static_cast<double>(seen) / asked);
}

std::vector<Repair> HotPixels::repairs_for(const Undeveloped& light, double full_scale,
                                           const std::stop_token& stop) const {
  std::vector<Repair> repairs;
  if (hot_.empty()) return repairs;
  const std::shared_ptr<const Image> stored = light.samples->load();
  const Shape& shape = stored->shape();
  const float* const dark = light.dark->held_image()->samples<float>().data();
  const float* const flat = light.flat ? light.flat->held_image()->samples<float>().data() : nullptr;
  with_sample_type(shape.type, [&]<class T>(T) {
    const T* const samples = stored->samples<T>().data();
    for (const Hot& hot : hot_) {
      throw_if_cancelled(stop);
      const auto calibrated = [&](std::int64_t offset) {
        const std::int64_t i = hot.index + offset;
        return calibrated_sample(samples[i], dark[i], light.dark_gain, flat != nullptr ? flat[i] : 1);
      };
      Around around(shape.width, hot.neighbours, calibrated);
      const float sample = calibrated(0);
      if (!around.enough() || std::isnan(sample)) continue;
      const bool flickered = around.excludes(sample) && std::abs(sample - around.median()) <=
                                                            kMostFlicker * light.dark_gain * hot.excess;
      if (!flickered && !(samples[hot.index] >= kSaturated * full_scale)) continue;
      repairs.push_back({static_cast<int>(hot.index % shape.width),
                         static_cast<int>(hot.index / shape.width % shape.height),
                         static_cast<int>(hot.index / shape.pixels()), around.median()});
    }
  });
  std::ranges::stable_sort(repairs, {}, &Repair::y);
  return repairs;
}

}  // namespace cairn
