#include "core/engine/live_state.hpp"

#include <algorithm>

namespace cairn {
namespace {

/// Whether a frame that was prepared for one would be the same for the other.
bool prepares_alike(const Recipe& one, const Recipe& other) {
  // A focus bracket is aligned from neighbour to neighbour.
  const auto chained = [](const Recipe& recipe) {
    return recipe.method == StackMethod::focus && recipe.align != Alignment::none;
  };
  return one.debayer == other.debayer && one.along == other.along && one.calibration == other.calibration &&
         one.align == other.align && one.reference == other.reference && chained(one) == chained(other);
}

bool selects_alike(const Recipe& one, const Recipe& other) {
  const auto needs_reference = [](const Recipe& recipe) { return recipe.normalize != Normalize::none; };
  return one.inputs == other.inputs && one.crop == other.crop && one.keep_best == other.keep_best &&
         one.measure_quality == other.measure_quality && one.skip_bad == other.skip_bad &&
         needs_reference(one) == needs_reference(other);
}

std::optional<RawColour> raw_colour(const Frame& frame) {
  try {
    return open_image(frame.path)->info().metadata.raw;
  } catch (const FileError&) {
    return std::nullopt;  // Reading the frame will name the cause.
  }
}

}  // namespace

Recipe LiveState::update(const Recipe& recipe) {
  const bool brings_findings =
      recipe.findings != last_.findings && recipe.findings != findings_ && recipe.findings != Findings();
  const bool changed = files_changed(recipe);
  if (changed || brings_findings || !prepares_alike(recipe, last_) || batch_replaced(recipe)) {
    drop_frames();
    findings_ = brings_findings && !changed ? recipe.findings : Findings();
  }
  if (!selects_alike(recipe, last_)) selection_.reset();
  last_ = recipe;
  Recipe current = recipe;
  current.findings = findings_;
  return current;
}

bool LiveState::files_changed(const Recipe& recipe) {
  bool changed = false;
  for (const std::filesystem::path& path : files_named_by(recipe)) {
    const FileStamp now = FileStamp::of(path);
    FileStamp& known = stamps_.try_emplace(path.native(), now).first->second;
    changed |= std::exchange(known, now) != now;
  }
  return changed;
}

/// Removed frames would otherwise take up memory for good, and a removed reference would go on leading.
bool LiveState::batch_replaced(const Recipe& recipe) const {
  if (recipe.inputs == last_.inputs) return false;
  std::set<std::filesystem::path::string_type> listed;
  for (const Input& input : recipe.inputs) listed.insert(input.path.native());
  if (findings_.reference && !recipe.reference && !listed.contains(findings_.reference->path.native()))
    return true;
  const auto kept = std::ranges::count_if(
      last_.inputs, [&](const Input& input) { return listed.contains(input.path.native()); });
  return 2 * kept < std::ssize(last_.inputs);
}

const LiveState::Selection& LiveState::select(Selection selection) {
  return selection_.emplace(std::move(selection));
}

HeldFrames& LiveState::held_for(const Catalog& batch, const Plan& plan) {
  const std::optional<RawColour> colour =
      raw_colour(last_.reference ? plan.reference : batch.stacks.front().front());
  if (!held_ || held_shape_ != batch.shape || colour_ != colour) {
    drop_frames();
    held_ = std::make_unique<HeldFrames>(batch, plan, true);
    held_shape_ = batch.shape;
    colour_ = colour;
  }
  return *held_;
}

void LiveState::drop_frames() {
  held_.reset();
  selection_.reset();
  reading_warnings_.clear();
}

}  // namespace cairn
