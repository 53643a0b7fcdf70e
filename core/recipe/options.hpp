#pragma once

#include "core/recipe/recipe.hpp"
#include "core/recipe/stages.hpp"
#include "core/recipe/value.hpp"

namespace cairn {

/// One setting. The command line and its help, recipe files, "Copy as command", the manual page, completion,
/// the window's plain controls and the stages' keys all come from these.
struct Option {
  /// Empty if it cannot be typed, or if a recipe does not hold it.
  std::string_view flag;
  std::string_view key;
  /// The first stage whose result it changes.
  PipelineStage stage;
  Value value;
  std::string_view help;
  /// With a label, the window offers it under More, unless it has a control of its own.
  std::string_view label = {};
  /// Set if Cairn may choose it for a scene.
  std::optional<Setting> setting = {};
  /// Null if every method takes it.
  bool (*suits)(StackMethod) = nullptr;
  /// Whether jobs that stack nothing take it too.
  bool for_every_job = false;
};

/// Every option, bound to these two. Those from const ones may only be read.
std::vector<Option> options_of(Recipe& recipe, Output& output);
std::vector<Option> options_of(const Recipe& recipe, const Output& output);
/// Those that are not at their defaults.
std::vector<Option> changed_options(const Recipe& recipe, const Output& output);

/// A step's parameters by their keys, in the order typed.
std::vector<std::pair<std::string, Value>> parameters_of(Edit& edit);
bool is_optional(const Value& parameter);
/// As help shows it: "levels:BLACK,WHITE[,GAMMA]".
std::string pattern_of(Edit kind);
/// Makes it another step, with default parameters.
Value kind_of(Edit& edit);
/// What to_text() writes. Throws UsageError.
Edit parse_edit(std::string_view text);

}  // namespace cairn
