#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

// An enum that users choose from has one table: a function about(value) that switches over it. A value that
// lacks its row then fails to compile, and no table depends on the enum's order. This stays C++17, for nvcc.

namespace cairn {

struct Choice {
  /// As command lines and recipes spell it.
  std::string_view word;
  /// The window's name for it, and one line on what it is for.
  std::string_view label = {};
  std::string_view purpose = {};
  /// Other spellings that are understood, with spaces between them.
  std::string_view aliases = {};
  /// The window lists lower ranks first.
  int rank = 0;
};

template <class Enum>
constexpr std::size_t count_of() {
  std::size_t count = 0;
  while (!about(static_cast<Enum>(count)).word.empty()) ++count;
  return count;
}

template <class Enum>
constexpr std::array<Enum, count_of<Enum>()> every() {
  std::array<Enum, count_of<Enum>()> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

/// Indexed by the enum's values, as the next is.
template <class Enum>
std::vector<Choice> choices_of() {
  std::vector<Choice> choices;
  for (const Enum value : every<Enum>()) choices.push_back(about(value));
  return choices;
}

template <class Enum>
constexpr std::array<std::string_view, count_of<Enum>()> words_of() {
  std::array<std::string_view, count_of<Enum>()> words{};
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = about(static_cast<Enum>(i)).word;
  return words;
}

template <class Enum>
std::string word_for(Enum value) {
  return std::string(about(value).word);
}

}  // namespace cairn
