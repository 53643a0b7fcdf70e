#include "core/io/inputs.hpp"

#include <algorithm>
#include <string>

#include "core/image/error.hpp"
#include "core/io/recognise.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

unsigned char folded(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
}

/// Removes the digits that start the text, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

std::strong_ordering natural_order(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    if (is_digit(left[0]) && is_digit(right[0])) {
      const std::string_view a = take_number(left);
      const std::string_view b = take_number(right);
      if (a != b) return a.size() == b.size() ? a <=> b : a.size() <=> b.size();
    } else {
      if (folded(left[0]) != folded(right[0])) return folded(left[0]) <=> folded(right[0]);
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
  }
  return left.size() <=> right.size();
}

std::vector<fs::path> images_in(const fs::path& folder) {
  std::vector<fs::path> images;
  std::error_code error;
  for (platform::FolderEntry& entry : platform::list_folder(folder, error)) {
    // A broken link stays in the list, so that the frame it stood for is reported.
    if (!entry.is_folder && has_image_extension(entry.path)) images.push_back(std::move(entry.path));
  }
  if (error) throw FileError(folder, "the folder cannot be read (" + error.message() + ")");
  if (images.empty()) throw FileError(folder, "the folder holds no images", "Subfolders are not searched.");
  std::ranges::sort(images, in_natural_order);
  return images;
}

}  // namespace

bool natural_less(std::string_view left, std::string_view right) {
  const std::strong_ordering order = natural_order(left, right);
  return std::is_eq(order) ? left < right : std::is_lt(order);
}

bool in_natural_order(const fs::path& left, const fs::path& right) {
  return natural_less(platform::spelling(left), platform::spelling(right));
}

bool has_image_extension(const fs::path& path) {
  return io::has_known_extension(path);
}

std::vector<fs::path> expand_inputs(std::span<const fs::path> inputs) {
  std::vector<fs::path> files;
  for (const fs::path& input : inputs) {
    std::error_code ignored;
    if (fs::is_directory(input, ignored)) {
      std::ranges::move(images_in(input), std::back_inserter(files));
    } else {
      files.push_back(input);
    }
  }
  return files;
}

}  // namespace cairn
