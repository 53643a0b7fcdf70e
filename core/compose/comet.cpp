// Stars and comet are stacked in turn, each from the frames less the other, and then added.

#include <cmath>

#include "core/align/filters.hpp"
#include "core/compose/comet_track.hpp"
#include "core/compose/composers.hpp"
#include "core/cpu/tile_preparer.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

using align::Raster;

/// After these, a comet that moves by twice its head's width has left nothing in the stars.
constexpr int kCometRounds = 3;

/// A store's frames, each less a picture that is moved for it.
class FramesLess : public FrameSet {
 public:
  /// The picture covers `area`. With `bare_counts`, what it does not cover is taken as 0.
  FramesLess(const Store& frames, const Image& picture, const Rect& area, std::span<const Point> moves,
             bool bare_counts)
      : frames_(frames), bare_counts_(bare_counts) {
    const auto stored = std::make_shared<const Undeveloped>(Undeveloped::plain(borrowed(picture)));
    for (const Point& move : moves)
      pictures_.push_back({stored, WarpPlan(picture.shape(), translation(area.x + move.x, area.y + move.y))});
  }

  Shape shape() const override { return frames_.shape(); }
  int size() const override { return frames_.size(); }
  std::uint64_t revision() const override { return frames_.revision(); }

  void read(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const override {
    frames_.read(frame, area, samples, pitch);
    cpu::Scratchpad pad;
    const Planes less = pad.over(area, shape().channels);
    cpu::TilePreparer().prepare(pictures_[frame], less);
    for (int channel = 0; channel < less.channels; ++channel) {
      float* const own = reinterpret_cast<float*>(samples) + channel * pitch;
      std::transform(own, own + area.pixels(), less.at(area.x, area.y, channel), own,
                     [&](float sample, float other) {
                       return settled(bare_counts_ && is_nan(other) ? sample : sample - other);
                     });
    }
  }

 private:
  const Store& frames_;
  std::vector<Preparation> pictures_;
  bool bare_counts_;
};

void take_off_sky(Image& image) {
  const auto cell = static_cast<int>(std::max<std::int64_t>(std::max(image.width(), image.height()) / 3, 1));
  for (int channel = 0; channel < image.channels(); ++channel) {
    Raster cells = align::cell_medians(channel_of(image, channel), cell);
    align::fill_all_holes(cells);
    const std::span<float> plane = image.plane<float>(channel);
    std::ranges::transform(
        plane,
        align::from_cells(cells, cell, static_cast<int>(image.width()), static_cast<int>(image.height()))
            .values,
        plane.begin(), std::minus());
  }
}

/// 1 where the blurred light stands so many deviations out of its noise.
Raster standing_out(const Raster& light, double sigma, float deviations) {
  Raster blurred = align::gaussian_blur(light, sigma);
  const float bar = deviations * align::lower_spread(blurred);
  for (float& value : blurred.values) value = value > bar ? 1 : 0;
  return blurred;
}

/// Keeps what hangs together with the head, and smooths the faint parts. All else would only add its noise to
/// the stars', or bring their streaks.
void keep_the_comet(Image& comet, const Point& head) {
  const Raster light = luminance_of(comet, 0);
  Raster seen = standing_out(light, 2, 4);
  std::ranges::transform(seen.values, standing_out(light, 8, 3).values, seen.values.begin(), std::plus());
  const auto nearest = [](double at, int size) { return static_cast<int>(std::clamp(at, 0.0, size - 1.0)); };
  const Rect around =
      Rect{nearest(head.x, light.width), nearest(head.y, light.height), 1, 1}.grown(4).clipped(
          {0, 0, light.width, light.height});
  for (int y = around.y; y < around.bottom(); ++y) std::fill_n(seen.row(y) + around.x, around.width, 1.0F);
  const align::Regions regions(seen);
  const int own = regions.numbers[std::int64_t{around.y} * light.width + around.x];
  std::ranges::transform(regions.numbers, seen.values.begin(),
                         [own](int number) { return number == own ? 1.0F : 0.0F; });
  const Raster within = align::gaussian_blur(align::dilated(seen, 8), 4);
  const Raster sharp = align::gaussian_blur(align::dilated(standing_out(light, 1, 8), 3), 1.5);
  for (int channel = 0; channel < comet.channels(); ++channel) {
    Raster plane = channel_of(comet, channel);
    std::ranges::replace_if(
        plane.values, [](float value) { return !std::isfinite(value); }, 0.0F);
    const Raster smooth = align::gaussian_blur(plane, 1.5);
    const std::span<float> kept = comet.plane<float>(channel);
    for (std::size_t i = 0; i < kept.size(); ++i)
      kept[i] =
          within.values[i] * (smooth.values[i] + sharp.values[i] * (plane.values[i] - smooth.values[i]));
  }
}

}  // namespace

Image stack_comet(const Composition& frames) {
  const std::optional<std::vector<double>> times = times_of(frames);
  if (!times)
    throw Error("Not every frame says when it was taken, and a comet is moved by the frames' times",
                "Leave out those that do not.");
  if (!frames.findings.comet) frames.findings.comet = track_of_comet(frames, *times);
  const Track& track = *frames.findings.comet;
  const Point head = track.at(moment_to_show(frames, *times, track));
  std::vector<Point> outward;
  std::vector<Point> back;
  for (const double time : *times) {
    const Point there = track.at(time);
    outward.push_back({there.x - head.x, there.y - head.y});
    back.push_back({head.x - there.x, head.y - there.y});
  }

  const Shape& shape = frames.work.plan.shape;
  const Rect& area = frames.area();
  const Store on_stars = frames.restacked([](std::size_t /*frame*/, Preparation& /*as_it_is*/) {});
  const Store on_comet = frames.restacked([&](std::size_t frame, Preparation& moved) {
    const Frame& planned = frames.frames()[frame];
    moved.warp = WarpPlan(
        shape, translation(back[frame].x, back[frame].y).after(planned.movement.value_or(Transform())),
        planned.bending);
  });
  Image comet = frames.combined(on_comet, on_stars, StackMethod::median);
  take_off_sky(comet);
  for (int round = 1;; ++round) {
    keep_the_comet(comet, {head.x - area.x, head.y - area.y});
    const bool last = round == kCometRounds;
    Image stars = frames.combined(FramesLess(on_stars, comet, area, outward, true), on_stars,
                                  last ? frames.recipe.method : StackMethod::robust);
    if (last) {
      std::ranges::transform(stars.samples<float>(), comet.samples<float>(), stars.samples<float>().begin(),
                             std::plus());
      return stars;
    }
    comet = frames.combined(FramesLess(on_comet, stars, area, back, false), on_stars, StackMethod::robust);
  }
}

}  // namespace cairn
