#include "ui/workers/overlay_worker.hpp"

#include <algorithm>

namespace cairn::ui {
namespace {

/// The tint of a pixel where next to nothing was rejected. One frame's trail among hundreds must show, but
/// where something was rejected nearly everywhere, that would hide the picture.
int least_opacity(const Image& map) {
  constexpr std::size_t kStride = 97;
  const std::span<const std::uint8_t> shares = map.samples<std::uint8_t>();
  std::size_t marked = 0;
  for (std::size_t at = 0; at < shares.size(); at += kStride) marked += shares[at] != 0 ? kStride : 0;
  return std::max(6, 130 - static_cast<int>(300 * marked / shares.size()));
}

Rendering tint(const View& view) {
  const Image& map = *view.image;
  const Rect whole{0, 0, static_cast<int>(map.width()), static_cast<int>(map.height())};
  const int step = view.reduction;
  const Rect wanted = view.region.clipped(whole);
  const int left = wanted.x / step * step;
  const int top = wanted.y / step * step;
  const QSize size(divide_up(wanted.right() - left, step), divide_up(wanted.bottom() - top, step));
  const Rect region = Rect{left, top, size.width() * step, size.height() * step}.clipped(whole);
  if (wanted.empty()) return {};

  const int least = least_opacity(map);
  QImage pixels(size, QImage::Format_ARGB32_Premultiplied);
  if (pixels.isNull()) throw std::bad_alloc();
  const std::uint8_t* shares = map.samples<std::uint8_t>().data();
  for (int row = 0; row < size.height(); ++row) {
    std::vector<std::int64_t> totals(size.width());
    for (int y = top + row * step; y < std::min(top + (row + 1) * step, region.bottom()); ++y) {
      const std::uint8_t* line = shares + y * map.width() + left;
      for (int x = 0; x < region.width; ++x) {
        if (line[x] != 0) totals[x / step] += std::min(220, least + 3 * line[x] / 2);
      }
    }
    auto* target = reinterpret_cast<QRgb*>(pixels.scanLine(row));
    for (const std::int64_t total : totals) {
      *target++ = qPremultiply(qRgba(0xff, 0x30, 0x50, static_cast<int>(total / step / step)));
    }
  }
  return {view, pixels, region, step, false, "cpu"};
}

}  // namespace

void OverlayWorker::request(const View& view) {
  if (std::exchange(wanted_, view) == view) return;
  if (!view.image) emit rendered({});
  start();
}

void OverlayWorker::start() {
  if (!wanted_.image || !worker_.idle()) return;
  const auto made = std::make_shared<Rendering>();
  worker_.post([made, view = wanted_](const std::stop_token&) { *made = tint(view); },
               [this, made, view = wanted_](const Outcome& outcome) {
                 if (!outcome.error.isEmpty()) emit failed(outcome.error);
                 if (wanted_.image) emit rendered(*made);
                 if (wanted_ != view) start();
               });
}

}  // namespace cairn::ui
