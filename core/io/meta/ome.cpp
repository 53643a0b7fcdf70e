#include "core/io/meta/ome.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn::io {
namespace {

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

void map_pages(const pugi::xml_node& pixels, const SourceFile& file, Hyperstack& stack) {
  const PlaneOrder order(pixels, stack, file);
  std::vector<pugi::xml_node> blocks = ome_children(pixels, "TiffData");
  if (blocks.empty()) blocks.emplace_back();
  stack.pages.assign(stack.planes(), -1);
  stack.file_of.resize(stack.planes());
  std::map<std::string, std::size_t> known;
  std::int64_t mapped = 0;
  for (const pugi::xml_node& block : blocks) {
    Hyperstack::File holder;
    for (const pugi::xml_node& uuid : ome_children(block, "UUID"))
      holder = {platform::path_spelt(uuid.attribute("FileName").value()),
                std::string(trimmed(uuid.child_value()))};
    const auto [place, is_new] = known.try_emplace(holder.uuid + holder.path.string(), stack.files.size());
    if (is_new) stack.files.push_back(holder);
    const std::int64_t first = order.first_position(block);
    const std::int64_t page = integer(block, "IFD", 0);
    if (first < 0 || page < 0 || page > kMaxFrames * kMaxChannels)
      file.fail_damaged("an OME plane is out of range");
    const std::int64_t rest = stack.planes() - first;
    const std::int64_t fallback = block.attribute("IFD").empty() ? rest : 1;
    const std::int64_t count = std::clamp<std::int64_t>(integer(block, "PlaneCount", fallback), 0, rest);
    mapped += count;
    if (mapped > stack.planes()) file.fail_damaged("its OME planes overlap");
    for (std::int64_t i = 0; i < count; ++i) {
      stack.pages[order.plane_at(first + i)] = page + i;
      stack.file_of[order.plane_at(first + i)] = place->second;
    }
  }
  if (std::ranges::count(stack.pages, -1) > 0)
    file.fail_damaged("it lacks planes that its OME description lists");
}

}  // namespace

std::vector<pugi::xml_node> ome_children(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

Hyperstack read_ome_pixels(const pugi::xml_node& pixels, int samples_per_page, const SourceFile& file) {
  Hyperstack stack;
  // SizeC counts samples, of which an RGB page holds three.
  const int samples = file.checked_shape(1, 1, integer(pixels, "SizeC", 1), SampleType::u8).channels;
  const auto channels = ome_children(pixels, "Channel");
  const std::int64_t together = channels.empty() ? 0 : integer(channels[0], "SamplesPerPixel", 0);
  stack.channels =
      std::max<std::int64_t>(1, samples / (together > 0 && file.series() > 0 ? together : samples_per_page));
  stack.axes = file.checked_axes(integer(pixels, "SizeZ", 1), integer(pixels, "SizeT", 1));
  map_pages(pixels, file, stack);

  for (const pugi::xml_node& channel : channels) {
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
