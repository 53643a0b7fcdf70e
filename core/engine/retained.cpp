#include "core/engine/retained.hpp"

#include <utility>

#include "core/platform/paths.hpp"

namespace cairn {
namespace {

/// Findings that do not say how their RAW frames were turned are from a batch that lay as its reference does.
std::optional<int> orientation_behind(const Findings& findings, const Recipe& recipe) {
  if (findings.orientation || !findings.reference || recipe.reference) return findings.orientation;
  try {
    const std::optional<RawColour> raw = open_image(findings.reference->path)->info().metadata.raw;
    return raw ? std::optional(raw->orientation) : std::nullopt;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

/// Removed frames would otherwise take up memory for good, and a removed reference would go on leading.
void let_go_of_removed(Retained& retained, const Recipe& recipe) {
  std::set<std::string> named;
  for (const std::filesystem::path& path : files_named_by(recipe)) named.insert(platform::spelling(path));
  const auto removed = [&](const FrameKey& frame) {
    return !named.contains(platform::spelling(frame.path)) &&
           retained.findings.made_from->files->contains(platform::spelling(frame.path));
  };
  const bool leaderless = retained.findings.reference && removed(*retained.findings.reference);
  if (leaderless) forget_from(PipelineStage::align, retained.findings);
  const auto* held = retained.frames ? &retained.frames->held() : nullptr;
  if (leaderless || (held != nullptr && 2 * std::ranges::count_if(*held, removed, [](const auto& slot) {
                                          return slot.first;
                                        }) > std::ssize(*held)))
    retained.forget_from(PipelineStage::align);
}

}  // namespace

PipelineStage stage_of(Concern concern) {
  switch (concern) {
    case Concern::calibration: return PipelineStage::calibrate;
    case Concern::file: return PipelineStage::align;
    case Concern::selection: return PipelineStage::select;
    case Concern::result: return PipelineStage::integrate;
    case Concern::device: break;
  }
  return PipelineStage::save;
}

void Retained::outdate(const Recipe& recipe) {
  using enum PipelineStage;
  const StageKeys before = std::exchange(keys, StageKeys(recipe));
  const Findings& brought = recipe.findings;
  const bool hold_again =
      before[align] != keys[align] && brought.made_from && brought.made_from->align_key == keys[align];
  if (brought != Findings() && (hold_again || (brought != given && brought != findings))) {
    forget_from(align);
    findings = brought;
  }
  if (lasting && brought != given) given = brought;

  for (const PipelineStage stage : {calibrate, align, select}) {
    if (before[stage] != keys[stage]) forget_from(stage);
  }
  if (half_chosen) forget_from(select);
  const FileChanges changes = refresh(findings, recipe, keys, stamps_of(recipe));
  files_have_gone |= !changes.gone.empty();
  if (files_have_gone || !changes.changed.empty() || !changes.unused.empty())
    forget_from(PipelineStage::catalog);
  if (lasting && !this->catalog) let_go_of_removed(*this, recipe);
}

void Retained::keep(std::shared_ptr<Catalog> listed, Metadata leading, const Recipe& recipe) {
  const std::pair now(listed->shape, leading.raw);
  // A result without a file that has gone is another one, whose reference may be another too.
  if (std::exchange(files_have_gone, false) || development.value_or(now) != now) {
    forget_from(PipelineStage::calibrate);
    cairn::forget_from(PipelineStage::measure, findings);
  }
  if (recipe.align != Alignment::none && leading.raw) {
    const int orientation = leading.raw->orientation;
    if (orientation_behind(findings, recipe).value_or(orientation) != orientation)
      cairn::forget_from(PipelineStage::align, findings);
    findings.orientation = orientation;
  }
  development = now;
  catalog = std::move(listed);
  leader = std::move(leading);
}

void Retained::forget_from(PipelineStage stage) {
  std::erase_if(said, [&](const Diagnostic& one) { return stage_of(one.concern) >= stage; });
  if (stage <= PipelineStage::calibrate) {
    masters.reset();
    cache->forget_developed();
  }
  if (stage <= PipelineStage::align) frames.reset();
  if (stage > PipelineStage::select) return;
  unretouched = {};
  catalog.reset();
  guessed_scale.reset();
  masters_matched = half_chosen = false;
  plans.clear();
}

}  // namespace cairn
