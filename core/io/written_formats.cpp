#include "core/io/written_formats.hpp"

#include <stdexcept>

#include "core/io/formats/formats.hpp"
#include "core/io/recognise.hpp"
#include "core/io/text.hpp"

namespace cairn {

const io::Format& io::format_of(FileFormat id) {
  for (const Format* format : kFormats) {
    if (format->writing && format->writing->traits.id == id) return *format;
  }
  throw std::logic_error("a FileFormat is missing from kFormats");
}

std::vector<FileFormat> written_formats() {
  std::vector<FileFormat> ids;
  for (const io::Format* format : io::kFormats) {
    if (format->writing) ids.push_back(format->writing->traits.id);
  }
  return ids;
}

const FormatTraits& traits_of(FileFormat format) {
  return io::format_of(format).writing->traits;
}

bool is_astronomical(std::optional<FileFormat> format) {
  return format && traits_of(*format).astronomical;
}

const char* format_name(FileFormat format) {
  return io::format_of(format).name;
}

SampleType deepest_type(FileFormat format) {
  return traits_of(format).deepest;
}

std::optional<FileFormat> output_format(const std::filesystem::path& path) {
  for (const FileFormat format : written_formats()) {
    if (io::has_extension(path, traits_of(format).extensions)) return format;
  }
  return std::nullopt;
}

std::vector<std::string> extensions_of(FileFormat format) {
  std::vector<std::string> dotted;
  for (const std::string_view extension : io::split(traits_of(format).extensions, ' '))
    dotted.push_back("." + std::string(extension));
  return dotted;
}

std::string describe_written_extensions() {
  std::vector<std::string> usual;
  for (const FileFormat format : written_formats()) usual.push_back(extensions_of(format).front());
  return io::listed(usual, "or");
}

std::string describe_roomy_formats() {
  std::vector<std::string> names;
  for (const FileFormat format : written_formats()) {
    if (traits_of(format).holds_stacks) names.emplace_back(format_name(format));
  }
  return io::listed(names, "or");
}

}  // namespace cairn
