// How a Document divides its lights into groups.

#include "core/groups/header_split.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"
#include "ui/session/document.hpp"

namespace cairn::ui {
namespace {

using Groups = std::vector<Document::Group>;

bool row_before(const Row& left, const Row& right) {
  return platform::spelling(left.id.path) == platform::spelling(right.id.path)
             ? left.id.page < right.id.page
             : listed_before(left.id.path, right.id.path);
}

std::vector<Row> merged_rows(const Document::Group& group, const std::vector<Row>& more) {
  std::vector<Row> rows = *group.lights;
  rows.insert(rows.end(), more.begin(), more.end());
  std::ranges::inplace_merge(rows, rows.end() - std::ssize(more), row_before);
  for (Row& row : rows) row.sorted = true;
  return rows;
}

void add_rows(Document::Group& group, const std::vector<Row>& more) {
  std::vector<Row> rows = merged_rows(group, more);
  // The whole group is looked at afresh.
  for (Row& row : rows) {
    if (std::exchange(row.unticked_by_cairn, false)) row.ticked = true;
  }
  group.lights = std::make_shared<const std::vector<Row>>(std::move(rows));
  group.state.look_wanted = true;
  group.state.opened.reset();
}

std::string name_among(const Groups& groups, const std::string& wanted,
                       const Document::Group* itself = nullptr) {
  return free_name(wanted, [&](const std::string& name) {
    return std::ranges::any_of(
        groups, [&](const auto& one) { return &one != itself && io::lower_case(one.state.name) == name; });
  });
}

}  // namespace

std::vector<Document::Group> Document::all_groups() const {
  std::vector<Row> lights;
  std::ranges::copy_if(frames_.rows(), std::back_inserter(lights),
                       [](const Row& row) { return row.is_light() && row.sorted; });
  Groups groups = others_;
  State state = state_;
  if (found_) state.stored_findings = found_;
  groups.insert(groups.begin() + place_,
                {std::move(state), std::make_shared<const std::vector<Row>>(std::move(lights))});
  return groups;
}

/// Calibration frames, and lights that are yet to be sorted.
std::vector<Row> Document::loose_rows() const {
  std::vector<Row> rows;
  std::ranges::copy_if(frames_.rows(), std::back_inserter(rows),
                       [](const Row& row) { return !row.is_light() || !row.sorted; });
  return rows;
}

Document::Group Document::new_group(const std::string& name, const Groups& others) {
  ++last_id_;
  return {{.id = last_id_, .group = last_id_, .name = name_among(others, name)},
          std::make_shared<const std::vector<Row>>()};
}

/// Groups without lights go. If the `shown` one does, the next takes its place.
void Document::install(Groups groups, int shown, std::vector<Row> loose) {
  const auto is_empty = [](const Group& group) { return group.lights->empty(); };
  shown -= static_cast<int>(std::count_if(groups.begin(), groups.begin() + shown, is_empty));
  std::erase_if(groups, is_empty);
  if (groups.empty()) groups.push_back({state_, std::make_shared<const std::vector<Row>>()});
  place_ = std::min(shown, static_cast<int>(groups.size()) - 1);
  const Group group = std::move(groups[place_]);
  groups.erase(groups.begin() + place_);
  others_ = std::move(groups);
  list_other_groups();

  const bool same_group = state_.group == group.state.group;
  // The live stack still has what it found for this group.
  const auto stored = same_group ? state_.stored_findings : group.state.stored_findings;
  state_ = group.state;
  state_.stored_findings = stored;
  // The reference may have gone to another group.
  std::optional<FrameKey>& reference = state_.settings.reference;
  const auto is_reference = [&](const Row& row) { return row.id == reference; };
  if (!state_.opened && std::ranges::none_of(*group.lights, is_reference) &&
      std::ranges::none_of(loose, is_reference))
    reference.reset();
  loose.insert(loose.end(), group.lights->begin(), group.lights->end());
  std::ranges::inplace_merge(loose, loose.end() - std::ssize(*group.lights), row_before);
  FrameList::Snapshot frames;
  for (const Row& row : loose) frames.ticked.push_back(row.ticked);
  frames.rows = std::make_shared<const std::vector<Row>>(std::move(loose));
  frames_.restore(frames);
  announce(same_group ? Frames::replaced : Frames::other_group, !same_group);
}

void Document::list_other_groups() {
  std::set<std::string> files;
  for (const Group& group : others_) {
    for (const Row& row : *group.lights) files.insert(platform::spelling(row.id.path));
  }
  frames_.set_elsewhere(std::move(files));
}

FrameGroup Document::frame_group(int place) const {
  const Headers files = headers_in(rows_of(place), Role::light, true);
  return {state_of(place).name, files, common_filter(files), state_of(place).shared_reference};
}

void Document::show_group(int place) {
  if (place != place_) install(all_groups(), place, loose_rows());
}

void Document::merge_groups(const std::set<int>& places) {
  if (places.size() < 2) return;
  begin_change(tr("merging groups"), Pace::single);
  Groups groups = all_groups();
  Group& first = groups.at(*places.begin());
  for (const int place : places) {
    if (&groups.at(place) != &first)
      add_rows(first, *std::exchange(groups[place].lights, std::make_shared<const std::vector<Row>>()));
  }
  first.state.id = state_.id;
  first.state.shared_reference.reset();
  install(std::move(groups), *places.begin(), loose_rows());
}

/// Out of the shown group, into a new one if `place` is past the end.
void Document::move_files(Groups& groups, const std::set<std::string>& files, int place) {
  std::vector<Row> moved;
  std::vector<Row> left;
  for (const Row& row : *groups[place_].lights)
    (files.contains(platform::spelling(row.id.path)) ? moved : left).push_back(row);
  if (place == std::ssize(groups)) {
    groups.push_back(new_group(state_.name, groups));
    groups.back().state.shared_reference = state_.shared_reference;
  }
  add_rows(groups.at(place), moved);
  groups[place].state.id = ++last_id_;
  State& source = groups[place_].state;
  source.opened.reset();
  source.look_wanted |= moved.size() >= left.size();
  std::optional<FrameKey>& reference = source.settings.reference;
  if (reference && files.contains(platform::spelling(reference->path))) reference.reset();
  groups[place_].lights = std::make_shared<const std::vector<Row>>(std::move(left));
}

void Document::move_to_group(const std::vector<int>& rows, int place) {
  std::set<std::string> files;
  for (const int row : rows) {
    if (frames_.at(row).is_light() && frames_.at(row).sorted)
      files.insert(platform::spelling(frames_.at(row).id.path));
  }
  if (files.empty() || place == place_) return;
  begin_change(tr("moving frames"), Pace::single);
  Groups groups = all_groups();
  if (place < 0) place = group_count();
  move_files(groups, files, place);
  const int shown = groups[place_].lights->empty() ? place : place_;
  install(std::move(groups), shown, loose_rows());
}

void Document::split_group(const std::vector<Headers>& parts) {
  if (parts.size() < 2) return;
  begin_change(tr("splitting a group"), Pace::single);
  Groups groups = all_groups();
  for (const Headers& part : std::span(parts).subspan(1)) {
    const Paths paths = paths_of(part);
    std::set<std::string> files;
    for (const auto& path : paths) files.insert(platform::spelling(path));
    move_files(groups, files, static_cast<int>(groups.size()));
  }
  install(std::move(groups), place_, loose_rows());
}

void Document::choose_master(Role role, const std::optional<Paths>& files) {
  begin_change(tr("the calibration"), Pace::single);
  state_.opened.reset();
  state_.settings.match_calibration = true;
  state_.masters.erase(role);
  if (files) state_.masters[role] = *files;
  announce(Frames::selected);
}

Headers Document::lights_to_sort() const {
  Headers lights;
  for (int place = 0; place < group_count(); ++place)
    std::ranges::move(headers_in(rows_of(place), Role::light, false), std::back_inserter(lights));
  if (!others_.empty()) std::ranges::sort(lights, listed_before, &FileHeader::path);
  return lights;
}

bool Document::take_in_the_run() {
  constexpr int kTellingLights = 6;
  if (state_.look_wanted || state_.lights_looked_at < kTellingLights) return false;
  Groups groups = all_groups();
  Group& group = groups[place_];
  std::vector<Row> calibration;
  std::vector<Row> arrivals;
  for (const Row& row : loose_rows()) (row.sorted ? calibration : arrivals).push_back(row);
  const auto fits = [](const Group& one, const Row& row) {
    return row.is_light() && row.header &&
           continues_the_run(headers_in(*one.lights, Role::light, false), row.header);
  };
  for (const Row& row : arrivals) {
    // Where it would fit another group too, only its pixels can tell.
    if (!fits(group, row) ||
        std::ranges::any_of(others_, [&](const Group& other) { return fits(other, row); }))
      return false;
  }
  group.state.has_unseen = true;
  group.lights = std::make_shared<const std::vector<Row>>(merged_rows(group, arrivals));
  group.state.opened.reset();
  group.state.id = ++last_id_;
  install(std::move(groups), place_, std::move(calibration));
  return true;
}

void Document::end_sort(const std::vector<FrameGroup>& planned) {
  Groups groups = all_groups();
  std::map<std::string, int> home;
  for (int place = 0; place < std::ssize(groups); ++place) {
    for (const Row& row : *groups[place].lights) home[platform::spelling(row.id.path)] = place;
  }
  const bool first_drop = home.empty();
  std::set<int> named;
  for (const FrameGroup& plan : planned) {
    // New files go where most of those that they belong with are, wherever the user has put those.
    std::map<int, int> votes;
    for (const SharedHeader& file : plan.frames) {
      if (const auto known = home.find(platform::spelling(file->path)); known != home.end())
        ++votes[known->second];
    }
    const auto most = std::ranges::max_element(votes, {}, [](const auto& one) { return one.second; });
    int place = most == votes.end() ? static_cast<int>(groups.size()) : most->first;
    if (first_drop && named.empty()) place = place_;
    if (place == std::ssize(groups)) groups.push_back(new_group(plan.name, groups));
    State& state = groups[place].state;
    if (first_drop) std::tie(state.settings, state.cards) = std::tie(state_.settings, state_.cards);
    if (named.insert(place).second) {
      state.name = name_among(groups, plan.name, &groups[place]);
      if (plan.shared_reference) state.shared_reference = plan.shared_reference;
    }
    for (const SharedHeader& file : plan.frames) home.emplace(platform::spelling(file->path), place);
  }

  std::vector<Row> calibration;
  std::map<int, std::vector<Row>> arrivals;
  for (Row& row : loose_rows()) {
    if (row.is_light()) {
      arrivals[home.emplace(platform::spelling(row.id.path), place_).first->second].push_back(row);
      continue;
    }
    // An older recipe's one master of each kind must not take in another night's files.
    if (!std::exchange(row.sorted, true)) groups[place_].state.settings.match_calibration = true;
    calibration.push_back(row);
  }
  int shown = place_;
  std::size_t most = !first_drop && arrivals.contains(place_) ? SIZE_MAX : 0;
  for (const auto& [place, rows] : arrivals) {
    add_rows(groups[place], rows);
    groups[place].state.id = ++last_id_;
    if (rows.size() > most) std::tie(shown, most) = std::pair(place, rows.size());
  }
  for (Group& group : groups) {
    std::optional<FrameKey>& reference = group.state.settings.reference;
    if (first_drop && reference && std::ranges::count(*group.lights, *reference, &Row::id) == 0)
      reference.reset();
  }
  install(std::move(groups), shown, std::move(calibration));
}

}  // namespace cairn::ui
