#include "core/steps/gauge.hpp"

#include <algorithm>

#include "core/cpu/cpu_processor.hpp"
#include "core/ops/host_planes.hpp"
#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

constexpr std::size_t kMostKept = 8;

std::vector<Rect> grid_over(const Rect& image, int count, int largest_side, int& across) {
  across = std::clamp(static_cast<int>(std::lround(std::sqrt(1.0 * count * image.width / image.height))), 1,
                      std::min(count, image.width));
  const int down = std::clamp(count / across, 1, image.height);
  const int side = std::min({largest_side, image.width / across, image.height / down});
  std::vector<Rect> squares;
  for (int row = 0; row < down; ++row) {
    for (int column = 0; column < across; ++column) {
      squares.push_back({((2 * column + 1) * image.width / across - side) / 2,
                         ((2 * row + 1) * image.height / down - side) / 2, side, side});
    }
  }
  return squares;
}

float median_of(const Plane& patch) {
  std::vector<float> values;
  for (int y = patch.area.y; y < patch.area.bottom(); ++y) {
    std::ranges::copy_if(std::span(patch.at<float>(patch.area.x, y), patch.area.width),
                         std::back_inserter(values), is_finite);
  }
  return 2 * std::ssize(values) > patch.area.pixels() ? static_cast<float>(quantile(values, 0.5))
                                                      : missing_float();
}

Patches take_patches(Canvas& canvas, const Image& source, Sheet sheet, Gauge::Look look,
                     const std::stop_token& stop) {
  const bool close = look == Gauge::Look::close;
  sheet.widen();
  int across = 1;
  const std::vector<Rect> squares = grid_over(bounds(sheet.shape), close ? 700 : 70, close ? 20 : 16, across);
  const int side = squares.front().width;
  const int channels = sheet.shape.channels;
  Patches patches{
      Image({across * side, std::ssize(squares) / across * side, channels, SampleType::f32}), side, {}, {}};
  patches.mosaic.metadata = sheet.metadata;
  patches.medians.resize(channels);

  // After a step that looks far, the whole image costs less than its patches.
  const Rect read = areas_for(sheet.passes, bounds(source.shape()), squares[squares.size() / 2], 1).front();
  std::optional<Image> whole;
  if (read.pixels() * std::ssize(squares) > 2 * source.shape().pixels())
    canvas.apply(sheet.passes, whole.emplace(sheet.shape), stop);

  std::vector<Plane> host(channels);
  for (int i = 0; i < std::ssize(squares); ++i) {
    const Rect& square = squares[i];
    for (int channel = 0; channel < channels; ++channel) {
      host[channel] =
          channel_plane(patches.mosaic, channel).cropped({i % across * side, i / across * side, side, side});
      host[channel].area = square;
      if (whole) copy_samples(channel_plane(*whole, channel).cropped(square), host[channel]);
    }
    if (!whole) canvas.read(sheet.passes, host, stop);
    patches.centres.push_back({square.x + (side - 1) / 2.0, square.y + (side - 1) / 2.0});
    for (int channel = 0; channel < channels && close; ++channel)
      patches.medians[channel].push_back(median_of(host[channel]));
  }
  return patches;
}

}  // namespace

std::vector<float> Patches::values(int channel) const {
  std::vector<float> finite;
  std::ranges::copy_if(mosaic.plane<float>(channel), std::back_inserter(finite), is_finite);
  return finite;
}

double Patches::quantile(int channel, double share) const {
  std::vector<float> finite = values(channel);
  return finite.empty() ? 0 : cairn::quantile(finite, share);
}

double noise_in(const Patches& patches, std::span<const float> weights, int block) {
  // The median distance between two samples of a normal distribution, in deviations.
  constexpr double kMedianDistance = 0.9539;
  const Image& mosaic = patches.mosaic;
  std::vector<float> mixed(mosaic.shape().pixels());
  for (std::size_t channel = 0; channel < weights.size(); ++channel) {
    const std::span<const float> samples = mosaic.plane<float>(static_cast<int>(channel));
    for (std::size_t i = 0; i < mixed.size() && weights[channel] != 0; ++i)
      mixed[i] += weights[channel] * samples[i];
  }
  std::vector<float> distances;
  for (std::int64_t y = 0; y < mosaic.height(); y += block) {
    for (std::int64_t x = 0; x < mosaic.width(); x += block) {
      if (x % patches.side + 2 * block > patches.side || y % patches.side + block > patches.side) continue;
      float difference = 0;
      for (int i = 0; i < block * block; ++i) {
        const std::int64_t at = (y + i / block) * mosaic.width() + x + i % block;
        difference += mixed[at] - mixed[at + block];
      }
      if (is_finite(difference)) distances.push_back(std::abs(difference));
    }
  }
  return distances.empty() ? 0 : quantile(distances, 0.5) / kMedianDistance / block;
}

const Patches& Gauge::patches(const Sheet& sheet, Look look) {
  const auto known = std::ranges::find_if(
      taken_, [&](const Taken& one) { return one.look == look && one.passes == sheet.passes; });
  if (known != taken_.end()) {
    taken_.splice(taken_.begin(), taken_, known);
    return known->patches;
  }
  if (!canvas_) canvas_ = std::make_unique<Canvas>(cpu::make_processor(1, 0), *source_, Canvas::Use::once);
  taken_.push_front({sheet.passes, look, take_patches(*canvas_, *source_, sheet, look, stop)});
  if (taken_.size() > kMostKept) taken_.pop_back();
  return taken_.front().patches;
}

const Levels& Gauge::levels() {
  if (!levels_) levels_ = measure_levels(*source_);
  return *levels_;
}

std::array<double, 2> Gauge::extremes(int channel) {
  while (std::ssize(extremes_) <= channel) {
    with_sample_type(source_->type(), [&]<class T>(T) {
      T low = std::numeric_limits<T>::max();
      T high = std::numeric_limits<T>::lowest();
      for (const T value : source_->plane<T>(static_cast<int>(extremes_.size()))) {
        if (!is_finite(value)) continue;
        low = std::min(low, value);
        high = std::max(high, value);
      }
      extremes_.push_back(low <= high ? std::array<double, 2>{1.0 * low, 1.0 * high}
                                      : std::array<double, 2>{});
    });
  }
  return extremes_[channel];
}

double Gauge::peak(const Sheet& sheet) {
  return sheet.tones == Tones::finished ? sheet.white : levels().highest * std::ranges::min(sheet.gains);
}

}  // namespace cairn
