#include "core/recipe/inputs.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>

#include "core/io/data_sets.hpp"
#include "core/io/inputs.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/fingerprint.hpp"
#include "core/recipe/stages.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;
using Moves = std::map<fs::path, fs::path>;

/// A file that the recipe names.
struct NamedFile {
  fs::path path;
  std::string* recorded = nullptr;
  /// Null for a calibration frame, or a reference that is no input.
  Input* input = nullptr;
  /// To compare with the recorded fingerprint; empty if the file cannot be read.
  std::string now = {};

  bool changed() const { return !recorded->empty() && !now.empty() && now != *recorded; }
  bool lost() const { return now.empty() || changed(); }
};

std::vector<NamedFile> named_files(StoredRecipe& stored) {
  Recipe& recipe = stored.recipe;
  std::map<fs::path, std::string> others;
  for (const auto list : Calibration::kLists) {
    for (const fs::path& path : recipe.calibration.*list) others[path] = stored.other_fingerprints[path];
  }
  for (const auto& reference : {recipe.reference, recipe.findings.reference}) {
    if (reference && std::ranges::find(recipe.inputs, reference->path, &Input::path) == recipe.inputs.end())
      others[reference->path] = stored.other_fingerprints[reference->path];
  }
  stored.other_fingerprints = std::move(others);

  std::vector<NamedFile> files;
  files.reserve(recipe.inputs.size() + stored.other_fingerprints.size());
  for (Input& input : recipe.inputs) files.push_back({input.path, &input.fingerprint, &input});
  for (auto& [path, fingerprint] : stored.other_fingerprints) files.push_back({path, &fingerprint});
  return files;
}

/// A file without a fingerprint is read with the coverage given.
std::vector<NamedFile> examine(StoredRecipe& stored, Coverage otherwise, const std::stop_token& stop) {
  std::vector<NamedFile> files = named_files(stored);
  tbb::parallel_for_each(files, [&](NamedFile& file) {
    file.now =
        fingerprint_of(file.path, file.recorded->empty() ? otherwise : coverage_of(*file.recorded), stop);
  });
  return files;
}

bool is_reference(const Recipe& recipe, const fs::path& path) {
  return (recipe.reference && recipe.reference->path == path) ||
         (recipe.findings.reference && recipe.findings.reference->path == path);
}

/// Cairn's reasons were about the file as it was.
void forget_reasons(Input& input) {
  if (!input.ticked && !input.set_aside.empty()) input.ticked = true;
  for (const auto& [page, reason] : input.set_aside) input.left_out.erase(page);
  input.set_aside.clear();
}

void follow(StoredRecipe& stored, const Moves& moves) {
  const auto moved = [&](const fs::path& path) {
    const auto found = moves.find(path);
    return found == moves.end() ? path : found->second;
  };
  Recipe& recipe = stored.recipe;
  drop_stale(recipe.findings, recipe, StageKeys(recipe));
  for (Input& input : recipe.inputs) input.path = moved(input.path);
  for (const auto list : Calibration::kLists) {
    for (fs::path& path : recipe.calibration.*list) path = moved(path);
  }
  for (auto* reference : {&recipe.reference, &recipe.findings.reference}) {
    if (*reference) (*reference)->path = moved((*reference)->path);
  }
  for (auto& [key, found] : std::exchange(recipe.findings.frames, {}))
    recipe.findings.frames[{moved(key.path), key.page}] = std::move(found);
  for (auto& [path, fingerprint] : std::exchange(stored.other_fingerprints, {}))
    stored.other_fingerprints[moved(path)] = std::move(fingerprint);
  const StageKeys keys(recipe);
  recipe.findings.made_from = {keys[PipelineStage::measure], keys[PipelineStage::align]};
}

/// The files under a folder, in natural order. Each is read at most once for each coverage.
class Candidates {
 public:
  Candidates(const fs::path& folder, std::stop_token stop) : stop_(std::move(stop)) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
         end;
         !error && entry != end; entry.increment(error)) {
      throw_if_cancelled(stop_);
      std::error_code not_a_file;
      const std::uintmax_t size = entry->file_size(not_a_file);
      if (!not_a_file) files_.push_back({entry->path(), static_cast<std::int64_t>(size)});
    }
    if (error) throw FileError(folder, "the folder cannot be searched (" + error.message() + ")");
    std::ranges::sort(files_, in_natural_order, &File::path);
    for (File& file : files_) {
      by_name_.emplace(file.path.filename(), &file);
      by_size_.emplace(file.size, &file);
    }
  }

  /// Without a fingerprint, only a name that no other file has will do.
  std::optional<fs::path> take_by_name(const NamedFile& lost) {
    const fs::path name = lost.path.filename();
    if (!lost.recorded->empty()) return take(by_name_.equal_range(name), *lost.recorded);
    return by_name_.count(name) == 1 ? std::optional(by_name_.find(name)->second->path) : std::nullopt;
  }

  std::optional<fs::path> take_by_content(const NamedFile& lost) {
    const auto size = file_size_in(*lost.recorded);
    return size ? take(by_size_.equal_range(*size), *lost.recorded) : std::nullopt;
  }

 private:
  struct File {
    fs::path path;
    std::int64_t size = 0;
    std::array<std::string, 2> fingerprints = {};
    bool taken = false;
  };

  template <class Range>
  std::optional<fs::path> take(Range range, const std::string& wanted) {
    const Coverage coverage = coverage_of(wanted);
    const auto size = file_size_in(wanted);
    for (; range.first != range.second; ++range.first) {
      File& file = *range.first->second;
      if (file.taken || file.size != size) continue;
      std::string& known = file.fingerprints[static_cast<std::size_t>(coverage)];
      if (known.empty()) known = fingerprint_of(file.path, coverage, stop_);
      file.taken = known == wanted;
      if (file.taken) return file.path;
    }
    return std::nullopt;
  }

  std::stop_token stop_;
  std::vector<File> files_;
  std::multimap<fs::path, File*> by_name_;
  std::multimap<std::int64_t, File*> by_size_;
};

}  // namespace

void protect_inputs(const Recipe& recipe, std::span<const fs::path> outputs) {
  std::error_code absent;
  // Only files of equal size can be the same one, which spares comparing every pair.
  std::multimap<std::uintmax_t, const fs::path*> existing;
  for (const fs::path& output : outputs) {
    if (fs::exists(output, absent)) existing.emplace(fs::file_size(output, absent), &output);
  }
  if (existing.empty()) return;
  std::vector<fs::path> inputs = files_named_by(recipe);
  DataSets sets(recipe.series);
  for (const fs::path& input : inputs) sets.repeats(input);
  std::ranges::copy(sets.parts(), std::back_inserter(inputs));
  for (const fs::path& input : inputs) {
    for (auto [at, end] = existing.equal_range(fs::file_size(input, absent)); at != end; ++at) {
      if (fs::equivalent(input, *at->second, absent)) {
        throw FileError(*at->second, "it is one of the inputs, which Cairn never replaces",
                        "Choose another name or folder.");
      }
    }
  }
}

void take_fingerprints(StoredRecipe& stored, const std::stop_token& stop) {
  Recipe& recipe = stored.recipe;
  refresh_findings(recipe);
  std::set<fs::path> paths;
  for (const Input& input : recipe.inputs) paths.insert(input.path);
  std::erase_if(recipe.findings.frames, [&](const auto& frame) {
    return !paths.contains(frame.first.path) && !is_reference(recipe, frame.first.path);
  });

  // Findings must not outlive the least change to a file, and the work behind them dwarfs the reading.
  const Coverage coverage =
      stored.each || !recipe.findings.frames.empty() ? Coverage::whole : Coverage::sampled;
  std::vector<NamedFile> files = examine(stored, coverage, stop);
  if (std::ranges::any_of(files, &NamedFile::changed)) recipe.findings = {};
  tbb::parallel_for_each(files, [&](NamedFile& file) {
    if (coverage == Coverage::whole && coverage_of(file.now) != coverage)
      file.now = fingerprint_of(file.path, coverage, stop);
    if (!file.now.empty()) *file.recorded = file.now;
  });
}

std::vector<InputProblem> check_inputs(StoredRecipe& stored, const std::stop_token& stop) {
  Recipe& recipe = stored.recipe;
  // The fingerprints then vouch for the files as they are stamped here.
  refresh_findings(recipe);
  std::vector<InputProblem> problems;
  bool stale = false;
  for (const NamedFile& file : examine(stored, Coverage::sampled, stop)) {
    if (file.changed() && file.input != nullptr) forget_reasons(*file.input);
    const bool needed = file.input == nullptr || file.input->ticked || is_reference(recipe, file.path);
    if (file.now.empty()) {
      // Without a fingerprint, it could not be read when the recipe was made either.
      const bool skipped = file.input != nullptr && recipe.skip_bad && file.recorded->empty();
      if (needed && !skipped) problems.push_back({file.path, InputProblem::Kind::missing});
    } else if (file.now != *file.recorded) {
      if (needed && file.changed()) problems.push_back({file.path, InputProblem::Kind::changed});
      stale |= needed;
      file.recorded->clear();
      if (!needed)
        std::erase_if(recipe.findings.frames,
                      [&](const auto& frame) { return frame.first.path == file.path; });
    }
  }
  // One frame can sway the choice of the reference, and through it all the rest.
  if (stale) recipe.findings = {};
  return problems;
}

int find_inputs(StoredRecipe& stored, const fs::path& folder, const std::stop_token& stop) {
  std::vector<NamedFile> lost = examine(stored, Coverage::sampled, stop);
  std::erase_if(lost, [](const NamedFile& file) { return !file.lost(); });
  if (lost.empty()) return 0;
  Candidates candidates(platform::absolute_path(folder), stop);
  Moves moves;
  for (const auto take : {&Candidates::take_by_name, &Candidates::take_by_content}) {
    for (const NamedFile& file : lost) {
      if (moves.contains(file.path)) continue;
      if (const auto found = (candidates.*take)(file)) moves[file.path] = *found;
    }
  }
  follow(stored, moves);
  return static_cast<int>(moves.size());
}

void replace_inputs(StoredRecipe& stored, std::span<const fs::path> files, const std::stop_token& stop) {
  Recipe& recipe = stored.recipe;
  // Samples of a large file are no proof that another file is the same.
  const auto same = [&](const Input& input, const fs::path& file) {
    return !input.fingerprint.empty() &&
           (coverage_of(input.fingerprint) == Coverage::whole || input.path.filename() == file.filename()) &&
           input.fingerprint == fingerprint_of(file, coverage_of(input.fingerprint), stop);
  };
  if (std::ranges::equal(recipe.inputs, files, same)) {
    Moves moves;
    for (std::size_t i = 0; i < files.size(); ++i) moves[recipe.inputs[i].path] = files[i];
    return follow(stored, moves);
  }
  recipe.inputs.clear();
  for (const fs::path& file : files) recipe.inputs.push_back({file});
  recipe.reference.reset();
  recipe.findings = {};
  // These are places in the old frames.
  recipe.retouches.clear();
  recipe.mask_strokes.clear();
  recipe.comet.reset();
}

}  // namespace cairn
