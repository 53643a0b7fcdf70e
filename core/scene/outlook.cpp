#include "core/scene/outlook.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/ops/pixel_maths.hpp"
#include "core/ops/quantile.hpp"

namespace cairn::scene {
namespace {

/// Along each side of one of the grid's parts.
constexpr int kProbesAlong = 7;

float median_of_those_there(std::vector<float> values) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  return values.empty() ? missing_float() : static_cast<float>(quantile(values, 0.5));
}

/// The mean of 2 × 2 pixels, which are all of a Bayer filter's colours.
float probe_at(const Image& frame, std::int64_t x, std::int64_t y) {
  double total = 0;
  for (int i = 0; i < 4 * frame.channels(); ++i)
    total +=
        frame.at(std::min(x + i % 2, frame.width() - 1), std::min(y + i / 2 % 2, frame.height() - 1), i / 4);
  return static_cast<float>(total / (4 * frame.channels()));
}

}  // namespace

Outlook::Outlook(const Image& frame, double saturation) {
  const auto saturated = static_cast<float>(0.98 * saturation);
  std::vector<float> steps;
  int burnt = 0;
  for (int part = 0; part < kColumns * kRows; ++part) {
    std::vector<float> probes;
    for (int i = 0; i < kProbesAlong * kProbesAlong; ++i) {
      const std::int64_t x =
          (part % kColumns * kProbesAlong + i % kProbesAlong) * frame.width() / (kColumns * kProbesAlong);
      const std::int64_t y =
          (part / kColumns * kProbesAlong + i / kProbesAlong) * frame.height() / (kRows * kProbesAlong);
      probes.push_back(probe_at(frame, x, y));
      burnt += static_cast<int>(probes.back() >= saturated);
      if (i % kProbesAlong == 0 && x + 2 < frame.width())
        steps.push_back(std::abs(probes.back() - probe_at(frame, x + 2, y)));
    }
    levels[part] = median_of_those_there(std::move(probes));
  }
  burnt_share = static_cast<double>(burnt) / (kColumns * kRows * kProbesAlong * kProbesAlong);
  noise = median_of_those_there(std::move(steps));
  with_sample_type(frame.type(), [&]<class T>(T) {
    for (int channel = 0; channel < frame.channels() && !varies; ++channel) {
      const std::span<const T> plane = frame.plane<T>(channel);
      const auto first = std::ranges::find_if_not(plane, is_nan<T>);
      has_samples |= first != plane.end();
      varies = std::any_of(first, plane.end(), [&](T sample) { return sample != *first && !is_nan(sample); });
    }
  });
}

std::optional<std::string> Outlook::blank() const {
  // A bracket's longest exposure stays under it.
  constexpr double kBurntShare = 0.95;
  if (!has_samples) return "all of its samples are missing";
  if (!varies && !(levels.front() > 0)) return "it is black all over";
  if (burnt_share > kBurntShare) return "it is saturated all over";
  if (!varies) return "it is blank, with one value all over";
  return std::nullopt;
}

double Outlook::level() const {
  return median_of_those_there({levels.begin(), levels.end()});
}

double Outlook::contrast() const {
  std::vector<float> there(levels.begin(), levels.end());
  std::erase_if(there, is_nan<float>);
  return there.empty() ? 0 : quantile(there, 0.99) - quantile(there, 0.01);
}

UsualOutlook::UsualOutlook(std::span<const Outlook* const> frames) : has_majority_(frames.size() >= 3) {
  const auto median = [&](const auto& value_of) {
    std::vector<float> values(frames.size());
    std::ranges::transform(frames, values.begin(),
                           [&](const Outlook* one) { return static_cast<float>(value_of(*one)); });
    return median_of_those_there(std::move(values));
  };
  for (std::size_t part = 0; part < levels_.size(); ++part) {
    levels_[part] = median([&](const Outlook& one) { return one.levels[part]; });
    changes_[part] = median([&](const Outlook& one) { return std::abs(one.levels[part] - levels_[part]); });
  }
  contrast_ = median([](const Outlook& one) { return one.contrast(); });
  noise_ = median([](const Outlook& one) { return one.noise; });
}

/// As with the cap on. A frame that is only darker still has far more contrast than noise.
std::optional<std::string> UsualOutlook::lacks_the_picture(const Outlook& frame) const {
  const double own = frame.contrast();
  if (has_majority_ && contrast_ > 10 * noise_ && own < 0.03 * contrast_ && own <= 2 * frame.noise)
    return "it shows nothing of what the other frames show";
  return std::nullopt;
}

std::optional<std::string> UsualOutlook::is_lit(const Outlook& frame) const {
  // An aircraft's lights fill less than a hundredth of the frame.
  constexpr int kFewestLitParts = 3;
  int lit = 0;
  for (std::size_t part = 0; part < levels_.size(); ++part) {
    const double chance =
        std::max({0.3 * std::abs(levels_[part]), 8.0 * changes_[part], 5 * noise_, 0.1 * contrast_});
    lit += static_cast<int>(frame.levels[part] - levels_[part] > chance);
  }
  if (!has_majority_ || lit < kFewestLitParts) return std::nullopt;
  return "it is lit up, as by headlights or dawn, and would take over the picture there";
}

}  // namespace cairn::scene
