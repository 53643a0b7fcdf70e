#include "ui/models/group_summary.hpp"

#include "ui/base/names.hpp"

namespace cairn::ui {
namespace {

QString describe_set(const CalibrationSet& set) {
  QStringList masters;
  for (const Role role : kCalibrationRoles) {
    const Paths& files = set.files.*about(role).list;
    if (files.empty()) continue;
    masters << FrameList::tr("  %1: %2 from %3%4")
                   .arg(label_of(role), count_files(std::ssize(files)), display_text(files.front().string()),
                        role == Role::dark && set.scaled_to ? FrameList::tr(", scaled") : QString());
  }
  return FrameList::tr("%1 from %2:\n%3")
      .arg(count_files(std::ssize(set.lights)), display_name(set.lights.front()->path),
           masters.isEmpty() ? FrameList::tr("  no calibration") : masters.join('\n'));
}

}  // namespace

GroupSummary summarise(const std::string& name, std::span<const Row> rows,
                       std::span<const CalibrationSet> sets) {
  std::vector<const Row*> used;
  std::optional<double> seconds = 0;
  for (const Row& row : rows) {
    if (!row.is_light() || !row.used() || !row.header) continue;
    used.push_back(&row);
    seconds =
        seconds && row.header->exposure ? std::optional(*seconds + *row.header->exposure) : std::nullopt;
  }
  GroupSummary summary{display_text(name), count_frames(std::ssize(used)), {}, {}, {}, {}};
  if (used.empty()) return summary;
  const Row& middle = *used[used.size() / 2];
  summary.picture = middle.id;
  if (seconds >= 1) summary.size += " · " + display_text(describe_exposure(*seconds));

  // Only a telescope's own frames are expected to be calibrated.
  const FileHeader& header = *middle.header;
  const bool from_telescope = !header.capture.telescope.empty() || !header.capture.target.empty();
  const bool expected = (from_telescope && !header.is_stack) || !files_in(sets).empty();
  std::size_t lights = 0;
  QStringList details;
  for (const CalibrationSet& set : sets) {
    lights += set.lights.size();
    if (!set.lights.empty() && expected) details << describe_set(set);
  }
  QStringList had;
  QStringList lacked;
  for (const Role role : kCalibrationRoles) {
    const std::size_t lacking = count_lacking(sets, role);
    const QString label = label_of(role).toLower();
    if (lacking < lights) had << label;
    if (!expected || (role != Role::dark && role != Role::flat) || (lacking == 0 && lights > 0)) continue;
    lacked << (lacking == lights ? FrameList::tr("no %1").arg(label)
                                 : FrameList::tr("no %1 for %2").arg(label).arg(lacking));
  }
  summary.calibration = capitalised(had.join(", "));
  summary.missing = capitalised(lacked.join(", "));
  summary.details = details.join('\n');
  return summary;
}

}  // namespace cairn::ui
