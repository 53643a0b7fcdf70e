#pragma once

#include <filesystem>

#include "core/engine/job.hpp"

/// Counts a failure, and goes on.
#define CHECK(...) released::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_THROWS(Failure, ...) CHECK(released::throws<Failure>([&] { __VA_ARGS__; }))

namespace released {

void check(bool holds, const char* claim, const char* file, int line);

template <class Failure, class Work>
bool throws(const Work& work) {
  try {
    work();
  } catch (const Failure&) {
    return true;
  }
  return false;
}

/// Whether `names` gives each of these enumerators its name.
template <class Enum, class Names>
bool names_are(const Names& names, std::initializer_list<std::pair<Enum, std::string_view>> wanted) {
  for (const auto& [value, name] : wanted) {
    if (names.at(static_cast<std::size_t>(value)) != name) return false;
  }
  return true;
}

/// 8 × 6 pixels of one 16-bit level.
cairn::Image flat_image(std::uint16_t level);
/// Saves such an image for each level, as <name>0.tif, <name>1.tif, …, and gives their mean's recipe.
cairn::Recipe flat_batch(const std::string& name, std::initializer_list<std::uint16_t> levels);
cairn::Image loaded(const std::filesystem::path& file, std::int64_t frame = 0);

// These run in an empty folder.
void check_devices();
void check_files();
void check_images();
void check_jobs();
void check_recipes();
void check_scenes();
void check_settings();

}  // namespace released
