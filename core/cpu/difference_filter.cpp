#include "core/cpu/difference_filter.hpp"

#include <array>
#include <span>

namespace cairn::cpu {
namespace {

/// What for_each_colour_tap() gives for one place.
class ColourTaps {
 public:
  struct Tap {
    std::int64_t offset;
    float weight;
  };

  ColourTaps(const ColourSteps& filter, std::int64_t pitch, int x, int y, int colour) {
    for_each_colour_tap(filter, x, y, colour, [&](int dx, int dy, float weight) {
      taps_[count_++] = {dy * pitch + dx, weight};
    });
  }

  std::span<const Tap> all() const { return std::span(taps_).first(count_); }

 private:
  std::array<Tap, 25> taps_{};
  std::size_t count_ = 0;
};

/// Calls visit(x, y, taps) for each pixel, those with the same taps one after another.
template <class Visit>
void for_each_phase(const ColourSteps& filter, std::int64_t pitch, const Rect& area, int colour,
                    const Visit& visit) {
  const int period = filter.period;
  for (int top = area.y; top < smaller(area.y + period, area.bottom()); ++top) {
    for (int left = area.x; left < smaller(area.x + period, area.right()); ++left) {
      const ColourTaps taps(filter, pitch, left, top, colour);
      for (int y = top; y < area.bottom(); y += period) {
        for (int x = left; x < area.right(); x += period) visit(x, y, taps.all());
      }
    }
  }
}

}  // namespace

void demosaic_by_differences(const ColourSteps& filter, const Planes& mosaic, const Planes& greens,
                             const Planes& target) {
  const std::int64_t pitch = mosaic.first.pitch;
  for_each_phase(filter, pitch, target.area().grown(2), 1, [&](int x, int y, auto taps) {
    float sum = 0;
    for (const ColourTaps::Tap& tap : taps) sum += tap.weight * mosaic.at(x, y, 0)[tap.offset];
    *greens.at(x, y, 0) = sum;
  });
  for (int colour = 0; colour < 3; ++colour) {
    for_each_phase(filter, pitch, target.area(), colour, [&](int x, int y, auto taps) {
      const float* const sample = mosaic.at(x, y, 0);
      const float* const green = greens.at(x, y, 0);
      float difference = 0;
      for (const ColourTaps::Tap& tap : taps)
        difference += tap.weight * (sample[tap.offset] - green[tap.offset]);
      const bool measured = taps.size() == 1 && taps.front().offset == 0;
      *target.at(x, y, colour) = settled(measured ? *sample : *green + difference);
    });
  }
}

}  // namespace cairn::cpu
