#include "core/analysis/laid_luminance.hpp"

#include <cmath>
#include <numeric>

#include "core/align/body.hpp"
#include "core/align/filters.hpp"
#include "core/align/lens.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

constexpr int kRoomAroundBody = 32;

Point node_of(const Lattice& lattice, std::int64_t node) {
  const std::int64_t row = node / lattice.columns;
  return {static_cast<double>(node % lattice.columns * lattice.spacing),
          static_cast<double>(row * lattice.spacing)};
}

/// Both are at hand before the choice, so that a loop of these needs no branch.
float finite_or(float tested, float wanted, float otherwise) {
  return std::isfinite(tested) ? wanted : otherwise;
}

/// It is NaN beyond the raster.
void copy_row(const align::Raster& from, const Point& start, std::span<float> row) {
  std::ranges::fill(row, NAN);
  const Rect wanted{static_cast<int>(start.x), static_cast<int>(start.y), static_cast<int>(row.size()), 1};
  if (const Rect part = wanted.clipped({0, 0, from.width, from.height}); !part.empty())
    std::copy_n(from.row(part.y) + part.x, part.width, row.begin() + (part.x - wanted.x));
}

}  // namespace

FlowGround::FlowGround(const Survey& survey, const Frame& reference)
    : survey_(survey), frame_(bounds(reference.shape)) {
  const align::Level level =
      survey.loader.luminance(reference, survey.runtime.diagnostics.warner(Concern::file, reference.path));
  const auto sketch = survey.loader.sketch(reference, Alignment::shift);
  scale_ = level.scale;
  box_ = {0, 0, level.raster.width, level.raster.height};
  lone_body_ = sketch->lone_body;
  if (const std::optional<align::Body> body =
          lone_body_ ? align::find_body(sketch->levels.front()) : std::nullopt) {
    box_ = body->box.grown(kRoomAroundBody).clipped(box_);
    body_ = Rect{body->box.x - box_.x, body->box.y - box_.y, body->box.width, body->box.height};
  }
  to_pixels_ = level.to_frame().after(translation(box_.x, box_.y));
  reference_ = align::part_of(level.raster, box_);
  std::ranges::replace_if(
      reference_.values, [](float value) { return !std::isfinite(value); }, 0.0F);
  const auto [lowest, highest] = std::ranges::minmax(reference_.values);
  // Compression and rounding leave about this much where the noise seems to be none.
  constexpr double kLeastNoise = 0.002;
  noise_ = std::max({sketch->levels.front().noise / sketch->gain, kLeastNoise * (highest - lowest), 1e-12});
}

Lattice FlowGround::in_pixels(const Lattice& lattice) const {
  const Point first = to_pixels_({});
  return {static_cast<int>(first.x), static_cast<int>(first.y), lattice.spacing * scale_, lattice.columns,
          lattice.rows};
}

FlowGround::Laid FlowGround::lay(const Frame& frame, const Transform& to_reference, const Warn& warn) const {
  const align::Level level = survey_.loader.luminance(frame, warn);
  Transform to_level = level.to_frame().inverse().after(to_reference.inverse()).after(to_pixels_);
  // Moving by whole pixels blurs nothing, and leaves the rest to the flow.
  const Point corner = to_level({});
  const Transform whole = translation(std::round(corner.x), std::round(corner.y));
  const bool only_shifts =
      align::largest_movement(whole.inverse().after(to_level), box_.width, box_.height) < 1;
  if (only_shifts) to_level = whole;

  Laid laid{align::Raster(box_.width, box_.height), level.to_frame().after(to_level), 1};
  // Sums for each column, which vectorise.
  std::vector<float> lights(box_.width);
  std::vector<float> usual(box_.width);
  for (int y = 0; y < box_.height; ++y) {
    const std::span row(laid.raster.row(y), box_.width);
    only_shifts ? copy_row(level.raster, to_level({0, 1.0 * y}), row)
                : align::sample_row(level.raster, to_level, y, row);
    const float* const other = reference_.row(y);
    for (std::size_t x = 0; x < row.size(); ++x) {
      lights[x] += finite_or(row[x], row[x], 0);
      usual[x] += finite_or(row[x], other[x], 0);
    }
  }
  const double light = std::accumulate(lights.begin(), lights.end(), 0.0);
  const double wanted = std::accumulate(usual.begin(), usual.end(), 0.0);
  if (const double ratio = wanted / light; ratio > 0.01 && ratio < 100) laid.gain = static_cast<float>(ratio);
  float* const values = laid.raster.values.data();
  const float* const others = reference_.values.data();
  const float gain = laid.gain;
  // As a sum, since a plain choice is not vectorised.
  for (std::size_t i = 0, count = reference_.values.size(); i < count; ++i)
    values[i] = gain * finite_or(values[i], values[i], 0) + others[i] * finite_or(values[i], 0, 1);
  return laid;
}

Mesh FlowGround::mesh_of(const align::Flow& flow, const Laid& laid, const Transform& to_reference) const {
  const Transform plain = to_reference.inverse().after(to_pixels_);
  Mesh mesh{in_pixels(flow.lattice)};
  for (std::int64_t node = 0; node < flow.lattice.size(); ++node) {
    const Point at = node_of(flow.lattice, node);
    const Point bent = laid.to_frame({at.x + flow.shifts[node].x, at.y + flow.shifts[node].y});
    mesh.nodes[node] = align::as_node(bent.x - plain(at).x, bent.y - plain(at).y);
  }
  return mesh;
}

bool FlowGround::is_clear_of_body(const Lattice& lattice, std::int64_t node) const {
  const Point at = node_of(lattice, node);
  return body_ &&
         !body_->grown(lattice.spacing).contains({static_cast<int>(at.x), static_cast<int>(at.y), 1, 1});
}

bool FlowGround::covers(const Laid& laid, const Lattice& lattice, std::int64_t node) const {
  const Point own = node_of(lattice, node);
  const Point at = laid.to_frame({std::min(own.x, box_.width - 1.0), std::min(own.y, box_.height - 1.0)});
  return at.x > -1 && at.y > -1 && at.x < frame_.width && at.y < frame_.height;
}

}  // namespace cairn
