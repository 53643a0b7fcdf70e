#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/align/fit.hpp"
#include "core/scene/focus_trial.hpp"
#include "core/scene/likeness.hpp"

namespace cairn::scene {
namespace {

using align::Body;
using align::distance;

/// Jupiter's moons and a few stars may stand beside a planet; with this many it is a galaxy or a comet.
constexpr std::size_t kMostCompanions = 12;

/// The largest share of the outline that lies on one circle, by random sample consensus. A crescent has about
/// half, and a square a quarter.
double share_on_a_limb(const Body& body) {
  const std::vector<Point>& outline = body.outline;
  const double size = std::max(body.box.width, body.box.height);
  std::minstd_rand random(1);
  const auto any = [&] { return outline[random() % outline.size()]; };
  std::ptrdiff_t most = 0;
  for (int attempt = 0; attempt < 200 && !outline.empty(); ++attempt) {
    const Point first = any();
    const auto from_first = [&](Point point) { return Point{point.x - first.x, point.y - first.y}; };
    const Point b = from_first(any());
    const Point c = from_first(any());
    const double cross = 2 * (b.x * c.y - b.y * c.x);
    if (cross == 0) continue;
    const double bb = b.x * b.x + b.y * b.y;
    const double cc = c.x * c.x + c.y * c.y;
    const Point centre{first.x + (c.y * bb - b.y * cc) / cross, first.y + (b.x * cc - c.x * bb) / cross};
    const double radius = distance(centre, first);
    if (radius > size) continue;
    // Jupiter is a fifteenth wider than it is high.
    most = std::max(most, std::ranges::count_if(outline, [&](Point point) {
                      return std::abs(distance(point, centre) - radius) < 0.7 + 0.025 * radius;
                    }));
  }
  return static_cast<double>(most) / static_cast<double>(std::max<std::size_t>(outline.size(), 1));
}

/// As Saturn is, with its rings: half a turn leaves the outline as it was.
bool is_symmetric(const Body& body) {
  const Point twice_centre{2.0 * body.box.x + body.box.width - 1, 2.0 * body.box.y + body.box.height - 1};
  const double slack = 1.5 + 0.02 * std::max(body.box.width, body.box.height);
  const auto mirrored = std::ranges::count_if(body.outline, [&](Point point) {
    const Point opposite{twice_centre.x - point.x, twice_centre.y - point.y};
    return std::ranges::any_of(body.outline, [&](Point other) {
      return std::abs(other.x - opposite.x) < slack && std::abs(other.y - opposite.y) < slack;
    });
  });
  // A lit window or a screen is symmetric too, but fills its box.
  return 10 * mirrored > 8 * std::ssize(body.outline) && 10 * body.area < 9 * body.box.pixels();
}

/// A frame's body that is as large as the others'. Slices through a round cell grow and shrink.
const Specimen* with_lasting_body(const Sample& sample) {
  std::vector<const Specimen*> seen;
  for (const Specimen& frame : sample.frames) {
    if (frame.body && !(frame.open_sky && frame.sketch.stars.size() >= kMostCompanions))
      seen.push_back(&frame);
  }
  if (seen.empty()) return nullptr;
  std::ranges::sort(seen, {}, [](const Specimen* frame) { return frame->body->area; });
  const Specimen* typical = seen[seen.size() / 2];
  const auto area = static_cast<double>(typical->body->area);
  // Unsteady air moves the edge by a pixel or two, which matters to a small disc.
  const double slack = 0.15 * area + 5 * std::sqrt(area);
  const auto alike = std::ranges::count_if(seen, [&](const Specimen* frame) {
    const Rect& box = frame->body->box;
    // The second holds if the edge of the picture cuts it.
    return std::abs(static_cast<double>(frame->body->area) - area) < slack ||
           std::ssize(frame->body->outline) < 2 * (box.width + box.height);
  });
  // It may be clouded or out of view for a while.
  return alike >= std::ssize(sample.frames) - std::ssize(sample.frames) / (sample.is_video ? 3 : 5) ? typical
                                                                                                    : nullptr;
}

/// The more frames there are, the fewer of them are needed against noise.
SceneReading lucky_imaging(const Sample& sample, std::string reason) {
  SceneReading reading = reading_of(Scene::planet, std::move(reason));
  if (sample.count < 8) reading.settings.keep_best = 100;
  // Too few frames have no mean geometry that is better than one's.
  if (sample.count < 4) reading.settings.align = Alignment::shift;
  if (sample.count >= 200) reading.settings.keep_best = 25;
  if (sample.count >= 1000) reading.settings.keep_best = 10;
  return reading;
}

/// Shifting is the steadier way, but photographs of the Moon that are minutes apart also turn.
Alignment better_alignment(const Sample& sample, const Overlay& shifted) {
  const Overlay free = overlay(sample, Alignment::features);
  if (free.movements.size() != shifted.movements.size())
    return free.movements.size() > shifted.movements.size() ? Alignment::features : Alignment::shift;
  return misfit_of(sample, free).moved < 0.5 * misfit_of(sample, shifted).moved ? Alignment::features
                                                                                : Alignment::shift;
}

}  // namespace

std::optional<SceneReading> read_planet(const Sample& sample) {
  const Specimen* typical = with_lasting_body(sample);
  if (typical == nullptr) return std::nullopt;
  const Body& body = *typical->body;
  const bool vouched_for = sample.is_video || sample.header().from_telescope;
  if (!vouched_for && share_on_a_limb(body) < 0.35 && !is_symmetric(body)) return std::nullopt;

  const int size = std::max(body.box.width, body.box.height) * typical->body_scale;
  SceneReading reading =
      lucky_imaging(sample, fmt::format("one bright body, {} pixels across, is alone on a dark sky", size));
  if (sample.is_video || 6 * size < std::max(sample.reference().width, sample.reference().height))
    return reading;
  const Overlay shifted = overlay(sample, Alignment::shift);
  // A coin or a flower on black velvet.
  const FocusTrial focus = try_focus(sample, shifted);
  if (!vouched_for && focus.wins() && focus.order.value_or(focus.gain > 0.1 ? 1 : 0) > 0.6)
    return std::nullopt;
  if (better_alignment(sample, shifted) == Alignment::features) reading.settings.align = Alignment::features;
  return reading;
}

SceneReading read_surface(const Sample& sample) {
  return lucky_imaging(sample, fmt::format("a telescope's video of {} frames shows no stars", sample.count));
}

}  // namespace cairn::scene
