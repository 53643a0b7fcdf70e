#include "core/recipe/relative_paths.hpp"

#include "core/platform/paths.hpp"

namespace cairn {

namespace fs = std::filesystem;

RecipePaths::RecipePaths(const fs::path& file)
    : spelt_(platform::tidy_path(file).parent_path()), real_(platform::real_path(file).parent_path()) {}

fs::path RecipePaths::relative(const fs::path& path) {
  const fs::path absolute = platform::absolute_path(path);
  const auto [known, added] = folders_.try_emplace(absolute.parent_path());
  if (added) known->second = relative_folder(known->first);
  return platform::normal_path(known->second / absolute.filename());
}

/// A link beside the recipe moves with it, so the way through links is kept where it leads to the same place.
fs::path RecipePaths::relative_folder(const fs::path& folder) const {
  const fs::path real = platform::real_path(folder);
  const fs::path spelt = platform::relative_path(platform::normal_path(folder), spelt_);
  return platform::real_path(absolute(spelt)) == real ? spelt : platform::relative_path(real, real_);
}

fs::path RecipePaths::absolute(const fs::path& stored) const {
  return platform::normal_path(platform::path_from(real_, stored));
}

}  // namespace cairn
