#include "ui/workers/file_stamps.hpp"

#include <algorithm>

namespace cairn::ui {

FileStamps::FileStamps(const Recipe& recipe) {
  const auto add = [this](const std::filesystem::path& path, bool used, bool ticked = true) {
    File& file = files_.try_emplace(path.native(), File{FileStamp::of(path), used, ticked}).first->second;
    file.used |= used;
    file.ticked |= ticked;
  };
  for (const Input& input : recipe.inputs) add(input.path, false, input.ticked);
  if (recipe.reference) add(recipe.reference->path, true);
  const Calibration& calibration = recipe.calibration;
  for (const Paths* group :
       {&calibration.darks, &calibration.flats, &calibration.biases, &calibration.flat_darks}) {
    for (const std::filesystem::path& path : *group) add(path, true);
  }
}

void FileStamps::note_use(const Report& report) {
  for (const FrameReport& frame : report.frames) {
    const auto file = files_.find(frame.path.native());
    // A frame that lost to better ones, or belongs to another page of the result, still shapes what is saved.
    const bool counts = !frame.reason || frame.quality;
    if (counts && file != files_.end()) file->second.used = true;
  }
}

FileStamps::Changes FileStamps::changes() const {
  Changes found;
  for (const auto& [path, file] : files_) {
    const FileStamp now = FileStamp::of(path);
    if (now == file.stamp) continue;
    if (now.is_there()) {
      (file.ticked ? found.changed : found.unticked).emplace_back(path);
    } else if (file.used) {
      found.gone.emplace_back(path);
    }
  }
  return found;
}

FileStamps::Changes DatedFindings::changes() const {
  FileStamps::Changes found = files.changes();
  if (findings.reference && std::ranges::count(found.unticked, findings.reference->path) > 0)
    found.changed.push_back(findings.reference->path);
  return found;
}

Findings DatedFindings::current() const {
  const FileStamps::Changes found = changes();
  if (!found.changed.empty()) return {};
  Findings kept = findings;
  std::erase_if(kept.frames,
                [&](const auto& frame) { return std::ranges::count(found.unticked, frame.first.path) > 0; });
  return kept;
}

}  // namespace cairn::ui
