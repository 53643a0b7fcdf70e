#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/io/meta/hyperstack.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

/// ImageJ spells characters beyond ASCII as Java does. Units use only these.
constexpr std::pair<std::string_view, std::string_view> kSpellings[] = {
    {"µ", "\\u00B5"}, {"μ", "\\u03BC"}, {"Å", "\\u00C5"}, {"°", "\\u00B0"}};

std::string respelt(std::string unit, bool for_imagej) {
  for (auto [from, to] : kSpellings) {
    if (!for_imagej) std::swap(from, to);
    if (const std::size_t at = lower_case(unit).find(lower_case(from)); at != std::string::npos) {
      unit.replace(at, from.size(), to);
    }
  }
  return unit;
}

std::optional<double> seconds_per(std::string_view unit) {
  if (unit.empty() || unit == "s" || unit.starts_with("sec")) return 1;
  if (unit == "ms" || unit == "msec") return 1e-3;
  if (unit.starts_with("min")) return 60;
  if (unit == "h" || unit == "hr" || unit.starts_with("hour")) return 3600;
  return std::nullopt;
}

}  // namespace

std::optional<Hyperstack> parse_imagej(std::string_view description, const SourceFile& file,
                                       std::int64_t page_count) {
  if (!description.starts_with("ImageJ=")) return std::nullopt;
  std::map<std::string_view, std::string_view> fields;
  for (const std::string_view line : split(description, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos) fields[line.substr(0, equals)] = trimmed(line.substr(equals + 1));
  }
  const auto count = [&](std::string_view name, std::int64_t fallback) {
    return parse_integer(fields[name]).value_or(fallback);
  };
  const auto number = [&](std::string_view name) { return parse_number(fields[name]).value_or(0); };

  Hyperstack stack;
  stack.channels = file.checked_shape(1, 1, count("channels", 1), SampleType::u8).channels;
  stack.axes = file.checked_axes(count("slices", 1), count("frames", 1));
  const std::int64_t images = count("images", page_count);
  if (stack.planes() == 1) stack.axes = file.checked_axes(std::max(images, page_count), 1);
  if (count("images", 0) > 1 && stack.planes() != images && stack.planes() != page_count) {
    file.fail_damaged("its ImageJ channels, slices and frames do not add up to its images");
  }

  if (const std::string_view unit = fields["unit"]; !unit.empty() || number("spacing") > 0) {
    stack.pixel_size =
        PixelSize{0, 0, std::abs(number("spacing")), unescape(respelt(std::string(unit), false))};
  }
  if (const auto scale = seconds_per(fields["tunit"]);
      scale && number("finterval") > 0 && std::isnormal(number("finterval") * *scale)) {
    stack.frame_interval_seconds = number("finterval") * *scale;
  }
  stack.looks.resize(stack.channels);
  if (stack.channels == 1 && number("min") < number("max"))
    stack.looks[0].range = {number("min"), number("max")};
  const std::string_view active = fields["active"];
  for (std::size_t i = 0; i < std::min(active.size(), stack.looks.size()); ++i)
    stack.looks[i].shown = active[i] != '0';
  if (!fields["cf"].empty()) {
    const bool signed_data = count("cf", -1) == 0 && number("c0") == -32768 && number("c1") == 1;
    stack.value_offset = signed_data ? -32768 : 0;
    stack.has_value_calibration = !signed_data;
  }
  return stack;
}

std::string imagej_description(std::int64_t channels, const Axes& axes, const Metadata& metadata,
                               bool contiguous) {
  std::string text = "ImageJ=1.11a\n";
  if (contiguous && channels * axes.frames() > 1)
    text += fmt::format("images={}\n", channels * axes.frames());
  if (channels > 1) text += fmt::format("channels={}\n", channels);
  if (axes.slices > 1) text += fmt::format("slices={}\n", axes.slices);
  if (axes.times > 1) text += fmt::format("frames={}\n", axes.times);
  if ((channels > 1 && contiguous) || (axes.slices > 1 && axes.times > 1)) text += "hyperstack=true\n";
  if (channels > 1) text += "mode=composite\n";
  const std::vector<ChannelLook>& looks = metadata.channels;
  if (looks.size() == 1 && looks[0].range)
    text += fmt::format("min={}\nmax={}\n", (*looks[0].range)[0], (*looks[0].range)[1]);
  if (!std::ranges::all_of(looks, &ChannelLook::shown)) {
    text += "active=";
    for (const ChannelLook& look : looks) text += look.shown ? '1' : '0';
    text += '\n';
  }
  if (const auto& size = metadata.pixel_size) {
    if (!size->unit.empty()) text += "unit=" + respelt(escape(size->unit, Alphabet::utf8), true) + "\n";
    if (size->depth > 0) text += fmt::format("spacing={}\n", size->depth);
  }
  if (metadata.frame_interval_seconds)
    text += fmt::format("finterval={}\n", *metadata.frame_interval_seconds);
  if (!metadata.history.empty()) text += "history=" + escape(metadata.history, Alphabet::ascii) + "\n";
  return text;
}

}  // namespace cairn::io
