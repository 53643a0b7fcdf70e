// The parsers of metadata and of what users type.

#include <algorithm>
#include <cmath>

#include "app/cli/values.hpp"
#include "core/engine/recipe_file.hpp"
#include "core/io/bytes.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/fits_cards.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/text.hpp"
#include "core/recipe/options.hpp"
#include "recipe_version_1.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/io/fixtures.hpp"

namespace cairn::fuzz {
namespace {

std::string read_exif(std::string_view block) {
  Metadata first;
  const int orientation = io::read_exif(block, first);
  demand(orientation >= 1 && orientation <= 8, "an orientation is 1 to 8");
  Metadata again;
  demand(io::read_exif(io::as_text(first.exif), again) == 1, "kept tags do not turn the image again");
  demand(again.exif == first.exif && again.camera == first.camera && again.gain == first.gain &&
             again.exposure_seconds == first.exposure_seconds,
         "kept tags are read back the same");
  return std::string(io::as_text(first.exif));
}

std::vector<std::string> exif_seeds() {
  Metadata little_endian;
  io::read_exif(test::exif_block(1), little_endian);
  return {test::exif_block(6), std::string("Exif\0\0", 6).append(io::as_text(little_endian.exif))};
}

Metadata fully_noted() {
  Metadata metadata;
  metadata.full_scale = 65535;
  metadata.linear = true;
  metadata.history = "mean of 'Zoë' & <caf\xE9>";
  metadata.frame_count = 21;
  metadata.exposure_seconds = 126.5;
  metadata.recipe = std::string(90, '{');
  metadata.mosaic = Mosaic{2, {0, 1, 1, 2}};
  metadata.raw = RawColour{{2.5, 1, 1.25}};
  metadata.pixel_size = PixelSize{0.125, 0.25, 1e-7, "µm"};
  metadata.frame_interval_seconds = metadata.frame_exposure_seconds = metadata.gain = 1.5;
  metadata.camera = "Acme One";
  return metadata;
}

std::string read_notes(std::string_view packet) {
  const io::Notes any_text{{"History", std::string(packet)}};
  demand(io::from_xmp(io::to_xmp(any_text)) == any_text, "any text survives as a note");
  Metadata first;
  io::apply_notes(io::from_xmp(packet), first);
  const io::Notes notes = io::notes_of(first);
  Metadata again;
  io::apply_notes(io::from_xmp(io::to_xmp(notes)), again);
  demand(io::notes_of(again) == notes, "notes are written and read back the same");
  return notes.empty() ? "" : io::to_xmp(notes);
}

std::vector<std::string> notes_seeds() {
  return {io::to_xmp(io::notes_of(fully_noted())),
          R"(<x:xmpmeta><rdf:RDF><rdf:Description cairn:FullScale="255" cairn:History="a&#10;b"/>)"
          "</rdf:RDF></x:xmpmeta>"};
}

constexpr Shape kCardsShape{4, 3, 1, SampleType::f32};

std::string header_of(const Metadata& metadata) {
  io::FitsCards cards;
  io::add_metadata_cards(metadata, kCardsShape, cards);
  return cards.blocks();
}

Metadata metadata_of(std::string_view header) {
  io::FitsCards cards;
  for (std::size_t at = 0; at < header.size(); at += io::kFitsCardSize) {
    const std::string_view card = header.substr(at, io::kFitsCardSize);
    if (io::FitsCards::key_of(card) == "END") break;
    if (!io::trimmed(card).empty()) cards.add(std::string(card.substr(0, card.find_last_not_of(' ') + 1)));
  }
  return io::metadata_from_cards(std::move(cards), kCardsShape.height);
}

std::string read_cards(std::string_view text) {
  Metadata any_text;
  any_text.history = any_text.camera = text.substr(0, 200);
  const Metadata carried = metadata_of(header_of(any_text));
  demand(carried.history == any_text.history && carried.camera == any_text.camera,
         "any text survives in cards");

  const Metadata first = metadata_of(text);
  std::string header = header_of(first);
  demand(header.size() % io::kFitsBlockSize == 0 &&
             std::ranges::all_of(header, [](char letter) { return letter >= ' ' && letter <= '~'; }),
         "a header is whole blocks of printable ASCII");
  const Metadata again = metadata_of(header);
  demand(again.mosaic == first.mosaic && again.full_scale == first.full_scale &&
             again.recipe == first.recipe && again.frame_count == first.frame_count &&
             again.exposure_seconds == first.exposure_seconds &&
             io::stores_top_down(again) == io::stores_top_down(first),
         "cards are written and read back the same");
  return header;
}

std::vector<std::string> cards_seeds() {
  const std::string captured = test::fits_unit(
      16, {4, 3}, {"BAYERPAT='GRBG'", "XBAYROFF=1", "EXPTIME=1.5D2", "CCD-TEMP=-10.5", "IMAGETYP='Light'"},
      "");
  return {std::string(io::trimmed(header_of(fully_noted()))), std::string(io::trimmed(captured))};
}

std::string read_recipe(std::string_view text) {
  const std::filesystem::path file = "/cairn-absent/folder/a.cairn";
  StoredRecipe first;
  try {
    first = recipe_from_text(text, file);
  } catch (const FileError&) {
    return {};
  }
  std::string written = recipe_to_text(first, file);
  const StoredRecipe again = recipe_from_text(written, file);
  demand(recipe_to_text(again, file) == written, "a recipe is written and read back the same");
  demand(again.recipe.inputs.size() == first.recipe.inputs.size() &&
             again.recipe.edits == first.recipe.edits && again.recipe.rejection == first.recipe.rejection &&
             again.recipe.method == first.recipe.method,
         "writing a recipe keeps its settings");
  return written;
}

std::vector<std::string> recipe_seeds() {
  return {
      kRecipeVersion1,
      "\xEF\xBB\xBF{\"format\": \"cairn-recipe\",\r\n\"version\": 1, \"inputs\": [{\"path\": \"/a\"}],\r\n"
      R"("settings": {"method": "MIN", "then": [{"operation": "Grey"}]}, "saving": {"depth": 16}})"};
}

/// What each option makes of the text.
std::string values_in(std::string_view text) {
  std::string found;
  const auto attempt = [&](const auto& parse) {
    try {
      found += parse() + ";";
    } catch (const UsageError& error) {
      demand(!error.remedy().empty(), "a refusal says what is allowed");
    }
  };
  const auto within = [](auto value, double lowest, double highest) {
    demand(value >= lowest && value <= highest, "a value is within its range");
    return std::to_string(std::llround(value)) + "," +
           std::to_string(std::llround(std::fmod(value, 1) * 1e6));
  };
  attempt([&] {
    std::int64_t size = 0;
    cli::byte_size(size).take(text, "");
    return within(static_cast<double>(size), 1024, 1e18);
  });
  attempt([&] {
    std::string device;
    cli::device_id(device).take(text, "");
    return device;
  });
  Recipe recipe;
  Output output;
  for (const Option& option : options_of(recipe, output)) {
    if (option.value.form != Value::Form::number && option.value.form != Value::Form::word) continue;
    attempt([&] {
      option.value.take(text, "");
      const Value::Texts taken = option.value.get();
      demand(option.value.set(taken.at(0)) && option.value.get() == taken, "a value is read back the same");
      return taken[0];
    });
  }
  found += within(recipe.keep_best, 0, 100) + within(recipe.rejection.grow, 0, kMaxGrow) +
           within(recipe.rejection.low, 0, kMaxThreshold) + within(recipe.rejection.high, 0, kMaxThreshold);
  attempt([&] {
    const Edit edit = parse_edit(text);
    demand(parse_edit(to_text(edit)) == edit, "a step is written and read back the same");
    return to_text(edit);
  });
  return found;
}

std::string read_values(std::string_view text) {
  std::string found = values_in(text);
  demand(values_in(" " + io::upper_case(text) + "\r") == found, "letter case and outer spaces do not matter");
  return found;
}

std::vector<std::string> values_seeds() {
  return {"1.5GiB", "2 g", "87.5 %", "2.5, 4", "winsor", "32f", "cuda:1", "gray", "tophat:12:diamond", "+7"};
}

}  // namespace

std::vector<Target> text_targets() {
  return {{"exif", exif_seeds, read_exif},
          {"notes", notes_seeds, read_notes},
          {"cards", cards_seeds, read_cards},
          {"recipe", recipe_seeds, read_recipe},
          {"values", values_seeds, read_values}};
}

}  // namespace cairn::fuzz
