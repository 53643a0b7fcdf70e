#include <array>
#include <cmath>

#include "core/io/meta/fits_cards.hpp"
#include "core/io/meta/mosaic.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

constexpr std::string_view kLayoutKeys =
    "SIMPLE XTENSION BITPIX NAXIS* EXTEND NEXTEND PCOUNT GCOUNT GROUPS INHERIT EXTNAME EXTVER BZERO BSCALE "
    "BLANK ROWORDER LONGSTRN END";
/// True of the source's file or values only.
constexpr std::string_view kStaleKeys =
    "CHECKSUM DATASUM DATE DATAMIN DATAMAX CBLACK CWHITE MIPS-* "
    "PROGRAM CRN*";
constexpr std::string_view kBayerKeys = "BAYERPAT XBAYROFF YBAYROFF BAYOFFX BAYOFFY COLORTYP";

struct NoteCard {
  const char* note;
  const char* key;
  const char* comment;
};
constexpr std::array kNoteCards{
    NoteCard{"FullScale", "CRNSCALE", "the value that means white"},
    NoteCard{"SensorWhite", "CRNWHITE", "the sensor's highest value"},
    NoteCard{"Linear", "CRNLIN", "linear light with sRGB primaries"},
    NoteCard{"RawColour", "CRNRAW", "white balance, matrix, orientation"},
    NoteCard{"PixelSize", "CRNPIXEL", "width, height, depth, unit"},
    NoteCard{"FrameInterval", "CRNINTVL", "[s] between frames"},
    NoteCard{"Covered", "CRNCOVER", "left, top, width, height of the well covered part"},
    NoteCard{"History", "CRNHIST", "how Cairn made this image"},
    NoteCard{"Recipe", "CRNRECIP", "for cairn replay"},
};

std::optional<double> first_number(const FitsCards& cards, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto value = cards.number(key)) return value;
  }
  return std::nullopt;
}

/// The filter over the first stored rows.
std::optional<Mosaic> stored_mosaic(const FitsCards& cards) {
  auto mosaic = parse_mosaic(cards.text("BAYERPAT"));
  if (!mosaic) mosaic = parse_mosaic(cards.text("COLORTYP"));
  if (!mosaic) return std::nullopt;
  const auto offset = [&](std::string_view key, std::string_view other_key) {
    return std::llround(std::fmod(first_number(cards, {key, other_key}).value_or(0), mosaic->period));
  };
  return shifted(*mosaic, offset("XBAYROFF", "BAYOFFX"), offset("YBAYROFF", "BAYOFFY"));
}

/// A FITS string loses its trailing spaces, and a trailing & means that it continues.
std::string card_text(std::string_view text) {
  std::string escaped = escape(text, Alphabet::ascii);
  if (escaped.ends_with(' ')) escaped.replace(escaped.size() - 1, 1, "\\x20");
  if (escaped.ends_with('&')) escaped.replace(escaped.size() - 1, 1, "\\x26");
  return escaped;
}

void add_bayer_cards(const Metadata& metadata, std::int64_t height, FitsCards& cards) {
  std::optional<Mosaic> stored = metadata.mosaic;
  if (stored && !stores_top_down(metadata)) stored = flipped(*stored, height);
  if (stored && stored == stored_mosaic(cards)) return;
  cards.remove(kBayerKeys);
  if (!stored) return;
  cards.set_text("BAYERPAT", mosaic_letters(*stored), "colours of the first stored rows");
  cards.set_integer("XBAYROFF", 0);
  cards.set_integer("YBAYROFF", 0);
}

void add_capture_cards(const Metadata& metadata, FitsCards& cards) {
  if (!metadata.camera.empty() && !cards.has("INSTRUME"))
    cards.set_text("INSTRUME", card_text(metadata.camera));
  if (metadata.frame_exposure_seconds && !first_number(cards, {"EXPTIME", "EXPOSURE"})) {
    cards.set_number("EXPTIME", *metadata.frame_exposure_seconds, "[s] exposure of one frame");
  }
  if (metadata.gain && !first_number(cards, {"GAIN", "ISOSPEED", "ISO"})) {
    cards.set_number(metadata.exif.empty() ? "GAIN" : "ISOSPEED", *metadata.gain);
  }
  cards.remove("NCOMBINE STACKCNT LIVETIME");
  if (metadata.frame_count) {
    cards.set_integer("NCOMBINE", *metadata.frame_count, "frames in the stack");
    cards.set_integer("STACKCNT", *metadata.frame_count, "frames in the stack");
  }
  if (metadata.exposure_seconds)
    cards.set_number("LIVETIME", *metadata.exposure_seconds, "[s] total exposure");
}

}  // namespace

Metadata metadata_from_cards(FitsCards cards, std::int64_t height) {
  Metadata metadata;
  // Other programs keep cards that they do not know, while changing what those describe.
  if (written_by_cairn(cards.text("PROGRAM"))) {
    Notes notes;
    for (const NoteCard& card : kNoteCards) {
      if (cards.has(card.key)) notes[card.note] = unescape(cards.text(card.key));
    }
    apply_notes(notes, metadata);
  }
  const bool top_down = lower_case(cards.text("ROWORDER")) == "top-down";
  metadata.mosaic = stored_mosaic(cards);
  // Siril names the top rows as shown, wherever they are stored.
  const bool as_shown = lower_case(cards.text("PROGRAM")).starts_with("siril") && cards.has("ROWORDER");
  if (metadata.mosaic && !top_down && !as_shown) metadata.mosaic = flipped(*metadata.mosaic, height);

  metadata.frame_exposure_seconds = first_number(cards, {"EXPTIME", "EXPOSURE"});
  metadata.exposure_seconds = first_number(cards, {"LIVETIME", "EXPTIME", "EXPOSURE"});
  if (const auto count = first_number(cards, {"STACKCNT", "NCOMBINE"});
      count && *count >= 1 && *count < 1e15) {
    metadata.frame_count = std::llround(*count);
  }
  metadata.gain = first_number(cards, {"GAIN", "ISOSPEED", "ISO"});
  metadata.temperature_celsius = first_number(cards, {"CCD-TEMP", "CCD_TEMP", "CCDTEMP", "TEMPERAT"});
  metadata.frame_type = cards.text(cards.has("IMAGETYP")   ? "IMAGETYP"
                                   : cards.has("FRAMETYP") ? "FRAMETYP"
                                                           : "FRAME");
  metadata.camera = unescape(cards.text("INSTRUME"));

  cards.remove(kLayoutKeys);
  cards.remove(kStaleKeys);
  metadata.fits = FitsHeader{cards.all(), top_down};
  return metadata;
}

bool stores_top_down(const Metadata& metadata) {
  // Programs disagree on what BAYERPAT means for bottom-up rows, and agree for top-down ones.
  return metadata.fits ? metadata.fits->top_down : metadata.mosaic.has_value();
}

void add_metadata_cards(const Metadata& metadata, const Shape& shape, FitsCards& header) {
  FitsCards cards(metadata.fits ? metadata.fits->cards : std::vector<std::string>());
  cards.remove(kLayoutKeys);
  cards.remove(kStaleKeys);
  add_bayer_cards(metadata, shape.height, cards);
  add_capture_cards(metadata, cards);
  cards.set_text("ROWORDER", stores_top_down(metadata) ? "TOP-DOWN" : "BOTTOM-UP",
                 "order of the stored rows");
  cards.set_text("PROGRAM", software_name());
  cards.set_text("LONGSTRN", "OGIP 1.0", "long values go on in CONTINUE cards");

  constexpr std::size_t kHistoryWidth = 72;
  const std::string history = escape(metadata.history, Alphabet::ascii);
  for (std::size_t at = 0; at < history.size(); at += kHistoryWidth)
    cards.add("HISTORY " + history.substr(at, kHistoryWidth));
  const Notes notes = notes_of(metadata);
  for (const NoteCard& card : kNoteCards) {
    if (notes.contains(card.note)) cards.set_text(card.key, card_text(notes.at(card.note)), card.comment);
  }
  for (const std::string& card : cards.all()) header.add(card);
}

}  // namespace cairn::io
