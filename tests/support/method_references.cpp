#include "tests/support/method_references.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace cairn::test {
namespace {

using Real = long double;
using Reals = std::vector<Real>;

Real sum(const Reals& values) {
  return std::accumulate(values.begin(), values.end(), Real{0});
}

Real median(Reals values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Real deviation(const Reals& values, int lost) {
  const Real mean = sum(values) / values.size();
  Real squares = 0;
  for (const Real value : values) squares += (value - mean) * (value - mean);
  return std::ssize(values) > lost ? std::sqrt(squares / (std::ssize(values) - lost)) : 0;
}

/// A sample exactly on a bound is kept, whichever way the root was rounded.
Reals within(Reals values, Real centre, Real below, Real above) {
  constexpr Real kSlack = 1 + 1e-17L;
  std::erase_if(
      values, [&](Real value) { return centre - value > below * kSlack || value - centre > above * kSlack; });
  return values;
}

Reals kept_by_sigma(const Reals& all, const Rejection& rejection) {
  Reals kept = all;
  Reals judged_again;
  for (int pass = 0; pass < 5; ++pass) {
    const Real centre = median(kept);
    const Real spread = deviation(kept, 0);
    const std::size_t before = kept.size();
    kept = within(kept, centre, rejection.low * spread, rejection.high * spread);
    if (kept.empty()) return all;
    judged_again = within(all, centre, rejection.low * spread, rejection.high * spread);
    if (kept.size() == before) break;
  }
  return judged_again;
}

Reals kept_by_winsor(Reals kept, const Rejection& rejection) {
  for (int pass = 0; pass < 5; ++pass) {
    const Real centre = median(kept);
    Real spread = deviation(kept, 1);
    Reals clamped;
    for (const Real value : kept) clamped.push_back(value - centre);
    for (int step = 0; step < 50; ++step) {
      for (Real& value : clamped) value = std::clamp(value, -1.5L * spread, 1.5L * spread);
      const Real before = std::exchange(spread, 1.134L * deviation(clamped, 1));
      if (std::abs(spread - before) <= 0.0005L * before) break;
    }
    const Reals next = within(kept, centre, rejection.low * spread, rejection.high * spread);
    if (next.size() < 3 || next.size() == kept.size()) break;
    kept = next;
  }
  return kept;
}

Reals kept_by_robust(Reals kept, const Rejection& rejection, Real least_noise) {
  const std::size_t all = kept.size();
  for (int pass = 0; pass < 2; ++pass) {
    const Real centre = median(kept);
    Reals distances;
    for (const Real value : kept) distances.push_back(std::abs(value - centre));
    std::ranges::sort(distances);
    const Real distance = distances[kept.size() / 2];
    const Real noise = std::max(least_noise, std::ldexp(std::abs(centre), -22));
    const Real own = 1.4826L * distance;
    const Real doubted = own - 8 * noise / std::sqrt(static_cast<Real>(all));
    const Real spread = own <= noise ? noise : own <= 2 * noise ? own : std::max(2 * noise, doubted);
    const Reals next = within(kept, centre, std::max(distance, rejection.low * spread),
                              std::max(distance, rejection.high * spread));
    if (2 * next.size() <= all) break;
    kept = next;
  }
  return kept;
}

class Reference {
 public:
  Reference(std::span<const Image> frames, const Combination& combination)
      : frames_(frames),
        combination_(combination),
        area_(combination.area),
        channels_(frames.front().channels()),
        count_(static_cast<int>(combination.frames.size())),
        outside_(area_.pixels() * channels_ * count_) {}

  ReferenceCombination run() {
    if (rejects(combination_.method)) each_sample([&](int channel, int x, int y) { judge(channel, x, y); });
    ReferenceCombination result{{}, std::vector<std::int64_t>(count_), {}};
    std::vector<char> in_any(area_.pixels() * count_);
    each_sample([&](int channel, int x, int y) {
      const std::vector<char> dropped = finally_dropped(channel, x, y);
      Reals values;
      Reals weights;
      for (int frame = 0; frame < count_; ++frame) {
        if (std::isnan(sample(frame, channel, x, y))) continue;
        if (dropped[frame] != 0) {
          ++result.rejected[frame];
          in_any[place(frame, 0, x, y)] = 1;
          continue;
        }
        values.push_back(sample(frame, channel, x, y));
        weights.push_back(combination_.weights.empty() ? 1 : combination_.weights[frame]);
      }
      result.values.push_back(values.empty() ? NAN : combined(values, weights));
    });
    for (auto pixel = in_any.begin(); pixel != in_any.end(); pixel += count_)
      result.rejected_frames.push_back(static_cast<int>(std::count(pixel, pixel + count_, 1)));
    return result;
  }

 private:
  template <class Visit>
  void each_sample(const Visit& visit) const {
    for (int channel = 0; channel < channels_; ++channel) {
      for (int y = 0; y < area_.height; ++y) {
        for (int x = 0; x < area_.width; ++x) visit(channel, x, y);
      }
    }
  }

  Real sample(int frame, int channel, int x, int y) const {
    return frames_[combination_.frames[frame]].at(area_.x + x, area_.y + y, channel);
  }
  std::int64_t place(int frame, int channel, int x, int y) const {
    return ((std::int64_t{channel} * area_.height + y) * area_.width + x) * count_ + frame;
  }

  void judge(int channel, int x, int y) {
    Reals finite;
    for (int frame = 0; frame < count_; ++frame) {
      if (std::isfinite(sample(frame, channel, x, y))) finite.push_back(sample(frame, channel, x, y));
    }
    if (finite.empty()) return;
    const Rejection& rejection = combination_.rejection;
    const Reals kept = combination_.method == StackMethod::sigma ? kept_by_sigma(finite, rejection)
                       : combination_.method == StackMethod::winsor
                           ? kept_by_winsor(finite, rejection)
                           : kept_by_robust(finite, rejection, combination_.floors[channel].spreads[0]);
    const auto [lowest, highest] = std::ranges::minmax(kept);
    for (int frame = 0; frame < count_; ++frame) {
      const Real value = sample(frame, channel, x, y);
      outside_[place(frame, channel, x, y)] = value < lowest || value > highest ? 1 : 0;
    }
  }

  std::vector<char> finally_dropped(int channel, int x, int y) const {
    const int grow = combination_.rejection.grow;
    const Rect near = Rect{x, y, 1, 1}.grown(grow).clipped({0, 0, area_.width, area_.height});
    std::vector<char> own(count_);
    std::vector<char> wide(count_);
    bool any_left = false;
    for (int frame = 0; frame < count_; ++frame) {
      own[frame] = outside_[place(frame, channel, x, y)];
      for (int other = 0; other < channels_; ++other) {
        if (other != channel && combination_.method != StackMethod::robust) continue;
        for (int v = near.y; v < near.bottom(); ++v) {
          for (int u = near.x; u < near.right(); ++u) {
            if ((u - x) * (u - x) + (v - y) * (v - y) <= grow * grow &&
                outside_[place(frame, other, u, v)] != 0)
              wide[frame] = 1;
          }
        }
      }
      any_left |= wide[frame] == 0 && !std::isnan(sample(frame, channel, x, y));
    }
    return any_left ? wide : own;
  }

  Real combined(const Reals& values, const Reals& weights) const {
    switch (combination_.method) {
      case StackMethod::sum: return sum(values);
      case StackMethod::min: return std::ranges::min(values);
      case StackMethod::max: return std::ranges::max(values);
      case StackMethod::median: return median(values);
      case StackMethod::stddev: return deviation(values, 1);
      default:
        return std::inner_product(values.begin(), values.end(), weights.begin(), Real{0}) / sum(weights);
    }
  }

  std::span<const Image> frames_;
  const Combination& combination_;
  Rect area_;
  int channels_;
  int count_;
  std::vector<char> outside_;
};

}  // namespace

ReferenceCombination reference_combination(std::span<const Image> frames, const Combination& combination) {
  return Reference(frames, combination).run();
}

std::string mismatch(const Image& image, const std::vector<long double>& values, double scale) {
  const std::int64_t pixels = image.shape().pixels();
  const bool floats = image.type() == SampleType::f32;
  if (image.shape().samples() != std::ssize(values)) return "the sizes differ";
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const Real wanted = values[i] * scale;
    const Real actual = image.at(i % image.width(), i % pixels / image.width(), static_cast<int>(i / pixels));
    bool right = false;
    if (floats) {
      // Half a float's step, and a little for a sum that doubles cannot hold exactly.
      right = actual == wanted || std::abs(actual - wanted) <= std::abs(wanted) * 0.6e-7L + 1e-12L ||
              (std::isnan(actual) && std::isnan(wanted));
    } else {
      bool absent = false;
      for (std::int64_t other = i % pixels; other < std::ssize(values); other += pixels)
        absent |= std::isnan(values[other]);
      const bool hidden = image.has_alpha() && with_sample_type(image.type(), [&]<class T>(T) {
                            return image.alpha<T>()[i % pixels] == 0;
                          });
      const Real rounded =
          std::clamp<Real>(std::floor(wanted + 0.5L + 1e-12L), 0, opaque_value(image.type()));
      right = hidden == absent && (std::isnan(wanted) || actual == rounded);
    }
    if (!right)
      return "sample " + std::to_string(i) + " is " + std::to_string(actual) + ", not " +
             std::to_string(wanted);
  }
  return {};
}

}  // namespace cairn::test
