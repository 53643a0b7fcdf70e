#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/recipe/value.hpp"

namespace cairn {

/// A value in a JSON document that knows its place there. Whatever is not as asked throws Error, naming that
/// place and what it may hold. The document must outlive it.
class JsonField {
 public:
  JsonField(const nlohmann::json& value, std::string place) : value_(&value), place_(std::move(place)) {}

  JsonField member(const std::string& name) const;
  /// Nothing if it is absent or null.
  std::optional<JsonField> find(const std::string& name) const;
  /// `names` has spaces between them. A misspelt name would otherwise pass for a default.
  void allow_only(std::string_view names) const;
  std::vector<JsonField> items() const;
  /// None if the member is absent or null.
  std::vector<JsonField> items_of(const std::string& name) const;

  bool flag() const;
  std::int64_t integer(std::int64_t lowest, std::int64_t highest) const;
  /// Also from "nan", "inf" and "-inf".
  double number() const;
  /// With \xNN turned into bytes.
  std::string text() const;
  /// Sets a flag, a number or a word.
  void give_to(const Value& value) const;
  template <class Enum>
  Enum choice() const {
    Enum chosen{};
    give_to(one_of(chosen));
    return chosen;
  }

  [[noreturn]] void refuse(const std::string& allowed) const;

 private:
  std::string place_of(const std::string& name) const;

  const nlohmann::json* value_;
  std::string place_;
};

}  // namespace cairn
