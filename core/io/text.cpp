#include "core/io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace cairn::io {
namespace {

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The length of the character that starts the text, if it is well-formed, beyond ASCII and allowed in XML.
std::size_t utf8_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = lead >= 0xF8 ? 0 : lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 0;
  if (length == 0 || length > text.size()) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  const std::uint32_t smallest = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code >= smallest && code <= 0x10FFFF && !reserved ? length : 0;
}

/// U+0080 to U+009F, which terminals obey as they do the escape character.
bool starts_with_high_control(std::string_view text) {
  return utf8_length(text) == 2 && text[0] == '\xC2' && static_cast<unsigned char>(text[1]) < 0xA0;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter -= 'a' - 'A';
  }
  return upper;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank(" \t\r\n\0", 5);
  const std::size_t first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = text.find(separator);
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return parts;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool has_at(std::string_view text, std::size_t offset, std::string_view part) {
  return text.size() >= offset && text.substr(offset).starts_with(part);
}

std::string listed(const std::vector<std::string>& words, std::string_view conjunction) {
  const std::string before_last = " " + std::string(conjunction) + " ";
  std::string phrase;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) phrase += i + 1 == words.size() ? before_last : ", ";
    phrase += words[i];
  }
  return phrase;
}

std::optional<double> parse_number(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole<std::int64_t>(text);
}

std::string escape(std::string_view text, Alphabet alphabet) {
  std::string escaped;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    std::size_t plain = byte >= ' ' && byte <= '~' && byte != '\\' ? 1 : 0;
    if (byte >= 0x80 && alphabet == Alphabet::utf8 && !starts_with_high_control(text))
      plain = utf8_length(text);
    if (plain > 0) {
      escaped += text.substr(0, plain);
    } else {
      escaped += fmt::format("\\x{:02X}", byte);
    }
    text.remove_prefix(plain > 0 ? plain : 1);
  }
  return escaped;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const std::string_view letter = text.substr(0, std::max<std::size_t>(utf8_length(text), 1));
    const bool control = byte < ' ' || (byte >= 0x7F && byte < 0xA0) || starts_with_high_control(letter);
    for (const char part : letter)
      shown += control ? fmt::format("\\x{:02x}", static_cast<unsigned char>(part)) : std::string(1, part);
    text.remove_prefix(letter.size());
  }
  return shown;
}

std::string unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped = text.size() >= 4 && text.starts_with("\\x") &&
                         std::from_chars(text.data() + 2, text.data() + 4, byte, 16).ptr == text.data() + 4;
    plain += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 4 : 1);
  }
  return plain;
}

}  // namespace cairn::io
