#pragma once

#include "core/ops/footprint.hpp"
#include "core/ops/morph_op.hpp"
#include "core/steps/step.hpp"

namespace cairn {

/// Flat greyscale morphology, on each channel.
struct Morph {
  MorphOp op = MorphOp::erode;
  Footprint footprint = Footprint::disc;
  int radius = 1;

  static std::vector<Morph> kinds();
  Choice name() const { return about(op); }
  void parameters(const auto& visit) {
    visit("radius", radius, 0, kMaxRadius);
    visit("shape", footprint);
  }
  Effect effect(const Shape& shape) const;
  void check(const Metadata& metadata, std::int64_t slices) const;
  int reach() const { return depth_of(op) * radius; }
  Extent extent() const { return is_solid(footprint) ? Extent::volume : Extent::tile; }
  void bind(Sheet& sheet) const;
  void apply(Volume& volume) const;

  bool operator==(const Morph&) const = default;
};

}  // namespace cairn
