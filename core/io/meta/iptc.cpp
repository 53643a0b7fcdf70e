#include "core/io/meta/iptc.hpp"

#include <algorithm>
#include <array>

#include "core/io/bytes.hpp"

namespace cairn::io {
namespace {

constexpr std::string_view kIptcResource = "8BIM\x04\x04";

}  // namespace

std::string iptc_in_resources(std::string_view resources) {
  while (resources.starts_with("8BIM")) {
    // A signature, a number, a counted name, a size and the data; the name and the data are padded to even.
    const std::size_t size_at = 6 + (number_at<std::uint8_t>(resources, 6) + 2) / 2 * 2;
    const std::size_t size = __builtin_bswap32(number_at<std::uint32_t>(resources, size_at));
    if (size_at + 4 + size > resources.size()) break;
    if (resources.starts_with(kIptcResource)) return std::string(resources.substr(size_at + 4, size));
    resources.remove_prefix(std::min(size_at + 4 + size + size % 2, resources.size()));
  }
  return {};
}

std::string iptc_as_resource(std::string_view records) {
  if (records.empty()) return {};
  std::string resource(kIptcResource);
  append(resource, std::uint16_t{0});
  append(resource, __builtin_bswap32(records.size()));
  return resource.append(records).append(records.size() % 2, '\0');
}

std::string iptc_without_location(std::string_view records) {
  // Location's code and name; city, part of it, state, and country's code and name.
  constexpr std::array kPlaces{26, 27, 90, 92, 95, 100, 101};
  std::string kept;
  while (records.size() >= 5 && records[0] == '\x1C') {
    const std::string_view record =
        records.substr(0, 5 + __builtin_bswap16(number_at<std::uint16_t>(records, 3)));
    if (record[1] != 2 || std::ranges::count(kPlaces, record[2]) == 0) kept += record;
    records.remove_prefix(record.size());
  }
  return kept;
}

}  // namespace cairn::io
