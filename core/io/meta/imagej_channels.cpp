#include "core/io/meta/imagej_channels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::uint16_t kPartSizesTag = 50838;
constexpr std::uint16_t kPartsTag = 50839;
constexpr std::size_t kTableEntries = 256;

/// Each is four letters, as a number in the file's byte order.
enum PartKind : std::uint32_t {
  kMagic = 0x494A494A,
  kLabels = 0x6C61626C,
  kRanges = 0x72616E67,
  kTables = 0x6C757473
};

std::uint64_t number_in(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i)
    value = value << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : size - 1 - i)]);
  return value;
}

void append_number(std::string& bytes, std::uint64_t value, int size) {
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
}

/// Its first line. Empty if it is not sound UTF-16.
std::string label_in(std::string_view part, bool big_endian) {
  std::u16string label;
  for (std::size_t at = 0; at + 1 < part.size(); at += 2)
    label += static_cast<char16_t>(number_in(part, at, 2, big_endian));
  try {
    return std::filesystem::path(label.substr(0, label.find(u'\n'))).string();
  } catch (const std::filesystem::filesystem_error&) {
    return {};
  }
}

std::string label_part(const std::string& name) {
  std::string part;
  try {
    for (const char16_t unit : std::filesystem::path(name).u16string()) append_number(part, unit, 2);
  } catch (const std::filesystem::filesystem_error&) {
    return label_part(escape(name, Alphabet::ascii));
  }
  return part;
}

std::string table_of(const ChannelLook& look) {
  if (!look.table.empty()) return look.table;
  std::string table;
  for (const std::uint8_t brightest : look.colour.value_or(std::array<std::uint8_t, 3>{255, 255, 255})) {
    for (std::size_t i = 0; i < kTableEntries; ++i) table += static_cast<char>((i * brightest + 127) / 255);
  }
  return table;
}

void take_parts(std::uint64_t kind, std::span<const std::string_view> parts, bool big_endian,
                std::vector<ChannelLook>& channels) {
  for (std::size_t channel = 0; channel < channels.size() && !parts.empty(); ++channel) {
    ChannelLook& look = channels[channel];
    if (kind == kRanges && parts[0].size() >= 16 * (channel + 1)) {
      const std::array range{std::bit_cast<double>(number_in(parts[0], 16 * channel, 8, big_endian)),
                             std::bit_cast<double>(number_in(parts[0], 16 * channel + 8, 8, big_endian))};
      if (range[0] < range[1] && range[1] - range[0] < 1e30) look.range = range;
    }
    if (channel >= parts.size()) continue;
    if (kind == kTables && parts[channel].size() == 3 * kTableEntries) {
      look.table = parts[channel];
      look.colour.emplace();
      for (std::size_t colour = 0; colour < 3; ++colour)
        (*look.colour)[colour] = look.table[(colour + 1) * kTableEntries - 1];
    }
    // A label names a channel if the next frame has it too.
    const std::size_t next = channel + channels.size();
    if (kind == kLabels && (next >= parts.size() || parts[next] == parts[channel]))
      look.name = label_in(parts[channel], big_endian);
  }
}

}  // namespace

void read_imagej_channels(const TagReader& reader, double directory, std::vector<ChannelLook>& channels) {
  TagDirectory tags = reader.read(directory, [](auto id) { return id == kPartSizesTag || id == kPartsTag; });
  const Tag& sizes = tags[kPartSizesTag];
  std::string_view rest = tags[kPartsTag].bytes;
  std::vector<std::string_view> parts;
  for (std::size_t i = 0; i < sizes.count() && sizes.number(i) <= static_cast<double>(rest.size()); ++i) {
    parts.push_back(rest.substr(0, static_cast<std::size_t>(sizes.number(i))));
    rest.remove_prefix(parts.back().size());
  }
  if (parts.empty() || !(parts[0].starts_with("IJIJ") || parts[0].starts_with("JIJI"))) return;
  const std::string_view header = parts[0];
  const bool big_endian = header[0] == 'I';
  std::span<const std::string_view> waiting = std::span(parts).subspan(1);
  for (std::size_t at = 4; at + 8 <= header.size(); at += 8) {
    const std::size_t count = std::min<std::size_t>(number_in(header, at + 4, 4, big_endian), waiting.size());
    take_parts(number_in(header, at, 4, big_endian), waiting.first(count), big_endian, channels);
    waiting = waiting.subspan(count);
  }
}

TagDirectory imagej_channel_tags(const std::vector<ChannelLook>& channels, std::int64_t frames) {
  std::string header;
  append_number(header, kMagic, 4);
  std::vector<std::string> parts(1);
  const auto announce = [&](PartKind kind, std::uint64_t count) {
    append_number(header, kind, 4);
    append_number(header, count, 4);
  };
  if (std::ranges::any_of(channels, [](const ChannelLook& look) { return !look.name.empty(); })) {
    announce(kLabels, channels.size() * frames);
    for (std::size_t page = 0; page < channels.size() * frames; ++page)
      parts.push_back(label_part(channels[page % channels.size()].name));
  }
  if (!channels.empty() &&
      std::ranges::all_of(channels, [](const ChannelLook& look) { return look.range.has_value(); })) {
    announce(kRanges, 1);
    parts.emplace_back();
    for (const ChannelLook& look : channels) {
      for (const double end : *look.range) append_number(parts.back(), std::bit_cast<std::uint64_t>(end), 8);
    }
  }
  if (std::ranges::any_of(channels, [](const ChannelLook& look) { return look.colour.has_value(); })) {
    announce(kTables, channels.size());
    std::ranges::transform(channels, std::back_inserter(parts), table_of);
  }
  if (parts.size() == 1) return {};
  parts[0] = header;
  std::vector<std::int64_t> sizes;
  Tag all{TagType::u8, {}};
  for (const std::string& part : parts) {
    sizes.push_back(std::ssize(part));
    all.bytes += part;
  }
  return {{kPartSizesTag, Tag::integers(TagType::u32, sizes)}, {kPartsTag, all}};
}

}  // namespace cairn::io
