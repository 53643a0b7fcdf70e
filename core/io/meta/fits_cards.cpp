#include "core/io/meta/fits_cards.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::size_t kKeySize = 8;
constexpr std::size_t kValueStart = 10;

std::string value_of(std::string_view card) {
  const std::string_view field = trimmed(card.substr(std::min(card.size(), kKeySize + 1)));
  if (!field.starts_with('\'')) return std::string(trimmed(field.substr(0, field.find('/'))));
  std::string text;
  for (std::size_t at = 1; at < field.size(); ++at) {
    if (field[at] == '\'' && field.substr(++at, 1) != "'") break;
    text += field[at];
  }
  return text.erase(text.find_last_not_of(' ') + 1);
}

bool matches(std::string_view key, std::string_view pattern) {
  return pattern.ends_with('*') ? key.starts_with(pattern.substr(0, pattern.size() - 1)) : key == pattern;
}

}  // namespace

std::string_view FitsCards::key_of(std::string_view card) {
  return trimmed(card.substr(0, kKeySize));
}

std::vector<std::string>::const_iterator FitsCards::find(std::string_view key) const {
  // Trimming every key would be a third of the time that reading a header takes.
  return std::ranges::find_if(cards_, [&](std::string_view card) {
    return (card.starts_with(key) || card.starts_with(' ')) && key_of(card) == key;
  });
}

bool FitsCards::has(std::string_view key) const {
  return find(key) != cards_.end();
}

std::string FitsCards::text(std::string_view key) const {
  auto card = find(key);
  if (card == cards_.end()) return {};
  std::string text = value_of(*card);
  for (++card; text.ends_with('&') && card != cards_.end() && key_of(*card) == "CONTINUE"; ++card) {
    text.pop_back();
    text += value_of(*card);
  }
  return text;
}

std::optional<double> FitsCards::number(std::string_view key) const {
  std::string digits = lower_case(text(key));
  std::ranges::replace(digits, 'd', 'e');  // Fortran's exponent for double precision.
  return parse_number(digits);
}

void FitsCards::set(std::string_view key, const std::string& value, std::string_view comment) {
  std::string card = fmt::format("{:8}= {}", key, value);
  if (!comment.empty() && card.size() + 3 + comment.size() <= kFitsCardSize)
    card += fmt::format(" / {}", comment);
  if (const auto old = find(key); old != cards_.end()) {
    cards_[old - cards_.begin()] = card;
  } else {
    add(card);
  }
}

void FitsCards::set_logical(std::string_view key, bool value, std::string_view comment) {
  set(key, fmt::format("{:>20}", value ? 'T' : 'F'), comment);
}

void FitsCards::set_integer(std::string_view key, std::int64_t value, std::string_view comment) {
  set(key, fmt::format("{:>20}", value), comment);
}

void FitsCards::set_number(std::string_view key, double value, std::string_view comment) {
  std::string digits = fmt::format("{}", value);
  std::ranges::replace(digits, 'e', 'E');
  if (digits.find_first_of(".E") == std::string::npos) digits += ".0";
  set(key, fmt::format("{:>20}", digits), comment);
}

void FitsCards::set_text(std::string_view key, std::string_view text, std::string_view comment) {
  // Room is left for two quotes, the & that continues a value, and a doubled quote.
  constexpr std::size_t kPieceSize = kFitsCardSize - kValueStart - 4;
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (pieces.back().size() >= kPieceSize) {
      pieces.back() += '&';
      pieces.emplace_back();
    }
    pieces.back().append(letter == '\'' ? 2 : 1, letter);
  }
  remove(key);
  set(key, fmt::format("'{:8}'", pieces[0]), pieces.size() == 1 ? comment : "");
  for (std::size_t i = 1; i < pieces.size(); ++i) add("CONTINUE  '" + pieces[i] + "'");
}

void FitsCards::remove(std::string_view keys) {
  const auto patterns = split(keys, ' ');
  std::vector<std::string> kept;
  bool removing = false;
  for (std::string& card : cards_) {
    const std::string_view key = key_of(card);
    if (key != "CONTINUE") {
      removing =
          std::ranges::any_of(patterns, [&](std::string_view pattern) { return matches(key, pattern); });
    }
    if (!removing) kept.push_back(std::move(card));
  }
  cards_ = std::move(kept);
}

std::string FitsCards::blocks() const {
  std::string bytes;
  for (std::string card : cards_) {
    card.resize(kFitsCardSize, ' ');
    bytes += card;
  }
  bytes += "END";
  // What was read as blank stays so, or the value beside it would be lost.
  std::ranges::replace_if(
      bytes,
      [](const char& byte) {
        return trimmed({&byte, 1}).empty();
      },
      ' ');
  // Strict readers refuse a whole file for one such byte, which capture programs do write.
  std::ranges::replace_if(
      bytes, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return bytes.append((kFitsBlockSize - bytes.size() % kFitsBlockSize) % kFitsBlockSize, ' ');
}

}  // namespace cairn::io
