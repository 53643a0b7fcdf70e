#include "core/catalog/role.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include <string_view>
#include "core/catalog/filters.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

using WordSet = std::set<std::string, std::less<>>;

/// Longer words come before those that they start with.
constexpr std::string_view kRoleWords[] = {"master", "light", "object", "science", "dark",  "flat",
                                           "biases", "bias",  "offset", "zero",    "frame", "field"};
/// What capture programs and their users put beside a role's name.
constexpr std::string_view kSettingWords[] = {
    "iso",     "gain",   "bin",  "temp",     "exp",      "sec", "deg",    "sky",
    "red",     "green",  "blue", "lum",      "oiii",     "sii", "rgb",    "mono",
    "stacked", "filter", "dome", "twilight", "exposure", "raw", "halpha", "luminance"};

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
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char letter = text[at];
    const bool capital = letter >= 'A' && letter <= 'Z';
    if (capital || (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0) {
      word += capital ? static_cast<char>(letter - 'A' + 'a') : letter;
    } else {
      // "night 2" says when, and not of what.
      const std::size_t next = text.find_first_not_of(" _-", at);
      const bool numbered = next != std::string::npos && text[next] >= '0' && text[next] <= '9';
      if (!numbered || (word != "night" && word != "session")) add_word(word, words);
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

bool only_settings(const WordSet& words) {
  return std::ranges::all_of(words, [](const std::string& word) {
    return word.size() <= 2 ||
           std::ranges::count(kRoleWords, word) + std::ranges::count(kSettingWords, word) > 0;
  });
}

/// "Dark Shark nebula", "salt flats" and a microscope's "dark field" are subjects, so a name counts only if
/// all else in it is numbers, units and settings.
std::optional<Role> role_in_name(const std::filesystem::path& name) {
  const WordSet words = words_of(name.string());
  const bool subject = words.contains("zero") || (words.contains("field") && !words.contains("flat")) ||
                       (words.contains("dark") && words.contains("sky"));
  return !subject && only_settings(words) ? named_role(words) : std::nullopt;
}

}  // namespace

Role role_of(const std::filesystem::path& path, const Metadata& metadata) {
  const std::optional<Role> header = named_role(words_of(metadata.frame_type));
  std::optional<Role> folder;
  // As in "Flats/Ha/2024-10-03".
  constexpr int kMostFolders = 3;
  std::filesystem::path above = path.parent_path();
  for (int up = 0; up < kMostFolders && !folder && is_generic_name(above.filename()); ++up) {
    folder = role_of_folder(above);
    above = above.parent_path();
  }
  // Many capture programs have no word of their own for the darks of flats.
  if (header == Role::dark && folder == Role::flat_dark) return Role::flat_dark;
  return header.value_or(folder.value_or(role_in_name(path.stem()).value_or(Role::light)));
}

std::optional<Role> role_of_folder(const std::filesystem::path& folder) {
  return role_in_name(folder.filename());
}

bool is_generic_name(const std::filesystem::path& name) {
  const std::string text = bare(platform::spelling(name));
  const bool is_messier = text.size() > 1 && text[0] == 'm' && text[1] >= '1' && text[1] <= '9';
  return !is_messier && only_settings(words_of(name.string()));
}

}  // namespace cairn
