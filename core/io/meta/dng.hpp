#pragma once

#include <string>
#include <vector>

#include "core/image/image.hpp"
#include "core/io/meta/tags.hpp"

namespace cairn::io {

/// What a DNG file says should be done to its linear samples. See Adobe's DNG specification 1.6.
class DngCorrections {
 public:
  DngCorrections() = default;
  /// `active` is the shape of the sensor's active area. What makes no sense is passed over, with a warning.
  DngCorrections(const TagReader& tags, const Shape& active);

  /// What BaselineExposure brightens by.
  double gain() const { return gain_; }
  /// Whether samples stay in the sensor's own proportions.
  bool keeps_levels() const { return shadings_.empty(); }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const Rect& crop() const { return crop_; }
  Shape corrected_shape(Shape active) const;

  /// Shading, crop and scale. `period` is that of the colour filter, or 1.
  Image apply(Image active, int period, const std::stop_token& stop) const;

 private:
  /// A GainMap opcode. FixVignetteRadial is tabulated as one.
  struct Shading {
    Rect area;
    std::int64_t first_plane;
    std::int64_t planes;
    int row_pitch;
    int column_pitch;
    int rows;
    int columns;
    /// In shares of the image's height and width.
    std::array<double, 2> spacing;
    std::array<double, 2> origin;
    int map_planes;
    std::vector<float> gains;
    /// It is meant for the demosaiced image, so its planes are the filter's colours.
    bool after_demosaic;
  };

  void read_opcodes(std::string_view list, bool after_demosaic, const Shape& active);
  static std::optional<Shading> gain_map(std::string_view body, const Shape& active);
  static std::optional<Shading> radial_vignette(std::string_view body, const Shape& active);
  static void shade(const Shading& map, Image& image, const std::stop_token& stop);

  double gain_ = 1;
  Rect crop_{};
  /// Both are at least 1.
  std::array<double, 2> stretch_{1, 1};
  std::vector<Shading> shadings_;
  std::vector<std::string> warnings_;
};

}  // namespace cairn::io
