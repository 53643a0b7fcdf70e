#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/steps/step.hpp"

namespace cairn {

/// A variable, seen as text. It takes text as people type it: in any letter case, the same under any locale.
/// The variable must outlive it.
struct Value {
  enum class Form { flag, number, word, file, files, frame, steps, words };
  using Texts = std::vector<std::string>;

  Form form = Form::word;
  /// For help, such as "0..100", and for refusals, such as "a whole number from 0 to 100".
  std::string pattern;
  std::string allowed;
  /// One text, or one for each item of a list. A flag is "true" or "false".
  std::function<Texts()> get;
  /// False if the text is not allowed. A list gets one more item.
  std::function<bool(std::string_view)> set;
  std::vector<Choice> choices = {};
  /// The whole numbers that the window takes, the highest that its slider reaches, and what follows them.
  int lowest = 0;
  int highest = 0;
  int usual = 0;
  std::string_view unit = {};
  /// Set for a number that need not be whole.
  std::optional<Dial> dial = {};

  /// As set(), but throws UsageError, which names `what`.
  void take(std::string_view text, std::string_view what) const;
};

bool is_spelling_of(const Choice& choice, std::string_view text);

/// `when_given` is what the variable becomes when the flag is true.
Value flag(bool& variable, bool when_given = true);
Value whole(int& variable, int lowest, int highest, std::optional<int> usual = {},
            std::string_view unit = {});
/// Above 0, with or without the `unit` after it.
Value positive(double& variable, int highest, std::string_view unit = {});
Value real(double& variable, const Dial& dial);
Value one_file(std::filesystem::path& variable, const char* pattern = "FILE");
Value many_files(std::vector<std::filesystem::path>& variable);

/// `set` is given a place among the choices.
Value one_among(std::vector<Choice> choices, std::function<Value::Texts()> get,
                const std::function<void(std::size_t)>& set);

/// The variable is an Enum, or an optional one.
template <class Enum, class Variable>
Value one_of_type(Variable& variable) {
  const auto get = [&variable] {
    const std::optional<Enum> value = variable;
    return value ? Value::Texts{word_for(*value)} : Value::Texts();
  };
  return one_among(choices_of<Enum>(), get,
                   [&variable](std::size_t place) { variable = every<Enum>()[place]; });
}

template <class Enum>
Value one_of(Enum& variable) {
  return one_of_type<Enum>(variable);
}

}  // namespace cairn
