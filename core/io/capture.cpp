#include "core/io/capture.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "core/io/meta/exif.hpp"
#include "core/io/meta/fits_cards.hpp"
#include "core/io/text.hpp"

namespace cairn {
namespace {

namespace chrono = std::chrono;
using CardKeys = std::initializer_list<std::string_view>;

constexpr double kSecondsInDay = 86400;
constexpr double kModifiedJulian1970 = 40587;

/// The numbers of "2024-12-31T22:00:00.5" or "+41 07 13", without their signs.
std::vector<double> numbers_in(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789.";
  std::vector<double> numbers;
  for (std::size_t at = text.find_first_of(kDigits); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of(kDigits, at);
    numbers.push_back(io::parse_number(text.substr(at, end - at)).value_or(0));
    at = text.find_first_of(kDigits, end);
  }
  return numbers;
}

/// Hours or degrees, with any minutes and seconds.
double sexagesimal(std::span<const double> parts) {
  double total = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(parts.size(), 3); ++i)
    total += parts[i] / (i == 0 ? 1 : i == 1 ? 60 : 3600);
  return total;
}

/// `time` counts only if the date has none.
std::optional<double> seconds_at(std::string_view date, std::string_view time) {
  std::vector<double> parts = numbers_in(date);
  if (parts.size() < 3 || parts[0] > 9999 || parts[1] > 12 || parts[2] > 99) return std::nullopt;
  // Before 1999, FITS wrote DD/MM/YY.
  if (parts[0] < 32) parts = {1900 + parts[2], parts[1], parts[0]};
  const chrono::year_month_day day{chrono::year(static_cast<int>(parts[0])),
                                   chrono::month(static_cast<unsigned>(parts[1])),
                                   chrono::day(static_cast<unsigned>(parts[2]))};
  const double hours =
      parts.size() > 3 ? sexagesimal(std::span(parts).subspan(3)) : sexagesimal(numbers_in(time));
  if (!day.ok() || hours > 25) return std::nullopt;
  return static_cast<double>(chrono::sys_days(day).time_since_epoch().count()) * kSecondsInDay + 3600 * hours;
}

/// A wheel with several filters in the light's path has a card for each, and names an empty slot.
std::string filter_in(const io::FitsCards& cards) {
  for (const std::string_view key : {"FILTER", "INSFLNAM", "FILTNAME", "FILTERID"}) {
    if (const std::string name = cards.text(key); !io::trimmed(name).empty())
      return std::string(io::trimmed(name));
  }
  std::string all;
  for (const std::string_view key : {"FILTER1", "FILTER2", "FILTER3", "FILTNAM1", "FILTNAM2"}) {
    const std::string name(io::trimmed(cards.text(key)));
    const std::string plain = io::lower_case(name);
    const bool empty = plain.empty() || plain.starts_with("clear") || plain.starts_with("open") ||
                       plain == "none" || plain == "empty";
    if (!empty) all += (all.empty() ? "" : "+") + name;
  }
  return all;
}

Capture capture_in(const io::FitsCards& cards) {
  const auto text = [&](CardKeys keys) {
    for (const std::string_view key : keys) {
      if (const std::string value = cards.text(key); !io::trimmed(value).empty())
        return std::string(io::trimmed(value));
    }
    return std::string();
  };
  const auto number = [&](CardKeys keys) -> std::optional<double> {
    for (const std::string_view key : keys) {
      if (const auto value = cards.number(key); value && std::isfinite(*value)) return value;
    }
    return std::nullopt;
  };
  const auto angle = [&](CardKeys keys, double unit) -> std::optional<double> {
    const std::string spelt = text(keys);
    const std::vector<double> parts = numbers_in(spelt);
    if (parts.size() < 2) return number(keys);
    return sexagesimal(parts) * (spelt.starts_with('-') ? -unit : unit);
  };
  Capture capture;
  capture.target = text({"OBJECT", "OBJNAME", "TARGNAME", "TARGET"});
  capture.filter = filter_in(cards);
  capture.telescope = text({"TELESCOP"});
  capture.software = text({"SWCREATE", "CREATOR", "SOFTWARE"});
  capture.start = seconds_at(text({"DATE-OBS", "DATE-BEG", "DATE_OBS"}),
                             text({"TIME-OBS", "UT", "UTSTART", "UT-START", "UTC", "UTC-OBS", "TIME_OBS"}));
  if (const auto day = number({"MJD-OBS"}); !capture.start && day && *day > 0 && *day < 1e6)
    capture.start = (*day - kModifiedJulian1970) * kSecondsInDay;
  if (const std::string end = text({"DATE-END"}); numbers_in(end).size() > 3)
    capture.end = seconds_at(end, "");
  capture.right_ascension = angle({"RA", "OBJCTRA"}, 15);
  capture.declination = angle({"DEC", "OBJCTDEC"}, 1);
  capture.offset = number({"OFFSET", "BLKLEVEL"});
  capture.binning = number({"XBINNING", "CCDXBIN"});
  capture.focal_length_mm = number({"FOCALLEN"});
  capture.f_number = number({"FOCRATIO"});
  return capture;
}

Capture capture_in(const io::TagDirectory& photo) {
  enum PhotoTag : std::uint16_t {
    kAperture = 33437,
    kTaken = 36867,
    kBias = 37380,
    kDistance = 37382,
    kLens = 37386,
    kTakenFraction = 37521,
    kExposureMode = 41986
  };
  const auto text = [&](PhotoTag id) { return photo.contains(id) ? photo.at(id).text() : std::string(); };
  const auto positive = [&](PhotoTag id) {
    const double value = io::tag_number(photo, id);
    return value > 0 && std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  Capture capture;
  capture.start = seconds_at(text(kTaken), "");
  if (capture.start)
    *capture.start += io::parse_number("0." + std::string(io::trimmed(text(kTakenFraction)))).value_or(0);
  capture.focal_length_mm = positive(kLens);
  capture.f_number = positive(kAperture);
  capture.focus_distance_m = positive(kDistance);
  if (photo.contains(kBias)) capture.exposure_bias = io::tag_number(photo, kBias);
  capture.auto_bracket = positive(kExposureMode) == 2;
  return capture;
}

template <class Change>
void change_cards(Metadata& metadata, const Change& change) {
  if (!metadata.fits) return;
  io::FitsCards cards(std::move(metadata.fits->cards));
  change(cards);
  metadata.fits->cards = cards.all();
}

}  // namespace

Capture capture_of(const Metadata& metadata) {
  if (metadata.fits) return capture_in(io::FitsCards(metadata.fits->cards));
  return metadata.exif.empty() ? Capture() : capture_in(io::Exif(metadata).photo);
}

bool same_name(std::string_view one, std::string_view other) {
  const auto bare = [](std::string_view name) {
    std::string letters = io::lower_case(name);
    std::erase_if(letters, [](char letter) {
      return letter == ' ' || letter == '_' || letter == '-' || letter == '.';
    });
    return letters;
  };
  return one == other || bare(one) == bare(other);
}

void record_time_span(Metadata& metadata, double start, double end) {
  change_cards(metadata, [&](io::FitsCards& cards) {
    cards.remove(
        "DATE-BEG DATE_OBS DATE-LOC DATE-AVG TIME-OBS TIME_OBS TIME-END UT UTSTART UT-START UTC UTC-OBS "
        "MJD-AVG MJD-BEG MJD-END JD JD-OBS JD_UTC JD-HELIO");
    cards.set_text("DATE-OBS", iso_time(start), "start of the first frame");
    if (cards.has("MJD-OBS")) cards.set_number("MJD-OBS", kModifiedJulian1970 + start / kSecondsInDay);
    cards.set_text("DATE-END", iso_time(end), "end of the last frame");
  });
}

void record_exposure(Metadata& metadata, double seconds) {
  if (metadata.frame_exposure_seconds == seconds) return;
  metadata.frame_exposure_seconds = seconds;
  change_cards(metadata, [&](io::FitsCards& cards) {
    for (const std::string_view key : {"EXPTIME", "EXPOSURE"}) {
      if (cards.has(key)) cards.set_number(key, seconds, "[s] exposure that the values stand for");
    }
  });
}

void forget_filter(Metadata& metadata) {
  change_cards(metadata, [](io::FitsCards& cards) { cards.remove("FILTER* INSFLNAM FILTNAM*"); });
}

void forget_target(Metadata& metadata) {
  change_cards(metadata, [](io::FitsCards& cards) { cards.remove("OBJECT OBJNAME TARGNAME TARGET"); });
}

void replace_sky_coordinates(Metadata& metadata, const std::optional<FitsHeader>& from) {
  if (!metadata.fits) return;
  static constexpr std::array kPrefixes{"CRPIX", "CRVAL", "CTYPE", "CUNIT", "CDELT",  "CROTA",
                                        "CD1_",  "CD2_",  "PC1_",  "PC2_",  "PV1_",   "PV2_",
                                        "A_",    "B_",    "AP_",   "BP_",   "WCSAXES"};
  const auto places = [](const std::string& card) {
    return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return card.starts_with(prefix); });
  };
  std::erase_if(metadata.fits->cards, places);
  if (!from) return;
  std::ranges::copy_if(from->cards, std::back_inserter(metadata.fits->cards), places);
  // Coordinates count stored rows.
  metadata.fits->top_down = from->top_down;
}

std::string iso_time(double seconds) {
  const chrono::sys_time<chrono::milliseconds> time{chrono::milliseconds(std::llround(seconds * 1000))};
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day day(midnight);
  const chrono::hh_mm_ss clock(time - midnight);
  const auto rest = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}", static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     rest == 0 ? "" : fmt::format(".{:03}", rest));
}

}  // namespace cairn
