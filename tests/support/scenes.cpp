#include "tests/support/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

namespace cairn::test {
namespace {

constexpr int kWidth = 240;
constexpr int kHeight = 180;

double uniform(std::mt19937& random) {
  return static_cast<double>(random()) / std::mt19937::max();
}

Frames painted(int count, double noise, const std::function<double(int frame, double x, double y)>& paint) {
  std::mt19937 random(1);
  Frames frames;
  for (int frame = 0; frame < count; ++frame) {
    const auto samples =
        frames.emplace_back(Shape{kWidth, kHeight, 1, SampleType::u16}).samples<std::uint16_t>();
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        const double bell = 2 * (uniform(random) + uniform(random) + uniform(random)) - 3;
        samples[y * kWidth + x] =
            static_cast<std::uint16_t>(std::clamp(paint(frame, x, y) + noise * bell, 0.0, 65535.0));
      }
    }
  }
  return frames;
}

struct Spot {
  double x = 0;
  double y = 0;
  double light = 0;
  double depth = 0;
};

std::vector<Spot> scatter_spots(int count) {
  std::mt19937 random(2);
  std::vector<Spot> spots(count);
  for (Spot& spot : spots)
    spot = {uniform(random) * kWidth, uniform(random) * kHeight, 1500 + 20'000 * std::pow(uniform(random), 3),
            uniform(random)};
  return spots;
}

double glow(const Spot& spot, double x, double y, double radius) {
  const double squared = ((x - spot.x) * (x - spot.x) + (y - spot.y) * (y - spot.y)) / (radius * radius);
  return squared < 25 ? spot.light * std::exp(-squared / 2) : 0;
}

/// Waves of many lengths, which a Gaussian blur of this radius weakens by a known amount.
double texture(double x, double y, double blur) {
  static const std::vector<Spot> kWaves = [] {
    std::mt19937 random(3);
    std::vector<Spot> waves(24);
    for (Spot& wave : waves) {
      const double frequency = 0.05 * std::pow(22, uniform(random));
      const double angle = 2 * std::numbers::pi * uniform(random);
      wave = {frequency * std::cos(angle), frequency * std::sin(angle), 2000, 7 * uniform(random)};
    }
    return waves;
  }();
  double value = 30'000;
  for (const Spot& wave : kWaves) {
    const double kept = blur == 0 ? 1 : std::exp(-blur * blur * (wave.x * wave.x + wave.y * wave.y) / 2);
    value += kept * wave.light * std::sin(wave.x * x + wave.y * y + wave.depth);
  }
  return value;
}

}  // namespace

Frames sky_frames(int count, const SkyOptions& options) {
  const std::vector<Spot> stars = scatter_spots(60);
  return painted(count, 15, [&](int frame, double x, double y) {
    if (options.landscape && y > 140 + 12 * std::sin(x / 25)) return 150.0;
    const double angle = frame * options.degrees * std::numbers::pi / 180;
    const double across =
        std::cos(angle) * (x - 100) + std::sin(angle) * (y - 70) + 100 - frame * options.drift;
    const double down = std::cos(angle) * (y - 70) - std::sin(angle) * (x - 100) + 70;
    double light = 0;
    for (const Spot& star : stars) light += glow(star, across, down, 1.3);
    return 800 + x + (frame == options.clouded ? 400 + light / 10 : light);
  });
}

Frames photo_frames(int count, double shake, bool passer_by) {
  return painted(count, 600, [&](int frame, double x, double y) {
    if (passer_by && std::abs(x - 25 - 30 * frame) < 9 && std::abs(y - 110) < 25) return 3000.0;
    return texture(x + shake * std::sin(2.4 * frame), y + shake * std::cos(1.7 * frame), 0);
  });
}

Frames focus_frames(int count) {
  return painted(count, 200, [&](int frame, double x, double y) {
    return texture(x, y, 8 * std::abs(x / kWidth - frame / (count - 1.0)));
  });
}

Frames slice_frames(int count) {
  const std::vector<Spot> spots = scatter_spots(50);
  return painted(count, 15, [&](int frame, double x, double y) {
    double light = 200;
    for (const Spot& spot : spots) {
      if (const double here = glow(spot, x, y, 2.2); here > 0)
        light += here * std::exp(-std::pow(frame - spot.depth * count, 2) / 4);
    }
    return light;
  });
}

}  // namespace cairn::test
