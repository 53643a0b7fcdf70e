#include "core/catalog/slice_names.hpp"

#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn {

std::optional<std::string> volume_named_by(const std::filesystem::path& path) {
  std::string name = io::lower_case(platform::spelling(path.stem()));
  for (std::size_t at = name.find('z'); at != std::string::npos; at = name.find('z', at + 1)) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at + 1), name.size());
    const bool ends_a_word = at > 0 && name[at - 1] >= 'a' && name[at - 1] <= 'z';
    if (end > at + 1 && !ends_a_word)
      return platform::spelling(path.parent_path()) + '/' + name.erase(at, end - at);
  }
  return std::nullopt;
}

bool name_one_volume(const Paths& files) {
  const std::optional<std::string> volume = files.size() > 1 ? volume_named_by(files.front()) : std::nullopt;
  return volume &&
         std::ranges::all_of(files, [&](const auto& file) { return volume_named_by(file) == volume; });
}

}  // namespace cairn
