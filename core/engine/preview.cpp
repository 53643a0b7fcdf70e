#include "core/engine/preview.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/engine/frame_series.hpp"
#include "core/io/display_colour.hpp"
#include "core/ops/host_planes.hpp"
#include "core/runtime/cost.hpp"
#include "core/steps/series.hpp"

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
      : step(reduction), image(decimated(full, step)), canvas(cpu, image, Canvas::Use::resident, step) {}

  int step;
  Image image;
  Canvas canvas;
};

EditedFacts facts_of(const StagedPage& page) {
  constexpr int kBins = 256;
  const Sheet& sheet = page.sheet;
  EditedFacts facts{sheet.shape,
                    sheet.white,
                    sheet.from_source,
                    step::micrometres_per_pixel(sheet.metadata),
                    sheet.tones == Tones::finished,
                    sheet.tints,
                    page.gauge->levels().highest,
                    static_cast<int>(std::max(page.image->width(), page.image->height()))};
  if (!page.before_levels) return facts;
  facts.histogram_before_levels.resize(kBins);
  for (const float sample :
       page.gauge->patches(*page.before_levels, Gauge::Look::quick).mosaic.samples<float>()) {
    if (!is_nan(sample))
      ++facts.histogram_before_levels[static_cast<int>(
          std::clamp(sample / sheet.white * kBins, 0.0, kBins - 1.0))];
  }
  return facts;
}

/// With the radii that a copy `factor` times smaller gets.
std::vector<Edit> reduced(std::vector<Edit> edits, int factor) {
  for (Edit& edit : edits) {
    if (auto* morph = std::get_if<Morph>(&edit))
      morph->radius = reduced_radius(morph->op, morph->radius, factor);
  }
  return edits;
}

}  // namespace

struct Preview::Resident {
  Resident(const View& view, Backend& cpu)
      : image(view.image),
        frames(view.series),
        asked(view.device),
        device(view.device),
        series(frames ? frames->axes : Axes(), [this, &cpu](std::int64_t index) {
          return frames ? frames->read(
                              index, cpu, [](const std::string& /*told_on_saving*/) {}, stop)
                        : image;
        }) {}

  Canvas& canvas_on(Backend& wanted) {
    if (backend != &wanted || on_canvas->shape() != page.image->shape()) {
      backend = nullptr;
      canvas.reset();
      canvas = std::make_unique<Canvas>(wanted, *page.image, Canvas::Use::resident);
      backend = &wanted;
    } else if (on_canvas != page.image) {
      canvas->replace_image(*page.image);
    }
    on_canvas = page.image;
    return *canvas;
  }

  ToneCurve stretch(const View& view) {
    const Levels& levels = lead.gauge->levels();
    if (!view.stretch_like || lead.sheet.tones != Tones::kept) return stretch_for(lead, levels);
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
    const ToneCurve wanted = view.stretch ? stretch(view) : plain_curve_for(lead);
    if (!tone || wanted != curve) tone = tabulate(curve = wanted);
    return tone;
  }

  /// For the CPU, on a copy reduced by `step`.
  double forecast(const View& view, int step, int threads) const {
    const Shape& whole = page.sheet.shape;
    const Rect visible = view.region.clipped(bounds(whole));
    const Rect read = visible.grown(reach(page.edits) / 2).clipped(bounds(whole));
    const auto shape = [&](const Rect& area) {
      return Shape{area.width / step, area.height / step, whole.channels, whole.type};
    };
    const bool ready = step == 1 && backend != nullptr && on_canvas == page.image &&
                       canvas->remembers(page.sheet.passes, visible);
    const double share = static_cast<double>(shape(read).pixels()) / static_cast<double>(whole.pixels());
    // Shading is most of a draft's time, and little of a slow exact picture's.
    const double shading = step == 1 ? 0 : cpu_shade_seconds(shape(visible).pixels(), threads);
    return (ready ? 0 : share * cpu_edit_seconds(page.image->shape(), reduced(page.edits, step), threads)) +
           cpu_render_seconds(shape(visible), threads) + shading;
  }

  std::shared_ptr<const Image> image;
  std::shared_ptr<const FrameSeries> frames;
  DeviceChoice asked;
  /// The CPU once a GPU has failed on this image, so that a drag reports the failure once.
  DeviceChoice device;
  /// Of the call in progress.
  std::stop_token stop;
  Series series;
  /// The page that was last asked for, and the one whose levels all pages share.
  StagedPage page;
  StagedPage lead;
  std::weak_ptr<const Image> like;
  Levels like_levels;
  std::vector<std::uint8_t> profile;
  DisplayColour colour{{}};
  ToneCurve curve;
  std::shared_ptr<const ToneTable> tone;
  Backend* backend = nullptr;
  std::unique_ptr<Canvas> canvas;
  std::shared_ptr<const Image> on_canvas;
  std::unique_ptr<Draft> draft;
  /// Measured time over forecast time, on this CPU.
  double slowness = 1;
};

Preview::Preview(DevicePool& devices, DeviceFailed failed) : devices_(devices), failed_(std::move(failed)) {}

Preview::~Preview() = default;

std::optional<Picture> Preview::draft(const View& view, const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  Resident& held = hold(view);
  if (&devices_.select(held.device, failed_) != &devices_.cpu()) return std::nullopt;
  held.device = {"cpu"};
  stage(held, view, stop);
  const int threads = devices_.resources().threads;
  if (held.slowness * held.forecast(view, 1, threads) < kLiveSeconds) return std::nullopt;

  int step = std::max(2, view.reduction);
  while (held.slowness * held.forecast(view, step, threads) > kDraftSeconds && step < 64)
    step += divide_up(step, 2);
  // A copy that is a little coarser than needed is better than the wait for a new one.
  if (!held.draft || held.draft->step < step || held.draft->step > 2 * step) {
    held.draft = std::make_unique<Draft>(devices_.cpu(), *held.page.image, step);
  }
  step = held.draft->step;

  Picture picture = blank_picture(view.region, step, bounds(held.page.sheet.shape));
  if (picture.pixels.empty()) return std::nullopt;
  held.draft->canvas.render(held.page.sheet.passes,
                            {picture.region.x / step, picture.region.y / step, picture.width, picture.height},
                            1, held.tone_for(view), picture.pixels);
  held.colour.to_srgb(picture.pixels);
  picture.edited = facts_of(held.lead);
  picture.draft = true;
  picture.device = "cpu";
  picture.seconds = seconds_since(start);
  return picture;
}

Picture Preview::exact(const View& view, const std::stop_token& stop) {
  Resident& held = hold(view);
  const Clock::time_point start = Clock::now();
  stage(held, view, stop);
  const double forecast = held.forecast(view, 1, devices_.resources().threads);
  const bool warm = held.backend == &devices_.cpu();
  Picture picture = blank_picture(view.region, std::max(1, view.reduction), bounds(held.page.sheet.shape));
  picture.device = on_canvas(held, [&](Canvas& canvas) {
    if (picture.pixels.empty()) return;
    canvas.render(held.page.sheet.passes, picture.region, picture.reduction, held.tone_for(view),
                  picture.pixels, stop);
  });
  held.colour.to_srgb(picture.pixels);
  picture.edited = facts_of(held.lead);
  picture.seconds = seconds_since(start);
  if (warm && forecast > kDraftSeconds / 2)
    held.slowness = std::clamp((held.slowness + picture.seconds / forecast) / 2, 0.25, 4.0);
  return picture;
}

std::vector<double> Preview::values_at(const View& view, int x, int y, const std::stop_token& stop) {
  std::vector<double> values;
  Resident& held = hold(view);
  stage(held, view, stop);
  on_canvas(held, [&](Canvas& canvas) { values = canvas.values_at(held.page.sheet.passes, x, y, stop); });
  return values;
}

void Preview::release() {
  resident_.reset();
}

Preview::Resident& Preview::hold(const View& view) {
  if (!resident_ || resident_->image != view.image || resident_->frames != view.series ||
      resident_->asked != view.device) {
    auto next = std::make_unique<Resident>(view, devices_.cpu());
    // Claiming a card's memory anew would take longer than a live stack does.
    if (resident_ && resident_->backend != nullptr && resident_->asked == view.device) {
      next->canvas = std::move(resident_->canvas);
      next->on_canvas = std::move(resident_->on_canvas);
      next->backend = resident_->backend;
    }
    resident_ = std::move(next);
  }
  return *resident_;
}

void Preview::stage(Resident& held, const View& view, const std::stop_token& stop) {
  held.stop = stop;
  const OnDevice device = [&](const std::function<void(Backend&)>& work) {
    if (devices_.run(held.device, failed_, work) == "cpu") held.device = {"cpu"};
  };
  const std::int64_t page = view.series ? view.page : 0;
  held.lead = held.series.stage(held.series.lead(), view.edits, device, stop);
  StagedPage staged =
      page == held.series.lead() ? held.lead : held.series.stage(page, view.edits, device, stop);
  if (staged.image != held.page.image) held.draft.reset();
  held.page = std::move(staged);
  const Metadata& metadata = held.page.sheet.metadata;
  const std::vector<std::uint8_t> profile =
      metadata.linear ? std::vector<std::uint8_t>() : metadata.icc_profile;
  if (std::exchange(held.profile, profile) != profile) held.colour = DisplayColour(profile);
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
