#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cairn::fuzz {

/// One of Cairn's parsers, with the properties that must hold whatever it is given.
struct Target {
  std::string_view name;
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
  /// Says what was understood; empty if the input was refused in the proper way. Anything thrown is a fault.
  std::string (*run)(std::string_view input);
};

std::vector<Target> file_targets();
std::vector<Target> text_targets();

inline std::vector<Target> all_targets() {
  std::vector<Target> targets = file_targets();
  for (const Target& target : text_targets()) targets.push_back(target);
  return targets;
}

inline void demand(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("it is not true that ") + property);
}

}  // namespace cairn::fuzz
