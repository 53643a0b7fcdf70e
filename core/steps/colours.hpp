#pragma once

#include <optional>
#include <string>

#include "core/steps/step.hpp"

namespace cairn::step {

/// A channel's colour, range and visibility. Names and tables play no part.
using Tints = std::vector<ChannelLook>;

/// "blue=100-900,green,off".
std::string spell_tints(const Tints& tints);
/// Nothing if the text is not such a list.
std::optional<Tints> parse_tints(std::string_view text);

struct NamedColour {
  std::string_view name;
  std::array<std::uint8_t, 3> colour;
};

/// The names after these are further ones for white.
inline constexpr std::size_t kDistinctColours = 8;
inline constexpr std::array<NamedColour, 10> kNamedColours{{{"red", {255, 0, 0}},
                                                            {"green", {0, 255, 0}},
                                                            {"blue", {0, 0, 255}},
                                                            {"cyan", {0, 255, 255}},
                                                            {"magenta", {255, 0, 255}},
                                                            {"yellow", {255, 255, 0}},
                                                            {"orange", {255, 128, 0}},
                                                            {"white", {255, 255, 255}},
                                                            {"grey", {255, 255, 255}},
                                                            {"gray", {255, 255, 255}}}};

/// Adds the channels up to an RGB picture, each in its colour.
struct Colours {
  /// Only records the colours for the file, and keeps the channels and their numbers.
  bool keeps_channels = false;
  /// One for each channel, or none for the file's own.
  Tints tints = {};

  static std::vector<Colours> kinds() { return {{false}, {true}}; }
  Choice name() const {
    return keeps_channels
               ? Choice{"channels", "Channel settings", "Saves each channel's colour and range with it."}
               : Choice{"colours", "Channels", "Shows each channel in a colour of its own.", "colors"};
  }
  void parameters(const auto& visit) { visit("colours", tints); }
  Effect effect(const Shape& shape) const;
  void bind(Sheet& sheet, Gauge& gauge) const;

  /// With a colour and a range for each channel: what is not given comes from the file, or from the samples.
  Tints completed(const Sheet& sheet, Gauge& gauge) const;

  bool operator==(const Colours&) const = default;
};

}  // namespace cairn::step
