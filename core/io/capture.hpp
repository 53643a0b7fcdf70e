#pragma once

#include <string_view>

#include "core/image/metadata.hpp"

namespace cairn {

/// How a frame was taken, as its FITS cards or EXIF tags say. What is unknown is empty.
struct Capture {
  /// As the capture program spells them.
  std::string target;
  std::string filter;
  std::string telescope;
  /// The program that wrote the file.
  std::string software;
  /// When the exposure began, in seconds since 1970: UTC for FITS, and the camera's own clock for EXIF.
  std::optional<double> start;
  /// Where the telescope pointed, in degrees.
  std::optional<double> right_ascension;
  std::optional<double> declination;
  /// The camera's offset setting, in its own units.
  std::optional<double> offset;
  std::optional<double> binning;
  std::optional<double> focal_length_mm;
  std::optional<double> f_number;
  std::optional<double> focus_distance_m;
  /// Exposure compensation in stops, and whether the camera was bracketing.
  std::optional<double> exposure_bias;
  bool auto_bracket = false;
  /// When the exposure ended, if the header says so.
  std::optional<double> end;
};

Capture capture_of(const Metadata& metadata);

/// Whether two names of a target or a filter are the same but for case, spaces and punctuation.
bool same_name(std::string_view one, std::string_view other);

// These correct the FITS cards that a stack took over from one of its frames.

void record_time_span(Metadata& metadata, double start, double end);
void record_exposure(Metadata& metadata, double seconds);
void forget_filter(Metadata& metadata);
void forget_target(Metadata& metadata);
/// By those of another header, or by none.
void replace_sky_coordinates(Metadata& metadata, const std::optional<FitsHeader>& from);

/// "2024-12-31T22:00:00.5" for seconds since 1970.
std::string iso_time(double seconds);

}  // namespace cairn
