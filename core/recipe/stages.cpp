#include "core/recipe/stages.hpp"

#include <algorithm>

#include "core/platform/paths.hpp"
#include "core/recipe/options.hpp"

namespace cairn {
namespace {

/// Fowler, Noll and Vo's FNV-1a, with a zero after each text. Recipes store keys, so it must not change.
struct Digest {
  std::uint64_t value = 0xCBF29CE484222325;

  void add(std::string_view text) {
    constexpr std::uint64_t kPrime = 0x100000001B3;
    for (const unsigned char byte : text) value = (value ^ byte) * kPrime;
    value *= kPrime;
  }
};

void add_input(const Input& input, Digest& digest) {
  digest.add(platform::spelling(input.path));
  digest.add(input.ticked ? "ticked" : "unticked");
  for (const std::int64_t page : input.left_out) digest.add(std::to_string(page));
  for (const auto& [page, reason] : input.set_aside) digest.add(std::to_string(page) + reason);
}

/// Findings without keys, from a recipe of version 1 or a program, still tell how they were aligned.
bool tell_of_another_alignment(const Findings& findings, const Recipe& recipe) {
  if (const std::optional<FrameKey>& wanted = recipe.reference, &used = findings.reference; wanted && used) {
    std::error_code absent;
    if (wanted != used && !(wanted->page == used->page && equivalent(wanted->path, used->path, absent)))
      return true;
  }
  if (const Alignment whole = for_whole_frames(recipe.align); findings.alignment)
    return whole != Alignment::automatic && whole != findings.alignment;
  return recipe.align != Alignment::none && std::ranges::any_of(findings.frames, [](const auto& frame) {
           const FrameFindings& found = frame.second;
           return !found.transform && (found.light || !found.levels.empty() || !found.noise.empty());
         });
}

}  // namespace

StageKeys::StageKeys(const Recipe& recipe, const Spell& spell) {
  // Defaults are left out, so that a new option leaves stored keys as they are.
  const Output nowhere;
  const std::vector<Option> options = changed_options(recipe, nowhere);
  Digest digest;
  for (std::size_t place = 0; place < keys_.size(); ++place) {
    const auto stage = static_cast<PipelineStage>(place);
    for (const Option& option : options) {
      if (option.stage != stage) continue;
      digest.add(option.key);
      const Value::Texts texts = option.value.get();
      const Value::Form form = option.value.form;
      for (std::size_t i = 0; i < texts.size(); ++i) {
        const bool is_path =
            form == Value::Form::files || form == Value::Form::file || (form == Value::Form::frame && i == 0);
        digest.add(is_path && spell ? spell(texts[i]) : texts[i]);
      }
    }
    if (stage == PipelineStage::select) {
      for (const Input& input : recipe.inputs) add_input(input, digest);
    }
    keys_.at(place) = digest.value;
  }
}

std::vector<std::filesystem::path> files_named_by(const Recipe& recipe) {
  std::vector<std::filesystem::path> paths(recipe.inputs.size());
  std::ranges::transform(recipe.inputs, paths.begin(), &Input::path);
  if (recipe.reference) paths.push_back(recipe.reference->path);
  if (!recipe.mask.empty()) paths.push_back(recipe.mask);
  for (const auto list : Calibration::kLists)
    std::ranges::copy(recipe.calibration.*list, std::back_inserter(paths));
  return paths;
}

FileStamps stamps_of(const Recipe& recipe) {
  FileStamps stamps;
  for (const std::filesystem::path& path : files_named_by(recipe))
    stamps[platform::spelling(path)] = FileStamp::of(path);
  return stamps;
}

FileChanges changes_since(const Findings& findings, const Recipe& recipe, const FileStamps& now) {
  FileChanges changes;
  if (!findings.made_from || !findings.made_from->files) return changes;
  const FileStamps& before = *findings.made_from->files;
  std::map<std::string, int> uses;
  const std::vector<std::filesystem::path> named = files_named_by(recipe);
  for (const auto& [path, stamp] : now) {
    if (const auto known = before.find(path); known == before.end() || known->second == stamp) continue;
    if (uses.empty()) {
      for (const std::filesystem::path& one : named) ++uses[platform::spelling(one)];
      for (const Input& input : recipe.inputs) uses[platform::spelling(input.path)] -= input.ticked ? 0 : 1;
      if (findings.reference) ++uses[platform::spelling(findings.reference->path)];
      if (findings.level_reference) ++uses[platform::spelling(findings.level_reference->path)];
    }
    if (uses[path] == 0) {
      changes.unused.emplace(path);
    } else {
      (stamp.is_there() ? changes.changed : changes.gone)
          .emplace_back(std::filesystem::path(path).make_preferred());
    }
  }
  return changes;
}

void forget_from(PipelineStage stage, Findings& findings) {
  if (stage > PipelineStage::align) return;
  if (stage <= PipelineStage::measure) findings.frames.clear();
  std::erase_if(findings.frames, [](const auto& frame) { return !frame.second.quality; });
  for (auto& [key, frame] : findings.frames) frame = {.quality = frame.quality};
  findings = {.frames = std::move(findings.frames), .made_from = findings.made_from};
}

void drop_stale(Findings& findings, const Recipe& recipe, const StageKeys& keys) {
  const Provenance now{keys[PipelineStage::measure], keys[PipelineStage::align]};
  const Provenance before = findings.made_from.value_or(now);
  if (before.measure_key != now.measure_key) forget_from(PipelineStage::measure, findings);
  if (findings.made_from ? before.align_key != now.align_key : tell_of_another_alignment(findings, recipe))
    forget_from(PipelineStage::align, findings);
  findings.made_from = {now.measure_key, now.align_key, before.files};
}

FileChanges refresh(Findings& findings, const Recipe& recipe, const StageKeys& keys, FileStamps now) {
  drop_stale(findings, recipe, keys);
  FileChanges changes = changes_since(findings, recipe, now);
  // One frame can sway the choice of the reference, and through it all the rest.
  if (!changes.changed.empty()) forget_from(PipelineStage::catalog, findings);
  std::erase_if(findings.frames,
                [&](const auto& frame) { return changes.unused.contains(frame.first.path); });
  // A file that has left the list may come back to it.
  if (const auto& before = findings.made_from->files) now.insert(before->begin(), before->end());
  findings.made_from->files = std::make_shared<const FileStamps>(std::move(now));
  return changes;
}

void refresh_findings(Recipe& recipe) {
  if (recipe.findings != Findings()) refresh(recipe.findings, recipe, StageKeys(recipe), stamps_of(recipe));
}

}  // namespace cairn
