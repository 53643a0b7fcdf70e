#include "core/io/meta/dng.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/image/error.hpp"
#include "core/image/maths.hpp"
#include "core/io/bytes.hpp"

namespace cairn::io {
namespace {

enum DngTag : std::uint16_t {
  kSubfileKind = 254,
  kPhotometric = 262,
  kChildDirectories = 330,
  kDefaultScale = 50718,
  kCropOrigin = 50719,
  kCropSize = 50720,
  kBaselineExposure = 50730,
  kOpcodesOnLinearData = 51009,
  kOpcodesAfterDemosaic = 51022,
};
enum Opcode : std::uint32_t {
  kWarpRectilinear = 1,
  kWarpFisheye = 2,
  kFixVignetteRadial = 3,
  kGainMap = 9,
  kWarpRectilinear2 = 14
};
constexpr std::size_t kMostShadings = 16;

/// Opcodes are big-endian in any file. Beyond its end it reads zeros.
class OpcodeBytes {
 public:
  explicit OpcodeBytes(std::string_view bytes) : rest_(bytes) {}

  std::size_t left() const { return rest_.size(); }
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::uint32_t whole() { return __builtin_bswap32(number_at<std::uint32_t>(take(4), 0)); }
  int up_to(std::int64_t most) { return static_cast<int>(std::min<std::int64_t>(whole(), most)); }
  float single() { return std::bit_cast<float>(whole()); }
  double real() { return std::bit_cast<double>(__builtin_bswap64(number_at<std::uint64_t>(take(8), 0))); }

 private:
  std::string_view rest_;
};

/// The sensor's data is the first directory or one of its children.
TagDirectory sensor_directory(const TagReader& tags, const TagDirectory& first,
                              const TagReader::Filter& wanted) {
  const auto is_sensor = [](const TagDirectory& directory) {
    constexpr double kLowestRawPhotometric = 32803;
    return tag_number(directory, kSubfileKind) == 0 &&
           tag_number(directory, kPhotometric) >= kLowestRawPhotometric;
  };
  const auto children = first.find(kChildDirectories);
  if (is_sensor(first) || children == first.end()) return first;
  for (std::size_t i = 0; i < std::min<std::size_t>(children->second.count(), 16); ++i) {
    if (TagDirectory child = tags.read(children->second.number(i), wanted); is_sensor(child)) return child;
  }
  return first;
}

/// Between which two of `count` nodes a place lies, and the share of the second.
struct Between {
  std::int64_t first;
  std::int64_t second;
  float share;

  Between(double place, std::int64_t count) {
    place = std::clamp(place, 0.0, static_cast<double>(count - 1));
    first = static_cast<std::int64_t>(place);
    second = std::min(first + 1, count - 1);
    share = static_cast<float>(place - static_cast<double>(first));
  }
  float mix(float one, float other) const { return one + share * (other - one); }
};

/// For each new pixel along a stretched side, the two old ones of its own colour that lie around it.
std::vector<Between> sources_of(std::int64_t size, std::int64_t old_size, int period) {
  std::vector<Between> sources;
  for (std::int64_t at = 0; at < size; ++at) {
    const std::int64_t phase = at % period;
    const double old =
        (static_cast<double>(at) + 0.5) * static_cast<double>(old_size) / static_cast<double>(size) - 0.5;
    Between& one = sources.emplace_back((old - static_cast<double>(phase)) / period,
                                        divide_rounding_up(old_size - phase, period));
    one.first = one.first * period + phase;
    one.second = one.second * period + phase;
  }
  return sources;
}

}  // namespace

DngCorrections::DngCorrections(const TagReader& tags, const Shape& active)
    : crop_{0, 0, static_cast<int>(active.width), static_cast<int>(active.height)} {
  const auto wanted = [](std::uint16_t id) {
    return std::ranges::count(
               std::array{kSubfileKind, kPhotometric, kChildDirectories, kDefaultScale, kCropOrigin,
                          kCropSize, kBaselineExposure, kOpcodesOnLinearData, kOpcodesAfterDemosaic},
               id) > 0;
  };
  const TagDirectory first = tags.read(tags.first_offset(), wanted);
  TagDirectory sensor = sensor_directory(tags, first, wanted);
  constexpr double kMostStops = 8;
  gain_ = maths::exp2(std::clamp(tag_number(first, kBaselineExposure), -kMostStops, kMostStops));

  const auto pixels = [&](DngTag id, std::size_t place) {
    return static_cast<int>(std::clamp<double>(std::round(sensor[id].number(place)), 0, kMaxSide));
  };
  const Rect asked{pixels(kCropOrigin, 0), pixels(kCropOrigin, 1), pixels(kCropSize, 0),
                   pixels(kCropSize, 1)};
  constexpr int kSmallestCrop = 6;
  if (const Rect inside = asked.clipped(crop_); std::min(inside.width, inside.height) >= kSmallestCrop)
    crop_ = inside;

  const double aspect = sensor[kDefaultScale].number(0) / sensor[kDefaultScale].number(1);
  constexpr double kMostStretch = 4;
  if (aspect >= 1 / kMostStretch && aspect <= kMostStretch)
    stretch_ = {std::max(aspect, 1.0), std::max(1 / aspect, 1.0)};

  read_opcodes(sensor[kOpcodesOnLinearData].bytes, false, active);
  read_opcodes(sensor[kOpcodesAfterDemosaic].bytes, true, active);
}

void DngCorrections::read_opcodes(std::string_view list, bool after_demosaic, const Shape& active) {
  const auto warn = [&](const char* text) {
    if (std::ranges::count(warnings_, text) == 0) warnings_.emplace_back(text);
  };
  OpcodeBytes bytes(list);
  for (std::uint32_t count = bytes.whole(); count > 0 && bytes.left() > 0; --count) {
    const std::uint32_t opcode = bytes.whole();
    bytes.whole();  // The version that it came in.
    const bool optional = (bytes.whole() & 1) != 0;
    const std::string_view body = bytes.take(bytes.whole());
    if (opcode == kGainMap || opcode == kFixVignetteRadial) {
      std::optional<Shading> shading =
          opcode == kGainMap ? gain_map(body, active) : radial_vignette(body, active);
      constexpr float kHighestGain = 100;
      if (!shading || shadings_.size() == kMostShadings ||
          !std::ranges::all_of(shading->gains, [](float gain) { return gain > 0 && gain < kHighestGain; })) {
        warn("a gain map in it makes no sense, so the lens's shading stays.");
        continue;
      }
      shading->after_demosaic = after_demosaic;
      shadings_.push_back(std::move(*shading));
    } else if (!optional) {
      warn(opcode == kWarpRectilinear || opcode == kWarpFisheye || opcode == kWarpRectilinear2
               ? "its opcode for the lens's distortion is not applied."
               : "it has an opcode that Cairn does not apply.");
    }
  }
}

std::optional<DngCorrections::Shading> DngCorrections::gain_map(std::string_view body, const Shape& active) {
  OpcodeBytes bytes(body);
  const int top = bytes.up_to(active.height);
  const int left = bytes.up_to(active.width);
  const int bottom = bytes.up_to(active.height);
  const int right = bytes.up_to(active.width);
  // A braced list is evaluated in order.
  Shading map{{left, top, right - left, bottom - top},
              bytes.whole(),
              bytes.whole(),
              bytes.up_to(kMaxSide),
              bytes.up_to(kMaxSide),
              bytes.up_to(kMaxSide),
              bytes.up_to(kMaxSide),
              {bytes.real(), bytes.real()},
              {bytes.real(), bytes.real()},
              bytes.up_to(kMaxChannels),
              {},
              false};
  const std::int64_t count = std::int64_t{map.rows} * map.columns * map.map_planes;
  if (map.rows == 1) map.spacing[0] = 1;
  if (map.columns == 1) map.spacing[1] = 1;
  if (count < 1 || bytes.left() != count * sizeof(float) || map.row_pitch < 1 || map.column_pitch < 1 ||
      !(map.spacing[0] > 1e-9 && map.spacing[1] > 1e-9) ||
      !std::isfinite(map.origin[0] + map.origin[1] + map.spacing[0] + map.spacing[1]))
    return std::nullopt;
  while (bytes.left() > 0) map.gains.push_back(bytes.single());
  // An empty area stands for the whole image.
  if (map.area.empty()) map.area = {0, 0, static_cast<int>(active.width), static_cast<int>(active.height)};
  return map;
}

std::optional<DngCorrections::Shading> DngCorrections::radial_vignette(std::string_view body,
                                                                       const Shape& active) {
  std::array<double, 7> numbers{};
  if (body.size() != sizeof numbers) return std::nullopt;
  OpcodeBytes bytes(body);
  for (double& number : numbers) number = bytes.real();
  const auto width = static_cast<double>(active.width);
  const auto height = static_cast<double>(active.height);
  const auto squared = [&](double x, double y) { return x * x * width * width + y * y * height * height; };
  const double across = numbers[5];
  const double down = numbers[6];
  const double farthest = squared(std::max(across, 1 - across), std::max(down, 1 - down));
  constexpr int kNodes = 129;
  constexpr double kStep = 1.0 / (kNodes - 1);
  Shading map{{0, 0, static_cast<int>(active.width), static_cast<int>(active.height)},
              0,
              3,
              1,
              1,
              kNodes,
              kNodes,
              {kStep, kStep},
              {0, 0},
              1,
              {},
              false};
  for (int row = 0; row < kNodes; ++row) {
    for (int column = 0; column < kNodes; ++column) {
      const double radius = squared(column * kStep - across, row * kStep - down) / farthest;
      double gain = 0;
      for (int power = 4; power >= 0; --power) gain = (gain + numbers.at(power)) * radius;
      map.gains.push_back(static_cast<float>(std::abs(gain) < 1e6 ? 1 + gain : 0));
    }
  }
  return map;
}

void DngCorrections::shade(const Shading& map, Image& image, const std::stop_token& stop) {
  const auto node = [&](int at, std::int64_t size, int axis) {
    return Between(((at + 0.5) / static_cast<double>(size) - map.origin.at(axis)) / map.spacing.at(axis),
                   axis == 0 ? map.rows : map.columns);
  };
  std::vector<Between> columns;
  for (int x = map.area.x; x < map.area.right(); x += map.column_pitch)
    columns.push_back(node(x, image.width(), 1));
  const Mosaic* const filter =
      map.after_demosaic && image.metadata.mosaic ? &*image.metadata.mosaic : nullptr;
  const auto white = static_cast<float>(image.metadata.full_scale.value_or(1));
  std::vector<float> gains(std::size_t{1} * map.columns * map.map_planes);
  for (int y = map.area.y; y < map.area.bottom(); y += map.row_pitch) {
    throw_if_cancelled(stop);
    const Between rows = node(y, image.height(), 0);
    for (std::size_t i = 0; i < gains.size(); ++i)
      gains[i] =
          rows.mix(map.gains[rows.first * gains.size() + i], map.gains[rows.second * gains.size() + i]);
    for (int channel = 0; channel < image.channels(); ++channel) {
      float* const row = &image.plane<float>(channel)[y * image.width()];
      std::int64_t x = map.area.x;
      for (const Between& across : columns) {
        const std::int64_t plane = (filter != nullptr ? filter->colour_at(x, y) : channel) - map.first_plane;
        if (plane >= 0 && plane < map.planes) {
          const float* const own = &gains[std::min<std::int64_t>(plane, map.map_planes - 1)];
          row[x] = std::min(white, row[x] * across.mix(own[across.first * map.map_planes],
                                                       own[across.second * map.map_planes]));
        }
        x += map.column_pitch;
      }
    }
  }
}

Shape DngCorrections::corrected_shape(Shape active) const {
  if (crop_.empty()) return active;
  active.width = std::llround(crop_.width * stretch_[0]);
  active.height = std::llround(crop_.height * stretch_[1]);
  return active;
}

Image DngCorrections::apply(Image active, int period, const std::stop_token& stop) const {
  for (const Shading& shading : shadings_) shade(shading, active, stop);
  const Shape shape = corrected_shape(active.shape());
  const bool stretches = !crop_.empty() && (shape.width != crop_.width || shape.height != crop_.height);
  if (shape == active.shape() && !stretches) return active;
  Image image(shape);
  const std::vector<Between> columns = sources_of(shape.width, crop_.width, period);
  const std::vector<Between> rows = sources_of(shape.height, crop_.height, period);
  for (int channel = 0; channel < shape.channels; ++channel) {
    const auto old_row = [&](std::int64_t y) {
      return &active.plane<float>(channel)[(crop_.y + y) * active.width() + crop_.x];
    };
    for (std::int64_t y = 0; y < shape.height; ++y) {
      throw_if_cancelled(stop);
      float* const row = &image.plane<float>(channel)[y * shape.width];
      if (!stretches) {
        std::copy_n(old_row(y), shape.width, row);
        continue;
      }
      const float* const above = old_row(rows[y].first);
      const float* const below = old_row(rows[y].second);
      std::ranges::transform(columns, row, [&](const Between& x) {
        return rows[y].mix(x.mix(above[x.first], above[x.second]), x.mix(below[x.first], below[x.second]));
      });
    }
  }
  return image;
}

}  // namespace cairn::io
