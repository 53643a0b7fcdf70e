#include "core/groups/gather.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/catalog/filters.hpp"
#include "core/io/data_sets.hpp"
#include "core/io/inputs.hpp"
#include "core/io/recognise.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

struct Leftover {
  std::string_view reason;
  std::string_view one;
  std::string_view many;
};

constexpr Leftover kWorkFolder{"it is a folder of work files, rejects or previews",
                               "folder of work files or rejects", "folders of work files or rejects"};
constexpr Leftover kPreview{"it is a preview", "preview", "previews"};
constexpr Leftover kTwin{"it is the twin of a RAW or FITS file", "twin of a RAW or FITS file",
                         "twins of RAW or FITS files"};
constexpr Leftover kLiveClip{"it is the clip of a live photo", "clip of a live photo",
                             "clips of live photos"};
constexpr Leftover kResult{"it is an earlier result", "earlier result", "earlier results"};
constexpr Leftover kWorkFile{"it is another stacker's work file", "work file", "work files"};
constexpr Leftover kPart{"another file of its data set opens the same frames", "further file of a data set",
                         "further files of a data set"};
constexpr Leftover kReject{"its name marks it as rejected", "rejected frame", "rejected frames"};

/// As Siril, PixInsight, AutoStakkert, PIPP, Lightroom, file servers and people name them.
bool is_work_folder(const fs::path& folder) {
  static const std::set<std::string> kNames{
      "process",  "processed",  "registered", "calibrated", "debayered", "cosmetized", "aligned",
      "rejected", "reject",     "rejects",    "bad",        "badframes", "discard",    "discarded",
      "trash",    "thumbnails", "thumbnail",  "thumbs",     "preview",   "previews",   "cache",
      "eadir",    "macosx",     "recyclebin", "captureone", "livestack"};
  const std::string name = io::lower_case(platform::spelling(folder.filename()));
  return kNames.contains(bare(name)) || name.starts_with("as_p") || name.starts_with("as_f") ||
         name.starts_with("pipp_") || name.ends_with("-aligned") || name.ends_with("_rejected") ||
         name.ends_with(".lrdata");
}

bool is_preview_name(const fs::path& path) {
  const std::string stem = io::lower_case(platform::spelling(path.stem()));
  return stem.ends_with("_thn") || io::contains(stem, "thumbnail") || stem.ends_with("_thumb") ||
         stem.ends_with("-thumb") || stem.starts_with("thumb_") ||
         (io::contains(stem, "preview") && io::has_extension(path, "jpg jpeg png"));
}

bool is_map(const FileHeader& file) {
  return io::contains(file.history, " map of ");
}

bool is_result(const FileHeader& file) {
  return is_map(file) || (file.role == Role::light && file.is_stack);
}

bool has_lights(const Paths& files) {
  return std::ranges::any_of(files, [](const fs::path& path) {
    if (is_preview_name(path)) return false;
    const SharedHeader file = read_header(path);
    return file->problem.empty() && file->role == Role::light && !is_result(*file);
  });
}

class Walk {
 public:
  Walk(Gathered& gathered, std::stop_token stop) : gathered_(gathered), stop_(std::move(stop)) {}

  void enter(const fs::path& folder, Search search) {
    throw_if_cancelled(stop_);
    std::error_code error;
    // Links can lead in a circle, or to one folder twice.
    if (!seen_.insert(platform::real_path(folder)).second) return;
    Paths files;
    Paths folders;
    for (platform::FolderEntry& entry : platform::list_folder(folder, error)) {
      if (entry.is_folder || has_image_extension(entry.path))
        (entry.is_folder ? folders : files).push_back(std::move(entry.path));
    }
    if (error && seen_.size() == 1)
      throw FileError(folder, "the folder cannot be read (" + error.message() + ")");
    if (error)
      gathered_.passed_over.push_back({folder, "the folder cannot be read (" + error.message() + ")"});
    for (Paths* paths : {&files, &folders}) std::ranges::sort(*paths, in_natural_order);
    gathered_.searched |= seen_.size() > 1 && !files.empty();

    const bool everywhere = search == Search::all_subfolders || files.empty() ||
                            (search == Search::named_subfolders && !folders.empty() && !has_lights(files));
    std::ranges::move(files, std::back_inserter(gathered_.files));
    for (const fs::path& below : folders) {
      const bool named =
          search == Search::named_subfolders &&
          (role_of_folder(below) || bare(platform::spelling(below.filename())).starts_with("master") ||
           bare(platform::spelling(below.filename())).starts_with("calibration"));
      if (!everywhere && !named) continue;
      if (is_work_folder(below)) {
        gathered_.passed_over.push_back({below, std::string(kWorkFolder.reason)});
      } else {
        enter(below, Search::all_subfolders);
      }
    }
  }

 private:
  Gathered& gathered_;
  std::stop_token stop_;
  std::set<fs::path> seen_;
};

/// Tells which files are made from others.
class Originals {
 public:
  explicit Originals(const Headers& files) {
    for (const SharedHeader& file : files) {
      names_.insert(name_of(file->path));
      if (is_picture(*file) && !file->camera.empty()) photos_.insert(name_of(file->path));
      if (!is_original(*file)) continue;
      originals_.insert(name_of(file->path));
      if (file->capture.start) moments_.insert(moment_of(*file));
    }
    for (const SharedHeader& file : files) {
      if (!is_picture(*file) || is_preview_name(file->path)) continue;
      const auto twin = originals_.find(name_of(file->path));
      // A camera's JPEG is a photograph even without its RAW file, but a telescope's is only a preview.
      twins_in_[file->path.parent_path()] += twin != originals_.end() && file->camera.empty() ? 1 : -1;
    }
  }

  const Leftover* judge(const FileHeader& file) const {
    if (is_preview_name(file.path)) return &kPreview;
    if (is_result(file)) return &kResult;
    const std::string stem = file.path.stem().string();
    if (stem.starts_with("BAD_")) return &kReject;
    for (const std::string_view prefix : {"pp_", "r_", "bkg_"}) {
      if (stem.starts_with(prefix) &&
          names_.contains((file.path.parent_path() / io::lower_case(stem.substr(prefix.size()))).string()))
        return &kWorkFile;
    }
    constexpr std::int64_t kLongestLiveClip = 240;
    if (file.video && file.axes.frames() <= kLongestLiveClip && photos_.contains(name_of(file.path)))
      return &kLiveClip;
    if (!is_picture(file)) return nullptr;
    if (originals_.contains(name_of(file.path)) || (file.capture.start && moments_.contains(moment_of(file))))
      return &kTwin;
    return twins_in_.at(file.path.parent_path()) >= 0 ? &kPreview : nullptr;
  }

 private:
  static bool is_original(const FileHeader& file) {
    return file.problem.empty() && (file.raw || file.astronomical);
  }
  static bool is_picture(const FileHeader& file) {
    return io::has_extension(file.path, "jpg jpeg png heic heif hif");
  }
  static std::string name_of(const fs::path& path) {
    return (path.parent_path() / io::lower_case(path.stem().string())).string();
  }
  /// Twins may have been sorted into folders of their own.
  static std::string moment_of(const FileHeader& file) {
    return fmt::format("{} {}", io::lower_case(platform::spelling(file.path.stem())),
                       std::floor(*file.capture.start));
  }

  std::set<std::string> names_;
  std::set<std::string> originals_;
  std::set<std::string> photos_;
  std::set<std::string> moments_;
  /// For each folder, its pictures that are a telescope's twins, less its other pictures.
  std::map<fs::path, int> twins_in_;
};

}  // namespace

Gathered gather(const Paths& inputs, Search search, const std::stop_token& stop) {
  Gathered gathered;
  for (const fs::path& input : inputs) {
    if (std::error_code absent; !fs::is_directory(input, absent)) {
      gathered.files.push_back(input);
      continue;
    }
    const std::size_t files = gathered.files.size();
    const std::size_t passed = gathered.passed_over.size();
    Walk(gathered, stop).enter(input, search);
    if (gathered.files.size() > files) continue;
    throw FileError(input, "the folder holds no images",
                    gathered.passed_over.size() == passed
                        ? ""
                        : "Cairn passed over " + gathered.passed_over[passed].path.string() +
                              ", which can be named by itself.");
  }
  return gathered;
}

std::vector<PassedOver> pass_over_copies(Headers& files) {
  const Originals originals(files);
  std::vector<const Leftover*> verdicts;
  bool has_frames = false;
  DataSets seen;
  for (const SharedHeader& file : files) {
    const Leftover* const verdict =
        verdicts.emplace_back(seen.repeats(file->path) ? &kPart : originals.judge(*file));
    has_frames |= verdict == nullptr && file->role == Role::light && file->problem.empty();
  }
  // Whoever brings only results wants to stack those.
  const auto spared = [&](const FileHeader& file, const Leftover* verdict) {
    return verdict == nullptr || (!has_frames && verdict == &kResult && !is_map(file));
  };
  std::vector<PassedOver> passed_over;
  Headers kept;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (spared(*files[i], verdicts[i])) {
      kept.push_back(files[i]);
    } else {
      passed_over.push_back({files[i]->path, std::string(verdicts[i]->reason)});
    }
  }
  if (kept.empty()) return {};
  files = std::move(kept);
  return passed_over;
}

std::vector<PassedOver> pass_over_maps(Headers& files) {
  std::vector<PassedOver> maps;
  if (std::ranges::all_of(files, [](const SharedHeader& file) { return is_map(*file); })) return maps;
  for (const SharedHeader& file : files) {
    if (is_map(*file)) maps.push_back({file->path, std::string(kResult.reason)});
  }
  std::erase_if(files, [](const SharedHeader& file) { return is_map(*file); });
  return maps;
}

std::string describe_passed_over(std::span<const PassedOver> passed_over) {
  std::vector<std::string> counts;
  auto others = std::ssize(passed_over);
  for (const Leftover& kind : {kPreview, kTwin, kLiveClip, kResult, kWorkFile, kPart, kReject, kWorkFolder}) {
    const auto count = std::ranges::count(passed_over, kind.reason, &PassedOver::reason);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, count == 1 ? kind.one : kind.many));
    others -= count;
  }
  if (others > 0) counts.push_back(fmt::format("{} that cannot be read", others));
  return counts.empty() ? "" : "Passed over " + io::listed(counts, "and") + ".";
}

}  // namespace cairn
