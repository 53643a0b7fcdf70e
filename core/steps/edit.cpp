#include "core/steps/edit.hpp"

#include "core/image/error.hpp"

namespace cairn {
namespace {

template <class... Steps>
std::vector<Edit> kinds_of(const std::variant<Steps...>& /*any*/) {
  std::vector<Edit> all;
  const auto add = [&](const auto& kinds) { all.insert(all.end(), kinds.begin(), kinds.end()); };
  (add(Steps::kinds()), ...);
  return all;
}

void check_parameters(Edit edit) {
  const auto number = [](const std::string& key, int value, int lowest, int highest) {
    if (value >= lowest && value <= highest) return;
    throw UsageError("The " + key + " " + std::to_string(value) + " is out of range",
                     "Use " + std::to_string(lowest) + " to " + std::to_string(highest) + ".");
  };
  std::visit([&](auto& step) { step.parameters(Overloaded{number, [](const char*, auto) {}}); }, edit);
}

}  // namespace

std::vector<Edit> every_edit() {
  return kinds_of(Edit());
}

Choice name_of(const Edit& edit) {
  return std::visit([](const auto& step) { return step.name(); }, edit);
}

std::string to_text(const Edit& edit) {
  std::string text(name_of(edit).word);
  std::size_t needed = text.size();
  const auto add = [&](const std::string& value, bool is_needed) {
    text += ":" + value;
    if (is_needed) needed = text.size();
  };
  const Overloaded spell{
      [&](const char*, int number, int, int) { add(std::to_string(number), true); },
      [&]<class Enum>(const char*, Enum choice) { add(word_for(choice), choice != Enum{}); }};
  std::visit([&](auto step) { step.parameters(spell); }, edit);
  return text.substr(0, needed);
}

int reach(const Edit& edit) {
  return std::visit([](const auto& step) { return step.reach(); }, edit);
}

int reach(std::span<const Edit> edits) {
  int total = 0;
  for (const Edit& edit : edits) total += reach(edit);
  return total;
}

Effect effect_of(const Shape& shape, std::span<const Edit> edits) {
  Effect all{shape};
  for (const Edit& edit : edits) {
    check_parameters(edit);
    const Effect one = std::visit([&](const auto& step) { return step.effect(all.shape); }, edit);
    all = {one.shape, all.bytes_passed + one.bytes_passed, all.bytes_tapped + one.bytes_tapped,
           all.removes_background || one.removes_background};
  }
  return all;
}

Shape edited_shape(Shape shape, std::span<const Edit> edits) {
  return effect_of(shape, edits).shape;
}

std::vector<Edit> reduced(std::vector<Edit> edits, int factor) {
  for (Edit& edit : edits) std::visit([&](auto& step) { step = step.reduced(factor); }, edit);
  return edits;
}

}  // namespace cairn
