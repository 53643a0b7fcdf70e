#include "core/catalog/filters.hpp"

#include <algorithm>
#include <array>

#include "core/io/text.hpp"

namespace cairn {
namespace {

struct FilterSpellings {
  std::string_view usual;
  std::string_view others;
};

constexpr std::array<FilterSpellings, 9> kFilters{{{"L", "l lum luminance"},
                                                   {"R", "r red rc"},
                                                   {"G", "g green"},
                                                   {"B", "b blue"},
                                                   {"V", "v"},
                                                   {"Ha", "h ha halpha hydrogenalpha h\xCE\xB1"},
                                                   {"OIII", "o o3 oiii oxygen"},
                                                   {"SII", "s s2 sii sulfur sulphur"},
                                                   {"", "none nofilter unknown na"}}};
/// Makers and systems, which say nothing of the colour.
constexpr std::string_view kFilterMakers =
    "astrodon astronomik baader chroma antlia optolong zwo johnson bessell bessel cousins filter";

bool is_among(std::string_view words, std::string_view word) {
  return std::ranges::count(io::split(words, ' '), word) > 0;
}

const FilterSpellings* spelt_as(std::string_view word) {
  const auto* found =
      std::ranges::find_if(kFilters, [&](const auto& one) { return is_among(one.others, word); });
  return found == kFilters.end() ? nullptr : found;
}

std::vector<std::string> parts_of(std::string text) {
  std::ranges::replace_if(
      text,
      [](char letter) {
        return io::contains("_-()", {&letter, 1});
      },
      ' ');
  const std::vector<std::string_view> parts = io::split(text, ' ');
  return {parts.begin(), parts.end()};
}

}  // namespace

std::string bare(std::string_view text) {
  std::string kept = io::lower_case(text);
  std::erase_if(kept, [](char letter) {
    return (letter & 0x80) == 0 && (letter < '0' || letter > '9') && (letter < 'a' || letter > 'z');
  });
  return kept;
}

std::string usual_filter_name(std::string_view spelt) {
  if (spelt.empty()) return {};
  std::string colour;
  for (const std::string& part : parts_of(io::lower_case(spelt))) {
    const bool is_width =
        !part.empty() && (part.ends_with("nm") || (part != "2" && part != "3" && io::parse_number(part)));
    if (!is_width && !is_among(kFilterMakers, part)) colour += bare(part);
  }
  // Sloan's r' and g' are other filters than R and G.
  const FilterSpellings* known = io::contains(spelt, "'") ? nullptr : spelt_as(colour);
  return std::string(known != nullptr ? known->usual : spelt);
}

bool same_filter(std::string_view one, std::string_view other) {
  return one == other || bare(usual_filter_name(one)) == bare(usual_filter_name(other));
}

std::string filter_in_name(const std::filesystem::path& path) {
  for (const bool own : {true, false}) {
    const std::vector<std::string> parts =
        parts_of((own ? path.stem() : path.parent_path().filename()).string());
    for (const std::string& part : parts) {
      // A small letter, or one that is a file's whole name, is as likely to count frames.
      const bool doubtful = part.size() == 1 && (part != io::upper_case(part) || (own && parts.size() == 1));
      const FilterSpellings* known = doubtful ? nullptr : spelt_as(io::lower_case(part));
      if (known != nullptr && part != "s2" && part != "rc") return std::string(known->usual);
    }
  }
  return {};
}

}  // namespace cairn
