#include "core/prepare/borders.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/ops/pixel_maths.hpp"
#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

constexpr int kBorderRows = 48;
constexpr int kSmallestBordered = 16;
/// Bilinear and bicubic interpolation mix the border into this many pixels.
constexpr int kRim = 2;

/// The part of a row between the zeros at its ends.
struct RowContent {
  int first = 0;
  int end = 0;

  bool empty() const { return first >= end; }
};

class BorderRow {
 public:
  BorderRow(const Shape& shape, const RowReader& read)
      : width_(static_cast<int>(shape.width)), read_(read), samples_(shape.width * shape.channels) {}

  RowContent load(int y) {
    read_(y, samples_);
    RowContent content{0, width_};
    while (!content.empty() && brightness(content.first) == 0) ++content.first;
    while (!content.empty() && brightness(content.end - 1) == 0) --content.end;
    return content;
  }

  float brightness(int x) const {
    float total = 0;
    for (std::size_t i = x; i < samples_.size(); i += width_) total += std::abs(samples_[i]);
    return total;
  }

 private:
  int width_;
  const RowReader& read_;
  std::vector<float> samples_;
};

RowReader rows_of(const Image& frame) {
  return [&frame](int y, std::span<float> row) {
    with_sample_type(frame.type(), [&]<class T>(T) {
      for (int channel = 0; channel < frame.channels(); ++channel)
        std::copy_n(&frame.plane<T>(channel)[y * frame.width()], frame.width(),
                    &row[channel * frame.width()]);
    });
  };
}

}  // namespace

bool has_black_borders(const Shape& shape, const RowReader& read) {
  const auto width = static_cast<int>(shape.width);
  const auto height = static_cast<int>(shape.height);
  if (std::min(width, height) < kSmallestBordered) return false;
  BorderRow row(shape, read);
  const RowContent top = row.load(0);
  const RowContent bottom = row.load(height - 1);
  if (top.end - top.first == width && bottom.end - bottom.first == width) return false;

  const int count = std::min(kBorderRows, height);
  std::int64_t inside = 0;
  std::int64_t zeros = 0;
  int bordered_rows = 0;
  std::vector<float> picture;
  std::vector<float> edges;
  for (std::int64_t i = 0; i < count; ++i) {
    const RowContent content = row.load(static_cast<int>(i * (height - 1) / (count - 1)));
    const int length = content.end - content.first;
    bordered_rows += static_cast<int>(length < width);
    inside += length;
    for (int x = content.first; x < content.end; ++x) zeros += static_cast<int>(row.brightness(x) == 0);
    if (length <= 2 * kRim) continue;
    for (int x = content.first; x < content.end; x += 1 + length / 16) picture.push_back(row.brightness(x));
    if (content.first > 0) edges.push_back(row.brightness(content.first + kRim));
    if (content.end < width) edges.push_back(row.brightness(content.end - 1 - kRim));
  }
  // A border spans a side. A disc on black, even one that the frame cuts, fills less of the frame.
  const bool spans = top.empty() || bottom.empty() || 4 * bordered_rows >= count;
  if (!spans || 100 * inside < std::int64_t{55} * count * width || 200 * zeros > inside) return false;
  std::erase_if(picture, is_nan<float>);
  std::erase_if(edges, is_nan<float>);
  return !picture.empty() && (edges.empty() || quantile(edges, 0.5) > 0.5 * quantile(picture, 0.25));
}

bool has_black_borders(const Image& frame) {
  return !frame.has_alpha() && has_black_borders(frame.shape(), rows_of(frame));
}

void hide_black_borders(Image& frame) {
  const auto width = static_cast<int>(frame.width());
  const auto height = static_cast<int>(frame.height());
  const RowReader read = rows_of(frame);
  BorderRow row(frame.shape(), read);
  std::vector<RowContent> contents(height);
  for (int y = 0; y < height; ++y) contents[y] = row.load(y);

  if (frame.type() != SampleType::f32) frame.add_alpha();
  for (int y = 0; y < height; ++y) {
    RowContent kept{0, width};
    for (int near = std::max(0, y - kRim); near <= std::min(height - 1, y + kRim); ++near) {
      if (contents[near].first > 0)
        kept.first = std::max(kept.first, std::min(width, contents[near].first + kRim));
      if (contents[near].end < width) kept.end = std::min(kept.end, contents[near].end - kRim);
    }
    const auto hide = [&]<class T>(std::span<T> plane, T missing) {
      const auto line = plane.subspan(y * frame.width(), width);
      std::ranges::fill(line.first(kept.first), missing);
      std::ranges::fill(line.subspan(std::max(kept.first, kept.end)), missing);
    };
    with_sample_type(frame.type(), [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) {
        for (int channel = 0; channel < frame.channels(); ++channel)
          hide(frame.plane<T>(channel), missing_float());
      } else {
        hide(frame.alpha<T>(), T{0});
      }
    });
  }
}

}  // namespace cairn
