#include "core/cpu/tile_developer.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "core/cpu/develop_hwy.hpp"
#include "core/cpu/difference_filter.hpp"
#include "core/image/error.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn::cpu {
namespace {

constexpr int kVectorFloats = 16;

std::array<float*, 3> rgb_row(const Planes& planes, int y) {
  const int x = planes.area().x;
  return {planes.at(x, y, 0), planes.at(x, y, 1), planes.at(x, y, 2)};
}

/// A tile's rows are too many and too short for the processor to foresee.
constexpr int kRowsAhead = 4;

void prefetch(const Plane& row) {
  constexpr int kCacheLine = 64;
  constexpr std::int64_t kMostBytes = 1024;
  const std::int64_t bytes = std::min(row.row_bytes(), kMostBytes);
  for (std::int64_t at = 0; at < bytes; at += kCacheLine) __builtin_prefetch(row.data + at, 0, 2);
  __builtin_prefetch(row.data + bytes - 1, 0, 2);
}

Planes master_planes(const std::shared_ptr<const StoredSamples>& master) {
  return master ? planes_of(*master->held_image()) : Planes();
}

}  // namespace

Planes Scratchpad::over(const Rect& area, int channels) {
  // Planes a whole number of pages apart would fall into the same few cache sets.
  const std::int64_t step =
      divide_up<std::int64_t>(area.pixels(), kVectorFloats) * kVectorFloats | kVectorFloats;
  floats_.resize(std::max<std::size_t>(floats_.size(), step * channels + kVectorFloats));
  Planes planes = Planes::packed(floats_.data(), area, channels);
  planes.step = step;
  return planes;
}

/// A frame, with the part of it that is in memory.
struct TileDeveloper::Sensor {
  const Undeveloped& frame;
  Planes stored;
  Planes dark = master_planes(frame.dark);
  Planes flat = master_planes(frame.flat);
  Rect whole = frame.layout().stored();

  void calibrate(const Planes& target) const {
    const Rect& area = target.area();
    for (int channel = 0; channel < stored.channels; ++channel) {
      for (int y = area.y - kRowsAhead; y < area.bottom(); ++y) {
        if (y + kRowsAhead < area.bottom()) {
          for (const Planes* planes : {&stored, &dark, &flat}) {
            if (*planes) prefetch((*planes)[channel].cropped({area.x, y + kRowsAhead, area.width, 1}));
          }
        }
        if (y < area.y) continue;
        calibrate_row({stored[channel].cropped({area.x, y, 1, 1}).data, stored.first.type,
                       dark ? dark.at(area.x, y, channel) : nullptr,
                       flat ? flat.at(area.x, y, channel) : nullptr, frame.dark_gain, area.width},
                      target.at(area.x, y, channel));
      }
    }
    for (const Repair& repair : frame.repairs_in_rows(area)) {
      if (repair.x >= area.x && repair.x < area.right())
        *target.at(repair.x, repair.y, repair.channel) = repair.value;
    }
  }

  float calibrated_at(int x, int y) const {
    float sample = 0;
    calibrate(Planes::packed(&sample, {x, y, 1, 1}, 1));
    return sample;
  }
};

const Planes& TileDeveloper::fetch(const Undeveloped& frame, const Rect& stored) {
  if (shared_ != nullptr) {
    const auto found = shared_->find(frame.samples.get());
    if (found != shared_->end() && found->second.has(*frame.samples, stored)) return found->second.planes();
  }
  const Planes& planes = own_.fetch(*frame.samples, stored);
  if (own_samples_ != frame.samples) own_samples_ = frame.samples;
  return planes;
}

/// With a margin all round, and with stand-ins for the holes, which are listed.
Planes TileDeveloper::balance(const Sensor& sensor, const Rect& area) {
  const ColourSteps& steps = sensor.frame.colour;
  const Planes band = mosaic_.over(area.grown(steps.reach()), 1);
  const Rect& wide = band.area();
  const Rect inside = wide.clipped(sensor.whole);
  sensor.calibrate(band.cropped(inside));
  const auto calibrated_at = [&](int x, int y) { return sensor.calibrated_at(x, y); };
  const auto filled = [&](int x, int y) {
    const float own = calibrated_at(x, y);
    return steps.balanced(is_nan(own) ? stand_in(calibrated_at, steps, sensor.whole, x, y) : own,
                          steps.colour_at(x, y));
  };
  holes_.clear();
  for (int y = inside.y; y < inside.bottom(); ++y) {
    if (!balance_row(steps, inside.x, y, inside.width, band.at(inside.x, y, 0))) continue;
    for (int x = inside.x; x < inside.right(); ++x) {
      if (!is_nan(*band.at(x, y, 0))) continue;
      *band.at(x, y, 0) = filled(x, y);
      if (area.contains({x, y, 1, 1})) holes_.push_back({x, y});
    }
  }
  for (int y = wide.y; !(wide == inside) && y < wide.bottom(); ++y) {
    const int row = under_same_colour(y, sensor.whole.height, steps.period);
    for (int x = wide.x; x < wide.right(); ++x) {
      if (inside.has_row(y) && x == inside.x) x = inside.right();
      if (x == wide.right()) break;
      const int column = under_same_colour(x, sensor.whole.width, steps.period);
      *band.at(x, y, 0) =
          inside.contains({column, row, 1, 1}) ? *band.at(column, row, 0) : filled(column, row);
    }
  }
  return band;
}

void TileDeveloper::demosaic(const Sensor& sensor, const Planes& target) {
  const ColourSteps& steps = sensor.frame.colour;
  const Rect& area = target.area();
  const Planes band = balance(sensor, area);
  if (steps.period != 2) demosaic_by_differences(steps, band, greens_.over(band.area(), 1), target);
  for (int y = area.y; steps.period == 2 && y < area.bottom(); ++y)
    demosaic_bayer_row(steps, band.at(area.x, y, 0), band.first.pitch, area.x, y, area.width,
                       rgb_row(target, y));
  for (const Spot& hole : holes_) {
    for (int channel = 0; channel < 3; ++channel) *target.at(hole.x, hole.y, channel) = missing_float();
  }
}

void TileDeveloper::develop_as_stored(const Sensor& sensor, const Planes& target) {
  const ColourSteps& steps = sensor.frame.colour;
  steps.period > 0 ? demosaic(sensor, target) : sensor.calibrate(target);
  for (int y = target.area().y; (steps.period > 0 || steps.converts) && y < target.area().bottom(); ++y)
    finish_colours(steps, target.area().width, rgb_row(target, y));
}

void TileDeveloper::develop(const Undeveloped& frame, const Planes& target) {
  const Rect& area = target.area();
  const Sensor sensor{frame, fetch(frame, frame.stored_for(area))};
  if (frame.orientation == 1) return develop_as_stored(sensor, target);

  const SensorLayout layout = frame.layout();
  const Planes unturned = unturned_.over(layout.stored_area(area), target.channels);
  develop_as_stored(sensor, unturned);
  const auto source = [&](int x, int y, int channel) {
    const Spot spot = layout.stored_spot(x, y);
    return unturned.at(spot.x, spot.y, channel);
  };
  const std::ptrdiff_t step = area.width > 1 ? source(area.x + 1, area.y, 0) - source(area.x, area.y, 0) : 0;
  for (int channel = 0; channel < target.channels; ++channel) {
    for (int y = area.y; y < area.bottom(); ++y) {
      const float* const from = source(area.x, y, channel);
      float* const to = target.at(area.x, y, channel);
      for (int x = 0; x < area.width; ++x) to[x] = from[x * step];
    }
  }
}

Planes TileDeveloper::develop(const Undeveloped& frame, const Rect& area) {
  const Planes planes = developed_.over(area, frame.shape().channels);
  develop(frame, planes);
  return planes;
}

void narrow(const Planes& floats, const Planes& target) {
  const Rect& area = target.area();
  with_sample_type(target.first.type, [&]<class T>(T) {
    for (int channel = 0; channel < target.channels; ++channel) {
      for (int y = area.y; y < area.bottom(); ++y) {
        const float* const from = floats.at(area.x, y, channel);
        std::transform(from, from + area.width, target.at<T>(area.x, y, channel), [](float sample) {
          return std::is_integral_v<T> && is_nan(sample) ? T{0} : static_cast<T>(sample);
        });
      }
    }
  });
}

Image develop_whole(const Undeveloped& frame, const std::stop_token& stop) {
  constexpr int kBandRows = 48;
  constexpr int kTileWidth = 768;
  Image result(frame.shape());
  const Planes all = planes_of(result);
  const std::shared_ptr<const Image> stored = frame.samples->load();
  tbb::parallel_for(0, all.area().height, kBandRows, [&](int top) {
    TileDeveloper developer;
    for (int left = 0; left < all.area().width; left += kTileWidth) {
      throw_if_cancelled(stop);
      const Planes part = all.cropped(Rect{left, top, kTileWidth, kBandRows}.clipped(all.area()));
      if (result.type() == SampleType::f32) {
        developer.develop(frame, part);
      } else {
        narrow(developer.develop(frame, part.area()), part);
      }
    }
  });
  return result;
}

}  // namespace cairn::cpu
