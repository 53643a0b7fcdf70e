#include "core/analysis/planner.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/align/common_area.hpp"
#include "core/analysis/ranking.hpp"
#include "core/analysis/survey.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

/// Findings that do not say how their frames lay are from a batch that lay as its reference does.
std::optional<int> orientation_behind(const Recipe& recipe, const Findings& findings) {
  if (findings.orientation || !findings.reference || recipe.reference) return findings.orientation;
  try {
    const std::optional<RawColour> raw = open_image(findings.reference->path)->info().metadata.raw;
    return raw ? std::optional(raw->orientation) : std::nullopt;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

/// Findings lead to one reference by one method, with frames that lie one way; any other starts afresh.
void drop_stale_transforms(const Recipe& recipe, const Catalog& batch, std::optional<int> orientation,
                           Findings& findings) {
  if (recipe.align == Alignment::none) return;
  const bool other_method =
      findings.alignment && recipe.align != Alignment::automatic && recipe.align != findings.alignment;
  const bool other_reference = recipe.reference && findings.reference &&
                               recipe.reference != findings.reference &&
                               key_of(find_frame(batch, *recipe.reference)) != findings.reference;
  const bool turned =
      orientation && orientation_behind(recipe, findings).value_or(*orientation) != *orientation;
  findings.orientation = orientation;
  if (!other_method && !other_reference && !turned) return;
  findings.reference.reset();
  findings.alignment.reset();
  for (auto& [key, frame] : findings.frames) frame = {.quality = frame.quality};
}

/// Whether a plan can be made without reading a frame.
bool knows_all(const Recipe& recipe, const Findings& findings, std::span<const Frame> frames) {
  const bool aligns = recipe.align != Alignment::none;
  const bool measures = recipe.keep_best < 100 || recipe.measure_quality;
  if (aligns && !(findings.reference && findings.alignment)) return false;
  return std::ranges::all_of(frames, [&](const Frame& frame) {
    const auto found = findings.frames.find(key_of(frame));
    if (found == findings.frames.end()) return false;
    const FrameFindings& known = found->second;
    return (!aligns || known.transform || !known.unaligned.empty()) && (!measures || known.quality);
  });
}

Image prepared(Image frame, const std::optional<Transform>& movement, const Shape& shape, Backend& backend,
               const std::stop_token& stop) {
  if (!movement && frame.type() == shape.type) return frame;
  Image result(shape);
  backend.warp(frame, movement.value_or(Transform()), result, stop);
  if (frame.type() != SampleType::f32) frame.metadata.full_scale = opaque_value(frame.type());
  result.metadata = std::move(frame.metadata);
  return result;
}

}  // namespace

Planner::Planner(JobLog& log, const Catalog& batch)
    : log_(log),
      batch_(batch),
      reader_(log),
      supply_(std::make_unique<DecodeCache>(log, reader_, batch.shape)) {
  const Recipe& recipe = log.recipe();
  if (!(recipe.keep_best > 0 && recipe.keep_best <= 100))
    throw UsageError("The share of frames to keep must be above 0 %, and at most 100 %");
  const Frame leader = recipe.reference ? find_frame(batch, *recipe.reference) : batch.stacks.front().front();
  if (leader.entry == kNotReported) check_outside_reference(leader, recipe.debayer);
  reader_.develop_like(leader);
  drop_stale_transforms(recipe, batch, reader_.orientation(), log.report().findings);
}

Planner::~Planner() = default;

Plan Planner::plan(const std::vector<Frame>& frames) {
  Plan plan = select(frames);
  if (log_.recipe().align == Alignment::none) return plan;
  // The pages of one result share their type and size.
  const bool one_stack = batch_.stacks.size() == 1;
  if (!one_stack ||
      std::ranges::any_of(plan.frames, [&](const Frame& frame) { return movement(frame).has_value(); })) {
    plan.shape.type = SampleType::f32;
    plan.as_stored = false;
  }
  if (log_.recipe().crop == Crop::none) return plan;
  if (!one_stack && !shared_area_) {
    std::vector<Frame> all;
    for (const auto& stack : batch_.stacks) std::ranges::copy(select(stack).frames, std::back_inserter(all));
    shared_area_ = common_area(all);
  }
  plan.area = one_stack ? common_area(plan.frames) : *shared_area_;
  return plan;
}

Plan Planner::select(const std::vector<Frame>& frames) {
  const Recipe& recipe = log_.recipe();
  std::optional<Frame> reference = known_reference(frames);
  Plan plan{frames, frames.front(), batch_.shape, bounds(batch_.shape), recipe.calibration.empty()};
  if (!plan.as_stored) plan.shape.type = SampleType::f32;
  const bool ranks = recipe.keep_best < 100;
  if (recipe.align != Alignment::none || ranks || recipe.measure_quality) {
    // Masters take long to make, and a live stack that only loses a frame needs none.
    if (!knows_all(recipe, log_.report().findings, frames)) reader_.calibrate(batch_);
    const StageTimer timer(log_, recipe.align == Alignment::none ? "measure" : "align");
    if (recipe.align != Alignment::none) reference = align(frames, reference);
    if (ranks || recipe.measure_quality) measure_frames(log_, *supply_, frames);
    plan.frames = keep_usable(frames);
    supply_->keep_only(plan.frames);
  }
  plan.reference = reference.value_or(plan.frames.empty() ? frames.front() : plan.frames.front());
  return plan;
}

std::optional<Frame> Planner::known_reference(const std::vector<Frame>& frames) {
  const std::optional<FrameKey>& key =
      log_.recipe().reference ? log_.recipe().reference : log_.report().findings.reference;
  if (!key) return std::nullopt;
  Frame reference = find_frame(batch_, *key);
  if (batch_.stacks.size() == 1) return reference;
  // Each stack of a file with two axes takes the frame at the same place, so that the pages lie alike.
  for (const auto& stack : batch_.stacks) {
    const auto at = std::ranges::find(stack, reference.entry, &Frame::entry);
    if (at != stack.end()) return frames[std::min<std::size_t>(at - stack.begin(), frames.size() - 1)];
  }
  return reference;
}

Frame Planner::align(const std::vector<Frame>& frames, const std::optional<Frame>& reference) {
  Findings& findings = log_.report().findings;
  const ReferenceChoice choice = reference && findings.alignment
                                     ? ReferenceChoice{*reference, *findings.alignment}
                                     : choose_reference(log_, *supply_, frames, reference);
  if (!findings.reference) findings.reference = key_of(choice.reference);
  findings.alignment = choice.method;
  align_frames(log_, *supply_, frames, choice);
  return choice.reference;
}

std::vector<Frame> Planner::keep_usable(const std::vector<Frame>& frames) {
  const Recipe& recipe = log_.recipe();
  std::vector<FrameReport>& entries = log_.report().frames;
  const auto findings = [&](const Frame& frame) -> const FrameFindings& {
    return log_.report().findings.frames[key_of(frame)];
  };
  const auto is_out = [&](const Frame& frame) { return entries[frame.entry].reason.has_value(); };
  std::vector<Frame> kept = frames;
  std::erase_if(kept, is_out);
  // A stack that is planned again has already lost its worst.
  if (!selected_.insert(frames.front().entry).second) return kept;

  std::vector<FrameQuality> qualities;
  qualities.reserve(kept.size());
  for (const Frame& frame : kept) qualities.push_back(findings(frame).quality.value_or(FrameQuality()));
  const std::vector<double> merits = frame_merits(qualities);
  compare_sharpness(qualities);
  std::vector<std::size_t> order(kept.size());
  std::iota(order.begin(), order.end(), 0);
  if (recipe.keep_best < 100)
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return merits[i]; });

  std::size_t places = count_best(kept.size(), recipe.keep_best);
  for (const std::size_t i : order) {
    const Frame& frame = kept[i];
    const FrameFindings& found = findings(frame);
    FrameReport& entry = entries[frame.entry];
    const bool aligning = recipe.align != Alignment::none;
    if (found.quality) entry.quality = qualities[i];
    if (aligning && found.transform) entry.transform = movement(frame).value_or(Transform());
    if (places == 0) {
      entry.reason = fmt::format("it is not among the best {:g} %", recipe.keep_best);
    } else if (aligning && !found.transform) {
      log_.set_aside(frame.entry, {frame.path, "it cannot be aligned: " + found.unaligned});
    } else {
      --places;
    }
  }
  log_.stop_if_any_is_bad();
  std::erase_if(kept, is_out);
  if (kept.empty()) throw_no_frames(log_.report());
  return kept;
}

std::optional<Transform> Planner::movement(const Frame& frame) const {
  const auto& known = log_.report().findings.frames;
  const auto found = known.find(key_of(frame));
  if (log_.recipe().align == Alignment::none || found == known.end()) return std::nullopt;
  const std::optional<Transform>& transform = found->second.transform;
  const Rect size = bounds(batch_.shape);
  return transform && align::largest_movement(*transform, size.width, size.height) > align::kCloseEnough
             ? transform
             : std::nullopt;
}

Rect Planner::common_area(std::span<const Frame> frames) const {
  std::vector<Transform> transforms;
  for (const Frame& frame : frames) {
    if (const auto transform = movement(frame)) transforms.push_back(*transform);
  }
  const Rect size = bounds(batch_.shape);
  const Rect area = align::common_area(transforms, size.width, size.height, log_.stop());
  if (area.empty()) throw Error("No part of the scene is in every frame", "Stack them without cropping.");
  return area;
}

void Planner::stream(const Plan& plan, std::span<const Frame> frames, Backend& backend,
                     std::int64_t spare_bytes, const Use& use) {
  reader_.calibrate(batch_);
  std::vector<std::pair<const Frame*, std::optional<Transform>>> good;
  for (const Frame& frame : frames) {
    if (frame.entry == kNotReported || !log_.report().frames[frame.entry].reason)
      good.emplace_back(&frame, movement(frame));
  }
  const std::int64_t each = batch_.shape.bytes() + (plan.as_stored ? 0 : plan.shape.bytes());
  run_in_order(log_, good.size(), (spare_bytes - supply_->bytes_kept() - reader_.master_bytes()) / each,
               [&](std::size_t i) {
                 const Frame& frame = *good[i].first;
                 const auto fetch = [&](const Warn& warn) {
                   return prepared(supply_->take(frame, warn), good[i].second, plan.shape, backend,
                                   log_.stop());
                 };
                 return fetch_frame(log_, frame, fetch, use);
               });
}

}  // namespace cairn
