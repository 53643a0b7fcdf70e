#include "core/engine/sample_batch.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/io/writer.hpp"
#include "core/output/finisher.hpp"

namespace cairn {
namespace {

constexpr int kSampleWidth = 1200;
constexpr int kSampleHeight = 800;
constexpr int kFrames = 12;
constexpr Shape kShape{kSampleWidth, kSampleHeight, 3, SampleType::u8};

using Colour = std::array<float, 3>;
using Landscape = std::vector<Colour>;

/// The standard's distributions differ between libraries; the generator itself does not.
float uniform(std::mt19937& random) {
  return static_cast<float>(random() >> 8) / (1 << 24);
}

Colour mix(const Colour& from, const Colour& to, float share) {
  share = std::clamp(share, 0.0F, 1.0F);
  return {std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share),
          std::lerp(from[2], to[2], share)};
}

/// Cloud-like detail at several scales, from 0 to 1.
float clouds(float x, float y) {
  const auto corner = [](int i, int j) {
    std::uint32_t bits =
        static_cast<std::uint32_t>(i) * 374761393U + static_cast<std::uint32_t>(j) * 668265263U;
    bits = (bits ^ bits >> 13) * 1274126177U;
    return static_cast<float>((bits ^ bits >> 16) & 0xFFFF) / 0xFFFF;
  };
  const auto eased = [](float t) { return t * t * (3 - 2 * t); };
  float total = 0;
  for (int octave = 0; octave < 5; ++octave, x *= 2.1F, y *= 2.1F) {
    const int i = static_cast<int>(x);
    const int j = static_cast<int>(y);
    const float across = eased(x - static_cast<float>(i));
    total += std::lerp(std::lerp(corner(i, j), corner(i + 1, j), across),
                       std::lerp(corner(i, j + 1), corner(i + 1, j + 1), across),
                       eased(y - static_cast<float>(j))) /
             static_cast<float>(2 << octave);
  }
  return total;
}

void for_each_pixel(Landscape& scene, const std::function<void(float x, float y, Colour&)>& paint) {
  tbb::parallel_for(0, kSampleHeight, [&](int y) {
    for (int x = 0; x < kSampleWidth; ++x)
      paint(static_cast<float>(x), static_cast<float>(y), scene[y * kSampleWidth + x]);
  });
}

void paint_sky(Landscape& scene) {
  for_each_pixel(scene, [](float x, float y, Colour& colour) {
    const float down = y / 620;
    colour =
        mix(mix({16, 22, 50}, {44, 66, 116}, down), {214, 140, 104}, std::pow(down, 7.0F) * (1 - x / 1700));
    const float from_band = (y - 560 + 0.52F * x) / 120;
    const float glow = std::exp(-from_band * from_band) * clouds(x / 110, y / 110);
    colour = mix(colour, {196, 176, 206}, 1.25F * glow * glow);
  });
  std::mt19937 random(1);
  for (int star = 0; star < 1400; ++star) {
    const float x = uniform(random) * kSampleWidth;
    const float y = uniform(random) * kSampleHeight;
    const float size = std::pow(uniform(random), 7.0F);
    const Colour tint = mix({190, 212, 255}, {255, 226, 186}, uniform(random));
    for (int j = std::max(0, static_cast<int>(y) - 7); j < std::min(kSampleHeight, static_cast<int>(y) + 8);
         ++j) {
      for (int i = std::max(0, static_cast<int>(x) - 7); i < std::min(kSampleWidth, static_cast<int>(x) + 8);
           ++i) {
        const float distance =
            std::hypot(static_cast<float>(i) - x, static_cast<float>(j) - y) / (1 + 1.6F * size);
        scene[j * kSampleWidth + i] =
            mix(scene[j * kSampleWidth + i], tint, (0.3F + size) * std::exp(-distance * distance));
      }
    }
  }
}

void paint_land(Landscape& scene) {
  struct Stone {
    float x, y, half_width, half_height;
  };
  static constexpr std::array<Stone, 5> kStones{
      {{852, 664, 104, 36}, {846, 608, 80, 30}, {856, 561, 60, 25}, {848, 523, 42, 20}, {853, 493, 25, 15}}};
  for_each_pixel(scene, [](float x, float y, Colour& colour) {
    if (y < 400) return;
    colour = mix(colour, {46, 52, 84}, y - 450 - 190 * clouds(x / 260, 3));
    colour = mix(colour, {28, 34, 58}, y - 560 - 130 * clouds(x / 330, 11));
    const float ground = 668 + (x - 850) * (x - 850) / 9000 + 24 * clouds(x / 60, 23);
    colour = mix(colour, mix({10, 13, 22}, {34, 38, 50}, clouds(x / 40, y / 14)), y - ground);
    for (const Stone& stone : kStones) {
      const float u = (x - stone.x) / stone.half_width;
      const float v = (y - stone.y) / stone.half_height;
      if (std::abs(u) > 1.1F || std::abs(v) > 1.1F) continue;
      const float inside = 1 - std::pow(std::abs(u), 2.4F) - std::pow(std::abs(v), 2.4F);
      const float light = 0.1F - 0.3F * u - 0.3F * v + 0.45F * clouds(x / 14, y / 9);
      colour = mix(colour, mix({20, 23, 36}, {168, 142, 132}, light), inside * stone.half_height / 2);
    }
  });
}

Image noisy_frame(const Landscape& scene, int number) {
  Image frame(kShape);
  std::mt19937 random(100 + number);
  for (int channel = 0; channel < kShape.channels; ++channel) {
    const std::span<std::uint8_t> samples = frame.plane<std::uint8_t>(channel);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const auto bits = static_cast<std::uint32_t>(random());  // Four bytes' sum is close to a bell curve.
      const auto bell =
          static_cast<float>((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24)) - 510;
      samples[i] = static_cast<std::uint8_t>(std::clamp(scene[i][channel] + bell / 9 + 0.5F, 0.0F, 255.0F));
    }
  }
  frame.metadata.history = "generated sample frame";
  return frame;
}

}  // namespace

std::vector<std::filesystem::path> write_sample_batch(const std::filesystem::path& folder, bool overwrite,
                                                      const std::stop_token& stop) {
  make_folder(folder);
  std::vector<std::filesystem::path> paths;
  for (int number = 1; number <= kFrames; ++number) {
    paths.push_back(folder /
                    ("night-" + std::string(number < 10 ? "0" : "") + std::to_string(number) + ".png"));
    check_can_save(paths.back(), kShape, {}, {overwrite});
  }
  Landscape scene(kShape.pixels());
  paint_sky(scene);
  paint_land(scene);
  tbb::parallel_for(0, kFrames, [&](int index) {
    save_image(paths[index], noisy_frame(scene, index), {overwrite}, {}, stop);
  });
  return paths;
}

}  // namespace cairn
