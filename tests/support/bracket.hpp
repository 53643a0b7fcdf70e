#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "tests/support/images.hpp"

// Focus brackets with a known truth, on a scale of 0 to 255.

namespace cairn::test {

using Painter = std::function<double(int x, int y, int channel)>;

inline Image painted(const Shape& shape, const Painter& paint) {
  Image image(shape);
  with_sample_type(shape.type, [&]<class T>(T) {
    T* sample = image.samples<T>().data();
    for (int channel = 0; channel < shape.channels; ++channel) {
      for (int y = 0; y < shape.height; ++y) {
        for (int x = 0; x < shape.width; ++x) {
          const double value = paint(x, y, channel);
          *sample++ =
              T(std::is_integral_v<T> ? std::clamp(std::round(value), 0.0, opaque_value(shape.type)) : value);
        }
      }
    }
  });
  return image;
}

/// A Gaussian blur of a float image.
inline Image defocused(const Image& image, double sigma) {
  if (sigma == 0) return image.clone();
  const int reach = int(std::ceil(3 * sigma));
  std::vector<double> kernel;
  double total = 0;
  for (int i = -reach; i <= reach; ++i) total += kernel.emplace_back(std::exp(-i * i / (2 * sigma * sigma)));
  // Blurs along rows and transposes.
  const auto pass = [&](const Image& source) {
    const float* const samples = source.samples<float>().data();
    const int width = int(source.width());
    const int height = int(source.height());
    return painted({height, width, source.channels(), SampleType::f32}, [&](int y, int x, int channel) {
      const float* const row = samples + (channel * height + y) * width;
      double sum = 0;
      for (int i = -reach; i <= reach; ++i) sum += kernel[i + reach] * row[std::clamp(x + i, 0, width - 1)];
      return sum / total;
    });
  };
  return pass(pass(image));
}

/// Fine grain on slow waves, from about 50 to 190.
inline Image textured_scene(int width, int height, int channels, std::uint64_t seed) {
  const Image grain = defocused(random_image({width, height, channels, SampleType::f32}, seed), 0.8);
  return painted(grain.shape(), [&](int x, int y, int channel) {
    return 120 + 100 * (grain.at(x, y, channel) - 0.5) +
           25 * std::sin(x / 19.0 + channel) * std::cos(y / 23.0);
  });
}

/// The depth of a staircase that descends from left to right, with a step for each frame.
inline int stair_at(std::int64_t x, std::int64_t width, int frames) {
  return int(x * frames / width);
}

inline std::vector<Image> stair_bracket(const Image& scene, int frames, double noise, std::uint64_t seed) {
  std::vector<Image> blurs(frames);
  for (int steps = 0; steps < frames; ++steps) blurs[steps] = defocused(scene, 1.3 * steps);
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  std::vector<Image> bracket(frames);
  for (int frame = 0; frame < frames; ++frame) {
    bracket[frame] = painted(scene.shape(), [&](int x, int y, int channel) {
      return blurs[std::abs(stair_at(x, scene.width(), frames) - frame)].at(x, y, channel) +
             noise * normal(random);
    });
  }
  return bracket;
}

inline double rms_error(const Image& image, const Image& truth) {
  double squares = 0;
  for (int channel = 0; channel < truth.channels(); ++channel) {
    for (int y = 0; y < truth.height(); ++y) {
      for (int x = 0; x < truth.width(); ++x)
        squares += std::pow(image.at(x, y, channel) - truth.at(x, y, channel), 2);
    }
  }
  return std::sqrt(squares / double(truth.shape().samples()));
}

}  // namespace cairn::test
