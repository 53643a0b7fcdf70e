#include "tests/ui/window_scenes.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/io/writer.hpp"
#include "tests/support/images.hpp"

namespace cairn::test {
namespace {

void write_all(const std::filesystem::path& folder, const std::vector<Image>& frames) {
  std::filesystem::create_directories(folder);
  for (std::size_t i = 0; i < frames.size(); ++i)
    save_image(folder / (std::to_string(i + 1) + ".tif"), frames[i]);
}

/// Normal noise with a spread of 1, picked from a table because drawing each sample is slow.
double grain(std::minstd_rand& random) {
  static const std::vector<double> table = [] {
    std::mt19937 draws(2);
    std::normal_distribution<double> normal;
    std::vector<double> values(4093);
    for (double& value : values) value = normal(draws);
    return values;
  }();
  return table[random() % table.size()];
}

std::vector<int> overlapping_boxes(int width, int height) {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<int> levels(static_cast<std::size_t>(width) * height, 100);
  for (int box = 0; box < 500; ++box) {
    const Rect area =
        Rect{below(width), below(height), 4 + below(30), 4 + below(30)}.clipped({0, 0, width, height});
    const int level = 50 + below(110);
    for (int y = area.y; y < area.bottom(); ++y) std::fill_n(&levels[y * width + area.x], area.width, level);
  }
  return levels;
}

}  // namespace

std::vector<Image> write_noise(const std::filesystem::path& folder, int count, const Shape& shape) {
  std::vector<Image> frames;
  frames.reserve(count);
  for (int number = 1; number <= count; ++number) frames.push_back(random_image(shape, number));
  write_all(folder, frames);
  return frames;
}

Rect passer_by(int frame) {
  return {10 + 42 * frame, 90, 30, 70};
}

std::vector<Image> write_square(const std::filesystem::path& folder, int count) {
  constexpr int kWidth = 320;
  constexpr int kHeight = 240;
  const std::vector<int> scene = overlapping_boxes(kWidth, kHeight);
  std::minstd_rand random(2);
  std::vector<Image> frames;
  for (int number = 0; number < count; ++number) {
    Image& frame = frames.emplace_back(Shape{kWidth, kHeight, 3, SampleType::u8});
    for (int channel = 0; channel < 3; ++channel) {
      const auto plane = frame.plane<std::uint8_t>(channel);
      for (int at = 0; at < kWidth * kHeight; ++at) {
        const bool covered = passer_by(number).contains({at % kWidth, at / kWidth, 1, 1});
        plane[at] = static_cast<std::uint8_t>(
            std::lround((covered ? 240 : scene[at] + 10 * channel) + 2 * grain(random)));
      }
    }
  }
  write_all(folder, frames);
  return frames;
}

std::vector<Image> write_sky(const std::filesystem::path& folder, int count, int blurred) {
  constexpr Rect kWhole{0, 0, 400, 300};
  std::minstd_rand random(4);
  std::vector<Image> frames;
  for (int number = 0; number < count; ++number) {
    std::vector<double> light(kWhole.pixels());
    std::mt19937 sky(3);
    std::uniform_real_distribution<double> uniform;
    const double width = number == blurred ? 2.2 : 1.3;
    for (int star = 0; star < 90; ++star) {
      const double centre_x = uniform(sky) * kWhole.width + kSkyDrift * number;
      const double centre_y = uniform(sky) * kWhole.height;
      const double peak = (1000 + 30'000 * std::pow(uniform(sky), 4)) / (width * width);
      const Rect near =
          Rect{static_cast<int>(centre_x), static_cast<int>(centre_y), 1, 1}.grown(10).clipped(kWhole);
      for (int y = near.y; y < near.bottom(); ++y) {
        for (int x = near.x; x < near.right(); ++x) {
          light[y * kWhole.width + x] +=
              peak * std::exp(-std::pow(std::hypot(x - centre_x, y - centre_y) / width, 2) / 2);
        }
      }
    }
    Image& frame = frames.emplace_back(Shape{kWhole.width, kWhole.height, 1, SampleType::u16});
    std::ranges::transform(light, frame.samples<std::uint16_t>().begin(), [&](double value) {
      return static_cast<std::uint16_t>(value + 1000 + 20 * grain(random));
    });
  }
  write_all(folder, frames);
  return frames;
}

}  // namespace cairn::test
