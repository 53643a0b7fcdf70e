#include "core/groups/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/catalog/filters.hpp"
#include "core/groups/header_split.hpp"
#include "core/groups/views.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

/// The nearest folder whose name says more than a role, a date or a filter.
std::filesystem::path subject_folder(const std::filesystem::path& file) {
  constexpr int kMostFolders = 4;
  std::filesystem::path own = platform::tidy_path(file).parent_path();
  std::filesystem::path folder = own;
  for (int up = 0; up < kMostFolders; ++up, folder = folder.parent_path()) {
    if (!is_generic_name(folder.filename().string())) return folder;
  }
  return own;
}

/// Those between the subject's folder and the file, such as the well "B2" of a plate.
std::string lesser_folders(const std::filesystem::path& file) {
  std::vector<std::string> names;
  for (const auto& name : platform::tidy_path(file).lexically_relative(subject_folder(file)).parent_path())
    names.push_back(name.string());
  return fmt::format("{}", fmt::join(names, " "));
}

/// From the target or the folder, with as much more as tells groups apart.
void name_groups(std::vector<FrameGroup>& groups, const std::vector<std::string>& labels) {
  using Part = std::function<std::string(std::size_t, const FileHeader&)>;
  const std::array<Part, 6> parts{
      [&](std::size_t place, const FileHeader& /*file*/) { return groups[place].filter; },
      [&](std::size_t place, const FileHeader& /*file*/) {
        return labels[place] == groups[place].filter ? "" : labels[place];
      },
      [](std::size_t /*place*/, const FileHeader& file) { return file.camera; },
      [](std::size_t /*place*/, const FileHeader& file) {
        return file.capture.binning > 1 ? fmt::format("bin {}", *file.capture.binning) : "";
      },
      [](std::size_t /*place*/, const FileHeader& file) { return lesser_folders(file.path); },
      [](std::size_t /*place*/, const FileHeader& file) { return file.path.stem().string(); }};
  for (FrameGroup& group : groups) {
    const FileHeader& file = *group.frames.front();
    group.name = target_of(file);
    if (group.name.empty())
      group.name = group.frames.size() == 1 ? file.path.stem().string()
                                            : subject_folder(file.path).filename().string();
  }
  for (const Part& part : parts) {
    std::map<std::string, std::set<std::string>> values;
    for (std::size_t i = 0; i < groups.size(); ++i)
      values[bare(groups[i].name)].insert(part(i, *groups[i].frames.front()));
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::string more = part(i, *groups[i].frames.front());
      if (values[bare(groups[i].name)].size() > 1 && !more.empty()) groups[i].name += " " + more;
    }
  }
  std::set<std::string> taken;
  for (FrameGroup& group : groups) {
    group.name = free_name(group.name, [&](const std::string& name) { return taken.contains(name); });
    taken.insert(io::lower_case(group.name));
  }
}

void share_references(std::vector<FrameGroup>& groups, Views& views) {
  const auto middle = [](const FrameGroup& group) { return group.frames[group.frames.size() / 2]; };
  // Luminance shows the most stars.
  std::vector<FrameGroup*> left;
  for (FrameGroup& group : groups) {
    if (!group.filter.empty() && middle(group)->axes.frames() == 1) left.push_back(&group);
  }
  std::ranges::stable_sort(left, std::greater(), [](const FrameGroup* group) {
    return std::pair(group->filter == "L", group->frames.size());
  });
  for (FrameGroup* leader : left) {
    if (leader->shared_reference) continue;
    const SharedHeader own = middle(*leader);
    for (FrameGroup* group : left) {
      const SharedHeader other = middle(*group);
      if (group->shared_reference || group->filter == leader->filter ||
          own->shapes.front() != other->shapes.front() || bare(target_of(*own)) != bare(target_of(*other)))
        continue;
      if (target_of(*own).empty() &&
          !views.share_stars(views.starriest(leader->frames), views.starriest(group->frames)))
        continue;
      group->shared_reference = leader->shared_reference = FrameKey{views.starriest(leader->frames)->path};
    }
  }
}

/// Each goes where the nearest readable file before it in its folder went, else the next one.
void place_unreadable(const Headers& lights, std::vector<FrameGroup>& groups) {
  std::map<const FileHeader*, std::size_t> group_of;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const SharedHeader& file : std::exchange(groups[i].frames, {})) group_of[file.get()] = i;
  }
  std::map<std::filesystem::path, std::size_t> latest;
  for (const SharedHeader& file : lights) {
    if (group_of.contains(file.get())) latest.emplace(file->path.parent_path(), group_of[file.get()]);
  }
  for (const SharedHeader& file : lights) {
    std::size_t& place = latest[file->path.parent_path()];
    if (group_of.contains(file.get())) place = group_of[file.get()];
    groups[place].frames.push_back(file);
  }
}

}  // namespace

std::vector<FrameGroup> split_into_groups(const Headers& lights, Split split, const JobContext& context) {
  if (lights.empty()) return {};
  Runtime runtime(context);
  Views views(runtime);
  Headers readable;
  std::ranges::copy_if(lights, std::back_inserter(readable),
                       [](const auto& file) { return file->problem.empty(); });
  std::vector<FrameGroup> groups;
  std::vector<std::string> labels;
  const auto add = [&](const Headers& frames, const std::string& label = {}) {
    groups.push_back({{}, frames, common_filter(frames)});
    labels.push_back(label);
  };
  const bool by_content = split == Split::automatic && !readable.empty();
  if (split == Split::file) {
    for (const SharedHeader& file : lights) add({file});
  } else if (!by_content) {
    add(lights);
  } else {
    for (const Alike& alike : split_by_headers(readable)) {
      for (const Headers& view :
           alike.is_one_target ? std::vector<Headers>{alike.files} : views.split(alike.files))
        add(view, alike.label);
    }
    share_references(groups, views);
  }
  name_groups(groups, labels);
  if (by_content) place_unreadable(lights, groups);
  return groups;
}

Grouping sort_files(Gathered gathered, Split split, const JobContext& context) {
  Headers files = read_headers(gathered.files, {context.devices.resources().threads, context.stop});
  Grouping sorted{{}, {}, std::move(gathered.passed_over)};
  std::ranges::move(pass_over_copies(files), std::back_inserter(sorted.passed_over));
  sorted.files = paths_of(files);
  for (const SharedHeader& file : files) sorted.library[file->role].push_back(file);
  const Headers lights = std::move(sorted.library[Role::light]);
  sorted.library.erase(Role::light);
  if (!lights.empty() || split != Split::automatic) {
    if (lights.empty()) sorted.library.clear();
    sorted.groups = split_into_groups(lights.empty() ? files : lights, split, context);
    return sorted;
  }
  std::set<std::string> taken;
  for (const auto& [role, of_role] : std::exchange(sorted.library, {})) {
    for (const Headers& kind : master_kinds(of_role, role)) {
      const std::string filter = role == Role::flat ? common_filter(kind) : "";
      const std::string name = free_name("master " + word_for(role) + " " + filter,
                                         [&](const std::string& one) { return taken.contains(one); });
      taken.insert(io::lower_case(name));
      sorted.groups.push_back({name, kind, filter});
    }
  }
  if (sorted.groups.empty()) sorted.groups = split_into_groups(files, Split::none, context);
  return sorted;
}

std::string common_filter(const Headers& frames) {
  std::map<std::string, std::string> filters;
  for (const SharedHeader& file : frames) {
    if (file->problem.empty()) filters.emplace(bare(file->filter), file->filter);
  }
  return filters.size() == 1 ? filters.begin()->second : "";
}

std::string free_name(std::string wanted, const std::function<bool(const std::string& lower_case)>& taken) {
  constexpr std::size_t kLongest = 120;
  std::ranges::replace_if(
      wanted,
      [](char letter) {
        return (letter >= 0 && letter < ' ') || io::contains(R"(/\:*?"<>|)", {&letter, 1});
      },
      '_');
  // Never within a character.
  for (std::size_t end = kLongest; end < wanted.size(); ++end) {
    if ((wanted[end] & 0xC0) != 0x80) wanted.resize(end);
  }
  wanted.erase(0, wanted.find_first_not_of(" .-"));
  wanted = io::trimmed(wanted).empty() ? "stack" : std::string(io::trimmed(wanted));
  std::string name = wanted;
  for (int number = 2; io::lower_case(name) == "composite" || taken(io::lower_case(name)); ++number)
    name = fmt::format("{} {}", wanted, number);
  return name;
}

std::vector<std::string> unsuited_roles(const std::string& group, std::span<const CalibrationSet> sets,
                                        const Library& library) {
  std::vector<std::string> sentences;
  const Calibration used = files_in(sets);
  for (const Role role : {Role::dark, Role::flat}) {
    if (sets.empty() || !library.contains(role) || !(used.*about(role).list).empty()) continue;
    const std::vector<Headers> kinds = master_kinds(library.at(role), role);
    if (kinds.empty()) continue;
    sentences.push_back(fmt::format(
        "No {0} suits {1}, so none was used: the {0}s, such as {2}, are of another size, camera, {3}.",
        word_for(role), group, describe_kind(kinds.front(), role),
        role == Role::dark ? "gain, offset or exposure" : "lens or filter"));
  }
  return sentences;
}

}  // namespace cairn
