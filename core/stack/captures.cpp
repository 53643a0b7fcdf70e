#include "core/stack/captures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/catalog/filters.hpp"
#include "core/catalog/role.hpp"

namespace cairn {
namespace {

/// A timer's jitter stays under it.
constexpr double kSameExposure = 0.05;

}  // namespace

void CaptureSurvey::add(const Frame& frame, const std::shared_ptr<const Metadata>& metadata,
                        Diagnostics& diagnostics) {
  const double exposure = metadata->frame_exposure_seconds.value_or(std::nan(""));
  exposures_.push_back(exposure);
  if (std::exchange(last_, metadata) == metadata) return;
  const Capture capture = metadata->fits ? capture_of(*metadata) : Capture();
  add_times(capture, exposure);

  const auto compare = [&]<class Value>(Stated<Value>& first, const Value& value, const auto& same,
                                        std::string_view what, std::string_view unit,
                                        std::string_view remedy) {
    if (!first.value) first = {value, frame.path};
    if (first.mixed || same(*first.value, value)) return;
    first.mixed = true;
    diagnostics.warn(
        {Concern::result,
         fmt::format("The frames differ in {}: {} has {}{}, but {} has {}{}. {}", what, first.path.string(),
                     *first.value, unit, frame.path.string(), value, unit, remedy),
         frame.path});
  };
  const Role role = role_of({}, *metadata);
  if (!capture.filter.empty() && (role == Role::light || role == Role::flat))
    compare(filter_, capture.filter, same_filter, "filter", "",
            "They were mixed; stack each filter by itself.");
  if (!capture.target.empty() && role == Role::light)
    compare(target_, capture.target, same_name, "target", "",
            "They were mixed; stack each target by itself.");
  // A bias of 32 µs and one of 1 ms are the same.
  const auto same_exposure = [&](double one, double other) {
    return role == Role::bias || std::abs(one - other) <= kSameExposure * std::max(one, other);
  };
  if (!evens_exposures_ && exposure >= 0) {
    compare(exposure_, exposure, same_exposure, "exposure", " s",
            role == Role::light ? "They were mixed as they are; lights can be matched by their flux."
                                : "They were mixed; use one exposure at a time.");
  }
}

void CaptureSurvey::add_times(const Capture& capture, double exposure) {
  if (!capture.start) return;
  const double start = *capture.start;
  first_start_ = std::min(start, first_start_.value_or(start));
  last_start_ = std::max(start, last_start_.value_or(start));
  constexpr double kLongestExposure = 1e8;
  if (!capture.end && !(exposure >= 0 && exposure < kLongestExposure)) return;
  const double end = capture.end.value_or(start + exposure);
  last_end_ = std::max(end, last_end_.value_or(end));
}

std::optional<double> CaptureSurvey::exposure_of(StackMethod method, std::span<const float> weights,
                                                 std::optional<double> common) const {
  const bool adds = has(method, kAddsLight);
  if (common) return *common * (adds ? static_cast<double>(exposures_.size()) : 1);
  if (!works_by_pixel(method) ||
      std::ranges::any_of(exposures_, [](double one) { return !std::isfinite(one); }))
    return std::nullopt;
  const auto [shortest, longest] = std::ranges::minmax(exposures_);
  if (method == StackMethod::max) return longest;
  if (method == StackMethod::min || (shortest == longest && !adds)) return shortest;
  if (method == StackMethod::median) {
    std::vector<double> sorted = exposures_;
    std::ranges::sort(sorted);
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  }
  double total = 0;
  double total_weight = 0;
  for (std::size_t i = 0; i < exposures_.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    total += weight * exposures_[i];
    total_weight += weight;
  }
  return adds ? total : total / total_weight;
}

void CaptureSurvey::correct(Metadata& metadata) const {
  // The pages of one file share a date, which says nothing of the last one's.
  if (first_start_ != last_start_)
    record_time_span(metadata, *first_start_, std::max(*last_start_, last_end_.value_or(*last_start_)));
  if (filter_.mixed) forget_filter(metadata);
  if (target_.mixed) forget_target(metadata);
}

}  // namespace cairn
