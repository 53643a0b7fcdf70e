#pragma once

#include "core/compose/compose.hpp"
#include "core/recipe/stages.hpp"

namespace cairn {

/// The stage whose result a warning comes with.
PipelineStage stage_of(Concern concern);

/// What the stages made, for as long as their keys stay the same. A job's ends with it; a live stack keeps
/// its own.
struct Retained {
  /// Whether it serves more than one run. Frames are then held even for a method that could do without.
  bool lasting = false;
  StageKeys keys = {};
  std::vector<Diagnostic> said = {};

  // From calibrate on. All of it is of frames that are developed in this way.
  std::optional<std::pair<Shape, std::optional<RawColour>>> development = {};
  std::shared_ptr<const MasterSets> masters = {};
  std::unique_ptr<FrameCache> cache = std::make_unique<FrameCache>();
  // From measure on. `given` are those that the last recipe brought.
  Findings findings = {};
  Findings given = {};
  bool files_have_gone = false;
  // From align on: the first stack's.
  std::unique_ptr<HeldFrames> frames = {};
  // From select on.
  std::shared_ptr<Catalog> catalog = {};
  Metadata leader = {};
  std::optional<double> guessed_scale = {};
  /// Whether the masters have been matched to this catalog's frames.
  bool masters_matched = false;
  std::map<std::size_t, Plan> plans = {};
  /// The catalog has frames left out for a plan that was not finished. Choosing again would count without
  /// them.
  bool half_chosen = false;
  Unretouched unretouched = {};

  /// What a look at the frames took, which counts towards the job that follows it.
  Timings seconds_before = {};

  /// Lets go of all that the recipe, or a change to a file, has outdated.
  void outdate(const Recipe& recipe);
  /// Takes a new catalog, whose frames are developed as the one with this metadata is.
  void keep(std::shared_ptr<Catalog> listed, Metadata leading, const Recipe& recipe);
  /// Lets go of what this stage and the later ones made. Findings have keys of their own.
  void forget_from(PipelineStage stage);
};

}  // namespace cairn
