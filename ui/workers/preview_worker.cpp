#include "ui/workers/preview_worker.hpp"

#include <algorithm>
#include <utility>

#include "ui/base/text.hpp"

namespace cairn::ui {
namespace {

Rendering to_rendering(const View& view, Picture picture) {
  Rendering rendering{view,           {}, picture.region, picture.reduction, picture.draft, picture.device,
                      picture.seconds};
  rendering.histogram = count_levels(picture.pixels, picture.width);
  rendering.edited = picture.edited;
  rendering.pixels = to_qimage(std::move(picture));
  return rendering;
}

}  // namespace

QImage to_qimage(Picture&& picture) {
  using Pixels = std::vector<std::uint32_t>;
  if (picture.pixels.empty()) return {};
  auto* pixels = new Pixels(std::move(picture.pixels));
  const bool opaque =
      std::all_of(pixels->begin(), pixels->end(), [](std::uint32_t pixel) { return qAlpha(pixel) == 255; });
  if (!opaque) {
    for (std::uint32_t& pixel : *pixels) pixel = qPremultiply(pixel);
  }
  return {reinterpret_cast<uchar*>(pixels->data()),
          picture.width,
          picture.height,
          opaque ? QImage::Format_RGB32 : QImage::Format_ARGB32_Premultiplied,
          [](void* owned) { delete static_cast<Pixels*>(owned); },
          pixels};
}

PreviewWorker::PreviewWorker(DevicePool& devices)
    : preview_(devices, [this](const Error& error) {
        worker_.deliver([this, text = display_text(error.message())] { emit device_failed(text); });
      }) {}

void PreviewWorker::request(const View& view) {
  waiting_view_ = view;
  waiting_probe_.reset();
  // Work on a whole volume can take long, and is wasted once its steps have changed.
  const bool whole =
      std::ranges::any_of(running_edits_, [](const Edit& edit) { return extent_of(edit) == Extent::volume; });
  if (running_may_be_dropped_ || (whole && running_edits_ != view.edits)) running_.request_stop();
  start_next();
}

void PreviewWorker::probe(const View& view, QPoint pixel) {
  waiting_probe_ = {view, pixel};
  start_next();
}

void PreviewWorker::clear() {
  waiting_view_.reset();
  waiting_probe_.reset();
  running_.request_stop();
  worker_.post([this](const std::stop_token&) { preview_.release(); },
               [this](const Outcome&) { start_next(); });
}

void PreviewWorker::start_next() {
  if (!worker_.idle()) return;
  if (const auto view = std::exchange(waiting_view_, std::nullopt)) {
    render(*view);
  } else if (const auto probe = std::exchange(waiting_probe_, std::nullopt)) {
    look_up(*probe);
  }
}

void PreviewWorker::render(const View& view) {
  const auto exact = std::make_shared<Rendering>();
  running_may_be_dropped_ = false;
  running_edits_ = view.edits;
  running_ = worker_.post(
      [this, view, exact](const std::stop_token& stop) {
        if (auto draft = preview_.draft(view, stop)) {
          worker_.deliver([this, rendering = to_rendering(view, std::move(*draft))] {
            running_may_be_dropped_ = true;
            if (waiting_view_) running_.request_stop();
            emit rendered(rendering);
          });
        }
        *exact = to_rendering(view, preview_.exact(view, stop));
      },
      [this, view, exact](const Outcome& outcome) {
        start_next();
        if (outcome.succeeded()) emit rendered(*exact);
        if (!outcome.error.isEmpty()) emit failed(view, outcome.error);
      });
}

void PreviewWorker::look_up(const Probe& probe) {
  const auto values = std::make_shared<std::vector<double>>();
  running_may_be_dropped_ = true;
  running_ = worker_.post(
      [this, probe, values](const std::stop_token& stop) {
        *values = preview_.values_at(probe.view, probe.pixel.x(), probe.pixel.y(), stop);
      },
      [this, pixel = probe.pixel, values](const Outcome& outcome) {
        const bool outdated = waiting_view_.has_value();
        start_next();
        if (outcome.succeeded() && !outdated) emit probed(pixel, *values);
      });
}

}  // namespace cairn::ui
