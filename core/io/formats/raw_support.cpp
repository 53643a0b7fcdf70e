#include "core/io/formats/raw_support.hpp"

#include <algorithm>

#include "core/io/meta/tags.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](char letter) {
    return !((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'));
  });
  return kept;
}

/// An entry is such as "Sony ILCE-7M3 (A7 III)", "Canon EOS 700D / Rebel T5i" or "Panasonic DMC-FZ300/330".
bool lists_model(std::string entry, const std::string& model) {
  std::ranges::replace_if(
      entry, [](char letter) { return letter == '(' || letter == ')' || letter == ','; }, '/');
  return std::ranges::any_of(split(entry, '/'), [&](std::string_view part) {
    const std::string name = letters_and_digits(part);
    constexpr std::size_t kShortestAlias = 3;
    return name.ends_with(model) || (name.size() >= kShortestAlias && model.ends_with(name));
  });
}

/// Those of the first directory and its children.
std::vector<double> values_of_tag(const SourceFile& file, std::uint16_t wanted) {
  constexpr std::uint16_t kChildren = 330;
  const TagReader reader(
      [&](std::int64_t offset, std::int64_t count) { return file.read_some(offset, count); });
  const auto telling = [&](std::uint16_t id) { return id == wanted || id == kChildren; };
  TagDirectory first = reader.read(reader.first_offset(), telling);
  std::vector values{tag_number(first, wanted)};
  for (std::size_t i = 0; i < std::min<std::size_t>(first[kChildren].count(), 8); ++i)
    values.push_back(tag_number(reader.read(first[kChildren].number(i), telling), wanted));
  return values;
}

}  // namespace

std::string_view decoder_name(LibRaw& raw) {
  libraw_decoder_info_t decoder{};
  raw.get_decoder_info(&decoder);
  return decoder.decoder_name == nullptr ? "" : decoder.decoder_name;
}

std::optional<std::string> unknown_camera(const LibRaw& raw) {
  const libraw_iparams_t& camera = raw.imgdata.idata;
  if (camera.dng_version != 0) return std::nullopt;
  for (const auto& [make, model] :
       {std::pair(camera.make, camera.model), std::pair(camera.normalized_make, camera.normalized_model)}) {
    const std::string maker = letters_and_digits(make);
    const std::string name = letters_and_digits(model);
    for (const char* entry : std::span(LibRaw::cameraList(), LibRaw::cameraCount())) {
      if (!name.empty() && lower_case({entry, 1}) == maker.substr(0, 1) &&
          letters_and_digits(entry).starts_with(maker) && lists_model(entry, name))
        return std::nullopt;
    }
  }
  return escape(std::string(camera.make) + " " + camera.model, Alphabet::utf8);
}

std::optional<std::string> unknown_compression(LibRaw& raw, const SourceFile& file) {
  constexpr std::uint16_t kCompression = 259;
  constexpr std::uint16_t kPanasonicCoding = 0x2D;
  const auto tagged = [&](std::uint16_t id, double value) {
    return std::ranges::count(values_of_tag(file, id), value) > 0;
  };
  const std::string_view decoder = decoder_name(raw);
  const std::string make = lower_case(raw.imgdata.idata.make);
  const auto& unpacker = raw.get_internal_data_pointer()->unpacker_data;
  const std::string start = file.read_some(unpacker.data_offset, 4);
  if (raw.imgdata.idata.dng_version != 0)
    return unpacker.tiff_compress == 52546 ? std::optional("DNG files compressed as JPEG XL") : std::nullopt;
  if (make == "sony" && unpacker.tiff_compress == 7 && !decoder.starts_with("sony_"))
    return "Sony's lossless compressed RAW";
  if (make == "sony" && tagged(kCompression, 32766) && !contains(decoder, "arw6"))
    return "Sony's compressed (HQ) RAW";
  // It is JPEG XS.
  if (make == "nikon" && start == "\xFF\x10\xFF\x50") return "Nikon's high-efficiency RAW";
  if (make == "fujifilm" && start.starts_with(std::string_view("IS\0", 3)) &&
      !contains(decoder, "fuji_compressed"))
    return "Fujifilm's lossy compressed RAW";
  if (file.read_some(0, 3) == "IIU" && tagged(kPanasonicCoding, 8) && !contains(decoder, "C8"))
    return "Panasonic's newest compressed RAW";
  return std::nullopt;
}

}  // namespace cairn::io
