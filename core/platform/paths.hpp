#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Use these in place of std::filesystem's own. With GCC on Windows those lose the start of \\server\share,
// follow no links and list no long paths.
namespace cairn::platform {

/// The path with forward slashes: its own bytes on Linux, which are not copied, and UTF-8 on Windows.
/// There it is a temporary, so keep no view of it.
template <class Path>
decltype(auto) spelling(const Path& path) {
  if constexpr (Path::preferred_separator == '/') {
    return path.native();
  } else {
    std::string text = path.string();
    std::ranges::replace(text, '\\', '/');
    return text;
  }
}

inline std::vector<std::string> spellings_of(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::string> texts(paths.size());
  std::ranges::transform(paths, texts.begin(),
                         [](const std::filesystem::path& path) { return spelling(path); });
  return texts;
}

/// For a name from a file. On Windows, bytes that are not UTF-8 become U+FFFD, so the file is merely missing.
std::filesystem::path path_spelt(std::string_view text);

/// From the root, or as it is if the working folder has gone.
std::filesystem::path absolute_path(const std::filesystem::path& path);

/// Without "." and "..", by its spelling alone.
std::filesystem::path normal_path(const std::filesystem::path& path);

inline std::filesystem::path tidy_path(const std::filesystem::path& path) {
  return normal_path(absolute_path(path));
}

/// Absolute, with links followed as far as the path exists.
std::filesystem::path real_path(const std::filesystem::path& path);

/// The way from one absolute folder to another; `path` itself if they are on different drives.
std::filesystem::path relative_path(const std::filesystem::path& path, const std::filesystem::path& from);

/// Where `path` leads from the folder.
std::filesystem::path path_from(const std::filesystem::path& folder, const std::filesystem::path& path);

/// The file that a "file:" address names, from its decoded parts.
std::filesystem::path path_of_address(std::string_view host, std::string_view path);

struct FolderEntry {
  std::filesystem::path path;
  /// Or a link to one.
  bool is_folder = false;
};

/// In no order, and without what the system hides or whose name starts with a dot. `error` is set if that may
/// not be all.
std::vector<FolderEntry> list_folder(const std::filesystem::path& folder, std::error_code& error);

}  // namespace cairn::platform
