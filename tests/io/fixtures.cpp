#include "tests/io/fixtures.hpp"

#include <algorithm>
#include <cmath>

namespace cairn::test {

std::string interleaved(const Image& image) {
  std::string bytes;
  const int size = sample_bytes(image.type());
  for (std::int64_t pixel = 0; pixel < image.shape().pixels(); ++pixel) {
    const auto add = [&](const std::byte* plane) {
      bytes.append(reinterpret_cast<const char*>(plane) + pixel * size, size);
    };
    for (int channel = 0; channel < image.channels(); ++channel) add(image.bytes(channel));
    if (image.has_alpha()) add(image.alpha_bytes());
  }
  return bytes;
}

std::string interleaved_big_endian(const Image& image) {
  std::string bytes = interleaved(image);
  const int size = sample_bytes(image.type());
  for (auto sample = bytes.begin(); sample != bytes.end(); sample += size)
    std::reverse(sample, sample + size);
  return bytes;
}

namespace {

Image generated(const Shape& shape, const std::function<double(std::int64_t, std::int64_t, int)>& value) {
  Image image(shape);
  for (int channel = 0; channel < shape.channels; ++channel) {
    for (std::int64_t y = 0; y < shape.height; ++y) {
      for (std::int64_t x = 0; x < shape.width; ++x) set_sample(image, x, y, channel, value(x, y, channel));
    }
  }
  return image;
}

Image checked_frame(ImageReader& reader, std::int64_t frame, std::string& warnings) {
  Image image = reader.read(frame, [&](const std::string& text) { warnings += text + "\n"; }, {});
  if (image.shape() != reader.frame_shape(frame)) throw std::logic_error("the header promised another shape");
  return image;
}

}  // namespace

Image image_of(const Shape& shape, const std::vector<double>& planes) {
  return generated(shape, [&](auto x, auto y, int channel) {
    return planes.at((channel * shape.height + y) * shape.width + x);
  });
}

Image smooth_image(const Shape& shape) {
  return generated(shape, [&](double x, double y, int channel) {
    const double share = 0.5 + 0.2 * std::sin(x / 23 + channel) + 0.2 * std::cos(y / 17 - channel);
    return std::round(share * 255) * opaque_value(shape.type) / 255;
  });
}

Image rearranged(
    const Image& image, std::int64_t width, std::int64_t height,
    const std::function<std::pair<std::int64_t, std::int64_t>(std::int64_t, std::int64_t)>& pick) {
  return generated({width, height, image.channels(), image.type()}, [&](auto x, auto y, int channel) {
    const auto source = pick(x, y);
    return image.at(source.first, source.second, channel);
  });
}

Image upside_down(const Image& image) {
  return rearranged(image, image.width(), image.height(),
                    [&](auto x, auto y) { return std::pair(x, image.height() - 1 - y); });
}

Image through_filter(const Image& rgb, const std::string& letters) {
  const int period = letters.size() == 4 ? 2 : 6;
  return generated({rgb.width(), rgb.height(), 1, rgb.type()}, [&](auto x, auto y, int) {
    return rgb.at(x, y, static_cast<int>(std::string("RGB").find(letters[y % period * period + x % period])));
  });
}

double largest_difference(const Image& first, const Image& second) {
  if (first.shape() != second.shape()) return HUGE_VAL;
  double largest = 0;
  for (int channel = 0; channel < first.channels(); ++channel) {
    for (std::int64_t y = 0; y < first.height(); ++y) {
      for (std::int64_t x = 0; x < first.width(); ++x) {
        const double step = std::abs(first.at(x, y, channel) - second.at(x, y, channel));
        largest = std::isnan(step) ? HUGE_VAL : std::max(largest, step);
      }
    }
  }
  return largest;
}

Path Files::put(const std::string& name, const std::string& bytes) const {
  write_file(*this / name, bytes);
  return *this / name;
}

Image Files::read(const Path& name, std::int64_t frame) {
  return checked_frame(*open_image(*this / name), frame, warnings);
}

FileInfo Files::info(const Path& name) const {
  return open_image(*this / name)->info();
}

std::string Files::refusal(const Path& name) {
  try {
    const auto reader = open_image(*this / name);
    for (std::int64_t frame = 0; frame < reader->info().axes.frames(); ++frame)
      checked_frame(*reader, frame, warnings);
  } catch (const FileError& error) {
    if (error.path() != *this / name) throw;
    return error.cause();
  }
  return {};
}

std::vector<std::string> Files::names() const {
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(path()))
    found.push_back(entry.path().filename().string());
  std::ranges::sort(found);
  return found;
}

std::string cause_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const FileError& error) {
    return error.cause();
  }
  return {};
}

}  // namespace cairn::test
