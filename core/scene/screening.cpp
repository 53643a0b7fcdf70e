#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/scene/census.hpp"

namespace cairn {
namespace {

using scene::Entry;

/// The brightest stars are counted, since how many faint ones show depends on the noise.
constexpr std::size_t kMostCounted = 60;
constexpr std::size_t kFewestCounted = 4;

struct Measured {
  std::size_t digest = 0;
  /// The stars' light, the brightest first.
  std::vector<double> stars;
  double background = 0;
  double noise = 0;
  std::optional<double> exposure;
  /// Cairn made it from several frames.
  bool stack = false;
};

Measured measure(Image image, const Recipe& recipe, const std::stop_token& stop) {
  const Metadata& metadata = image.metadata;
  Measured measured{scene::digest_of(image, stop),
                    {},
                    0,
                    0,
                    metadata.frame_exposure_seconds,
                    metadata.frame_count.value_or(1) > 1 && !metadata.history.empty()};
  if (recipe.scene != Scene::night_sky && recipe.scene != Scene::star_trails) return measured;
  const align::Sketch sketch = scene::sketch_of(std::move(image), recipe.debayer, stop);
  for (const align::Star& star : sketch.stars) {
    if (measured.stars.size() < 2 * kMostCounted) measured.stars.push_back(star.flux / sketch.gain);
  }
  measured.background = sketch.quality.background;
  measured.noise = sketch.quality.noise;
  return measured;
}

template <class Value>
double quantile_of(const std::vector<const Measured*>& frames, double share, const Value& value_of) {
  std::vector<double> values(frames.size());
  std::ranges::transform(frames, values.begin(), [&](const Measured* frame) { return value_of(*frame); });
  std::ranges::sort(values);
  return values[std::lround(share * static_cast<double>(values.size() - 1))];
}

/// How a clear frame of one exposure looks: it has `stars` stars that reach `flux`.
class ClearSky {
 public:
  explicit ClearSky(const std::vector<const Measured*>& frames) {
    // More than half of a night may be clouded.
    constexpr double kClear = 0.7;
    const double found = quantile_of(frames, kClear, [](const Measured& one) { return one.stars.size(); });
    const std::size_t rank = std::clamp(static_cast<std::size_t>(found) / 2, kFewestCounted, kMostCounted);
    if (frames.size() < 3 || found < kFewestCounted) return;
    // With some slack, or stars of one brightness would all drop out in a slight haze.
    flux_ = 0.7 * quantile_of(frames, kClear, [&](const Measured& one) {
              return one.stars.size() < rank ? 0 : one.stars[rank - 1];
            });
    stars_ = quantile_of(frames, kClear, [&](const Measured& one) { return count(one); });
    background_ = quantile_of(frames, 0.5, [](const Measured& one) { return one.background; });
    noise_ = quantile_of(frames, 0.5, [](const Measured& one) { return one.noise; });
  }

  std::optional<std::string> clouded(const Measured& frame) const {
    if (stars_ == 0) return std::nullopt;
    const double stars = count(frame);
    const double rise = frame.background - background_;
    const bool glows = rise > 3 * noise_ && rise > 0.3 * std::abs(background_);
    // As the field drifts, the count varies by about its square root.
    const bool beyond_chance = stars_ - stars > 2 * std::sqrt(stars_) || stars <= stars_ / 4;
    if (stars >= (glows ? 0.75 : 0.5) * stars_ || !beyond_chance) return std::nullopt;
    return fmt::format("it looks clouded, with {} bright star{} where clear frames have {}", stars,
                       stars == 1 ? "" : "s", stars_);
  }

 private:
  double count(const Measured& frame) const {
    return static_cast<double>(
        std::ranges::count_if(frame.stars, [&](double star) { return star >= flux_; }));
  }

  double flux_ = 0;
  double stars_ = 0;
  double background_ = 0;
  double noise_ = 0;
};

std::string name_of(const Recipe& recipe, const Entry& frame) {
  return (frame.axes.frames() > 1 ? fmt::format("page {} of ", frame.page + 1) : "") +
         recipe.inputs[frame.input].path.filename().string();
}

/// Blank slices are alike by nature, and a file with two axes needs every page.
bool may_repeat(const Recipe& recipe, const Entry& frame) {
  return recipe.scene == Scene::microscope || (frame.axes.slices > 1 && frame.axes.times > 1);
}

}  // namespace

std::vector<UnfitFrame> screen_frames(const Recipe& recipe, const JobContext& context) {
  scene::Census census = scene::take_census(recipe, context);
  const std::vector<Entry>& frames = census.frames;
  std::vector<std::optional<Measured>> measured(frames.size());
  std::mutex mutex;
  std::int64_t done = 0;
  std::vector<UnfitFrame> unfit =
      scene::visit_frames(recipe, frames, census.shape, context, [&](std::size_t i, Image& image) {
        measured[i] = measure(std::move(image), recipe, context.stop);
        const std::scoped_lock lock(mutex);
        if (context.progress) context.progress(Stage::checking, ++done, std::ssize(frames));
      });
  std::ranges::move(census.unfit, std::back_inserter(unfit));

  const auto stacks = std::ranges::count_if(measured, [](const auto& one) { return one && one->stack; });
  std::map<std::size_t, std::size_t> first_with_digest;
  // Shorter exposures show fewer stars under a clear sky, so each length is judged by itself.
  std::map<long, std::vector<const Measured*>> exposures;
  std::map<const Measured*, const Entry*> frame_of;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::optional<Measured>& one = measured[i];
    if (!one) continue;
    if (one->stack && 2 * stacks < std::ssize(frames)) {
      unfit.push_back(frames[i].unfit("it is a stack that Cairn saved"));
      continue;
    }
    const auto [first, is_new] = first_with_digest.emplace(one->digest, i);
    if (!is_new && !may_repeat(recipe, frames[i])) {
      unfit.push_back(frames[i].unfit("it is a duplicate, with the same pixels as " +
                                      name_of(recipe, frames[first->second])));
      continue;
    }
    exposures[std::lround(3 * std::log(std::max(1e-9, one->exposure.value_or(1))))].push_back(&*one);
    frame_of[&*one] = &frames[i];
  }
  for (const auto& [exposure, group] : exposures) {
    const ClearSky clear(group);
    for (const Measured* one : group) {
      if (auto reason = clear.clouded(*one)) unfit.push_back(frame_of[one]->unfit(std::move(*reason)));
    }
  }
  std::ranges::sort(unfit, {}, [](const UnfitFrame& one) { return std::pair(one.input, one.page); });
  return unfit;
}

}  // namespace cairn
