#include "app/cli/values.hpp"

#include <charconv>
#include <cmath>

#include "core/io/text.hpp"
#include "core/io/writer.hpp"
#include "core/io/written_formats.hpp"

namespace cairn::cli {
namespace {

std::string normalised(std::string_view text) {
  return io::lower_case(io::trimmed(text));
}

}  // namespace

Value byte_size(std::int64_t& variable) {
  const auto set = [&variable](std::string_view text) {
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
    if (error != std::errc() || !(bytes >= (unit.empty() ? 65536 : 1024) && bytes < 1e18)) return false;
    variable = static_cast<std::int64_t>(bytes);
    return true;
  };
  return {Value::Form::number, "SIZE", "a size with its unit, such as 512M or 2G",
          [&variable] { return Value::Texts{std::to_string(variable)}; }, set};
}

Value device_id(std::string& variable) {
  const auto set = [&variable](std::string_view text) {
    variable = normalised(text);
    if (!variable.starts_with("cuda:")) return variable == "auto" || variable == "cpu" || variable == "cuda";
    int number = 0;
    if (!whole(number, 0, 9999).set(variable.substr(5))) return false;
    variable = "cuda:" + std::to_string(number);
    return true;
  };
  return {Value::Form::word,
          "auto|cpu|cuda[:N]",
          "auto, cpu, cuda or cuda:N",
          [&variable] { return Value::Texts{variable}; },
          set,
          {{"auto"}, {"cpu"}, {"cuda"}}};
}

Value written_format(std::optional<FileFormat>& variable) {
  const auto word_for = [](FileFormat format) {
    return io::split(traits_of(format).extensions, ' ').front();
  };
  Value value{
      Value::Form::word, "FORMAT", "one of " + describe_written_extensions(),
      [=, &variable] { return variable ? Value::Texts{std::string(word_for(*variable))} : Value::Texts(); },
      [&variable](std::string_view text) {
        variable = output_format("result." + normalised(text));
        return variable.has_value();
      }};
  for (const FileFormat format : written_formats()) value.choices.push_back({word_for(format)});
  return value;
}

}  // namespace cairn::cli
