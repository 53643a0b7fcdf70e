#include "core/recipe/json_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/image/error.hpp"
#include "core/io/text.hpp"

namespace cairn {
namespace {

std::string shortened(std::string text) {
  constexpr std::size_t kLongest = 40;
  return text.size() > kLongest ? io::escape(text.substr(0, kLongest), io::Alphabet::utf8) + "…"
                                : std::move(text);
}

}  // namespace

JsonField JsonField::member(const std::string& name) const {
  if (const auto field = find(name)) return *field;
  throw Error("\"" + place_of(name) + "\" is missing");
}

std::optional<JsonField> JsonField::find(const std::string& name) const {
  if (!value_->is_object()) refuse("an object");
  const auto found = value_->find(name);
  if (found == value_->end() || found->is_null()) return std::nullopt;
  return JsonField(*found, place_of(name));
}

void JsonField::allow_only(std::string_view names) const {
  if (!value_->is_object()) refuse("an object");
  const std::vector<std::string_view> known = io::split(names, ' ');
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    if (std::ranges::find(known, member.key()) == known.end())
      throw Error("Cairn does not know \"" + place_of(shortened(member.key())) + "\"");
  }
}

std::vector<JsonField> JsonField::items() const {
  if (!value_->is_array()) refuse("a list");
  std::vector<JsonField> all;
  for (const nlohmann::json& item : *value_)
    all.emplace_back(item, place_ + "[" + std::to_string(all.size()) + "]");
  return all;
}

std::vector<JsonField> JsonField::items_of(const std::string& name) const {
  const auto field = find(name);
  return field ? field->items() : std::vector<JsonField>();
}

bool JsonField::flag() const {
  if (!value_->is_boolean()) refuse("true or false");
  return value_->get<bool>();
}

std::int64_t JsonField::integer(std::int64_t lowest, std::int64_t highest) const {
  const double value = value_->is_number() ? value_->get<double>() : std::nan("");
  if (!(value >= static_cast<double>(lowest) && value <= static_cast<double>(highest)) ||
      value != std::floor(value))
    refuse("a whole number from " + std::to_string(lowest) + " to " + std::to_string(highest));
  return static_cast<std::int64_t>(value);
}

double JsonField::number() const {
  if (value_->is_number()) return value_->get<double>();
  const std::string word = value_->is_string() ? text() : "";
  if (word != "nan" && word != "inf" && word != "-inf") refuse("a number");
  return word == "nan" ? std::nan("") : word == "inf" ? HUGE_VAL : -HUGE_VAL;
}

std::string JsonField::text() const {
  if (!value_->is_string()) refuse("text");
  return io::unescape(value_->get_ref<const std::string&>());
}

void JsonField::give_to(const Value& value) const {
  const bool is_word = value.form == Value::Form::word && value_->is_string();
  if (!is_word && !(value.form == Value::Form::flag ? value_->is_boolean() : value_->is_number()))
    refuse(value.allowed);
  // A whole number may be written as 3.0.
  if (!value.set(is_word ? text() : value_->is_number() ? fmt::format("{}", number()) : value_->dump()))
    refuse(value.allowed);
}

void JsonField::refuse(const std::string& allowed) const {
  const std::string held = value_->is_array()    ? "a list of " + std::to_string(value_->size())
                           : value_->is_object() ? "an object"
                                                 : shortened(value_->dump());
  throw Error("\"" + place_ + "\" is " + held + ", but must be " + allowed);
}

std::string JsonField::place_of(const std::string& name) const {
  return place_.empty() ? name : place_ + "." + name;
}

}  // namespace cairn
