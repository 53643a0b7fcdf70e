#include "core/scene/screening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/image/maths.hpp"
#include "core/scene/outlook.hpp"
#include "core/scene/sampler.hpp"

namespace cairn::scene {
namespace {

using Entry = Catalog::Entry;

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
  Outlook outlook;
};

/// Frames nearly always differ in these rows already.
constexpr int kDigestStep = 16;

Measured measure(const Frame& frame, const Warn& warn, const Recipe& recipe, Loader& loader,
                 const std::stop_token& stop) {
  const Loader::Opened opened = loader.open(frame, warn, Loader::Keep::if_there_is_room, true);
  const Metadata& metadata = *opened.loaded->traits.metadata;
  const std::shared_ptr<const Image> stored = opened.loaded->frame->samples->load();
  Measured measured{digest_of(*stored, kDigestStep, stop),
                    {},
                    0,
                    0,
                    metadata.frame_exposure_seconds,
                    metadata.frame_count.value_or(1) > 1 && !metadata.history.empty(),
                    Outlook(*stored, *opened.loaded->saturation)};
  if (!shows_a_sky(recipe)) return measured;
  std::shared_ptr<const align::Sketch> sketch = loader.cache.sketch(frame);
  if (!sketch) sketch = loader.sketch(frame, opened, metadata.mosaic ? Alignment::none : Alignment::stars);
  for (const align::Star& star : sketch->stars) {
    if (measured.stars.size() < 2 * kMostCounted) measured.stars.push_back(star.flux / sketch->gain);
  }
  // Its own level, since the masters may take all of a dark sky's away.
  measured.background = loader.masters ? measured.outlook.level() : sketch->quality.background;
  measured.noise = sketch->quality.noise;
  return measured;
}

/// Gives a digest of all their pixels to the frames that share one.
void tell_apart(std::span<const Frame> frames, std::map<std::size_t, Measured>& measured, Catalog& catalog,
                Loader& loader, Runtime& runtime) {
  std::map<std::size_t, int> uses;
  for (const auto& [entry, one] : measured) ++uses[one.digest];
  std::vector<Frame> alike;
  std::ranges::copy_if(frames, std::back_inserter(alike), [&](const Frame& frame) {
    return measured.contains(frame.entry) && uses[measured.at(frame.entry).digest] > 1;
  });
  catalog.for_each(alike, runtime, loader.room_for_opening(0), [&](const Frame& frame, const Warn& warn) {
    const Loader::Opened opened = loader.open(frame, warn, Loader::Keep::no, false);
    measured.at(frame.entry).digest = digest_of(*opened.loaded->frame->samples->load(), 1, runtime.stop());
    return InTurn();
  });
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

  /// A sky that is three times as bright still adds a third of a frame's worth, if it is weighed.
  std::optional<std::string> dawning(const Measured& frame) const {
    const double rise = frame.background - background_;
    const bool glares = rise > 10 * noise_ && (rise > 3 * std::abs(background_) || frame.noise > 3 * noise_);
    // A longer exposure, which no header need state, has brighter stars too.
    if (stars_ == 0 || !glares || count(frame, 3 * flux_) >= 0.75 * stars_) return std::nullopt;
    return "its sky is far brighter than the others', as at dawn or under a lamp";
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
  double count(const Measured& frame) const { return count(frame, flux_); }
  static double count(const Measured& frame, double flux) {
    return static_cast<double>(std::ranges::count_if(frame.stars, [&](double star) { return star >= flux; }));
  }

  double flux_ = 0;
  double stars_ = 0;
  double background_ = 0;
  double noise_ = 0;
};

std::string name_of(const Entry& frame) {
  return (frame.axes.frames() > 1 ? fmt::format("page {} of ", frame.page + 1) : "") +
         frame.path.filename().string();
}

/// In other scenes, such as fireworks, a frame that is lit up is what the maximum is for.
bool draws_trails(const Recipe& recipe) {
  const bool fixed_maximum = (recipe.method == StackMethod::max || recipe.method == StackMethod::trails) &&
                             recipe.align == Alignment::none;
  return recipe.scene == Scene::star_trails || (shows_a_sky(recipe) && fixed_maximum);
}

/// Blank slices are alike by nature, and a file with two axes needs every page.
bool may_repeat(const Recipe& recipe, const Entry& frame) {
  return recipe.scene == Scene::microscope || (frame.axes.slices > 1 && frame.axes.times > 1);
}

}  // namespace

bool shows_a_sky(const Recipe& recipe) {
  return recipe.scene == Scene::night_sky || recipe.scene == Scene::star_trails ||
         recipe.scene == Scene::nightscape;
}

std::vector<UnfitFrame> screen(const Recipe& recipe, Catalog& catalog, Loader& loader, Runtime& runtime) {
  const std::vector<Entry>& entries = catalog.entries();
  std::vector<Frame> frames = catalog.all_frames();
  std::ranges::sort(frames, {}, &Frame::entry);
  std::map<std::size_t, Measured> measured;
  const std::int64_t room = loader.room_for_opening(Budget::to_sketch(catalog.shape));
  catalog.for_each(frames, runtime, room, [&](const Frame& frame, const Warn& warn) {
    return [&, one = measure(frame, warn, recipe, loader, runtime.stop())] {
      measured.emplace(frame.entry, one);
      runtime.progress(Stage::checking, std::ssize(measured), std::ssize(frames));
    };
  });
  tell_apart(frames, measured, catalog, loader, runtime);

  std::map<std::size_t, std::string> reasons;
  const auto stacks = std::ranges::count_if(measured, [](const auto& one) { return one.second.stack; });
  std::map<std::size_t, std::size_t> first_with_digest;
  // Shorter exposures show fewer stars under a clear sky, so each length is judged by itself.
  std::map<long, std::vector<const Measured*>> exposures;
  std::map<const Measured*, std::size_t> entry_of;
  const auto with_picture =
      std::ranges::count_if(measured, [](const auto& one) { return !one.second.outlook.blank(); });
  for (const auto& [entry, one] : measured) {
    // Among frames that are mostly blank, as darks and test patterns are, being so is no fault.
    if (auto blank = one.outlook.blank();
        blank && 2 * with_picture >= std::ssize(measured) && !may_repeat(recipe, entries[entry])) {
      reasons[entry] = std::move(*blank);
    } else if (one.stack && 2 * stacks < std::ssize(frames)) {
      reasons[entry] = "it is a stack that Cairn saved";
    } else if (const auto [first, is_new] = first_with_digest.emplace(one.digest, entry);
               !is_new && !may_repeat(recipe, entries[entry])) {
      reasons[entry] = "it is a duplicate, with the same pixels as " + name_of(entries[first->second]);
    } else {
      exposures[std::lround(3 * maths::log(std::max(1e-9, one.exposure.value_or(1))))].push_back(&one);
      entry_of[&one] = entry;
    }
  }
  for (const auto& [exposure, group] : exposures) {
    const ClearSky clear(group);
    std::vector<const Outlook*> outlooks(group.size());
    std::ranges::transform(group, outlooks.begin(), [](const Measured* one) { return &one->outlook; });
    const UsualOutlook usual(outlooks);
    for (const Measured* one : group) {
      std::optional<std::string> reason = clear.dawning(*one);
      if (!reason) reason = clear.clouded(*one);
      if (!reason && !may_repeat(recipe, entries[entry_of[one]]))
        reason = usual.lacks_the_picture(one->outlook);
      if (!reason && draws_trails(recipe)) reason = usual.is_lit(one->outlook);
      if (reason) reasons[entry_of[one]] = std::move(*reason);
    }
  }
  std::vector<UnfitFrame> unfit;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (entry.bad || reasons.contains(i))
      unfit.push_back({entry.input, entry.numbered_page(), entry.bad ? *entry.reason : reasons[i]});
  }
  return unfit;
}

}  // namespace cairn::scene
