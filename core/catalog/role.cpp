#include "core/catalog/role.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include "core/io/inputs.hpp"

namespace cairn {
namespace {

using WordSet = std::set<std::string, std::less<>>;

/// Longer words come before those that they start with.
constexpr std::string_view kRoleWords[] = {"master", "light", "object", "science", "dark",  "flat",
                                           "biases", "bias",  "offset", "zero",    "frame", "field"};
/// What capture programs and their users put beside a role's name.
constexpr std::string_view kSettingWords[] = {
    "iso", "gain", "bin", "temp", "exp",  "sec",     "deg",    "sky",  "red",      "green",    "blue",
    "lum", "oiii", "sii", "rgb",  "mono", "stacked", "filter", "dome", "twilight", "exposure", "raw"};

/// "masterdarks" gives master and dark; a word with any other part stays whole.
void add_word(std::string_view word, WordSet& words) {
  WordSet parts;
  for (std::string_view rest = word; !rest.empty();) {
    const auto* part =
        std::ranges::find_if(kRoleWords, [&](std::string_view one) { return rest.starts_with(one); });
    if (part == std::end(kRoleWords)) {
      words.emplace(word);
      return;
    }
    parts.emplace(*part);
    rest.remove_prefix(part->size());
    if (rest.starts_with('s')) rest.remove_prefix(1);
  }
  words.merge(parts);
}

WordSet words_of(const std::string& text) {
  WordSet words;
  std::string word;
  for (const char letter : text + ' ') {
    const bool capital = letter >= 'A' && letter <= 'Z';
    if (capital || (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0) {
      word += capital ? static_cast<char>(letter - 'A' + 'a') : letter;
    } else {
      add_word(word, words);
      word.clear();
    }
  }
  return words;
}

std::optional<Role> named_role(const WordSet& words) {
  const auto has = [&](std::string_view word) { return words.contains(word); };
  if (has("light") || has("object") || has("science")) return Role::light;
  if (has("dark")) return has("flat") ? Role::flat_dark : Role::dark;
  if (has("flat")) return Role::flat;
  if (has("bias") || has("biases") || has("offset") || has("zero")) return Role::bias;
  return std::nullopt;
}

/// "Dark Shark nebula", "salt flats" and a microscope's "dark field" are subjects, so a name counts only if
/// all else in it is numbers, units and settings.
std::optional<Role> role_in_name(const std::filesystem::path& name) {
  const WordSet words = words_of(name.string());
  const auto expected = [](const std::string& word) {
    return word.size() <= 2 ||
           std::ranges::count(kRoleWords, word) + std::ranges::count(kSettingWords, word) > 0;
  };
  const bool subject = words.contains("zero") || (words.contains("field") && !words.contains("flat")) ||
                       (words.contains("dark") && words.contains("sky"));
  return !subject && std::ranges::all_of(words, expected) ? named_role(words) : std::nullopt;
}

}  // namespace

Role role_of(const std::filesystem::path& path, const Metadata& metadata) {
  const std::optional<Role> header = named_role(words_of(metadata.frame_type));
  const std::optional<Role> folder = role_in_name(path.parent_path().filename());
  // Many capture programs have no word of their own for the darks of flats.
  if (header == Role::dark && folder == Role::flat_dark) return Role::flat_dark;
  return header.value_or(folder.value_or(role_in_name(path.stem()).value_or(Role::light)));
}

std::vector<std::filesystem::path> images_in(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> places;
  bool has_images = false;
  std::error_code not_a_folder;
  for (const auto& entry : std::filesystem::directory_iterator(path, not_a_folder)) {
    const std::string name = entry.path().filename();
    has_images |= has_image_extension(name) && !name.starts_with('.');
    if (!entry.is_directory(not_a_folder) || entry.is_symlink(not_a_folder)) continue;
    if (!words_of(name.substr(0, name.find_first_of(" _-"))).contains("light") && !role_in_name(name))
      continue;
    const auto is_image = [](const auto& file) { return has_image_extension(file.path()); };
    const std::filesystem::directory_iterator files(entry.path(), not_a_folder);
    if (std::any_of(begin(files), end(files), is_image)) places.push_back(entry.path());
  }
  if (has_images || places.empty()) places.push_back(path);
  return expand_inputs(places);
}

}  // namespace cairn
