#include "core/steps/colours.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/io/carry_over.hpp"
#include "core/io/text.hpp"
#include "core/steps/gauge.hpp"

namespace cairn::step {
namespace {

using Rgb = std::array<std::uint8_t, 3>;

std::optional<Rgb> parse_colour(std::string_view text) {
  const auto* const named = std::ranges::find(kNamedColours, text, &NamedColour::name);
  if (named != kNamedColours.end()) return named->colour;
  std::uint32_t code = 0;
  if (text.size() != 7 || text[0] != '#' ||
      std::from_chars(text.begin() + 1, text.end(), code, 16).ptr != text.end())
    return std::nullopt;
  return Rgb{static_cast<std::uint8_t>(code >> 16), static_cast<std::uint8_t>(code >> 8),
             static_cast<std::uint8_t>(code)};
}

/// Either number may have a minus sign of its own.
std::optional<std::array<double, 2>> parse_range(std::string_view text) {
  for (std::size_t dash = text.find('-', 1); dash != std::string_view::npos;
       dash = text.find('-', dash + 1)) {
    const auto low = io::parse_number(text.substr(0, dash));
    const auto high = io::parse_number(text.substr(dash + 1));
    if (low && high && *low < *high && *high - *low < 1e30) return std::array{*low, *high};
  }
  return std::nullopt;
}

/// Two channels are magenta and green, the pair that most eyes can tell apart. More follow ImageJ's order.
Rgb usual_colour(int channel, int channels) {
  constexpr std::array kOrder{"red", "green", "blue", "white", "cyan", "magenta", "yellow"};
  return *parse_colour(channels == 1                   ? "white"
                       : channels == 2 && channel == 0 ? "magenta"
                                                       : kOrder[channel % kOrder.size()]);
}

/// As ImageJ: all of 8 bits, else from the lowest sample to the highest.
std::array<double, 2> usual_range(const Sheet& sheet, Gauge& gauge, int channel) {
  if (sheet.white == 255 || sheet.tones == Tones::finished) return {0, sheet.white};
  std::array<double, 2> range{};
  if (sheet.passes.empty()) {
    range = gauge.extremes(channel);
  } else {
    const Patches& patches = gauge.patches(sheet, Gauge::Look::close);
    range = {patches.quantile(channel, 0), patches.quantile(channel, 1)};
  }
  return range[0] < range[1] ? range : std::array{0.0, sheet.white};
}

void add_tints(const PassWork& work, const Tints& tints, float white) {
  std::vector<HeldPlane> sums(3);
  for (std::size_t colour = 0; colour < 3; ++colour) {
    HeldPlane& sum = sums[colour];
    for (std::size_t channel = 0; channel < tints.size(); ++channel) {
      const ChannelLook& tint = tints[channel];
      const float strength = tint.shown ? static_cast<float>((*tint.colour)[colour]) / 255 * white : 0;
      if (strength == 0 && sum.plane) continue;
      const auto [low, high] = *tint.range;
      sum =
          work.compute(formula::Tinted{sum.plane ? sum.plane : work.channel(channel), sum.plane ? 1.0F : 0.0F,
                                       work.channel(channel), static_cast<float>(low),
                                       std::max(static_cast<float>(high - low), 1e-30F), strength, white},
                       work.area);
    }
  }
  work.layers.channels = std::move(sums);
}

}  // namespace

std::string spell_tints(const Tints& tints) {
  std::vector<std::string> words;
  for (const ChannelLook& tint : tints) {
    const auto* const named = std::ranges::find(kNamedColours, tint.colour, &NamedColour::colour);
    words.push_back(!tint.shown                    ? "off"
                    : !tint.colour                 ? "auto"
                    : named != kNamedColours.end() ? std::string(named->name)
                                                   : fmt::format("#{:02x}", fmt::join(*tint.colour, "")));
    if (tint.range) words.back() += fmt::format("={}", fmt::join(*tint.range, "-"));
  }
  return fmt::format("{}", fmt::join(words, ","));
}

std::optional<Tints> parse_tints(std::string_view text) {
  Tints tints;
  const std::string typed = io::lower_case(io::trimmed(text));
  if (typed == "auto") return tints;
  for (const std::string_view part : io::split(typed, ',')) {
    const std::size_t equals = part.find('=');
    const std::string_view word = io::trimmed(part.substr(0, equals));
    ChannelLook& tint = tints.emplace_back(ChannelLook{.colour = parse_colour(word), .shown = word != "off"});
    if (equals != std::string_view::npos) {
      tint.range = parse_range(part.substr(equals + 1));
      if (!tint.range) return std::nullopt;
    }
    if (!tint.colour && tint.shown && word != "auto") return std::nullopt;
  }
  return tints;
}

Effect Colours::effect(const Shape& shape) const {
  if (!tints.empty() && std::ssize(tints) != shape.channels) {
    throw Error(fmt::format("it names {} colour{}, but the image has {} channel{}", tints.size(),
                            tints.size() == 1 ? "" : "s", shape.channels, shape.channels == 1 ? "" : "s"),
                "Give one for each, or off.");
  }
  if (keeps_channels) return {shape};
  return {{shape.width, shape.height, 3, shape.type}, in_float(shape, 3).bytes_passed};
}

Tints Colours::completed(const Sheet& sheet, Gauge& gauge) const {
  const int channels = sheet.shape.channels;
  Tints all = sheet.metadata.channels;
  all.resize(channels);
  for (int channel = 0; channel < channels; ++channel) {
    ChannelLook& look = all[channel];
    look.range = range_in(sheet.metadata, channel, sheet.white);
    if (!tints.empty()) {
      const ChannelLook& tint = tints[channel];
      look.shown = tint.shown;
      if (tint.range) look.range = tint.range;
      if (tint.colour && tint.colour != look.colour)
        std::tie(look.colour, look.table) = std::pair(tint.colour, "");
    }
    if (!look.colour) look.colour = usual_colour(channel, channels);
    if (!look.range) look.range = usual_range(sheet, gauge, channel);
  }
  return all;
}

void Colours::bind(Sheet& sheet, Gauge& gauge) const {
  Tints all = completed(sheet, gauge);
  Metadata& metadata = sheet.metadata;
  sheet.tints = all;
  if (keeps_channels) {
    metadata.channels = std::move(all);
    metadata.channel_scale = sheet.white;
    metadata.separate_channels = sheet.shape.channels > 1;
    return;
  }
  sheet.widen();
  sheet.shape.channels = 3;
  sheet.add(
      [all, white = static_cast<float>(sheet.white)](const PassWork& work) { add_tints(work, all, white); });
  metadata.channels.clear();
  metadata.icc_profile.clear();
  metadata.separate_channels = metadata.linear = false;
  sheet.finish_tones();
}

}  // namespace cairn::step
