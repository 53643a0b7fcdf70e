// A program written against version 0.1. It must go on compiling and passing as it stands.
//
// Structures are filled by position and read back by name, so a field can be added only at the end.

#include <algorithm>
#include <iostream>
#include <random>

#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {
namespace {

int checks = 0;
int failures = 0;

}  // namespace

void check(bool holds, const char* claim, const char* file, int line) {
  ++checks;
  if (holds) return;
  ++failures;
  std::cerr << file << ':' << line << ": not true: " << claim << '\n';
}

Image flat_image(std::uint16_t level) {
  Image image({8, 6, 1, SampleType::u16});
  std::ranges::fill(image.samples<std::uint16_t>(), level);
  return image;
}

Recipe flat_batch(const std::string& name, std::initializer_list<std::uint16_t> levels) {
  Recipe recipe;
  for (const std::uint16_t level : levels) {
    recipe.inputs.push_back(
        {std::filesystem::absolute(name + std::to_string(recipe.inputs.size()) + ".tif")});
    save_image(recipe.inputs.back().path, flat_image(level));
  }
  return recipe;
}

Image loaded(const std::filesystem::path& file, std::int64_t frame) {
  return open_image(file)->read(frame, {}, {});
}

}  // namespace released

int main() try {
  namespace fs = std::filesystem;
  using namespace released;
  const fs::path start = fs::current_path();
  const fs::path folder = fs::temp_directory_path() / ("cairn-api-" + std::to_string(std::random_device()()));
  if (!fs::create_directory(folder)) throw std::runtime_error(folder.string() + " exists already");
  fs::current_path(folder);
  for (const auto part :
       {check_images, check_settings, check_files, check_devices, check_jobs, check_recipes, check_scenes}) {
    try {
      part();
    } catch (const std::exception& error) {
      check(false, error.what(), "an exception", 0);
    }
  }
  fs::current_path(start);
  fs::remove_all(folder);
  std::cout << checks - failures << " of " << checks << " checks hold.\n";
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
