#include "core/analysis/local_alignment.hpp"

#include <fmt/format.h>

#include "core/analysis/agreement.hpp"
#include "core/analysis/lucky_places.hpp"
#include "core/analysis/selection.hpp"

namespace cairn {
namespace {

constexpr int kBurstSpacing = 8;
/// A longer run of frames that only shift is from a telescope.
constexpr std::size_t kLongestBurst = 40;

void follow_depths(const Survey& survey, const FlowGround& ground, const Plan& plan) {
  const std::stop_token& stop = survey.runtime.stop();
  const align::FlowMatcher matcher(ground.reference(), kBurstSpacing, ground.noise(),
                                   align::FlowMatcher::Cause::depth);
  const auto opened = [&](const Frame& frame, const Warn& warn) {
    return survey.loader.open(frame, warn, Loader::Keep::if_there_is_room, true);
  };
  const Loader::Opened reference =
      opened(plan.reference, survey.runtime.diagnostics.warner(Concern::file, plan.reference.path));
  std::int64_t done = 0;
  survey.catalog.for_each(
      plan.frames, survey.runtime, survey.room() / 2, [&](const Frame& frame, const Warn& warn) -> InTurn {
        if (frame == plan.reference) return {};
        const Transform transform = frame.movement.value_or(Transform());
        const Loader::Opened own = opened(frame, warn);
        const FlowGround::Laid laid = ground.lay(frame, transform, warn);
        const Shared mesh(ground.mesh_of(matcher.match(laid.raster, stop), laid, transform));
        const Shared part(where_it_agrees({reference.loaded->frame},
                                          {own.loaded->frame, WarpPlan(frame.shape, transform, {mesh})},
                                          laid.gain, stop));
        return [&, mesh, part] {
          FrameFindings& found = survey.findings.frames[frame];
          found.mesh = mesh;
          found.agrees = part;
          survey.runtime.progress(Stage::aligning, ++done, std::ssize(plan.frames));
        };
      });
}

/// Whether the findings hold all that this way of aligning needs.
bool is_found(const Findings& findings, const Plan& plan, bool through_air) {
  const Shared<Stencil>& first = findings.frames.at(plan.frames.front()).merits;
  // Each frame has a say in the air's mean geometry, so other ticks need it found again.
  if (through_air && std::ranges::count_if(findings.frames, [](const auto& one) {
                       return bool(one.second.merits);
                     }) != std::ssize(plan.frames))
    return false;
  return std::ranges::all_of(plan.frames, [&](const Frame& frame) {
    const FrameFindings& found = findings.frames.at(frame);
    if (through_air) return found.mesh && found.merits && first && found.merits->lattice == first->lattice;
    return !found.merits && (frame == plan.reference || (found.mesh && found.agrees));
  });
}

void find_bends(const Survey& survey, double keep_best, const Plan& plan) {
  Findings& findings = survey.findings;
  const bool lucky =
      keep_best < 100 || (plan.frames.size() > kLongestBurst && findings.alignment == Alignment::shift);
  if (is_found(findings, plan, lucky)) return;
  const FlowGround ground(survey, plan.reference);
  const bool through_air = lucky || ground.has_lone_body();
  if (is_found(findings, plan, through_air)) return;
  // Levels were measured through the old meshes.
  for (auto& [key, found] : findings.frames) {
    found.mesh = {};
    found.merits = found.agrees = {};
    found.levels = found.noise = {};
    found.light.reset();
  }
  through_air ? follow_the_air(survey, ground, plan.frames) : follow_depths(survey, ground, plan);
}

double open_share(const Stencil& stencil) {
  return static_cast<double>(
             std::ranges::count_if(stencil.nodes, [](int node) { return node >= StencilView::kOpen; })) /
         static_cast<double>(stencil.nodes.size());
}

}  // namespace

void align_locally(const Survey& survey, double keep_best, Plan& plan) {
  const Stopwatch watch(survey.runtime.timings, "align");
  Catalog& catalog = survey.catalog;
  find_bends(survey, keep_best, plan);
  std::erase_if(plan.frames, [&](const Frame& frame) { return catalog.is_out(frame); });
  if (plan.frames.empty()) catalog.throw_no_frames();
  for (Frame& frame : plan.frames) {
    const FrameFindings& found = survey.findings.frames.at(frame);
    frame.part = found.agrees;
    frame.bending.mesh = found.mesh;
    if (found.mesh) frame.movement = found.merits ? found.transform : frame.movement.value_or(Transform());
  }
  const bool ranked = bool(survey.findings.frames.at(plan.frames.front()).merits);
  if (ranked) choose_for_each_place(plan.frames, survey, keep_best);
  // Without the reference, another frame must fill the places where none agrees with it.
  if (std::ranges::all_of(plan.frames, [](const Frame& frame) { return bool(frame.part); }))
    std::ranges::max_element(plan.frames, {}, [](const Frame& frame) {
      return open_share(*frame.part);
    })->part = {};
  if (const auto own = std::ranges::find(plan.frames, plan.reference); own != plan.frames.end())
    plan.reference = *own;

  std::erase_if(plan.frames, [&](const Frame& frame) {
    if (!frame.part || open_share(*frame.part) > 0) return false;
    catalog.leave_out(frame, ranked ? fmt::format("it is nowhere among the best {:g} %", keep_best)
                                    : "it agrees with the reference nowhere");
    return true;
  });
}

}  // namespace cairn
