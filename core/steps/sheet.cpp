#include "core/steps/sheet.hpp"

#include "core/canvas/canvas.hpp"
#include "core/io/carry_over.hpp"

namespace cairn {
namespace {

HeldPlane as_floats(const PassWork& work, const HeldPlane& source, double divisor) {
  if (source.plane.type == SampleType::f32) return source;
  const auto by = static_cast<float>(divisor);
  return source.plane.type == SampleType::u8
             ? work.compute(formula::Widened<std::uint8_t>{source.plane, by}, work.area)
             : work.compute(formula::Widened<std::uint16_t>{source.plane, by}, work.area);
}

void widen_layers(const PassWork& work) {
  HeldPlane& alpha = work.layers.alpha;
  if (alpha.plane) alpha = as_floats(work, alpha, opaque_value(alpha.plane.type));
  for (HeldPlane& channel : work.layers.channels) {
    channel = as_floats(work, channel, 1);
    if (alpha.plane) channel = work.compute(formula::Visible{channel.plane, alpha.plane}, work.area);
  }
}

}  // namespace

void require_colour(const Shape& shape) {
  if (shape.channels == 3) return;
  throw Error("it needs an RGB image, and this one is " + describe_kind(shape),
              shape.channels == 1 ? "Leave it out." : "Put the step colours before it.");
}

bool Sheet::is_linear() const {
  if (metadata.linear) return true;
  if (tones == Tones::finished || !metadata.icc_profile.empty()) return false;
  return metadata.fits || metadata.separate_channels || metadata.pixel_size || white == 1;
}

void Sheet::widen() {
  if (std::exchange(widened, true)) return;
  shape.type = SampleType::f32;
  metadata.full_scale = white;
  passes.push_back(std::make_shared<const Pass>(Pass{widen_layers, {}, shape}));
}

void Sheet::add(Pass pass) {
  widen();
  pass.shape = shape;
  passes.push_back(std::make_shared<const Pass>(std::move(pass)));
}

void Sheet::add(std::function<void(const PassWork&)> run, const std::function<int(int)>& reach) {
  add(Pass{std::move(run),
           [reach](const Rect& area, int scale) { return area.grown(reach ? reach(scale) : 0); }});
}

void Sheet::map(std::function<formula::Any(const Plane&, std::size_t)> formula) {
  add([formula = std::move(formula)](const PassWork& work) { work.change_channels(formula); });
}

void Sheet::finish_tones() {
  tones = Tones::finished;
  for (ChannelLook& look : metadata.channels) look.range.reset();
}

void Sheet::move(const Transform& to_new, std::int64_t width, std::int64_t height) {
  widen();
  std::ranges::copy(align::edges_of({}, static_cast<int>(shape.width), static_cast<int>(shape.height)),
                    std::back_inserter(inside));
  const auto back = to_new.inverse().matrix;
  for (align::HalfPlane& edge : inside) {
    edge = {edge.across * back[0] + edge.down * back[3], edge.across * back[1] + edge.down * back[4],
            edge.across * back[2] + edge.down * back[5] + edge.rest};
  }
  // An enlarged image's outer pixels lie beyond the old centres, but are not holes.
  if (back[1] * back[0] == 0) inside.resize(inside.size() - 4);
  const Shape before = std::exchange(shape, {width, height, shape.channels, shape.type});
  move_metadata(metadata, before, shape, {back[0], back[1], back[2], back[3], back[4], back[5]});
  from_source = to_new.after(from_source);
}

Image make_image(Backend& backend, const Image& source, const Sheet& sheet, const std::stop_token& stop) {
  Image result(sheet.shape);
  Canvas(backend, source, Canvas::Use::once).apply(sheet.passes, result, stop);
  result.metadata = sheet.metadata;
  return result;
}

}  // namespace cairn
