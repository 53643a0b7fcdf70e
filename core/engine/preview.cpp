#include "core/engine/preview.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/io/display_colour.hpp"
#include "core/ops/host_planes.hpp"
#include "core/runtime/cost.hpp"
#include "core/steps/canvas.hpp"

namespace cairn {
namespace {

using Clock = std::chrono::steady_clock;

/// An exact picture that takes longer than this makes a drag stutter.
constexpr double kLiveSeconds = 0.03;
/// A draft leaves time for painting, and for the exact work that it interrupts to stop.
constexpr double kDraftSeconds = 0.012;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Boxes lie on one grid over the image, so that panning does not make the picture shimmer.
Picture blank_picture(const Rect& wanted, int reduction, const Rect& image) {
  const Rect visible = wanted.clipped(image);
  Picture picture;
  picture.reduction = reduction;
  if (visible.empty()) return picture;
  const int left = visible.x / reduction;
  const int top = visible.y / reduction;
  picture.width = divide_up(visible.right(), reduction) - left;
  picture.height = divide_up(visible.bottom(), reduction) - top;
  picture.region =
      Rect{left * reduction, top * reduction, picture.width * reduction, picture.height * reduction}.clipped(
          image);
  picture.pixels.resize(static_cast<std::size_t>(picture.width) * picture.height);
  return picture;
}

/// The middle sample of each box.
Image decimated(const Image& image, int step) {
  Image small({divide_up<std::int64_t>(image.width(), step), divide_up<std::int64_t>(image.height(), step),
               image.channels(), image.type()});
  if (image.has_alpha()) small.add_alpha();
  const auto pick = [&](const Plane& from, const Plane& to) {
    with_sample_type(from.type, [&]<class T>(T) {
      for (int y = 0; y < to.area.height; ++y) {
        const T* source = from.at<T>(0, std::min(y * step + step / 2, from.area.height - 1));
        T* target = to.at<T>(0, y);
        for (int x = 0; x < to.area.width; ++x)
          target[x] = source[std::min(x * step + step / 2, from.area.width - 1)];
      }
    });
  };
  for (int channel = 0; channel < image.channels(); ++channel)
    pick(channel_plane(image, channel), channel_plane(small, channel));
  if (image.has_alpha()) pick(alpha_plane(image), alpha_plane(small));
  return small;
}

/// A reduced copy of the image, on the CPU.
struct Draft {
  Draft(Backend& cpu, const Image& full, int reduction)
      : step(reduction), image(decimated(full, step)), canvas(cpu, image, Canvas::Use::resident) {}

  int step;
  Image image;
  Canvas canvas;
};

}  // namespace

struct Preview::Resident {
  explicit Resident(const View& view)
      : image(view.image),
        asked(view.device),
        device(view.device),
        levels(measure_levels(*image)),
        colour(image->metadata.linear ? std::span<const std::uint8_t>() : image->metadata.icc_profile) {}

  Canvas& canvas_on(Backend& wanted) {
    if (backend != &wanted) {
      backend = nullptr;
      canvas.reset();
      canvas = std::make_unique<Canvas>(wanted, *image, Canvas::Use::resident);
      backend = &wanted;
    }
    return *canvas;
  }

  ToneCurve stretch_for(const View& view) {
    if (!view.stretch_like) return stretch_after(view.edits, levels);
    if (like.lock() != view.stretch_like) {
      like = view.stretch_like;
      like_levels = measure_levels(*view.stretch_like);
    }
    // Under the stretch of a sum, or of a much brighter sky, it would be all black or white.
    const double scale = levels.full_scale / like_levels.full_scale;
    if (std::abs(like_levels.median * scale - levels.median) > levels.spread)
      return stretch_after(view.edits, levels);
    ToneCurve borrowed = stretch_after(view.edits, like_levels);
    borrowed.black *= scale;
    borrowed.white *= scale;
    for (double& offset : borrowed.offsets) offset *= scale;
    return borrowed;
  }

  const std::shared_ptr<const ToneTable>& tone_for(const View& view) {
    const ToneCurve wanted = view.stretch ? stretch_for(view) : plain_curve(levels);
    if (!tone || wanted != curve) tone = tabulate(curve = wanted);
    return tone;
  }

  /// For the CPU, on a copy reduced by `step`.
  double forecast(const View& view, int step, int threads) const {
    const Rect visible = view.region.clipped(bounds(image->shape()));
    const Rect read = visible.grown(reach(view.edits) / 2).clipped(bounds(image->shape()));
    const auto shape = [&](const Rect& area) {
      return Shape{area.width / step, area.height / step, image->channels(), image->type()};
    };
    const bool ready = step == 1 && canvas && canvas->remembers(view.edits, visible);
    // Shading is most of a draft's time, and little of a slow exact picture's.
    const double shading = step == 1 ? 0 : cpu_shade_seconds(shape(visible).pixels(), threads);
    return (ready ? 0 : cpu_edit_seconds(shape(read), reduced(view.edits, step), threads)) +
           cpu_render_seconds(shape(visible), threads) + shading;
  }

  std::shared_ptr<const Image> image;
  DeviceChoice asked;
  /// The CPU once a GPU has failed on this image, so that a drag reports the failure once.
  DeviceChoice device;
  Levels levels;
  std::weak_ptr<const Image> like;
  Levels like_levels;
  DisplayColour colour;
  ToneCurve curve;
  std::shared_ptr<const ToneTable> tone;
  Backend* backend = nullptr;
  std::unique_ptr<Canvas> canvas;
  std::unique_ptr<Draft> draft;
  /// Measured time over forecast time, on this CPU.
  double slowness = 1;
};

Preview::Preview(DevicePool& devices, DeviceFailed failed) : devices_(devices), failed_(std::move(failed)) {}

Preview::~Preview() = default;

std::optional<Picture> Preview::draft(const View& view) {
  const Clock::time_point start = Clock::now();
  Resident& held = hold(view);
  if (&devices_.select(held.device, failed_) != &devices_.cpu()) return std::nullopt;
  held.device = {"cpu"};
  const int threads = devices_.resources().threads;
  if (held.slowness * held.forecast(view, 1, threads) < kLiveSeconds) return std::nullopt;

  int step = std::max(2, view.reduction);
  while (held.slowness * held.forecast(view, step, threads) > kDraftSeconds && step < 64)
    step += divide_up(step, 2);
  // A copy that is a little coarser than needed is better than the wait for a new one.
  if (!held.draft || held.draft->step < step || held.draft->step > 2 * step) {
    held.draft = std::make_unique<Draft>(devices_.cpu(), *held.image, step);
  }
  step = held.draft->step;

  Picture picture = blank_picture(view.region, step, bounds(held.image->shape()));
  if (picture.pixels.empty()) return std::nullopt;
  held.draft->canvas.render(reduced(view.edits, step),
                            {picture.region.x / step, picture.region.y / step, picture.width, picture.height},
                            1, held.tone_for(view), picture.pixels);
  held.colour.to_srgb(picture.pixels);
  picture.draft = true;
  picture.device = "cpu";
  picture.seconds = seconds_since(start);
  return picture;
}

Picture Preview::exact(const View& view, const std::stop_token& stop) {
  Resident& held = hold(view);
  const Clock::time_point start = Clock::now();
  const double forecast = held.forecast(view, 1, devices_.resources().threads);
  const bool warm = held.backend == &devices_.cpu();
  Picture picture = blank_picture(view.region, std::max(1, view.reduction), bounds(held.image->shape()));
  picture.device = on_canvas(held, [&](Canvas& canvas) {
    if (picture.pixels.empty()) return;
    canvas.render(view.edits, picture.region, picture.reduction, held.tone_for(view), picture.pixels, stop);
  });
  held.colour.to_srgb(picture.pixels);
  picture.seconds = seconds_since(start);
  if (warm && forecast > kDraftSeconds / 2)
    held.slowness = std::clamp((held.slowness + picture.seconds / forecast) / 2, 0.25, 4.0);
  return picture;
}

std::vector<double> Preview::values_at(const View& view, int x, int y, const std::stop_token& stop) {
  std::vector<double> values;
  on_canvas(hold(view), [&](Canvas& canvas) { values = canvas.values_at(view.edits, x, y, stop); });
  return values;
}

void Preview::release() {
  resident_.reset();
}

Preview::Resident& Preview::hold(const View& view) {
  edited_shape(view.image->shape(), view.edits);
  if (!resident_ || resident_->image != view.image || resident_->asked != view.device) {
    auto next = std::make_unique<Resident>(view);
    // Claiming a card's memory anew would take longer than a live stack does.
    if (resident_ && resident_->canvas && resident_->asked == view.device &&
        resident_->image->shape() == view.image->shape()) {
      next->canvas = std::move(resident_->canvas);
      next->canvas->replace_image(*view.image);
      next->backend = resident_->backend;
    }
    resident_ = std::move(next);
  }
  return *resident_;
}

std::string Preview::on_canvas(Resident& held, const std::function<void(Canvas&)>& work) {
  std::string device =
      devices_.run(held.device, failed_, [&](Backend& backend) { work(held.canvas_on(backend)); });
  if (device == "cpu") held.device = {device};
  return device;
}

bool is_faint(const Image& image) {
  return measure_levels(image).faint();
}

Picture thumbnail(const std::shared_ptr<const Image>& image, int side, DevicePool& devices) {
  const Rect whole = bounds(image->shape());
  const int reduction = divide_up(std::max(whole.width, whole.height), side);
  return Preview(devices, {}).exact({image, {}, whole, reduction, is_faint(*image), {"cpu"}});
}

}  // namespace cairn
