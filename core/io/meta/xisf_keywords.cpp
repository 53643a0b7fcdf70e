#include "core/io/meta/xisf_keywords.hpp"

#include <fmt/core.h>

#include <array>

#include "core/io/text.hpp"

namespace cairn::io {
namespace {

struct PropertyCard {
  const char* property;
  const char* key;
  /// 0 for text.
  double scale;
};
constexpr std::array kPropertyCards{PropertyCard{"Instrument:ExposureTime", "EXPTIME", 1},
                                    PropertyCard{"Instrument:Camera:Name", "INSTRUME", 0},
                                    PropertyCard{"Instrument:Camera:ISOSpeed", "ISOSPEED", 1},
                                    PropertyCard{"Instrument:Camera:XBinning", "XBINNING", 1},
                                    PropertyCard{"Instrument:Filter:Name", "FILTER", 0},
                                    PropertyCard{"Instrument:Sensor:Temperature", "CCD-TEMP", 1},
                                    PropertyCard{"Instrument:Telescope:FocalLength", "FOCALLEN", 1000},
                                    PropertyCard{"Instrument:Telescope:Name", "TELESCOP", 0},
                                    PropertyCard{"Observation:Center:Dec", "DEC", 1},
                                    PropertyCard{"Observation:Center:RA", "RA", 1},
                                    PropertyCard{"Observation:Object:Name", "OBJECT", 0},
                                    PropertyCard{"Observation:Time:Start", "DATE-OBS", 0}};

bool is_commentary(std::string_view key) {
  return key == "HISTORY" || key == "COMMENT" || key.empty();
}

void add_keyword(const pugi::xml_node& keyword, FitsCards& cards) {
  const std::string key = upper_case(trimmed(keyword.attribute("name").value()));
  const std::string_view value = trimmed(keyword.attribute("value").value());
  const std::string_view comment = trimmed(keyword.attribute("comment").value());
  const auto add = [&](const std::string& card) {
    cards.add(std::string(trimmed(card).substr(0, kFitsCardSize)));
  };
  if (is_commentary(key)) {
    if (!key.empty()) add(fmt::format("{:8}{}", key, comment.empty() ? value : comment));
    return;
  }
  const bool quoted = value.size() >= 2 && value.starts_with('\'') && value.ends_with('\'');
  if (key.size() > 8 || key == "CONTINUE")
    return add(key == "CONTINUE" ? fmt::format("CONTINUE  {}", value)
                                 : fmt::format("HIERARCH {} = {}", key, value));
  if (!quoted && (value.empty() || value == "T" || value == "F" || parse_number(value)))
    return add(fmt::format("{:8}= {:>20}{}{}", key, value, comment.empty() ? "" : " / ", comment));
  // Some programs leave out the quotes, and text of any length is allowed.
  std::string text(quoted ? value.substr(1, value.size() - 2) : value);
  for (std::size_t at = 0; quoted && (at = text.find("''", at)) != std::string::npos;) text.erase(at++, 1);
  FitsCards one;
  one.set_text(key, text, comment);
  for (const std::string& card : one.all()) cards.add(card);
}

}  // namespace

FitsCards cards_of_xisf_image(const pugi::xml_node& image) {
  FitsCards cards;
  for (const pugi::xml_node& keyword : image.children("FITSKeyword")) add_keyword(keyword, cards);
  for (const auto& [id, key, scale] : kPropertyCards) {
    const pugi::xml_node property = image.find_child_by_attribute("Property", "id", id);
    const std::string_view value = trimmed(property.attribute("value").as_string(property.child_value()));
    if (value.empty() || cards.has(key)) continue;
    if (scale == 0) cards.set_text(key, escape(value, Alphabet::ascii));
    if (const auto number = parse_number(value); number && scale != 0) cards.set_number(key, *number * scale);
  }
  if (const char* kind = image.attribute("imageType").value(); *kind != '\0' && !cards.has("IMAGETYP"))
    cards.set_text("IMAGETYP", escape(kind, Alphabet::ascii));
  if (const pugi::xml_node filter = image.child("ColorFilterArray")) {
    cards.remove("XBAYROFF YBAYROFF BAYOFFX BAYOFFY");
    cards.set_text("BAYERPAT", escape(filter.attribute("pattern").value(), Alphabet::ascii));
  }
  cards.set_text("ROWORDER", "TOP-DOWN");
  return cards;
}

void add_xisf_keywords(const FitsCards& cards, pugi::xml_node& image) {
  for (auto card = cards.all().begin(); card != cards.all().end(); ++card) {
    std::string key(FitsCards::key_of(*card));
    if (key.empty() || key == "CONTINUE" || key == "LONGSTRN") continue;
    std::string_view rest = std::string_view(*card).substr(std::min<std::size_t>(card->size(), 8));
    std::string value;
    if (const std::size_t equals = rest.find('='); !is_commentary(key) && equals != std::string_view::npos) {
      if (key == "HIERARCH") key = trimmed(rest.substr(0, equals));
      rest = trimmed(rest.substr(equals + 1));
      // A doubled quote closes the text and opens it again.
      std::size_t end = 0;
      for (bool in_text = false; end < rest.size() && (in_text || rest[end] != '/'); ++end)
        in_text ^= rest[end] == '\'';
      value = trimmed(rest.substr(0, end));
      rest = rest.substr(std::min(end + 1, rest.size()));
      for (; value.ends_with("&'") && card + 1 != cards.all().end() && card[1].starts_with("CONTINUE  '");
           ++card)
        value.replace(value.size() - 2, 2, std::string_view(card[1]).substr(11, card[1].rfind('\'') - 10));
    }
    const auto plain = [](std::string text) {
      std::ranges::replace_if(
          text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
      return text;
    };
    pugi::xml_node keyword = image.append_child("FITSKeyword");
    if (!keyword.append_attribute("name").set_value(plain(key).c_str()) ||
        !keyword.append_attribute("value").set_value(plain(value).c_str()) ||
        !keyword.append_attribute("comment").set_value(plain(std::string(trimmed(rest))).c_str()))
      throw std::bad_alloc();
  }
}

}  // namespace cairn::io
