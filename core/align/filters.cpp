#include "core/align/filters.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/align/interruptible.hpp"
#include "core/align/opencv.hpp"

namespace cairn::align {
namespace {

/// OpenCV reads the rows around a band, so the result is that of one call.
template <class Filter>
Raster filtered_in_bands(const Raster& raster, double reach, const Filter& filter) {
  const int rows = std::max(256, static_cast<int>(2 * reach));
  Raster result(raster.width, raster.height);
  with_opencv([&] {
    const cv::Mat from = as_mat(const_cast<Raster&>(raster));
    const cv::Mat to = as_mat(result);
    for (int top = 0; top < raster.height; top += rows) {
      Interruptible::check();
      const cv::Range band(top, std::min(top + rows, raster.height));
      filter(from.rowRange(band), to.rowRange(band));
    }
  });
  return result;
}

cv::Mat square_of(int radius) {
  return cv::Mat::ones(2 * radius + 1, 2 * radius + 1, CV_8U);
}

std::vector<float> scatter_of(const Raster& raster) {
  constexpr std::size_t kScatter = 40'000;
  std::vector<float> values;
  for (std::size_t i = 0; i < raster.values.size(); i += raster.values.size() / kScatter | 1) {
    if (!std::isnan(raster.values[i])) values.push_back(raster.values[i]);
  }
  return values;
}

}  // namespace

Raster gaussian_blur(const Raster& raster, double sigma) {
  return filtered_in_bands(raster, 4 * sigma, [&](const cv::Mat& from, const cv::Mat& to) {
    cv::GaussianBlur(from, to, {}, sigma);
  });
}

Raster dilated(const Raster& raster, int radius) {
  return filtered_in_bands(raster, radius, [&](const cv::Mat& from, const cv::Mat& to) {
    cv::dilate(from, to, square_of(radius));
  });
}

Raster eroded(const Raster& raster, int radius) {
  return filtered_in_bands(raster, radius, [&](const cv::Mat& from, const cv::Mat& to) {
    cv::erode(from, to, square_of(radius));
  });
}

Regions::Regions(const Raster& raster) : numbers(raster.values.size()) {
  Interruptible::check();
  with_opencv([&] {
    cv::Mat labels(raster.height, raster.width, CV_32S, numbers.data());
    count = cv::connectedComponents(as_mat(const_cast<Raster&>(raster)) > 0, labels, 8, CV_32S) - 1;
  });
  Interruptible::check();
}

Raster part_of(const Raster& raster, const Rect& area) {
  Raster part(area.width, area.height);
  for (int y = 0; y < area.height; ++y) std::copy_n(raster.row(area.y + y) + area.x, area.width, part.row(y));
  return part;
}

Raster cell_medians(const Raster& raster, int cell) {
  constexpr int kMostAlongASide = 16;
  const int step = divide_up(cell, kMostAlongASide);
  Raster cells(divide_up(raster.width, cell), divide_up(raster.height, cell));
  std::vector<float> values;
  for (int row = 0; row < cells.height; ++row) {
    Interruptible::check();
    for (int column = 0; column < cells.width; ++column) {
      const Rect square =
          Rect{column * cell, row * cell, cell, cell}.clipped({0, 0, raster.width, raster.height});
      values.clear();
      for (int y = square.y; y < square.bottom(); y += step) {
        for (int x = square.x; x < square.right(); x += step) {
          if (!std::isnan(raster.at(x, y))) values.push_back(raster.at(x, y));
        }
      }
      cells.row(row)[column] =
          8 * std::ssize(values) * step * step > square.pixels() ? quantile(values, 0.5) : NAN;
    }
  }
  return cells;
}

void fill_all_holes(Raster& raster) {
  const auto is_hole = [](float value) { return std::isnan(value); };
  for (auto left = std::ranges::count_if(raster.values, is_hole), before = left + 1;
       left > 0 && left < before; before = std::exchange(left, std::ranges::count_if(raster.values, is_hole)))
    close_holes(raster);
  std::ranges::replace_if(raster.values, is_hole, 0.0F);
}

Raster from_cells(const Raster& cells, int cell, int width, int height) {
  Raster raster(width, height);
  const auto place = [cell](int pixel) {
    return (static_cast<float>(pixel) + 0.5F) / static_cast<float>(cell) - 0.5F;
  };
  std::vector<int> lefts(width);
  std::vector<float> shares(width);
  for (int x = 0; x < width; ++x) {
    lefts[x] = static_cast<int>(std::max(place(x), 0.0F));
    shares[x] = std::max(place(x), 0.0F) - static_cast<float>(lefts[x]);
  }
  std::vector<float> line(cells.width + 1);
  for (int y = 0; y < height; ++y) {
    Interruptible::check();
    for (int column = 0; column <= cells.width; ++column)
      line[column] = sample_of(cells, static_cast<float>(column), place(y));
    float* const row = raster.row(y);
    for (int x = 0; x < width; ++x)
      row[x] = line[lefts[x]] + shares[x] * (line[lefts[x] + 1] - line[lefts[x]]);
  }
  return raster;
}

void sample_row(const Raster& raster, const Transform& to_raster, int y, std::span<float> row) {
  for (int x = 0; x < std::ssize(row); ++x) {
    const Point at = to_raster({1.0 * x, 1.0 * y});
    const bool inside = at.x >= 0 && at.y >= 0 && at.x <= raster.width - 1 && at.y <= raster.height - 1;
    row[x] = inside ? sample_of(raster, static_cast<float>(at.x), static_cast<float>(at.y)) : NAN;
  }
}

float rough_median(const Raster& raster) {
  std::vector<float> values = scatter_of(raster);
  return quantile(values, 0.5);
}

float lower_spread(const Raster& raster) {
  std::vector<float> values = scatter_of(raster);
  // A sixth of a normal distribution lies a deviation below its median.
  const float median = quantile(values, 0.5);
  return median - quantile(values, 0.1587);
}

}  // namespace cairn::align
