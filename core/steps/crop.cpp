#include "core/steps/crop.hpp"

#include <fmt/core.h>

#include "core/ops/host_planes.hpp"
#include "core/steps/gauge.hpp"
#include "core/steps/geometry.hpp"

namespace cairn::step {
namespace {

/// Counts the pixels of a part of the image that hold nothing.
class Blanks {
 public:
  explicit Blanks(const Image& image) : image_(image) {
    // Other programs fill with zeros. Those are no border where the middle has them too, as round a planet.
    const Rect all = bounds(image.shape());
    zeros_ = share({all.width / 8, all.height / 2, all.width * 3 / 4, 1}) +
                 share({all.width / 2, all.height / 8, 1, all.height * 3 / 4}) <
             0.02;
  }

  double share(const Rect& part) const {
    std::int64_t count = 0;
    with_sample_type(image_.type(), [&]<class T>(T) {
      const std::span<const T> samples = image_.samples<T>();
      const std::span<const T> alpha = image_.alpha<T>();
      const std::int64_t pixels = image_.shape().pixels();
      for (std::int64_t y = part.y; y < part.bottom(); ++y) {
        for (std::int64_t i = y * image_.width() + part.x; i < y * image_.width() + part.right(); ++i) {
          bool black = zeros_;
          for (std::int64_t at = i; at < std::ssize(samples) && black; at += pixels) black = samples[at] == 0;
          count += static_cast<int>(black || is_nan(samples[i]) || (!alpha.empty() && alpha[i] == 0));
        }
      }
    });
    return part.empty() ? 0 : static_cast<double>(count) / static_cast<double>(part.pixels());
  }

 private:
  const Image& image_;
  bool zeros_ = true;
};

/// Takes off the emptiest outer line until each is about as full as the middle, and has both its ends.
Rect without_blank_edges(const Image& image, Rect area, const std::stop_token& stop) {
  const Blanks blanks(image);
  const Rect whole = area;
  const double usual = blanks.share({area.x + area.width / 4, area.y + area.height / 2, area.width / 2, 1});
  while (area.width > 1 && area.height > 1) {
    throw_if_cancelled(stop);
    const std::array lines{
        Rect{area.x, area.y, area.width, 1}, Rect{area.x, area.bottom() - 1, area.width, 1},
        Rect{area.x, area.y, 1, area.height}, Rect{area.right() - 1, area.y, 1, area.height}};
    std::array<double, 4> shares{};
    std::ranges::transform(lines, shares.begin(), [&](const Rect& line) {
      const double ends =
          blanks.share({line.x, line.y, 1, 1}) + blanks.share({line.right() - 1, line.bottom() - 1, 1, 1});
      const double share = blanks.share(line);
      return ends > 0 || share > 2 * usual + 0.01 ? share : 0;
    });
    const auto side = std::ranges::max_element(shares) - shares.begin();
    if (shares[side] == 0) break;
    (side < 2 ? area.height : area.width) -= 1;
    if (side % 2 == 0) (side < 2 ? area.y : area.x) += 1;
  }
  // So much emptiness is the picture's own.
  return 5 * area.pixels() < whole.pixels() ? whole : area;
}

}  // namespace

Effect Crop::effect(const Shape& shape) const {
  if (x + width > shape.width || y + height > shape.height)
    throw Error(fmt::format("the image is only {} × {}", shape.width, shape.height),
                "Give X,Y,WIDTH,HEIGHT within it.");
  return in_float({width, height, shape.channels, shape.type}, 1);
}

void Crop::bind(Sheet& sheet) const {
  move_exactly(sheet, translation(-x, -y), width, height);
}

void AutoCrop::bind(Sheet& sheet, Gauge& gauge) {
  const Image& source = gauge.source();
  const Rect all = bounds(source.shape());
  const Rect covered = source.metadata.covered.value_or(all);
  const Rect full =
      without_blank_edges(source, all.contains(covered) && !covered.empty() ? covered : all, gauge.stop);
  std::vector<align::HalfPlane> limits = sheet.inside;
  if (full != all) {
    std::ranges::copy(
        align::edges_of(sheet.from_source.after(translation(full.x, full.y)), full.width, full.height),
        std::back_inserter(limits));
  }
  const Rect whole = bounds(sheet.shape);
  const Rect area = align::largest_rectangle(limits, whole.width, whole.height, gauge.stop);
  if (!area.empty() && area != whole) Crop{area.x, area.y, area.width, area.height}.bind(sheet);
}

}  // namespace cairn::step
