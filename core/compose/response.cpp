#include "core/compose/response.hpp"

#include <cmath>
#include <numeric>

#include "core/align/linear_fit.hpp"
#include "core/align/raster.hpp"
#include "core/image/maths.hpp"
#include "core/ops/tone.hpp"

namespace cairn {
namespace {

constexpr int kResponseSteps = 1024;
constexpr int kResponseKnots = 25;

/// The numbers that one brightness has in two neighbouring exposures, as shares of the full scale.
struct ExposureStep {
  std::vector<std::pair<float, float>> pairs;
  /// The logarithm of their exposures' ratio: as their headers have it, and as Cairn takes it.
  std::optional<double> stated;
  double ratio = 0;
};

ExposureStep step_between(const ExposureSample& darker, const ExposureSample& brighter, bool linear) {
  std::vector<float> low;
  std::vector<float> high;
  for (std::size_t i = 0; i < darker.values.size(); ++i) {
    if (std::isnan(darker.values[i] + brighter.values[i])) continue;
    low.push_back(darker.values[i]);
    high.push_back(brighter.values[i]);
  }
  std::ranges::sort(low);
  std::ranges::sort(high);
  ExposureStep step;
  if (darker.exposure && brighter.exposure && *brighter.exposure > *darker.exposure)
    step.stated = maths::log(*brighter.exposure / *darker.exposure);
  const auto usable =
      static_cast<std::size_t>(std::ranges::lower_bound(high, linear ? 0.75F : 0.94F) - high.begin());
  // The mean of a run of ranks is finer than the samples' steps. Noise widens the darkest part, so that is
  // left.
  constexpr std::size_t kRuns = 120;
  const auto mean = [&](const std::vector<float>& sorted, std::size_t run, double white) {
    const auto first = sorted.begin() + static_cast<std::ptrdiff_t>(run * usable / kRuns);
    const auto end = sorted.begin() + static_cast<std::ptrdiff_t>((run + 1) * usable / kRuns);
    return static_cast<float>(white * std::accumulate(first, end, 0.0) / static_cast<double>(end - first));
  };
  for (std::size_t run = kRuns / 6; usable >= kRuns && run < kRuns; ++run) {
    if (mean(low, run, 1) > (linear ? 0 : 0.04F))
      step.pairs.emplace_back(mean(low, run, darker.white), mean(high, run, brighter.white));
  }
  return step;
}

/// Sets each step's ratio, and returns how much the pairs scatter about those.
double measure_ratios(std::span<ExposureStep> steps, const Response& response) {
  std::vector<float> misses;
  for (ExposureStep& step : steps) {
    std::vector<float> ratios;
    ratios.reserve(step.pairs.size());
    for (const auto& [low, high] : step.pairs)
      ratios.push_back(maths::log(response.to_light(high) / std::max(response.to_light(low), 1e-9F)));
    std::vector<float> brighter(ratios.begin() + std::ssize(ratios) / 3, ratios.end());
    step.ratio = ratios.empty() ? step.stated.value_or(0) : align::quantile(brighter, 0.5);
    for (const float ratio : ratios) misses.push_back(std::abs(ratio - static_cast<float>(step.ratio)));
  }
  return align::quantile(misses, 0.8);
}

/// The least change to the claimed curve's logarithm that gives each step its ratio, as in Debevec and Malik,
/// "Recovering high dynamic range radiance maps from photographs", 1997.
Response corrected(const Response& claimed, std::span<const ExposureStep> steps) {
  std::vector<double> rows;
  std::vector<double> wanted;
  const auto demand = [&](std::initializer_list<std::pair<double, double>> terms, double value) {
    rows.resize(rows.size() + kResponseKnots);
    for (const auto& [at, factor] : terms) {
      const double place = std::clamp(at, 0.0, 1.0) * (kResponseKnots - 1);
      const int knot = std::min(static_cast<int>(place), kResponseKnots - 2);
      rows[rows.size() - kResponseKnots + knot] += factor * (knot + 1 - place);
      rows[rows.size() - kResponseKnots + knot + 1] += factor * (place - knot);
    }
    wanted.push_back(value);
  };
  for (const ExposureStep& step : steps) {
    for (const auto& [low, high] : step.pairs)
      demand({{high, 1}, {low, -1}},
             step.ratio - maths::log(claimed.to_light(high) / std::max(claimed.to_light(low), 1e-9F)));
  }
  constexpr double kStep = 1.0 / (kResponseKnots - 1);
  constexpr double kStiffness = 1.5;
  for (int knot = 1; knot + 1 < kResponseKnots; ++knot)
    demand(
        {{(knot - 1) * kStep, kStiffness}, {knot * kStep, -2 * kStiffness}, {(knot + 1) * kStep, kStiffness}},
        0);
  demand({{0.5, 10}}, 0);
  const std::vector<double> changes = align::fit_linear(rows, wanted, kResponseKnots);
  std::vector<float> lights(kResponseSteps + 1);
  for (int i = 1; i <= kResponseSteps; ++i) {
    const double place = 1.0 * i / kResponseSteps * (kResponseKnots - 1);
    const int knot = std::min(static_cast<int>(place), kResponseKnots - 2);
    const double change =
        std::clamp(changes[knot] + (place - knot) * (changes[knot + 1] - changes[knot]), -3.0, 3.0);
    lights[i] = std::max(
        static_cast<float>(claimed.to_light(static_cast<float>(i) / kResponseSteps) * maths::exp(change)),
        lights[i - 1] * 1.0001F);
  }
  return Response(lights);
}

double brightness_of(const ExposureSample& frame) {
  double sum = 0;
  double count = 0;
  for (const float value : frame.values)
    std::tie(sum, count) = std::isnan(value) ? std::pair(sum, count) : std::pair(sum + value, count + 1);
  return count > 0 ? frame.white * sum / count : 0;
}

}  // namespace

Response::Response(std::span<const float> lights) : lights_(lights.begin(), lights.end()) {
  for (int i = 0; lights.empty() && i <= kResponseSteps; ++i) {
    const double value = 1.0 * i / kResponseSteps;
    lights_.push_back(
        static_cast<float>(value <= 0.04045 ? value / 12.92 : maths::pow((value + 0.055) / 1.055, 2.4)));
  }
  constexpr int kRootSteps = 4096;
  for (int i = 0; i <= kRootSteps; ++i) {
    const float light = static_cast<float>(i * i) / (kRootSteps * kRootSteps) * lights_.back();
    const auto above =
        std::clamp(std::ranges::lower_bound(lights_, light), lights_.begin() + 1, lights_.end() - 1);
    const float beyond = *above > above[-1] ? (light - above[-1]) / (*above - above[-1]) : 0;
    values_.push_back((static_cast<float>(above - lights_.begin() - 1) + beyond) /
                      static_cast<float>(lights_.size() - 1));
  }
  lights_.push_back(lights_.back());
  values_.push_back(values_.back());
}

void Response::to_light(std::span<float> values, float white, float gain) const {
  // Adding 0 times a sample keeps it missing.
  if (is_linear()) {
    for (float& value : values) value = value * (gain / white) + 0 * value;
    return;
  }
  const float scale = 1 / white;
  for (float& value : values) value = gain * look_up(lights_, value * scale) + 0 * value;
}

void Response::from_light(std::span<float> lights, float white) const {
  const float scale = 1 / lights_.back();
  for (float& light : lights) light = std::sqrt(light > 0 ? light * scale : 0);
  for (float& root : lights) root = white * look_up(values_, root);
}

Bracketing compare_exposures(std::span<const ExposureSample> frames, const Response& claimed,
                             bool may_be_linear) {
  std::vector<double> brightness(frames.size());
  std::ranges::transform(frames, brightness.begin(), brightness_of);
  std::vector<std::size_t> order(frames.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t frame) { return brightness[frame]; });
  const auto steps_for = [&](bool linear) {
    std::vector<ExposureStep> steps;
    for (std::size_t i = 1; i < order.size(); ++i)
      steps.push_back(step_between(frames[order[i - 1]], frames[order[i]], linear));
    return steps;
  };

  Bracketing found{claimed, std::vector<double>(frames.size(), 1)};
  std::vector<ExposureStep> steps = steps_for(claimed.is_linear());
  const double scatter = measure_ratios(steps, claimed);
  if (may_be_linear && measure_ratios(steps, Response()) < scatter / 2) {
    found.response = Response();
    steps = steps_for(true);
  }
  measure_ratios(steps, found.response);
  // A shutter's nominal times are up to 7 % off.
  const auto contradicts = [](const ExposureStep& step) {
    return step.stated && std::abs(*step.stated - step.ratio) > 0.08;
  };
  constexpr double kSoundScatter = 0.02;
  if (!found.response.is_linear() && (scatter > kSoundScatter || std::ranges::any_of(steps, contradicts))) {
    for (ExposureStep& step : steps) step.ratio = step.stated.value_or(step.ratio);
    found.response = corrected(claimed, steps);
    measure_ratios(steps, found.response);
  }
  for (std::size_t i = 1; i < order.size(); ++i)
    found.exposures[order[i]] =
        found.exposures[order[i - 1]] * maths::exp(std::clamp(steps[i - 1].ratio, 0.0, 6.0));
  return found;
}

}  // namespace cairn
