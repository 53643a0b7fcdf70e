#include "core/io/meta/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "core/image/shape.hpp"
#include "core/image/version.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::string_view kPrefix = "cairn:";

std::optional<double> positive(std::string_view text) {
  const auto value = parse_number(text);
  return value && *value > 0 ? value : std::nullopt;
}

std::optional<RawColour> parse_raw_colour(std::string_view text) {
  std::vector<float> numbers;
  for (const std::string_view word : split(text, ' ')) {
    const auto number = parse_number(word);
    if (!number || std::abs(*number) > 1000) return std::nullopt;
    numbers.push_back(static_cast<float>(*number));
  }
  if (numbers.size() != 13) return std::nullopt;
  RawColour raw;
  std::copy_n(numbers.begin(), 3, raw.white_balance.begin());
  std::copy_n(numbers.begin() + 3, 9, raw.to_srgb.begin());
  raw.orientation = std::clamp(static_cast<int>(numbers[12]), 1, 8);
  return raw;
}

std::optional<PixelSize> parse_pixel_size(std::string_view text) {
  const auto words = split(text, ' ');
  if (words.size() < 3) return std::nullopt;
  const std::size_t unit_start = words[0].size() + words[1].size() + words[2].size() + 3;
  return PixelSize{positive(words[0]).value_or(0), positive(words[1]).value_or(0),
                   positive(words[2]).value_or(0),
                   std::string(text.substr(std::min(unit_start, text.size())))};
}

std::optional<Rect> parse_area(std::string_view text) {
  std::vector<int> numbers;
  for (const std::string_view word : split(text, ' ')) {
    const auto number = parse_integer(word);
    if (!number || *number < 0 || *number > kMaxSide) return std::nullopt;
    numbers.push_back(static_cast<int>(*number));
  }
  if (numbers.size() != 4) return std::nullopt;
  return Rect{numbers[0], numbers[1], numbers[2], numbers[3]};
}

bool is_worth_keeping(std::string_view name, bool with_location) {
  constexpr std::string_view kAlways =
      "dc:title dc:description dc:subject dc:creator dc:rights xmp:Rating xmp:Label lr:hierarchicalSubject "
      "photoshop:Headline photoshop:Credit photoshop:Source photoshop:Instructions photoshop:AuthorsPosition "
      "xmpRights:Marked xmpRights:UsageTerms xmpRights:WebStatement Iptc4xmpCore:CreatorContactInfo";
  constexpr std::string_view kPlaces =
      "photoshop:City photoshop:State photoshop:Country Iptc4xmpCore:Location Iptc4xmpCore:CountryCode";
  return std::ranges::count(split(kAlways, ' '), name) > 0 ||
         (with_location && std::ranges::count(split(kPlaces, ' '), name) > 0);
}

}  // namespace

Notes notes_of(const Metadata& metadata) {
  Notes notes;
  const auto add = [&](const char* name, const auto& value) {
    if (value) notes[name] = fmt::format("{}", *value);
  };
  add("FullScale", metadata.full_scale);
  add("SensorWhite", metadata.sensor_white);
  add("FrameCount", metadata.frame_count);
  add("TotalExposure", metadata.exposure_seconds);
  add("FrameExposure", metadata.frame_exposure_seconds);
  add("FrameInterval", metadata.frame_interval_seconds);
  if (!metadata.history.empty()) notes["History"] = metadata.history;
  if (!metadata.recipe.empty()) notes["Recipe"] = metadata.recipe;
  if (metadata.linear) notes["Linear"] = "True";
  if (metadata.mosaic) notes["Mosaic"] = mosaic_letters(*metadata.mosaic);
  if (const auto& raw = metadata.raw) {
    notes["RawColour"] = fmt::format("{} {} {}", fmt::join(raw->white_balance, " "),
                                     fmt::join(raw->to_srgb, " "), raw->orientation);
  }
  if (const auto& size = metadata.pixel_size) {
    notes["PixelSize"] = fmt::format("{} {} {} {}", size->width, size->height, size->depth, size->unit);
  }
  if (const auto& area = metadata.covered)
    notes["Covered"] = fmt::format("{} {} {} {}", area->x, area->y, area->width, area->height);
  return notes;
}

void apply_notes(const Notes& notes, Metadata& metadata) {
  for (const auto& [name, text] : notes) {
    if (name == "FullScale") metadata.full_scale = positive(text);
    if (name == "SensorWhite") metadata.sensor_white = positive(text);
    if (name == "FrameCount" && positive(text)) metadata.frame_count = parse_integer(text);
    if (name == "TotalExposure") metadata.exposure_seconds = parse_number(text);
    if (name == "FrameExposure") metadata.frame_exposure_seconds = parse_number(text);
    if (name == "History") metadata.history = text;
    if (name == "Recipe") metadata.recipe = text;
    if (name == "Linear") metadata.linear = text == "True";
    if (name == "Mosaic") metadata.mosaic = parse_mosaic(text);
    if (name == "RawColour") metadata.raw = parse_raw_colour(text);
    if (name == "Covered") metadata.covered = parse_area(text);
    // Another program may have updated the format's own fields, so those win.
    if (name == "FrameInterval" && !metadata.frame_interval_seconds)
      metadata.frame_interval_seconds = positive(text);
    if (name == "PixelSize" && !metadata.pixel_size) metadata.pixel_size = parse_pixel_size(text);
  }
}

std::string to_xmp(const Notes& notes, const std::string& description) {
  if (notes.empty() && description.empty()) return {};
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("x:xmpmeta");
  root.append_attribute("xmlns:x") = "adobe:ns:meta/";
  pugi::xml_node rdf = root.append_child("rdf:RDF");
  rdf.append_attribute("xmlns:rdf") = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
  if (!description.empty()) rdf.append_buffer(description.data(), description.size());
  pugi::xml_node own = rdf.append_child("rdf:Description");
  own.append_attribute("rdf:about") = "";
  own.append_attribute("xmlns:cairn") = "urn:cairn:notes:1/";
  // Short of memory, both pugixml and a stream would carry on with less.
  for (const auto& [name, text] : notes) {
    pugi::xml_node note = own.append_child((std::string(kPrefix) + name).c_str());
    if (!note.text().set(escape(text, Alphabet::utf8).c_str())) throw std::bad_alloc();
  }
  std::ostringstream packet;
  packet.exceptions(std::ios::badbit);
  packet << "<?xpacket begin=\"\xEF\xBB\xBF\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>\n";
  document.save(packet, " ", pugi::format_indent | pugi::format_no_declaration);
  packet << "<?xpacket end=\"w\"?>";
  return packet.str();
}

Notes from_xmp(std::string_view packet) {
  Notes notes;
  if (!contains(packet, kPrefix)) return notes;
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(packet.data(), packet.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!parsed) return notes;
  const auto add = [&](std::string_view name, const char* text) {
    if (name.starts_with(kPrefix)) notes[std::string(name.substr(kPrefix.size()))] = unescape(text);
  };
  // Editors that rewrite a packet may turn elements into attributes.
  for (const pugi::xml_node description : document.child("x:xmpmeta").child("rdf:RDF").children()) {
    for (const pugi::xml_node element : description.children()) add(element.name(), element.child_value());
    for (const pugi::xml_attribute field : description.attributes()) add(field.name(), field.value());
  }
  return notes;
}

std::string description_in_xmp(std::string_view packet, bool with_location) {
  pugi::xml_document source;
  if (packet.empty() || !source.load_buffer(packet.data(), packet.size())) return {};
  pugi::xml_document document;
  pugi::xml_node kept = document.append_child("rdf:Description");
  kept.append_attribute("rdf:about") = "";
  const auto keeps = [&](const pugi::xml_node& from, std::string_view name) {
    if (!is_worth_keeping(name, with_location)) return false;
    const std::string declaration = "xmlns:" + std::string(name.substr(0, name.find(':')));
    for (pugi::xml_node node = from; !node.empty() && kept.attribute(declaration.c_str()).empty();
         node = node.parent())
      kept.append_copy(node.attribute(declaration.c_str()));
    return !kept.attribute(declaration.c_str()).empty() && kept.child(std::string(name).c_str()).empty();
  };
  const pugi::xml_node first = source.find_node(
      [](const pugi::xml_node& node) { return std::string_view(node.name()) == "rdf:Description"; });
  for (pugi::xml_node description = first; !description.empty(); description = description.next_sibling()) {
    for (const pugi::xml_attribute field : description.attributes()) {
      if (keeps(description, field.name())) kept.append_child(field.name()).text().set(field.value());
    }
    for (const pugi::xml_node element : description.children()) {
      if (keeps(element, element.name())) kept.append_copy(element);
    }
  }
  if (kept.first_child().empty()) return {};
  std::ostringstream text;
  text.exceptions(std::ios::badbit);
  kept.print(text, "", pugi::format_raw);
  return text.str();
}

void set_resolution(Metadata& metadata, double across, double down) {
  // Programs that know of no resolution write 1.
  const auto is_sane = [](double dots) { return dots > 3 && dots < 1e7; };
  if (is_sane(across) && is_sane(down)) metadata.dots_per_inch = {across, down};
}

std::string software_name() {
  return std::string("Cairn ") + version();
}

bool written_by_cairn(std::string_view software) {
  return software.starts_with("Cairn ");
}

}  // namespace cairn::io
