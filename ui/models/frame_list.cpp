#include "ui/models/frame_list.hpp"

#include <algorithm>

#include "core/io/inputs.hpp"
#include "core/platform/paths.hpp"

namespace cairn::ui {

QString Row::name() const {
  QString file = display_name(id.path);
  if (axes.frames() == 1) return file;
  if (axes.slices == 1 || axes.times == 1) return file + " · " + QString::number(id.page + 1);
  return file + FrameList::tr(" · z %1, t %2").arg(id.page % axes.slices + 1).arg(id.page / axes.slices + 1);
}

bool listed_before(const std::filesystem::path& left, const std::filesystem::path& right) {
  // Walking the paths' parts would stall the window on a drop of thousands.
  const std::string& first = platform::spelling(left);
  const std::string& second = platform::spelling(right);
  const auto shared = std::ranges::mismatch(first, second).in1 - first.begin();
  const std::size_t start = std::string_view(first).substr(0, shared).rfind('/') + 1;
  const auto part = [start](std::string_view path) {
    return path.substr(start, path.find('/', start) - start);
  };
  if (part(first) == part(second)) return first.size() < second.size();
  if (natural_less(part(first), part(second))) return true;
  if (natural_less(part(second), part(first))) return false;
  // "a.tif" and "A.tif" are different files.
  return part(first) < part(second);
}

int FrameList::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(frames_.size());
}

QVariant FrameList::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Row& frame = at(index.row());
  switch (role) {
    case Qt::DisplayRole: return frame.name();
    case kShortNameRole: {
      const int shared = variety_of(frame).shared_letters;
      return shared < 2 ? frame.name() : "…" + frame.name().mid(shared);
    }
    case Qt::DecorationRole: return frame.thumbnail.value_or(QImage());
    case Qt::CheckStateRole: return static_cast<int>(frame.used() ? Qt::Checked : Qt::Unchecked);
    case Qt::ToolTipRole: {
      QStringList lines{display_text(frame.id.path.string()), detail(frame)};
      if (frame.figures.reference) lines << tr("The other frames are aligned to this one.");
      if (frame.figures.rejected) {
        lines << tr("%1 of its samples were rejected.").arg(describe_share(*frame.figures.rejected));
      }
      return plain_tooltip(lines.join('\n'));
    }
    case kRemarkRole:
      if (frame.figures.reference) return tr("reference");
      return frame.figures.rejected ? describe_share(*frame.figures.rejected) : QString();
    case Qt::AccessibleDescriptionRole:
    case kDetailRole: return detail(frame);
    case kSetAsideRole: return !frame.problem.isEmpty();
    default: return {};
  }
}

QString FrameList::detail(const Row& frame) const {
  if (!frame.problem.isEmpty()) return capitalised(frame.problem);
  if (!frame.shape) return tr("Reading…");
  QString facts = frame.header ? variety_of(frame).describe(*frame.header) : QString();
  if (!facts.isEmpty()) return facts;
  return tr("%1 × %2 · %3")
      .arg(frame.shape->width)
      .arg(frame.shape->height)
      .arg(display_text(describe_kind(*frame.shape)));
}

Variety FrameList::variety_of(const Row& frame) const {
  return frame.sorted && variety_.contains(frame.group()) ? variety_.at(frame.group()) : Variety();
}

Qt::ItemFlags FrameList::flags(const QModelIndex& index) const {
  return QAbstractListModel::flags(index) | (index.isValid() ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

bool FrameList::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (!index.isValid() || role != Qt::CheckStateRole) return false;
  set_ticked({index.row()}, value.toInt() == Qt::Checked);
  return true;
}

int FrameList::first_row_from(const FrameKey& id) const {
  const auto before = [&](const Row& frame) {
    return platform::spelling(frame.id.path) == platform::spelling(id.path)
               ? frame.id.page < id.page
               : listed_before(frame.id.path, id.path);
  };
  return static_cast<int>(std::partition_point(frames_.begin(), frames_.end(), before) - frames_.begin());
}

std::pair<int, int> FrameList::rows_of_file(const std::filesystem::path& path) const {
  return {first_row_from({path, 0}), first_row_from({path, std::numeric_limits<std::int64_t>::max()})};
}

int FrameList::row_of(const FrameKey& id) const {
  const int row = first_row_from(id);
  return row < rowCount() && at(row).id == id ? row : -1;
}

bool FrameList::has_file(const std::filesystem::path& path) const {
  return lists(path) || elsewhere_.contains(platform::spelling(path));
}

bool FrameList::lists(const std::filesystem::path& path) const {
  const int row = first_row_from({path, 0});
  return row < rowCount() && at(row).id.path == path;
}

int FrameList::used_count() const {
  return static_cast<int>(
      std::ranges::count_if(frames_, [](const Row& frame) { return frame.is_light() && frame.used(); }));
}

int FrameList::count(Role group) const {
  return static_cast<int>(std::ranges::count(frames_, group, &Row::group));
}

bool FrameList::has_ticked_light() const {
  return std::ranges::any_of(frames_, [](const Row& frame) { return frame.is_light() && frame.ticked; });
}

bool FrameList::all_placed() const {
  return std::ranges::all_of(frames_, [](const Row& frame) { return frame.placed.has_value(); });
}

bool FrameList::has_two_axes() const {
  return std::any_of(frames_.begin(), frames_.end(), [](const Row& frame) {
    return frame.is_light() && frame.axes.slices > 1 && frame.axes.times > 1;
  });
}

int FrameList::add_files(const Paths& files, std::optional<Role> group, const FileStamps& now) {
  Paths fresh;
  std::ranges::copy_if(files, std::back_inserter(fresh), [&](const std::filesystem::path& file) {
    if (!lists(file)) return !elsewhere_.contains(platform::spelling(file));
    const SharedHeader& before = at(first_row_from({file, 0})).header;
    return before && now.contains(platform::spelling(file)) &&
           now.at(platform::spelling(file)) != before->stamp;
  });
  if (!std::is_sorted(fresh.begin(), fresh.end(), listed_before)) {
    std::sort(fresh.begin(), fresh.end(), listed_before);
  }
  fresh.erase(std::unique(fresh.begin(), fresh.end()), fresh.end());
  if (fresh.empty()) return 0;
  emit about_to_edit(tr("adding frames"));
  shared_rows_.reset();
  std::map<std::filesystem::path, std::optional<Role>> placed_before;
  for (const std::filesystem::path& file : fresh) {
    if (!lists(file)) continue;
    const auto [first, end] = rows_of_file(file);
    if (!group && at(first).shape) placed_before[file] = at(first).placed;
    erase_rows(first, end);
  }
  // Neighbours go in together, so that views hear of a big drop once.
  for (auto next = fresh.begin(); next != fresh.end();) {
    const int row = first_row_from({*next, 0});
    std::vector<Row> run;
    while (next != fresh.end() && (row == rowCount() || listed_before(*next, at(row).id.path))) {
      const std::optional<Role> placed = placed_before.contains(*next) ? placed_before[*next] : group;
      run.push_back({.id = {std::move(*next++), 0}, .placed = placed});
    }
    beginInsertRows({}, row, row + static_cast<int>(run.size()) - 1);
    frames_.insert(frames_.begin() + row, std::make_move_iterator(run.begin()),
                   std::make_move_iterator(run.end()));
    endInsertRows();
  }
  return static_cast<int>(fresh.size());
}

Paths FrameList::pass_over(const Paths& files) {
  Paths taken;
  for (const std::filesystem::path& file : files) {
    const auto [first, end] = rows_of_file(file);
    if (first == end || at(first).sorted) continue;
    shared_rows_.reset();
    erase_rows(first, end);
    taken.push_back(file);
  }
  return taken;
}

void FrameList::set_header(const SharedHeader& header) {
  const int row = row_of({header->path, 0});
  // Only ticking gives a bad file another try, since that also stacks again.
  if (row < 0 || at(row).shape || !at(row).problem.isEmpty()) return;
  Row& first = frames_[row];
  shared_rows_.reset();
  first.problem = display_text(header->problem);
  first.header = header;
  if (!first.placed) first.placed = header->role;
  if (!header->shapes.empty()) {
    first.axes = header->axes;
    first.shape = header->shapes.front();
  }
  std::vector<Row> others;
  for (std::int64_t page = 1; page < first.axes.frames(); ++page) {
    Row& other = others.emplace_back(first);
    other.id.page = page;
    other.thumbnail.reset();
    other.shape = page < std::ssize(header->shapes) ? std::optional(header->shapes[page]) : std::nullopt;
  }
  emit dataChanged(index(row), index(row));
  if (others.empty()) return;
  beginInsertRows({}, row + 1, row + static_cast<int>(others.size()));
  frames_.insert(frames_.begin() + row + 1, others.begin(), others.end());
  endInsertRows();
}

void FrameList::set_thumbnail(const FrameKey& id, const QImage& thumbnail) {
  const int row = row_of(id);
  if (row < 0) return;
  frames_[row].thumbnail = thumbnail;
  emit dataChanged(index(row), index(row), {Qt::DecorationRole});
}

void FrameList::announce_all() {
  if (!frames_.empty()) emit dataChanged(index(0), index(rowCount() - 1));
}

std::vector<int> FrameList::with_whole_calibration_files(std::vector<int> rows) const {
  std::sort(rows.begin(), rows.end());
  std::vector<int> whole;
  for (const int picked : rows) {
    if (!whole.empty() && picked <= whole.back()) continue;
    const Row& frame = at(picked);
    auto [row, end] = frame.is_light() ? std::pair(picked, picked + 1) : rows_of_file(frame.id.path);
    while (row < end) whole.push_back(row++);
  }
  return whole;
}

void FrameList::move_to(const std::vector<int>& rows, Role group) {
  if (std::ranges::all_of(rows, [&](int row) { return at(row).group() == group; })) return;
  emit about_to_edit(tr("moving frames"));
  shared_rows_.reset();
  for (const int picked : rows) {
    if (at(picked).group() == group) continue;
    for (auto [row, end] = rows_of_file(at(picked).id.path); row < end; ++row) {
      Row& frame = frames_[row];
      frame.placed = group;
      frame.sorted = true;
      frame.figures = {};
      // What was wrong with it as a light says nothing about it as a dark.
      if (std::exchange(frame.unticked_by_cairn, false)) frame.ticked = true;
      if (frame.shape) frame.problem.clear();
    }
    for (const int row : with_whole_calibration_files({picked})) frames_[row].ticked = at(picked).ticked;
  }
  announce_all();
  emit selection_edited();
}

void FrameList::set_ticked(std::vector<int> rows, bool ticked) {
  ticked ? set_ticks(std::move(rows), {}) : set_ticks({}, std::move(rows));
}

void FrameList::set_ticks(std::vector<int> ticked, std::vector<int> unticked) {
  ticked = with_whole_calibration_files(std::move(ticked));
  unticked = with_whole_calibration_files(std::move(unticked));
  std::erase_if(ticked, [&](int row) { return at(row).used(); });
  std::erase_if(unticked, [&](int row) { return !at(row).ticked; });
  if (ticked.empty() && unticked.empty()) return;
  emit about_to_edit(unticked.empty() ? tr("ticking") : tr("unticking"));
  for (const int row : unticked) frames_[row].ticked = false;
  for (const int row : ticked) {
    Row& frame = frames_[row];
    frame.ticked = true;
    if (frame.problem.isEmpty()) continue;
    shared_rows_.reset();
    frame.vouched_for |= std::exchange(frame.unticked_by_cairn, false);
    frame.problem.clear();
    frame.thumbnail.reset();
    if (frame.axes.frames() == 1) frame.shape.reset();
  }
  for (const std::vector<int>* rows : {&ticked, &unticked}) {
    if (!rows->empty()) emit dataChanged(index(rows->front()), index(rows->back()));
  }
  emit selection_edited();
}

void FrameList::erase_rows(int first, int end) {
  beginRemoveRows({}, first, end - 1);
  frames_.erase(frames_.begin() + first, frames_.begin() + end);
  endRemoveRows();
}

void FrameList::remove(std::vector<int> rows) {
  if (rows.empty()) return;
  emit about_to_edit(tr("removing frames"));
  shared_rows_.reset();
  rows = with_whole_calibration_files(std::move(rows));
  while (!rows.empty()) {
    const int last = rows.back();
    int first = last;
    for (; !rows.empty() && rows.back() >= first - 1; rows.pop_back()) first = rows.back();
    erase_rows(first, last + 1);
  }
  emit selection_edited();
}

}  // namespace cairn::ui
