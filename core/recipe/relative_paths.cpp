#include "core/recipe/relative_paths.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

fs::path with_links_followed(const fs::path& absolute) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : real;
}

fs::path made_absolute(const fs::path& path) {
  std::error_code error;
  fs::path absolute = fs::absolute(path, error);
  return error ? path : absolute;
}

}  // namespace

RecipePaths::RecipePaths(const fs::path& file)
    : spelt_(made_absolute(file).lexically_normal().parent_path()),
      real_(with_links_followed(made_absolute(file)).parent_path()) {}

fs::path RecipePaths::relative(const fs::path& path) {
  const fs::path absolute = made_absolute(path);
  const auto [known, added] = folders_.try_emplace(absolute.parent_path());
  if (added) known->second = relative_folder(known->first);
  return (known->second / absolute.filename()).lexically_normal();
}

/// A link beside the recipe moves with it, so the way through links is kept where it leads to the same place.
fs::path RecipePaths::relative_folder(const fs::path& folder) const {
  const fs::path real = with_links_followed(folder);
  const fs::path spelt = folder.lexically_normal().lexically_relative(spelt_);
  return with_links_followed(absolute(spelt)) == real ? spelt : real.lexically_relative(real_);
}

fs::path RecipePaths::absolute(const fs::path& stored) const {
  return (real_ / stored).lexically_normal();
}

}  // namespace cairn
