// Fruchter and Hook, "Drizzle: a method for the linear reconstruction of undersampled images", 2002. A drop's
// sides are taken to lie along the result's, as in their "turbo" kernel.

#include <fmt/core.h>

#include <atomic>
#include <cmath>

#include "core/compose/composers.hpp"
#include "core/compose/drop_totals.hpp"
#include "core/cpu/tile_preparer.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

constexpr int kDrizzleTile = 256;
/// An undersampled star's samples differ from the stack by up to this share of its slope. Without that,
/// rejection takes the cores of stars.
constexpr float kSlopeTolerance = 0.7F;

using Matrix = std::array<float, 9>;

Matrix inverse_of(const float* m) {
  const Matrix adjugate{m[4] * m[8] - m[5] * m[7], m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
                        m[5] * m[6] - m[3] * m[8], m[0] * m[8] - m[2] * m[6], m[2] * m[3] - m[0] * m[5],
                        m[3] * m[7] - m[4] * m[6], m[1] * m[6] - m[0] * m[7], m[0] * m[4] - m[1] * m[3]};
  Matrix inverse{};
  const float determinant = m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6];
  std::ranges::transform(adjugate, inverse.begin(), [=](float entry) { return entry / determinant; });
  return inverse;
}

void multiply(const float* matrix, std::span<float> colour) {
  const std::array from{colour[0], colour[1], colour[2]};
  for (std::size_t row = 0; row < 3; ++row)
    colour[row] = matrix[3 * row] * from[0] + matrix[3 * row + 1] * from[1] + matrix[3 * row + 2] * from[2];
}

/// What all frames share.
struct DrizzlePlan {
  const Composition& frames;
  const Image& plain;
  /// For each frame, unless nothing is rejected.
  std::vector<Glance> glances;
  /// The frames are drizzled in the camera's own colours, which this makes of the result's.
  std::optional<Matrix> to_camera;
  /// Each frame without its colour steps.
  std::vector<Undeveloped> calibrated = {};
};

class DrizzleTile {
 public:
  /// `fine` is a part of the result.
  DrizzleTile(const DrizzlePlan& plan, const Rect& fine)
      : plan_(plan),
        frames_(plan.frames),
        scale_(frames_.recipe.drizzle),
        fine_(fine),
        channels_(frames_.channels()),
        totals_(fine, channels_, static_cast<float>(frames_.recipe.drop * scale_)) {
    const auto coarse = [&](int at) { return static_cast<int>(at / scale_); };
    const Rect& area = frames_.area();
    under_ = Rect{area.x + coarse(fine.x), area.y + coarse(fine.y), coarse(fine.width) + 2,
                  coarse(fine.height) + 2}
                 .grown(1)
                 .clipped(area);
    if (!plan.glances.empty()) find_slopes();
  }

  void add(std::size_t frame) {
    const Preparation& prepared = frames_.preparation(frame);
    const Rect read = prepared.warp ? prepared.developed_for(under_)
                                    : under_.grown(1).clipped(bounds(frames_.work.plan.shape));
    if (read.empty()) return;
    const bool sifts = mark_unused(frame);
    const Undeveloped& stored = *prepared.frame;
    const ColourSteps& colour = stored.colour;
    const Planes samples = developer_.develop(plan_.calibrated[frame], read);
    const SensorLayout layout = stored.layout();
    const std::vector<Levels> levels = levels_of(prepared);
    const Transform to_result = prepared.warp ? prepared.warp->to_frame().inverse() : Transform();
    const MeshView mesh =
        prepared.warp && prepared.warp->bending().mesh ? prepared.warp->bending().mesh->view() : MeshView();
    const float weight =
        frames_.levelled.combination.weights.empty() ? 1 : frames_.levelled.combination.weights[frame];
    const bool balances = colour.period > 0 || colour.converts;
    // From a place beyond the corner of `under_` to one beyond the tile's.
    const auto scale = static_cast<float>(scale_);
    const Shift offset{static_cast<float>((under_.x - frames_.area().x) * scale_ - fine_.x),
                       static_cast<float>((under_.y - frames_.area().y) * scale_ - fine_.y)};
    std::vector<Shift> places(read.width);
    std::vector<int> colours(std::max(colour.period, 1));
    for (int y = read.y; y < read.bottom(); ++y) {
      find_places(to_result, mesh, read.x, y, places);
      for (int plane = 0; plane < samples.channels; ++plane) {
        for (int i = 0; i < std::ssize(colours); ++i) {
          const Spot spot = layout.stored_spot(read.x + std::min(i, read.width - 1), y);
          colours[i] = colour.period > 0 ? colour.colour_at(spot.x, spot.y) : plane;
        }
        const float* const values = samples.at(read.x, y, plane);
        for (std::size_t i = 0, turn = 0; i < places.size();
             ++i, turn = turn + 1 == colours.size() ? 0 : turn + 1) {
          const Shift centre{places[i].x * scale + offset.x, places[i].y * scale + offset.y};
          if (!totals_.is_reached_from(centre) || !is_finite(values[i])) continue;
          const int column = std::clamp(static_cast<int>(places[i].x), 0, under_.width - 1);
          const int row = std::clamp(static_cast<int>(places[i].y), 0, under_.height - 1);
          if (sifts && unused_[row * under_.width + column] != 0) continue;
          const int channel = colours[turn];
          const Levels& own = levels[channel];
          const float value = balances ? colour.balanced(values[i], channel) : values[i];
          totals_.add(centre, channel,
                      value * own.gain + own.offset + own.across * static_cast<float>(column) +
                          own.down * static_cast<float>(row),
                      weight);
        }
      }
    }
  }

  /// Returns how many samples no drop reached. Those come from the plain stack.
  std::int64_t store(Image& result) const {
    std::int64_t holes = 0;
    std::vector<float> pixel(channels_);
    std::vector<float> plain(channels_);
    const ColourSteps& colour = frames_.preparation(0).frame->colour;
    for (int y = 0; y < fine_.height; ++y) {
      for (int x = 0; x < fine_.width; ++x) {
        for (int channel = 0; channel < channels_; ++channel) {
          const DropTotals::Total& total = totals_.at(x, y, channel);
          pixel[channel] = static_cast<float>(total.sum / total.weight);
          if (total.weight > 0) continue;
          plain_at(fine_.x + x, fine_.y + y, plain);
          pixel[channel] = plain[channel];
          holes += is_nan(plain[channel]) ? 0 : 1;
        }
        if (plan_.to_camera) multiply(colour.matrix, pixel);
        for (int channel = 0; channel < channels_; ++channel)
          result.plane<float>(channel)[(fine_.y + y) * result.width() + fine_.x + x] = pixel[channel];
      }
    }
    return holes;
  }

 private:
  /// Within a tile, the background's field is as good as a plane.
  struct Levels {
    float gain = 1;
    float offset = 0;
    float across = 0;
    float down = 0;
  };

  /// Where the middles of a frame's pixels lie, from `left` on, counted from the corner of `under_`.
  void find_places(const Transform& to_result, const MeshView& mesh, int left, int y,
                   std::span<Shift> places) const {
    const auto m = to_result.matrix;
    const Point corner{under_.x - 0.5, under_.y - 0.5};
    for (int i = 0; i < static_cast<int>(places.size()); ++i) {
      const double x = left + i;
      const double divisor = 1 / (m[6] * x + (m[7] * y + m[8]));
      places[i] = {static_cast<float>((m[0] * x + (m[1] * y + m[2])) * divisor - corner.x),
                   static_cast<float>((m[3] * x + (m[4] * y + m[5])) * divisor - corner.y)};
    }
    for (int i = 0; mesh && i < std::ssize(places); ++i) {
      Shift& at = places[i];
      for (int round = 0; round < 2 && std::abs(at.x) + std::abs(at.y) < kMaxSide; ++round) {
        const Shift bend =
            mesh.shift_at(static_cast<int>(at.x + corner.x), static_cast<int>(at.y + corner.y));
        const Point bent = to_result({1.0 * left + i - bend.x, 1.0 * y - bend.y});
        at = {static_cast<float>(bent.x - corner.x), static_cast<float>(bent.y - corner.y)};
      }
    }
  }

  std::vector<Levels> levels_of(const Preparation& frame) const {
    std::vector<Levels> levels(channels_);
    const FieldGrid grid = FieldGrid::over(bounds(frames_.work.plan.shape));
    for (int channel = 0; channel < std::ssize(frame.adjustments); ++channel) {
      const auto field = [&](int x, int y) {
        return frame.field.empty()
                   ? 0
                   : grid.cubic(&frame.field[std::size_t{1} * channel * grid.nodes()],
                                grid.down.at(static_cast<float>(y)), grid.across.span_at(x))(x);
      };
      const int middle_x = under_.x + under_.width / 2;
      const int middle_y = under_.y + under_.height / 2;
      const float across = (field(under_.right() - 1, middle_y) - field(under_.x, middle_y)) /
                           static_cast<float>(std::max(under_.width - 1, 1));
      const float down = (field(middle_x, under_.bottom() - 1) - field(middle_x, under_.y)) /
                         static_cast<float>(std::max(under_.height - 1, 1));
      levels[channel] = {frame.adjustments[channel].gain,
                         frame.adjustments[channel].offset + field(middle_x, middle_y) -
                             across * static_cast<float>(middle_x - under_.x) -
                             down * static_cast<float>(middle_y - under_.y),
                         across, down};
    }
    for (const auto part : {&Levels::offset, &Levels::across, &Levels::down}) {
      if (!plan_.to_camera) break;
      std::array colour{levels[0].*part, levels[1].*part, levels[2].*part};
      multiply(plan_.to_camera->data(), colour);
      for (std::size_t channel = 0; channel < colour.size(); ++channel)
        levels[channel].*part = colour.at(channel);
    }
    return levels;
  }

  float stacked(int x, int y, int channel) const {
    const Rect& area = frames_.area();
    return reinterpret_cast<const float*>(
        plan_.plain.bytes(channel))[std::int64_t{std::clamp(y - area.y, 0, area.height - 1)} * area.width +
                                    std::clamp(x - area.x, 0, area.width - 1)];
  }

  void plain_at(int x, int y, std::span<float> pixel) const {
    const double u = frames_.area().x + (x + 0.5) / scale_ - 0.5;
    const double v = frames_.area().y + (y + 0.5) / scale_ - 0.5;
    const auto left = static_cast<int>(std::floor(u));
    const auto top = static_cast<int>(std::floor(v));
    for (int channel = 0; channel < channels_; ++channel) {
      const auto in_row = [&](int row) {
        return stacked(left, row, channel) * (left + 1 - u) + stacked(left + 1, row, channel) * (u - left);
      };
      pixel[channel] = static_cast<float>(in_row(top) * (top + 1 - v) + in_row(top + 1) * (v - top));
    }
    if (plan_.to_camera) multiply(plan_.to_camera->data(), pixel);
  }

  void find_slopes() {
    for (int channel = 0; channel < channels_; ++channel) {
      for (int y = under_.y; y < under_.bottom(); ++y) {
        for (int x = under_.x; x < under_.right(); ++x) {
          SampleSpan span{stacked(x, y, channel), stacked(x, y, channel)};
          usual_.push_back(span.low);
          for (int i = 0; i < 9; ++i) {
            const float other = stacked(x + i % 3 - 1, y + i / 3 - 1, channel);
            span = {other < span.low ? other : span.low, other > span.high ? other : span.high};
          }
          slack_.push_back(kSlopeTolerance * (span.high - span.low));
        }
      }
    }
  }

  /// Where the frame takes no part, or is an outlier. False if that can be nowhere.
  bool mark_unused(std::size_t frame) {
    const Preparation& prepared = frames_.preparation(frame);
    if (plan_.glances.empty() && !prepared.part && prepared.witnesses.empty()) return false;
    const Planes own = pad_.over(under_, channels_);
    preparer_.prepare(prepared, own);
    unused_.assign(under_.pixels(), 0);
    // In locals, since a store of a byte might change anything else for all that the compiler knows.
    std::uint8_t* const unused = unused_.data();
    const std::int64_t pixels = under_.pixels();
    const auto low = static_cast<float>(frames_.recipe.rejection.low);
    const auto high = static_cast<float>(frames_.recipe.rejection.high);
    for (int channel = 0; channel < channels_; ++channel) {
      const float* const samples = own.at(under_.x, under_.y, channel);
      for (std::int64_t i = 0; i < pixels; ++i) unused[i] |= is_nan(samples[i]) ? 1 : 0;
      if (plan_.glances.empty()) continue;
      const Glance& glance = plan_.glances[frame];
      const auto noise = static_cast<float>(
          glance.noises[channel] * (prepared.adjustments.empty() ? 1 : prepared.adjustments[channel].gain));
      const float per_level = glance.level > 0 ? static_cast<float>(1 / glance.level) : 0;
      const float* const usual = &usual_[channel * under_.pixels()];
      const float* const slack = &slack_[channel * under_.pixels()];
      for (std::int64_t i = 0; i < pixels; ++i) {
        // Photons are noisier where there are more.
        const float spread = noise * std::sqrt(std::max(1.0F, usual[i] * per_level));
        const float off = samples[i] - usual[i];
        unused[i] |= std::abs(off) > (off > 0 ? high : low) * spread + slack[i] ? 1 : 0;
      }
    }
    return true;
  }

  const DrizzlePlan& plan_;
  const Composition& frames_;
  double scale_;
  Rect fine_;
  /// The reference's pixels under it, and a few around.
  Rect under_;
  int channels_;
  DropTotals totals_;
  /// Over `under_`: the plain stack, how far a frame may differ beyond its noise, and where this one does.
  std::vector<float> usual_;
  std::vector<float> slack_;
  std::vector<std::uint8_t> unused_;
  cpu::TileDeveloper developer_;
  cpu::TilePreparer preparer_;
  cpu::Scratchpad pad_;
};

}  // namespace

Image drizzle(const Composition& frames, const Image& plain) {
  Runtime& runtime = frames.work.runtime;
  const Stopwatch watch(runtime.timings, "stack");
  const ColourSteps& colour = frames.preparation(0).frame->colour;
  DrizzlePlan plan{
      frames, plain, {}, colour.converts ? std::optional(inverse_of(colour.matrix)) : std::nullopt};
  if (has(frames.recipe.method, kSorts))
    plan.glances = frames.held.glances(frames.levelled.combination.frames, runtime.workers);
  for (std::size_t frame = 0; frame < frames.frames().size(); ++frame) {
    plan.calibrated.emplace_back(*frames.preparation(frame).frame).colour = {};
  }

  Image result(drizzled_shape(plain.shape(), frames.recipe.drizzle));
  const Rect whole = bounds(result.shape());
  const int columns = divide_up(whole.width, kDrizzleTile);
  const std::int64_t tiles = std::int64_t{columns} * divide_up(whole.height, kDrizzleTile);
  std::atomic<std::int64_t> holes = 0;
  std::atomic<std::int64_t> done = 0;
  runtime.workers.in_parallel(tiles, [&](std::size_t index) {
    DrizzleTile tile(plan, Rect{static_cast<int>(index % columns) * kDrizzleTile,
                                static_cast<int>(index / columns) * kDrizzleTile, kDrizzleTile, kDrizzleTile}
                               .clipped(whole));
    for (std::size_t frame = 0; frame < frames.frames().size(); ++frame) {
      throw_if_cancelled(runtime.stop());
      tile.add(frame);
    }
    holes += tile.store(result);
    runtime.progress(Stage::stacking, ++done, tiles);
  });
  if (const double share = static_cast<double>(holes) / static_cast<double>(result.shape().samples());
      share > 0.005) {
    runtime.diagnostics.warn(
        {Concern::result,
         fmt::format(
             "Drizzle left holes in {:.1f} % of the samples, which were filled from the plain stack. More "
             "frames, dithering, larger drops or a lower scale would cover them.",
             100 * share)});
  }
  return result;
}

}  // namespace cairn
