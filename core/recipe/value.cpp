#include "core/recipe/value.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/image/error.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn {

void Value::take(std::string_view text, std::string_view what) const {
  if (!set(text)) throw UsageError(fmt::format("{} cannot be \"{}\"", what, text), "Use " + allowed + ".");
}

bool is_spelling_of(const Choice& choice, std::string_view text) {
  const std::string typed = io::lower_case(io::trimmed(text));
  return typed == io::lower_case(choice.word) ||
         (!typed.empty() && std::ranges::count(io::split(choice.aliases, ' '), typed) > 0);
}

Value flag(bool& variable, bool when_given) {
  return {Value::Form::flag, "", "true or false",
          [=, &variable] { return Value::Texts{variable == when_given ? "true" : "false"}; },
          [=, &variable](std::string_view text) {
            variable = (text == "true") == when_given;
            return true;
          }};
}

Value whole(int& variable, int lowest, int highest, std::optional<int> usual, std::string_view unit) {
  const auto set = [=, &variable](std::string_view text) {
    const std::optional<std::int64_t> number = io::parse_integer(text);
    if (!number || *number < lowest || *number > highest) return false;
    variable = static_cast<int>(*number);
    return true;
  };
  return {Value::Form::number,
          fmt::format("{}..{}", lowest, highest),
          fmt::format("a whole number from {} to {}", lowest, highest),
          [&variable] { return Value::Texts{std::to_string(variable)}; },
          set,
          {},
          lowest,
          highest,
          usual.value_or(highest),
          unit};
}

Value positive(double& variable, int highest, std::string_view unit) {
  const auto set = [=, &variable](std::string_view text) {
    text = io::trimmed(text);
    const std::optional<double> number =
        io::parse_number(text.substr(0, text.size() - (text.ends_with(unit) ? unit.size() : 0)));
    if (!number || *number <= 0 || *number > highest) return false;
    variable = *number;
    return true;
  };
  return {Value::Form::number,
          unit == "%" ? "PERCENT" : "NUMBER",
          fmt::format("a number above 0, up to {}", highest),
          [&variable] { return Value::Texts{fmt::format("{}", variable)}; },
          set,
          {},
          1,
          highest,
          highest,
          unit};
}

Value real(double& variable, const Dial& dial) {
  const auto set = [=, &variable](std::string_view text) {
    const std::optional<double> number = io::parse_number(text);
    if (!number || *number < dial.lowest || *number > dial.highest) return false;
    variable = *number + 0.0;
    return true;
  };
  Value value{
      Value::Form::number, "NUMBER",
      dial.highest > 1e9 ? "a number" : fmt::format("a number from {} to {}", dial.lowest, dial.highest),
      [&variable] { return Value::Texts{fmt::format("{}", variable)}; }, set};
  value.dial = dial;
  return value;
}

Value one_file(std::filesystem::path& variable, const char* pattern) {
  return {Value::Form::file, pattern, "",
          [&variable] { return Value::Texts(variable.empty() ? 0 : 1, variable.string()); },
          [&variable](std::string_view text) {
            variable = text;
            return true;
          }};
}

Value many_files(std::vector<std::filesystem::path>& variable) {
  return {Value::Form::files, "PATH", "", [&variable] { return platform::spellings_of(variable); },
          [&variable](std::string_view text) {
            variable.emplace_back(text);
            return true;
          }};
}

Value one_among(std::vector<Choice> choices, std::function<Value::Texts()> get,
                const std::function<void(std::size_t)>& set) {
  Value value{Value::Form::word, "", "", std::move(get), {}, std::move(choices)};
  for (const Choice& choice : value.choices) {
    const bool first = value.pattern.empty();
    value.pattern.append(first ? "" : "|").append(choice.word);
    value.allowed.append(first ? "" : &choice == &value.choices.back() ? " or " : ", ").append(choice.word);
  }
  value.set = [all = value.choices, set](std::string_view text) {
    const auto found =
        std::ranges::find_if(all, [&](const Choice& one) { return is_spelling_of(one, text); });
    if (found != all.end()) set(found - all.begin());
    return found != all.end();
  };
  return value;
}

}  // namespace cairn
