#include "core/ops/combine_plan.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/ops/footprint.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {

bool is_weighted(const Combination& combination) {
  return !combination.weights.empty() && has(combination.method, kTakesWeights);
}

int margin_of(const Combination& combination) {
  return rejects(combination.method) ? combination.rejection.grow : 0;
}

std::vector<Rect> cut_into_tiles(const Rect& part, std::int64_t pixels, int margin, int widest, bool upward) {
  // Less than this would be mostly margin.
  const int shortest = std::max(1, 2 * margin);
  const std::int64_t side = std::max<std::int64_t>(shortest, pixels / (shortest + 2 * margin) - 2 * margin);
  const auto most_width = static_cast<int>(std::min<std::int64_t>(side, std::max(1, widest - 2 * margin)));
  const int width = divide_up(part.width, divide_up(part.width, most_width));
  const auto height = static_cast<int>(std::min<std::int64_t>(
      part.height, std::max<std::int64_t>(shortest, pixels / (width + 2 * margin) - 2 * margin)));
  std::vector<Rect> tiles;
  for (int y = part.y; y < part.bottom(); y += height) {
    for (int x = part.x; x < part.right(); x += width)
      tiles.push_back(Rect{x, y, width, height}.clipped(part));
  }
  if (upward) std::ranges::reverse(tiles);
  return tiles;
}

TileLayout::TileLayout(const Shape& frames, const Combination& combination, const Combined& into,
                       std::int64_t pixels, bool marks)
    : grow_(margin_of(combination)), pitch_(divide_up(pixels, kTileUnit) * kTileUnit) {
  blank_.method = combination.method;
  blank_.traits = about(combination.method).traits;
  blank_.thresholds = {combination.rejection.low, combination.rejection.high};
  blank_.frames = static_cast<int>(combination.frames.size());
  blank_.channels = frames.channels;
  blank_.type = frames.type;
  blank_.pitch = pitch_;
  blank_.result_type = into.image->type();
  blank_.rescale = combination.rescale;

  const auto take = [&](std::int64_t planes, SampleType type) {
    const std::int64_t offset = bytes_;
    bytes_ += byte_count(planes * pitch_, type);
    return offset;
  };
  const bool floats = frames.type == SampleType::f32;
  result_ = take(frames.channels, blank_.result_type);
  if (floats && blank_.result_type != SampleType::f32) absent_ = take(1, SampleType::u8);
  if (!marks || !blank_.rejects()) return;

  const auto take_bits = [&](int channels) { return take(channels * blank_.words(), SampleType::f32); };
  if (into.shares != nullptr) shares_ = take(1, SampleType::u16);
  lowest_ = take(frames.channels, SampleType::f32);
  highest_ = take(frames.channels, SampleType::f32);
  rejected_ = take_bits(frames.channels);
  if (floats && (grow_ > 0 || blank_.joins_channels())) present_ = take_bits(frames.channels);
  if (blank_.joins_channels()) joined_ = take_bits(1);
  if (grow_ == 0) return;
  for (std::int64_t& offset : grown_) offset = take_bits(blank_.joins_channels() ? 1 : frames.channels);
}

CombineTile TileLayout::tile(std::byte* block, const Rect& read, const Rect& own) const {
  CombineTile tile = blank_;
  tile.width = read.width;
  tile.height = read.height;
  tile.inner = {own.x - read.x, own.y - read.y, own.width, own.height};
  tile.lowest = place<float>(block, lowest_);
  tile.highest = place<float>(block, highest_);
  tile.rejected = place<std::uint32_t>(block, rejected_);
  tile.present = place<std::uint32_t>(block, present_);
  tile.result = place<std::byte>(block, result_);
  tile.absent = place<std::uint8_t>(block, absent_);
  tile.shares = place<std::uint16_t>(block, shares_);
  return tile;
}

std::vector<GrowStep> TileLayout::grow_steps(std::byte* block) const {
  std::vector<GrowStep> steps;
  const bool joins = blank_.joins_channels();
  GrowStep step{place<std::uint32_t>(block, joins ? joined_ : rejected_), nullptr, nullptr,
                (joins ? 1 : blank_.channels) * blank_.words(),           0,       -1};
  for (int half = grow_; grow_ > 0 && half >= 0; --half) {
    step.gathered = step.target;
    step.target = place<std::uint32_t>(block, grown_.at(half % 2));
    step.near = step.far + 1;
    step.far = half_width(Footprint::disc, grow_, half);
    steps.push_back(step);
  }
  return steps;
}

void check_combination(const FrameSet& frames, const Combination& combination, const Rect& part,
                       const Combined& into) {
  const Shape shape = frames.shape();
  const Rect& area = combination.area;
  const std::size_t count = combination.frames.size();
  const bool valid =
      works_by_pixel(combination.method) && count > 0 &&
      std::ranges::all_of(combination.frames,
                          [&](int frame) { return frame >= 0 && frame < frames.size(); }) &&
      bounds(shape).contains(area) && area.contains(part) && !part.empty() &&
      (combination.weights.empty() || combination.weights.size() == count) &&
      (combination.method != StackMethod::robust || std::ssize(combination.floors) == shape.channels) &&
      into.image->shape() == Shape{area.width, area.height, shape.channels, into.image->type()} &&
      (into.shares == nullptr ||
       (rejects(combination.method) &&
        into.shares->shape() == Shape{area.width, area.height, 1, SampleType::u16})) &&
      (into.rejected.empty() || into.rejected.size() == count);
  if (!valid) throw std::logic_error("a combination does not suit its frames or its result");
}

Plane result_plane(const Image& result, int channel, const Rect& area) {
  Plane plane = channel_plane(result, channel);
  plane.area = area;
  return plane;
}

void hide_absent(const Plane& absent, const Rect& area, Image& result) {
  Plane alpha = alpha_plane(result);
  alpha.area = area;
  with_sample_type(result.type(), [&]<class T>(T) {
    for (int y = absent.area.y; y < absent.area.bottom(); ++y) {
      const std::uint8_t* flags = absent.at<std::uint8_t>(absent.area.x, y);
      T* row = alpha.at<T>(absent.area.x, y);
      for (int x = 0; x < absent.area.width; ++x) row[x] = flags[x] != 0 ? T{0} : row[x];
    }
  });
}

}  // namespace cairn
