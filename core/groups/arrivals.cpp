#include "core/groups/arrivals.hpp"

#include "core/io/reader.hpp"
#include "core/platform/files.hpp"

namespace cairn {
namespace {

bool reads_to_its_end(const std::filesystem::path& path, const std::stop_token& stop) {
  try {
    const auto reader = open_image(path);
    reader->read(
        reader->info().axes.frames() - 1, [](const std::string& /*told_when_stacked*/) {}, stop);
    return true;
  } catch (const FileError&) {
    return false;
  }
}

}  // namespace

Arrivals::Arrivals(Paths folders, Search search, Paths ignored)
    : folders_(std::move(folders)), search_(search), ignored_(std::move(ignored)) {}

Paths Arrivals::images_in(const std::filesystem::path& folder, Search search,
                          const std::stop_token& stop) const {
  try {
    Paths files = gather({folder}, search, stop).files;
    std::erase_if(files, [this](const std::filesystem::path& path) {
      std::error_code absent;
      const auto is_it = [&](const auto& other) { return std::filesystem::equivalent(path, other, absent); };
      return !taken_.contains(path) && std::ranges::any_of(ignored_, is_it);
    });
    return files;
  } catch (const FileError&) {
    // It is still empty.
    return {};
  }
}

Paths Arrivals::present(const std::stop_token& stop) {
  Paths all;
  for (const std::filesystem::path& folder : folders_) {
    Paths files = images_in(folder, searched_.contains(folder) ? Search::all_subfolders : search_, stop);
    if (files.empty()) files = images_in(folder, Search::all_subfolders, stop);
    const auto is_its_own = [&](const std::filesystem::path& file) {
      return file == folder / file.filename();
    };
    if (!files.empty() && std::ranges::none_of(files, is_its_own)) searched_.insert(folder);
    std::ranges::move(files, std::back_inserter(all));
  }
  return all;
}

Paths Arrivals::take(const std::stop_token& stop) {
  Paths whole;
  std::map<std::filesystem::path, Seen> still_waiting;
  for (const std::filesystem::path& path : present(stop)) {
    if (taken_.contains(path)) continue;
    Seen now{FileStamp::of(path)};
    const auto before = waiting_.find(path);
    if (before != waiting_.end() && before->second.stamp == now.stamp && !platform::is_being_written(path)) {
      now.unreadable = before->second.unreadable || !reads_to_its_end(path, stop);
      if (!now.unreadable && FileStamp::of(path) == now.stamp) {
        whole.push_back(path);
        continue;
      }
    }
    still_waiting[path] = now;
  }
  taken_.insert(whole.begin(), whole.end());
  waiting_ = std::move(still_waiting);
  return whole;
}

Paths Arrivals::waiting() const {
  Paths paths;
  for (const auto& [path, seen] : waiting_) paths.emplace_back(path);
  return paths;
}

}  // namespace cairn
