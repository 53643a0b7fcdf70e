#pragma once

#include "core/align/flow.hpp"
#include "core/analysis/survey.hpp"

namespace cairn {

/// The part of a reference's luminance in which flow is sought, and frames laid on that.
class FlowGround {
 public:
  struct Laid {
    /// As bright as the reference, which also fills in what the frame does not cover.
    align::Raster raster;
    /// What takes a pixel of it to the frame's, where it was laid.
    Transform to_frame;
    float gain;
  };

  FlowGround(const Survey& survey, const Frame& reference);

  /// It shows one bright body on a dark ground. The rest is then left out.
  bool has_lone_body() const { return lone_body_; }
  const align::Raster& reference() const { return reference_; }
  /// In a frame's raster; never 0.
  double noise() const { return noise_; }
  /// A flow's lattice, over the reference's own pixels.
  Lattice in_pixels(const Lattice& lattice) const;

  // Any thread may call these.
  Laid lay(const Frame& frame, const Transform& to_reference, const Warn& warn) const;
  Mesh mesh_of(const align::Flow& flow, const Laid& laid, const Transform& to_reference) const;
  /// Whether there is a lone body, and none of it in the cells around the node.
  bool is_clear_of_body(const Lattice& lattice, std::int64_t node) const;
  bool covers(const Laid& laid, const Lattice& lattice, std::int64_t node) const;

 private:
  const Survey& survey_;
  Rect frame_;
  int scale_ = 1;
  Rect box_;
  /// Within the box.
  std::optional<Rect> body_;
  /// From the box's pixels to the reference's.
  Transform to_pixels_;
  align::Raster reference_;
  double noise_ = 0;
  bool lone_body_ = false;
};

}  // namespace cairn
