#pragma once

#include "core/image/metadata.hpp"
#include "core/io/meta/tags.hpp"

namespace cairn::io {

/// What is unknown is empty or 0.
struct CameraSettings {
  std::string make;
  std::string model;
  /// As "2024:12:31 23:59:59".
  std::string taken;
  double exposure_seconds = 0;
  double f_number = 0;
  double focal_length_mm = 0;
  double iso_speed = 0;
};

/// The tags that stay true of a processed image: no orientation, size, thumbnail or maker note.
struct Exif {
  TagDirectory main;
  TagDirectory photo;
  TagDirectory gps;

  Exif() = default;
  Exif(const TagReader& reader, double main_offset);
  /// From Metadata::exif.
  explicit Exif(const Metadata& metadata);

  bool empty() const { return main.empty() && photo.empty() && gps.empty(); }
  /// Adds the settings that no tag gives yet.
  void fill_gaps(const CameraSettings& settings);
  /// Writes the photo and GPS directories, and returns the main one with pointers to them.
  TagDirectory write_children(TagWriter& writer) const;
  /// Sets Metadata::exif, the camera, the exposure and the gain.
  void store_in(Metadata& metadata) const;
};

/// The resolution and, unless there is a profile, Adobe RGB.
void read_rendering_tags(const TagReader& reader, double main_offset, Metadata& metadata);

/// Stores an EXIF block in `metadata`, and returns its orientation, 1 to 8.
int read_exif(std::string_view block, Metadata& metadata);

}  // namespace cairn::io
