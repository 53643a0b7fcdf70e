#include "tests/align/views.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cairn::test {
namespace {

constexpr double kFullScale = 65535;

/// From 0 to 1, and the same for the same three numbers.
double chance(std::int64_t a, std::int64_t b, std::int64_t c) {
  std::uint64_t bits = static_cast<std::uint64_t>(a) * 0x9E3779B97F4A7C15U +
                       static_cast<std::uint64_t>(b) * 0xC2B2AE3D27D4EB4FU +
                       static_cast<std::uint64_t>(c) * 0x165667B19E3779F9U;
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 31)) * 0xD6E8FEB86659FD93U;
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
}

std::uint16_t stored(double value) {
  return static_cast<std::uint16_t>(std::lround(std::clamp(value, 0.0, kFullScale)));
}

/// Smooth and random, from −0.5 to 0.5, with one bump for each unit.
double blotches(double x, double y, int seed) {
  const auto left = static_cast<std::int64_t>(x + 1e6) - 1'000'000;
  const auto top = static_cast<std::int64_t>(y + 1e6) - 1'000'000;
  const auto eased = [](double t) { return t * t * (3 - 2 * t); };
  const double across = eased(x - static_cast<double>(left));
  const auto row = [&](std::int64_t v) {
    return chance(left, v, seed) * (1 - across) + chance(left + 1, v, seed) * across;
  };
  const double down = eased(y - static_cast<double>(top));
  return row(top) * (1 - down) + row(top + 1) * down - 0.5;
}

double picture_at(int scene, Point at) {
  const auto layer = [&](double size, int index) {
    return blotches((0.8 * at.x + 0.6 * at.y) / size, (0.8 * at.y - 0.6 * at.x) / size, 10 * scene + index);
  };
  const double fine = layer(11, 0);
  const double outline = 40 * (layer(47, 1) + 0.15 * fine);
  return 0.3 * layer(170, 2) + 0.1 * outline / std::sqrt(1 + outline * outline) + 0.14 * fine +
         0.08 * layer(3.7, 3);
}

template <class Light>
Image expose(const View& view, const Light& light) {
  Image frame({view.width, view.height, 1, SampleType::u16});
  std::uint16_t* sample = frame.samples<std::uint16_t>().data();
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const double noise = 2 * (chance(x, y, -view.seed) + chance(y, -x - 1, -view.seed) +
                                chance(-x - 1, -y - 1, -view.seed) - 1.5);
      *sample++ = stored(kFullScale * (view.exposure * light(x, y) + view.noise * noise));
    }
  }
  return frame;
}

template <class Change>
void change_samples(Image& frame, const Change& change) {
  std::uint16_t* sample = frame.samples<std::uint16_t>().data();
  for (int y = 0; y < frame.height(); ++y) {
    for (int x = 0; x < frame.width(); ++x, ++sample) *sample = stored(change(x, y, *sample));
  }
}

}  // namespace

Transform moved(const View& view, double x, double y, double degrees, double scale) {
  const double cosine = scale * std::cos(degrees * std::numbers::pi / 180);
  const double sine = scale * std::sin(degrees * std::numbers::pi / 180);
  const Transform centred = translation((1 - view.width) / 2.0, (1 - view.height) / 2.0);
  return centred.inverse().after(Transform{{cosine, -sine, x, sine, cosine, y, 0, 0, 1}}.after(centred));
}

double corner_error(const Transform& found, const Transform& truth, const View& view) {
  double largest = 0;
  for (const double y : {0, view.height - 1}) {
    for (const double x : {0, view.width - 1})
      largest =
          std::max(largest, std::hypot(found({x, y}).x - truth({x, y}).x, found({x, y}).y - truth({x, y}).y));
  }
  return largest;
}

Image draw_sky(const Sky& sky, const View& view) {
  std::vector<float> light(static_cast<std::size_t>(view.width) * view.height);
  const Transform to_frame = view.to_scene.inverse();
  const double deviation = sky.star_width / 2.35482;
  const int reach = static_cast<int>(5 * deviation * sky.stretch) + 2;
  // Each pixel takes the light that falls within its square.
  const auto share = [](double offset, double spread) {
    return (std::erf((offset + 0.5) / spread / std::numbers::sqrt2) -
            std::erf((offset - 0.5) / spread / std::numbers::sqrt2)) /
           2;
  };
  for (int star = 0; star < 9 * sky.stars; ++star) {
    const int column = star % 3 - 1;
    const int row = star / 3 % 3 - 1;
    const Point at = to_frame({(column + 0.02 + 0.96 * chance(star, 0, sky.seed)) * view.width,
                               (row + 0.02 + 0.96 * chance(star, 1, sky.seed)) * view.height});
    // A few are bright enough to saturate, however few there are.
    const int rank = star / 9;
    const double flux = 16 / std::pow(1 + rank + chance(star, 2, sky.seed), 0.7);
    const auto left = static_cast<int>(at.x);
    const auto top = static_cast<int>(at.y);
    for (int y = std::max(top - reach, 0); y <= std::min(top + reach, view.height - 1); ++y) {
      for (int x = std::max(left - reach, 0); x <= std::min(left + reach, view.width - 1); ++x)
        light[y * view.width + x] +=
            static_cast<float>(flux * share(x - at.x, deviation * sky.stretch) * share(y - at.y, deviation));
    }
  }
  return expose(view, [&](int x, int y) {
    return 0.05 + sky.gradient * (x + 0.5 * y) / view.width + light[y * view.width + x];
  });
}

Image draw_picture(int scene, const View& view, double contrast) {
  return expose(view, [&](int x, int y) {
    return 0.4 + contrast * picture_at(scene, view.to_scene({1.0 * x, 1.0 * y}));
  });
}

void add_hot_pixels(Image& frame, int count, int side) {
  for (int i = 0; i < count; ++i) {
    const auto left = static_cast<std::int64_t>(chance(i, 0, 77) * static_cast<double>(frame.width() - side));
    const auto top = static_cast<std::int64_t>(chance(i, 1, 77) * static_cast<double>(frame.height() - side));
    for (std::int64_t y = top; y < top + side; ++y)
      std::fill_n(frame.samples<std::uint16_t>().data() + y * frame.width() + left, side,
                  stored(kFullScale * (0.4 + chance(i, 2, 77))));
  }
}

void add_dust(Image& frame, int count) {
  const auto width = static_cast<double>(frame.width());
  const auto height = static_cast<double>(frame.height());
  std::vector<Point> specks(count);
  for (int i = 0; i < count; ++i) specks[i] = {chance(i, 0, 88) * width, chance(i, 1, 88) * height};
  change_samples(frame, [&](int x, int y, double value) {
    for (const Point& speck : specks) {
      const double squared = (x - speck.x) * (x - speck.x) + (y - speck.y) * (y - speck.y);
      if (squared < 200) value *= 1 - 0.3 * std::exp(-squared / 18);
    }
    return value * (1 - 0.6 * (std::pow(x / width - 0.5, 2) + std::pow(y / height - 0.5, 2)));
  });
}

void add_trail(Image& frame, Point from, Point to) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  change_samples(frame, [&](int x, int y, double value) {
    const double aside = ((x - from.x) * (to.y - from.y) - (y - from.y) * (to.x - from.x)) / length;
    return std::abs(aside) < 8 ? value + 0.5 * kFullScale * std::exp(-aside * aside / 3) : value;
  });
}

void add_subject(Image& frame, double share, double offset) {
  const auto width = static_cast<double>(frame.width());
  change_samples(frame, [&](int x, int y, double value) {
    const bool covered = std::abs(x - offset - width / 2) < share * width / 2;
    return covered ? kFullScale * (0.5 + 1.5 * picture_at(99, {x - offset, 1.0 * y})) : value;
  });
}

void blur(Image& frame, double top, double bottom) {
  const auto width = static_cast<int>(frame.width());
  const auto height = static_cast<int>(frame.height());
  std::vector<std::vector<double>> kernels(height);
  for (int y = 0; y < height; ++y) {
    const double deviation = std::abs(top + (bottom - top) * y / height) + 0.01;
    for (int i = 0; i <= 3 * deviation + 1; ++i)
      kernels[y].push_back(std::exp(-i * i / (2 * deviation * deviation)));
  }
  for (const int down : {1, 0}) {
    const Image before = frame.clone();
    const std::uint16_t* samples = before.samples<std::uint16_t>().data();
    change_samples(frame, [&](int x, int y, double /*value*/) {
      const auto reach = static_cast<int>(kernels[y].size()) - 1;
      double sum = 0;
      double weights = 0;
      for (int i = -reach; i <= reach; ++i) {
        sum += kernels[y][std::abs(i)] * samples[std::clamp(y + i * down, 0, height - 1) * width +
                                                 std::clamp(x + i * (1 - down), 0, width - 1)];
        weights += kernels[y][std::abs(i)];
      }
      return sum / weights;
    });
  }
}

}  // namespace cairn::test
