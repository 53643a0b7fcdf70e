#include <algorithm>
#include <array>
#include <cmath>
#include <pugixml.hpp>

#include "core/io/meta/hyperstack.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

/// Children by name, under any namespace prefix.
std::vector<pugi::xml_node> children(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

std::int64_t integer(const pugi::xml_node& node, const std::string& name, std::int64_t fallback) {
  return parse_integer(node.attribute(name.c_str()).value()).value_or(fallback);
}

/// In micrometres or seconds, which are also OME's default units. 0 if absent or in a rare unit.
double measure(const pugi::xml_node& pixels, const std::string& name) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"", 1},     {"µm", 1},  {"μm", 1}, {"um", 1},    {"nm", 1e-3}, {"Å", 1e-4}, {"pm", 1e-6}, {"mm", 1e3},
      {"cm", 1e4}, {"m", 1e6}, {"s", 1},  {"ms", 1e-3}, {"µs", 1e-6}, {"min", 60}, {"h", 3600}};
  const double value = parse_number(pixels.attribute(name.c_str()).value()).value_or(0);
  for (const auto& [unit, scale] : kUnits) {
    if (unit == pixels.attribute((name + "Unit").c_str()).value() && value > 0 &&
        std::isnormal(value * scale))
      return value * scale;
  }
  return 0;
}

[[noreturn]] void refuse_file_set(const SourceFile& file) {
  file.fail_unsupported("OME-TIFF stacks that are spread over several files",
                        "Join them first, for example with Bio-Formats' bfconvert.");
}

/// The three axes in the order in which they vary from page to page.
class PlaneOrder {
 public:
  PlaneOrder(const pugi::xml_node& pixels, const Hyperstack& stack, const SourceFile& file) {
    const std::string_view order = pixels.attribute("DimensionOrder").as_string("XYCZT");
    if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYCZT"))) {
      file.fail_damaged("its OME dimension order makes no sense");
    }
    for (int i = 0; i < 3; ++i) {
      const char name = order[2 + i];
      if (name == 'C') axes_[i] = {name, stack.channels, 1};
      if (name == 'Z') axes_[i] = {name, stack.axes.slices, stack.channels};
      if (name == 'T') axes_[i] = {name, stack.axes.times, stack.channels * stack.axes.slices};
    }
  }

  /// The position, in this order, of the plane that a TiffData element starts at; −1 if out of range.
  std::int64_t first_position(const pugi::xml_node& block) const {
    std::int64_t position = 0;
    for (int i = 2; i >= 0; --i) {
      const std::int64_t first = integer(block, std::string("First") + axes_[i].name, 0);
      if (first < 0 || first >= axes_[i].size) return -1;
      position = position * axes_[i].size + first;
    }
    return position;
  }

  /// The index into Hyperstack::pages.
  std::int64_t plane_at(std::int64_t position) const {
    std::int64_t plane = 0;
    for (const Axis& axis : axes_) {
      plane += position % axis.size * axis.stride;
      position /= axis.size;
    }
    return plane;
  }

 private:
  struct Axis {
    char name;
    std::int64_t size;
    std::int64_t stride;
  };
  std::array<Axis, 3> axes_{};
};

void map_pages(const pugi::xml_node& pixels, std::string_view own_uuid, const SourceFile& file,
               Hyperstack& stack) {
  const PlaneOrder order(pixels, stack, file);
  std::vector<pugi::xml_node> blocks = children(pixels, "TiffData");
  if (blocks.empty()) blocks.emplace_back();
  stack.pages.assign(stack.planes(), -1);
  std::int64_t mapped = 0;
  for (const pugi::xml_node& block : blocks) {
    for (const pugi::xml_node& uuid : children(block, "UUID")) {
      if (own_uuid.empty()) own_uuid = trimmed(uuid.child_value());
      if (trimmed(uuid.child_value()) != own_uuid) refuse_file_set(file);
    }
    const std::int64_t first = order.first_position(block);
    const std::int64_t page = integer(block, "IFD", 0);
    if (first < 0 || page < 0 || page > kMaxFrames * kMaxChannels)
      file.fail_damaged("an OME plane is out of range");
    const std::int64_t rest = stack.planes() - first;
    const std::int64_t fallback = block.attribute("IFD").empty() ? rest : 1;
    const std::int64_t count = std::clamp<std::int64_t>(integer(block, "PlaneCount", fallback), 0, rest);
    mapped += count;
    if (mapped > stack.planes()) file.fail_damaged("its OME planes overlap");
    for (std::int64_t i = 0; i < count; ++i) stack.pages[order.plane_at(first + i)] = page + i;
  }
  if (std::ranges::count(stack.pages, -1) > 0)
    file.fail_damaged("it lacks planes that its OME description lists");
}

}  // namespace

std::optional<Hyperstack> parse_ome(std::string_view description, const SourceFile& file,
                                    int samples_per_page) {
  if (!trimmed(description).starts_with('<') ||
      !(contains(description, "<OME") || contains(description, ":OME"))) {
    return std::nullopt;
  }
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(description.data(), description.size());
  if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!parsed) file.fail_damaged("its OME description is not well-formed");
  const auto roots = children(document, "OME");
  if (roots.empty()) return std::nullopt;
  if (!children(roots[0], "BinaryOnly").empty()) refuse_file_set(file);
  const auto images = children(roots[0], "Image");
  const auto found = images.empty() ? images : children(images[0], "Pixels");
  if (found.empty()) return std::nullopt;
  const pugi::xml_node& pixels = found[0];

  Hyperstack stack;
  stack.further_series = static_cast<int>(images.size()) - 1;
  // SizeC counts samples, of which an RGB page holds three.
  const int samples = file.checked_shape(1, 1, integer(pixels, "SizeC", 1), SampleType::u8).channels;
  stack.channels = std::max(1, samples / samples_per_page);
  stack.axes = file.checked_axes(integer(pixels, "SizeZ", 1), integer(pixels, "SizeT", 1));
  // No page takes fewer bytes than this.
  file.require_room_for(static_cast<double>(stack.planes()) * 16, 1);
  map_pages(pixels, roots[0].attribute("UUID").value(), file, stack);

  for (const pugi::xml_node& channel : children(pixels, "Channel")) {
    ChannelLook& look = stack.looks.emplace_back(ChannelLook{channel.attribute("Name").value()});
    // Red, green, blue and alpha in a signed number. White is what it is when nobody chose.
    const std::int64_t code = integer(channel, "Color", -1);
    const auto part = [&](int shift) { return static_cast<std::uint8_t>(code >> shift); };
    if (code != -1) look.colour = {part(24), part(16), part(8)};
  }

  const PixelSize size{measure(pixels, "PhysicalSizeX"), measure(pixels, "PhysicalSizeY"),
                       measure(pixels, "PhysicalSizeZ"), "µm"};
  if (size.width > 0 || size.height > 0 || size.depth > 0) stack.pixel_size = size;
  if (const double interval = measure(pixels, "TimeIncrement"); interval > 0)
    stack.frame_interval_seconds = interval;
  return stack;
}

}  // namespace cairn::io
