#include "core/io/formats/containers.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/io/bytes.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr int kMostOuterParts = 100'000;
constexpr std::string_view kMatroskaMagic = "\x1A\x45\xDF\xA3";

std::uint64_t big_endian_number(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return value;
}

// These give the length of the part that starts so, with its header; 0 if it is unknown or no part.

double riff_length(std::string_view start) {
  const std::uint32_t size = number_at<std::uint32_t>(start, 4);
  return start.starts_with("RIFF") ? 8.0 + size + size % 2 : 0;
}

double box_length(std::string_view start) {
  const auto is_letter = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (start.size() < 8 || !std::ranges::all_of(start.substr(4, 4), is_letter)) return 0;
  const std::uint64_t size = big_endian_number(start.substr(0, 4));
  return static_cast<double>(size == 1 ? big_endian_number(start.substr(8, 8)) : size);
}

double element_length(std::string_view start) {
  if (start.size() < 5 || !(start.starts_with(kMatroskaMagic) || start.starts_with("\x18\x53\x80\x67")))
    return 0;
  const int width = std::min(std::countl_zero(static_cast<std::uint8_t>(start[4])) + 1, 8);
  const std::uint64_t unknown = (std::uint64_t{1} << (7 * width)) - 1;
  const std::uint64_t size = big_endian_number(start.substr(4, width)) & unknown;
  return size == unknown ? 0 : static_cast<double>(4 + width + size);
}

}  // namespace

std::optional<Container> container_of(std::string_view head) {
  if (head.starts_with("RIFF") && has_at(head, 8, "AVI ")) return Container::avi;
  if (head.starts_with(kMatroskaMagic)) return Container::matroska;
  if (has_at(head, 4, "moov") || has_at(head, 4, "mdat") || has_at(head, 4, "wide"))
    return Container::quicktime;
  // HEIF, MP4 and Canon's CR3 share one structure, whose first box lists brands.
  if (!has_at(head, 4, "ftyp") || has_at(head, 8, "crx ")) return std::nullopt;
  const std::string_view brands = head.substr(0, big_endian_number(head.substr(0, 4)));
  const auto listed_brand = [&](const char* brand) { return contains(brands, brand); };
  return std::ranges::any_of(std::array{"mif1", "msf1", "heic", "heix", "avif", "avis"}, listed_brand)
             ? Container::heif
             : Container::quicktime;
}

double promised_size(const SourceFile& file, Container container) {
  double end = 0;
  for (int part = 0; part < kMostOuterParts && end < static_cast<double>(file.size()); ++part) {
    const std::string start = file.read_some(static_cast<std::int64_t>(end), 16);
    const double length = container == Container::avi        ? riff_length(start)
                          : container == Container::matroska ? element_length(start)
                                                             : box_length(start);
    if (length <= 0) break;
    end += length;
  }
  return end;
}

}  // namespace cairn::io
