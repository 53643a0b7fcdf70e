#include "core/io/formats/xisf_write.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/io/bytes.hpp"
#include "core/io/capture.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/meta/sky_coordinates.hpp"
#include "core/io/meta/xisf_keywords.hpp"
#include "core/ops/tone.hpp"

namespace cairn::io {
namespace {

constexpr std::int64_t kXisfAlignment = 4096;

/// XISF has one order of rows, and sky coordinates count in the stored one.
Metadata stored_from_the_top(Metadata metadata, const Shape& shape) {
  if (metadata.fits && !metadata.fits->top_down) {
    FitsCards cards(std::move(metadata.fits->cards));
    move_sky_coordinates(cards, {1, 0, 0, 0, -1, static_cast<double>(shape.height + 1)});
    metadata.fits->cards = cards.all();
  }
  if (!metadata.fits) metadata.fits.emplace();
  metadata.fits->top_down = true;
  return metadata;
}

std::string xisf_header(const Image& image, const Metadata& metadata, std::int64_t data_start,
                        std::int64_t data_size) {
  const auto set = [](pugi::xml_node node, const char* name, const std::string& value) {
    if (!node.append_attribute(name).set_value(value.c_str())) throw std::bad_alloc();
  };
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("xisf");
  set(root, "version", "1.0");
  set(root, "xmlns", "http://www.pixinsight.com/xisf");
  pugi::xml_node element = root.append_child("Image");
  set(element, "geometry",
      fmt::format("{}:{}:{}", image.width(), image.height(), image.channels() + (image.has_alpha() ? 1 : 0)));
  set(element, "sampleFormat",
      image.type() == SampleType::u8    ? "UInt8"
      : image.type() == SampleType::u16 ? "UInt16"
                                        : "Float32");
  if (image.type() == SampleType::f32) set(element, "bounds", fmt::format("0:{}", full_scale(image)));
  set(element, "colorSpace", image.channels() == 3 ? "RGB" : "Gray");
  set(element, "location", fmt::format("attachment:{}:{}", data_start, data_size));

  FitsCards cards;
  add_metadata_cards(metadata, image.shape(), cards);
  add_xisf_keywords(cards, element);
  if (metadata.mosaic) {
    const pugi::xml_node filter = element.append_child("ColorFilterArray");
    set(filter, "pattern", mosaic_letters(*metadata.mosaic));
    for (const char* side : {"width", "height"}) set(filter, side, std::to_string(metadata.mosaic->period));
  }
  if (!metadata.icc_profile.empty()) {
    set(element.append_child("ICCProfile"), "location",
        fmt::format("attachment:{}:{}", data_start + data_size, metadata.icc_profile.size()));
  }
  if (const auto& dots = metadata.dots_per_inch) {
    const pugi::xml_node resolution = element.append_child("Resolution");
    set(resolution, "horizontal", fmt::format("{}", (*dots)[0]));
    set(resolution, "vertical", fmt::format("{}", (*dots)[1]));
    set(resolution, "unit", "inch");
  }

  // The format demands these two. The clock would make two saves of one result differ.
  pugi::xml_node about = root.append_child("Metadata");
  const pugi::xml_node time = about.append_child("Property");
  set(time, "id", "XISF:CreationTime");
  set(time, "type", "TimePoint");
  set(time, "value", iso_time(capture_of(metadata).start.value_or(0)) + "Z");
  const pugi::xml_node creator = about.append_child("Property");
  set(creator, "id", "XISF:CreatorApplication");
  set(creator, "type", "String");
  creator.text().set(software_name().c_str());

  std::ostringstream text;
  text.exceptions(std::ios::badbit);
  text << R"(<?xml version="1.0" encoding="UTF-8"?>)";
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace

void write_xisf(OutputFile& file, const SaveJob& job) {
  const std::shared_ptr<const Image> image = job.frames(0);
  const Metadata metadata = stored_from_the_top(job.metadata, job.shape);
  const std::int64_t alpha_size = image->has_alpha() ? job.shape.plane_bytes() : 0;
  std::string header;
  std::int64_t data_start = 0;
  // The header names the place of the data, which follows it.
  while (data_start < kXisfHeaderStart + std::ssize(header)) {
    data_start = divide_rounding_up(kXisfHeaderStart + std::ssize(header), kXisfAlignment) * kXisfAlignment;
    header = xisf_header(*image, metadata, data_start, job.shape.bytes() + alpha_size);
  }
  std::string head(kXisfSignature);
  append(head, static_cast<std::uint64_t>(header.size()));
  head += header;
  head.resize(data_start);
  file.append(head);
  file.append(std::span(image->bytes(), job.shape.bytes()));
  file.append(std::span(image->alpha_bytes(), alpha_size));
  file.append(as_text(metadata.icc_profile));
}

}  // namespace cairn::io
