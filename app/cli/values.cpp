#include "app/cli/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/image/error.hpp"
#include "core/io/text.hpp"
#include "core/ops/stack_settings.hpp"

namespace cairn::cli {
namespace {

std::string normalised(std::string_view text) {
  return io::lower_case(io::trimmed(text));
}

[[noreturn]] void refuse(std::string_view what, std::string_view text, const std::string& allowed) {
  throw UsageError(std::string(what) + " cannot be \"" + std::string(text) + "\"", "Use " + allowed + ".");
}

}  // namespace

std::size_t parse_name(std::string_view text, std::span<const std::string_view> names,
                       std::string_view what) {
  const std::string typed = normalised(text);
  std::string allowed;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (normalised(names[i]) == typed) return i;
    allowed.append(i == 0 ? "" : i + 1 == names.size() ? " or " : ", ").append(names[i]);
  }
  refuse(what, text, allowed);
}

int parse_integer(std::string_view text, int lowest, int highest, std::string_view what) {
  if (const auto value = io::parse_integer(text); value && *value >= lowest && *value <= highest)
    return static_cast<int>(*value);
  refuse(what, text, "a whole number from " + std::to_string(lowest) + " to " + std::to_string(highest));
}

double parse_percent(std::string_view text, std::string_view what) {
  std::string_view digits = io::trimmed(text);
  if (digits.ends_with('%')) digits.remove_suffix(1);
  if (const auto percent = io::parse_number(digits); percent && *percent > 0 && *percent <= 100)
    return *percent;
  refuse(what, text, "a percentage above 0 and up to 100");
}

std::int64_t parse_size(std::string_view text, std::string_view what) {
  const std::string typed = normalised(text);
  double number = 0;
  const auto [end, error] =
      std::from_chars(typed.data(), typed.data() + typed.size(), number, std::chars_format::fixed);
  const std::string unit = normalised({end, typed.data() + typed.size()});
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit[0]);
  const bool known = power != std::string_view::npos &&
                     (unit.size() <= 1 || (power > 0 && (unit.substr(1) == "b" || unit.substr(1) == "ib")));
  const double bytes = known ? std::ldexp(number, 10 * static_cast<int>(power)) : 0;
  // A small bare number is far more likely a forgotten unit than a count of bytes.
  if (error != std::errc() || !(bytes >= (unit.empty() ? 65536 : 1024) && bytes < 1e18)) {
    refuse(what, text, "a size with its unit, such as 512M or 2G");
  }
  return static_cast<std::int64_t>(bytes);
}

StackMethod parse_method(std::string_view text) {
  if (normalised(text) == "average") return StackMethod::mean;
  return static_cast<StackMethod>(parse_name(text, kStackMethodNames, "The method"));
}

std::pair<double, double> parse_thresholds(std::string_view text) {
  const std::string typed = normalised(text);
  const auto threshold = [&](std::string_view part) {
    if (const auto value = io::parse_number(part); value && *value > 0 && *value <= kMaxThreshold)
      return *value;
    refuse("--sigma", text, "a number above 0 and up to 100, or two of them as LOW,HIGH");
  };
  const std::size_t comma = typed.find(',');
  const double low = threshold(std::string_view(typed).substr(0, comma));
  return {low, comma == std::string::npos ? low : threshold(std::string_view(typed).substr(comma + 1))};
}

MorphOp parse_morph_op(std::string_view text) {
  return static_cast<MorphOp>(parse_name(text, kMorphOpNames, "The operation"));
}

Footprint parse_footprint(std::string_view text) {
  if (normalised(text) == "disk") return Footprint::disc;
  return static_cast<Footprint>(parse_name(text, kFootprintNames, "The shape"));
}

int parse_radius(std::string_view text) {
  return parse_integer(text, 0, kMaxRadius, "The radius");
}

SampleType parse_depth(std::string_view text) {
  constexpr std::array<std::string_view, 3> kDepths{"8", "16", "32f"};
  if (normalised(text) == "32" || normalised(text) == "float") return SampleType::f32;
  return static_cast<SampleType>(parse_name(text, kDepths, "The depth"));
}

std::string parse_device(std::string_view text) {
  std::string typed = normalised(text);
  if (typed == "auto" || typed == "cpu" || typed == "cuda") return typed;
  if (!typed.starts_with("cuda:")) refuse("The device", text, "auto, cpu, cuda or cuda:N");
  return "cuda:" + std::to_string(parse_integer(typed.substr(5), 0, 9999, "The GPU's number"));
}

Edit parse_edit(std::string_view text) {
  if (normalised(text) == "grey" || normalised(text) == "gray") return Grey{};
  const std::size_t first = text.find(':');
  if (first == std::string_view::npos)
    refuse("A step", text, "grey, or OPERATION:RADIUS[:SHAPE] such as erode:5");
  const std::size_t second = text.find(':', first + 1);
  return Morph{parse_morph_op(text.substr(0, first)),
               second == std::string_view::npos ? Footprint::disc : parse_footprint(text.substr(second + 1)),
               parse_radius(text.substr(first + 1, second - first - 1))};
}

}  // namespace cairn::cli
