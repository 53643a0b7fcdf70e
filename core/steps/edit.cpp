#include "core/steps/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <typeinfo>

#include "core/image/error.hpp"

namespace cairn {
namespace {

template <class... Steps>
std::vector<Edit> kinds_of(const std::variant<Steps...>& /*any*/) {
  std::vector<Edit> all;
  const auto add = [&]<class Step>(const Step& plain) {
    if constexpr (requires { Step::kinds(); }) {
      std::ranges::copy(Step::kinds(), std::back_inserter(all));
    } else {
      all.emplace_back(plain);
    }
  };
  (add(Steps()), ...);
  return all;
}

void check_parameters(Edit edit) {
  const auto check = [](const char* key, double value, const Dial& dial) {
    if (value >= dial.lowest && value <= dial.highest) return;
    throw UsageError(fmt::format("the {} {} is out of range", key, value),
                     fmt::format("Use {} to {}.", dial.lowest, dial.highest));
  };
  visit_parameters(edit, Overloaded{check,
                                    [&](const char* key, int value, int lowest, int highest) {
                                      check(key, value, {1.0 * lowest, 1.0 * highest});
                                    },
                                    [](const char*, const auto&) {}});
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
  const std::size_t name = text.size();
  const auto add = [&](char separator, const std::string& value, bool is_needed) {
    text += (text.size() == name ? ':' : separator) + value;
    if (is_needed) needed = text.size();
  };
  Edit copy = edit;
  visit_parameters(
      copy,
      Overloaded{
          [&](const char*, int number, int, int) { add(',', std::to_string(number), true); },
          [&](const char*, double number, const Dial&) { add(',', fmt::format("{}", number), true); },
          [&](const char*, const step::Tints& tints) { add(',', step::spell_tints(tints), !tints.empty()); },
          [&]<class Enum>(const char*, const Enum& choice) {
            add(':', word_for(choice), choice != Enum{});
          }});
  return text.substr(0, needed);
}

int reach(const Edit& edit) {
  return std::visit(
      [](const auto& step) {
        if constexpr (requires { step.reach(); }) return step.reach();
        return 0;
      },
      edit);
}

int reach(std::span<const Edit> edits) {
  int total = 0;
  for (const Edit& edit : edits) total += reach(edit);
  return total;
}

Extent extent_of(const Edit& edit) {
  return std::visit(
      [](const auto& step) {
        if constexpr (requires { step.extent(); }) return step.extent();
        return Extent::tile;
      },
      edit);
}

bool works_slice_by_slice(const Edit& edit) {
  return extent_of(edit) == Extent::slice ||
         (std::holds_alternative<Morph>(edit) && extent_of(edit) == Extent::tile && reach(edit) > 0);
}

bool keeps_released_bits(std::span<const Edit> edits) {
  return std::ranges::all_of(edits, [](const Edit& edit) {
    return std::holds_alternative<Grey>(edit) ||
           (std::holds_alternative<Morph>(edit) && extent_of(edit) == Extent::tile);
  });
}

void naming(const Edit& edit, const std::function<void()>& work) {
  const auto cause = [&](const Error& error) {
    return fmt::format("The step {} cannot be applied: {}", to_text(edit), error.what());
  };
  try {
    work();
  } catch (const UsageError& error) {
    throw UsageError(cause(error), error.remedy());
  } catch (const Error& error) {
    // Failures of a device or a file are not the step's.
    if (typeid(error) != typeid(Error)) throw;
    throw Error(cause(error), error.remedy());
  }
}

Effect effect_of(const Shape& shape, std::span<const Edit> edits) {
  Effect all{shape};
  for (const Edit& edit : edits) {
    naming(edit, [&] {
      check_parameters(edit);
      const Effect one = std::visit(
          [&](const auto& step) {
            if constexpr (requires { step.effect(shape); }) return step.effect(all.shape);
            return in_float(all.shape, 1);
          },
          edit);
      all = {one.shape, all.bytes_passed + one.bytes_passed, all.bytes_tapped + one.bytes_tapped};
    });
  }
  return all;
}

Shape edited_shape(Shape shape, std::span<const Edit> edits) {
  return effect_of(shape, edits).shape;
}

Shape check_edits(const Shape& shape, const Metadata& metadata, std::int64_t slices,
                  std::span<const Edit> edits) {
  const Shape edited = edited_shape(shape, edits);
  for (const Edit& edit : edits) {
    naming(edit, [&] {
      std::visit(
          [&](const auto& step) {
            if constexpr (requires { step.check(metadata, slices); }) step.check(metadata, slices);
          },
          edit);
    });
  }
  return edited;
}

}  // namespace cairn
