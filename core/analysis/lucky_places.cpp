#include "core/analysis/lucky_places.hpp"

#include <cmath>
#include <numeric>

#include "core/analysis/ranking.hpp"
#include "core/analysis/selection.hpp"
#include "core/image/maths.hpp"

namespace cairn {
namespace {

using align::Flow;
using align::FlowMatcher;
using align::Raster;

constexpr int kAirSpacing = 16;
/// Of all frames' meshes together. More frames get wider ones, whatever the budget, so that it changes no
/// pixel.
constexpr std::int64_t kMostAirNodes = 8'000'000;
/// So many of the best frames make a reference with little noise.
constexpr std::size_t kReferenceFrames = 32;

/// A ratio on a scale of 1 to 255, on which 1 is 128.
std::uint8_t in_steps(float ratio, float steps_to_double) {
  return static_cast<std::uint8_t>(
      ratio > 0 ? std::clamp(128 + steps_to_double * maths::log2(ratio), 1.0, 255.0) : 1);
}

/// On all threads. Each takes a run of nodes, so that they seldom write to the same cache line.
void for_each_node(const Lattice& lattice, const Workers& workers,
                   const std::function<void(std::int64_t)>& visit) {
  constexpr std::int64_t kRun = 64;
  workers.in_parallel(divide_up(lattice.size(), kRun), [&](std::size_t run) {
    const auto first = static_cast<std::int64_t>(run) * kRun;
    for (std::int64_t node = first; node < std::min(first + kRun, lattice.size()); ++node) visit(node);
  });
}

class AirFollower {
 public:
  AirFollower(const Survey& survey, const FlowGround& ground, std::span<const Frame> frames)
      : survey_(survey), ground_(ground), frames_(frames) {
    for (const Frame& frame : frames) transforms_[frame] = *survey.findings.frames.at(frame).transform;
    const Rect box{0, 0, ground.reference().width, ground.reference().height};
    while (spacing_ < kWidestSpacing / 8 &&
           Lattice::over(box, spacing_).size() * std::ssize(frames) > kMostAirNodes)
      spacing_ += kAirSpacing / 2;
  }

  void run() {
    std::vector<Frame> best = by_merit(frames_, survey_.findings);
    best.resize(std::min(kReferenceFrames, divide_up<std::size_t>(best.size(), 2)));
    const Raster reference = mean_of(best, matcher_for(mean_of(best, std::nullopt)));
    const FlowMatcher matcher = matcher_for(reference);
    const std::vector<float> usual_detail = detail_around(reference, matcher.lattice());
    const float all_usual = std::accumulate(usual_detail.begin(), usual_detail.end(), 0.0F);
    std::int64_t done = 0;
    each(frames_, [&](const Frame& frame, const FlowGround::Laid& laid) {
      const Flow flow = matcher.match(laid.raster, survey_.runtime.stop());
      const std::vector<float> detail = detail_around(laid.raster, flow.lattice);
      // Where there is little detail to judge by, the whole frame's sharpness decides.
      const float prior = 0.15F / static_cast<float>(detail.size());
      const float all_own = std::accumulate(detail.begin(), detail.end(), 0.0F);
      Place place{
          frame, ground_.mesh_of(flow, laid, transforms_.at(frame)), {ground_.in_pixels(flow.lattice)}, {}};
      const auto noise = static_cast<float>(ground_.noise() * ground_.noise());
      for (std::int64_t node = 0; node < flow.lattice.size(); ++node) {
        place.merits.nodes[node] =
            ground_.covers(laid, flow.lattice, node)
                ? in_steps((detail[node] + prior * all_own) / (usual_detail[node] + prior * all_usual), 48)
                : 0;
        // Another blur than the reference's leaves some of the contrast as a misfit.
        place.misfits.push_back(
            in_steps(flow.misfits[node] / (noise + 0.05F * matcher.contrasts()[node]) + 1, kMisfitSteps));
      }
      return [&, place = std::move(place)]() mutable {
        places_.push_back(std::move(place));
        survey_.runtime.progress(Stage::aligning, ++done, std::ssize(frames_));
      };
    });
    for_each_node(matcher.lattice(), survey_.runtime.workers, [&](std::int64_t node) {
      ground_.is_clear_of_body(matcher.lattice(), node) ? leave_unbent(node) : settle_node(node);
    });
    for (Place& place : places_) {
      FrameFindings& found = survey_.findings.frames[place.frame];
      found.mesh = Shared(std::move(place.mesh));
      found.merits = Shared(std::move(place.merits));
    }
  }

 private:
  static constexpr int kMisfitSteps = 8;

  struct Place {
    FrameKey frame;
    Mesh mesh;
    Stencil merits;
    std::vector<std::uint8_t> misfits;
  };

  FlowMatcher matcher_for(const Raster& reference) const {
    return {reference, spacing_, ground_.noise(), FlowMatcher::Cause::air};
  }

  void each(std::span<const Frame> frames,
            const std::function<InTurn(const Frame&, const FlowGround::Laid&)>& work) const {
    survey_.catalog.for_each(frames, survey_.runtime, survey_.room(),
                             [&](const Frame& frame, const Warn& warn) {
                               return work(frame, ground_.lay(frame, transforms_.at(frame), warn));
                             });
  }

  Raster mean_of(std::span<const Frame> frames, const std::optional<FlowMatcher>& matcher) const {
    Raster mean = ground_.reference();
    float count = 0;
    each(frames, [&](const Frame& /*frame*/, const FlowGround::Laid& laid) {
      return [&, own = matcher ? unbent(laid.raster, matcher->match(laid.raster, survey_.runtime.stop()))
                               : laid.raster] {
        std::ranges::transform(
            mean.values, own.values, mean.values.begin(),
            [share = 1 / ++count](float so_far, float next) { return so_far + (next - so_far) * share; });
      };
    });
    return mean;
  }

  /// For empty sky, where only noise would steer. The outer nodes hold out to the picture's edges, which only
  /// the reference is sure to reach.
  void leave_unbent(std::int64_t node) {
    for (Place& place : places_) {
      place.mesh.nodes[node] = {};
      if (transforms_.at(place.frame).is_identity()) place.merits.nodes[node] = UINT8_MAX;
    }
  }

  /// Shuts out the frames that fit far worse here than most do, and moves the node to the others' mean.
  void settle_node(std::int64_t node) {
    std::vector<std::uint8_t> misfits;
    for (const Place& place : places_) {
      if (place.merits.nodes[node] > 0) misfits.push_back(place.misfits[node]);
    }
    if (misfits.empty()) return;
    const auto middle = misfits.begin() + std::ssize(misfits) / 2;
    std::ranges::nth_element(misfits, middle);
    double across = 0;
    double down = 0;
    double count = 0;
    for (Place& place : places_) {
      if (place.misfits[node] > *middle + 2 * kMisfitSteps) place.merits.nodes[node] = 0;
      if (place.merits.nodes[node] == 0) continue;
      across += place.mesh.nodes[node].x;
      down += place.mesh.nodes[node].y;
      count += 1;
    }
    for (Place& place : places_) {
      MeshNode& own = place.mesh.nodes[node];
      own = {static_cast<std::int16_t>(own.x - std::lround(across / count)),
             static_cast<std::int16_t>(own.y - std::lround(down / count))};
    }
  }

  const Survey& survey_;
  const FlowGround& ground_;
  std::span<const Frame> frames_;
  std::map<FrameKey, Transform> transforms_;
  int spacing_ = kAirSpacing;
  std::vector<Place> places_;
};

}  // namespace

void follow_the_air(const Survey& survey, const FlowGround& ground, std::span<const Frame> frames) {
  AirFollower(survey, ground, frames).run();
}

void choose_for_each_place(std::span<Frame> frames, const Survey& survey, double percent) {
  const Findings& findings = survey.findings;
  std::vector<const Stencil*> merits;
  for (const Frame& frame : frames) merits.push_back(&*findings.frames.at(frame).merits);
  const Lattice& lattice = merits.front()->lattice;
  std::vector<Stencil> parts(frames.size(), Stencil{lattice});
  const auto kept = static_cast<std::ptrdiff_t>(count_best(frames.size(), percent));
  for_each_node(lattice, survey.runtime.workers, [&](std::int64_t node) {
    std::vector<std::uint8_t> ranked(frames.size());
    const auto last_kept = ranked.begin() + kept - 1;
    std::ranges::transform(merits, ranked.begin(), [node](const Stencil* own) { return own->nodes[node]; });
    std::ranges::nth_element(ranked, last_kept, std::greater());
    for (std::size_t i = 0; i < frames.size(); ++i) {
      // Between nodes, a frame's edge then lies where its merit crosses the bar.
      const int merit = merits[i]->nodes[node];
      parts[i].nodes[node] = merit == 0
                                 ? 0
                                 : std::min(std::max(StencilView::kOpen + 2 * (merit - *last_kept) + 1, 0),
                                            StencilView::kOpen + 32);
    }
  });
  const Frame& best = best_of(frames, findings);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (&frames[i] != &best) frames[i].part = Shared(std::move(parts[i]));
  }
}

}  // namespace cairn
