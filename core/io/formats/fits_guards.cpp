#include "core/io/formats/fits_guards.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::size_t kMostCards = 1 << 20;

/// To cfitsio, a tab or a line break is part of a value.
std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string without_hierarch(std::string card) {
  constexpr std::string_view kPrefix = "HIERARCH ";
  if (card.starts_with(kPrefix)) card.replace(0, kPrefix.size(), kPrefix.size(), ' ');
  return card;
}

/// cfitsio copies a column's or a codec's value into room for the longest that the standard allows.
bool has_overlong_value(std::string_view card) {
  constexpr std::size_t kLongestText = 68;
  const std::size_t equals = card.find('=');
  if (equals == std::string_view::npos || card.find_first_of("TZ") != card.find_first_not_of(' '))
    return false;
  const std::string_view value = without_spaces(card.substr(equals + 1));
  if (!value.starts_with('\''))
    return std::min(value.find_first_of(value.starts_with('(') ? ")" : " /"), value.size()) >= kLongestText;
  std::size_t end = 1;
  // A doubled quote stands for one.
  while (end < value.size() && (value[end] != '\'' || value.substr(end).starts_with("''")))
    end += value[end] == '\'' ? 2 : 1;
  return end - 1 > kLongestText;
}

}  // namespace

std::optional<FitsCards> extension_at(const SourceFile& file, std::int64_t offset) {
  if (upper_case(file.read_some(offset, 8)) != "XTENSION") return std::nullopt;
  for (FitsCards cards;; offset += kFitsBlockSize) {
    const std::string block = file.read_some(offset, kFitsBlockSize);
    if (block.size() < kFitsBlockSize) return std::nullopt;
    for (std::size_t at = 0; at < block.size(); at += kFitsCardSize) {
      const std::string_view card = std::string_view(block).substr(at, kFitsCardSize);
      if (card.starts_with("END") && FitsCards::key_of(card) == "END") return cards;
      // No real header is this long, and one that lost its end takes in all the data.
      if (cards.all().size() == kMostCards) return std::nullopt;
      cards.add(without_hierarch(upper_case(card)));
    }
  }
}

bool is_safe_to_parse(const FitsCards& header) {
  if (!contains(header.all().front(), "TABLE")) return true;
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 7> kLargest{{{"BITPIX  = ", 8},
                                                                               {"NAXIS   = ", 2},
                                                                               {"NAXIS1  = ", INT32_MAX},
                                                                               {"NAXIS2  = ", INT32_MAX},
                                                                               {"PCOUNT  = ", INT64_MAX / 4},
                                                                               {"GCOUNT  = ", 1},
                                                                               {"TFIELDS = ", 999}}};
  if (header.all().size() <= kLargest.size() || std::ranges::any_of(header.all(), has_overlong_value))
    return false;
  return std::ranges::equal(std::span(header.all()).subspan(1, kLargest.size()), kLargest,
                            [](std::string_view card, const auto& rule) {
                              const std::string_view field = card.substr(0, card.find('/'));
                              if (!field.starts_with(rule.first) || escape(field, Alphabet::ascii) != field)
                                return false;
                              const auto value = parse_integer(field.substr(rule.first.size()));
                              return value && *value >= 0 && *value <= rule.second;
                            });
}

void check_tiling(const FitsCards& cards, const SourceFile& file) {
  // cfitsio counts a tile's bytes in an int.
  constexpr double kLargestTile = INT32_MAX / 8;
  // Its message about a longer value that is no int overruns a buffer.
  constexpr std::size_t kLongestNumber = 28;
  constexpr std::array<std::string_view, 6> kNumberKeys{"ZBITPIX", "ZDITHER0", "ZBLANK",
                                                        "BLANK",   "ZVAL1",    "ZVAL2"};
  const auto mentioned = [&](std::string_view word) {
    return std::ranges::any_of(cards.all(), [&](const auto& card) {
      return trimmed(card).starts_with('Z') && contains(card, word);
    });
  };
  if (!mentioned("ZIMAGE")) return;
  const bool rice = mentioned("'RICE_");
  double tile_pixels = 1;
  for (const std::string& card : cards.all()) {
    const std::string_view line = without_spaces(card);
    const std::string_view key = line.substr(0, line.find_first_of("= "));
    const std::string_view field = line.substr(line.find('=') + 1);
    const std::string_view number = without_spaces(field.substr(0, field.find('/')));
    const auto refuse = [&] { file.fail_damaged("its " + std::string(key) + " makes no sense"); };
    const bool size = key.starts_with("ZNAXIS") || key.starts_with("ZTILE");
    if ((size || std::ranges::count(kNumberKeys, key) > 0) &&
        (number.size() > kLongestNumber || number.starts_with('\'') || number.starts_with('(')))
      refuse();
    // The block size and the bytes of a pixel, in either order.
    const bool rice_setting = rice && (key == "ZVAL1" || key == "ZVAL2") &&
                              cards.text("ZNAME" + std::string(key.substr(4))) != "NOISEBIT";
    if (!rice_setting && !size) continue;
    const std::int64_t value = parse_integer(number).value_or(0);
    if (value < 1 || value > (rice_setting ? 64 : INT32_MAX) ||
        (rice_setting && !std::has_single_bit<std::uint64_t>(value)))
      refuse();
    if (key.starts_with("ZTILE")) tile_pixels *= static_cast<double>(value);
  }
  if (tile_pixels > kLargestTile)
    file.fail_unsupported("FITS files with tiles of over 268 megapixels", "Unpack it first, with astropy.");
}

}  // namespace cairn::io
