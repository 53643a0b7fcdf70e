#pragma once

#include <filesystem>
#include <map>

namespace cairn {

/// Turns paths into those that a recipe stores, which start from the folder of the file that holds it, and
/// back.
class RecipePaths {
 public:
  explicit RecipePaths(const std::filesystem::path& file);

  std::filesystem::path relative(const std::filesystem::path& path);
  std::filesystem::path absolute(const std::filesystem::path& stored) const;

 private:
  std::filesystem::path relative_folder(const std::filesystem::path& folder) const;

  /// As the file's path spells it, and with links followed.
  std::filesystem::path spelt_;
  std::filesystem::path real_;
  std::map<std::filesystem::path, std::filesystem::path> folders_;
};

}  // namespace cairn
