#include "core/platform/paths.hpp"

namespace cairn::platform {

namespace fs = std::filesystem;

fs::path path_spelt(std::string_view text) {
  return text;
}

fs::path absolute_path(const fs::path& path) {
  std::error_code error;
  fs::path whole = fs::absolute(path, error);
  return error ? path : whole;
}

fs::path normal_path(const fs::path& path) {
  return path.lexically_normal();
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(absolute_path(path), error);
  return error ? tidy_path(path) : real;
}

fs::path relative_path(const fs::path& path, const fs::path& from) {
  return path.lexically_relative(from);
}

fs::path path_from(const fs::path& folder, const fs::path& path) {
  return folder / path;
}

fs::path path_of_address(std::string_view /*host*/, std::string_view path) {
  return path;
}

std::vector<FolderEntry> list_folder(const fs::path& folder, std::error_code& error) {
  std::vector<FolderEntry> entries;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::error_code broken_link;
    if (!entry->path().filename().native().starts_with('.'))
      entries.push_back({entry->path(), entry->is_directory(broken_link)});
  }
  // That is no fault of the folder, which must not be passed over for it.
  if (error == std::errc::not_enough_memory) throw std::bad_alloc();
  return entries;
}

}  // namespace cairn::platform
