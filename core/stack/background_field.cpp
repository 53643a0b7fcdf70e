#include "core/stack/background_field.hpp"

#include <algorithm>
#include <cmath>

#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

/// Along the longer side. That follows a town's glow, the Moon's and a bank of haze, but no nebula's detail.
constexpr std::int64_t kMostSpans = 6;
constexpr std::int64_t kShortestSpan = 48;
/// From a plane to nearly no penalty, as shares of the samples' weight for each node.
constexpr std::array kStiffnesses{1e4, 1.0, 0.03, 1e-3, 3e-5};

}  // namespace

/// The normal equations of a least-squares fit.
struct BackgroundField::Equations {
  explicit Equations(std::size_t count) : size(count), matrix(count * count), right(count) {}

  template <std::size_t kTerms>
  void add(const std::array<int, kTerms>& nodes, const std::array<double, kTerms>& factors, double value,
           double weight) {
    for (std::size_t i = 0; i < kTerms; ++i) {
      right[nodes[i]] += weight * factors[i] * value;
      for (std::size_t j = 0; j < kTerms; ++j) at(nodes[i], nodes[j]) += weight * factors[i] * factors[j];
    }
  }
  double& at(std::size_t row, std::size_t column) { return matrix[row * size + column]; }

  /// By Gaussian elimination, which needs no pivoting for a positive definite matrix.
  std::vector<double> solution() {
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
      for (std::size_t row = pivot + 1; row < size; ++row) {
        if (at(row, pivot) == 0) continue;
        const double factor = at(row, pivot) / at(pivot, pivot);
        for (std::size_t column = pivot; column < size; ++column)
          at(row, column) -= factor * at(pivot, column);
        right[row] -= factor * right[pivot];
      }
    }
    for (std::size_t row = size; row-- > 0;) {
      for (std::size_t column = row + 1; column < size; ++column)
        right[row] -= at(row, column) * right[column];
      right[row] /= at(row, row);
    }
    return right;
  }

  std::size_t size;
  std::vector<double> matrix;
  std::vector<double> right;
  double total_weight = 0;
};

BackgroundField::Axis::Axis(std::int64_t pixels, const Shape& shape) : length(pixels) {
  const std::int64_t span = std::max(kShortestSpan, std::max(shape.width, shape.height) / kMostSpans);
  spans = static_cast<int>(std::max<std::int64_t>(1, (pixels + span / 2) / span));
}

BackgroundField::Basis BackgroundField::Axis::at(double pixel) const {
  const double position = (pixel + 0.5) * spans / static_cast<double>(length);
  const int first = std::clamp(static_cast<int>(position), 0, spans - 1);
  const auto t = static_cast<float>(position - first);
  const float u = 1 - t;
  constexpr float kSixth = 1.0F / 6;
  return {first,
          {u * u * u * kSixth, ((3 * t - 6) * t * t + 4) * kSixth, ((3 * u - 6) * u * u + 4) * kSixth,
           t * t * t * kSixth}};
}

BackgroundField::Equations BackgroundField::equations_for(const std::vector<Sample>& samples) const {
  Equations equations(nodes());
  for (const Sample& sample : samples) {
    const Basis x = across_.at(sample.place.x);
    const Basis y = down_.at(sample.place.y);
    std::array<int, 16> touched{};
    std::array<double, 16> factors{};
    for (int i = 0; i < 16; ++i) {
      touched[i] = (y.first + i / 4) * across_.nodes() + x.first + i % 4;
      factors[i] = double{y.weights[i / 4]} * x.weights[i % 4];
    }
    equations.add(touched, factors, sample.value, sample.weight);
    equations.total_weight += sample.weight;
  }
  return equations;
}

/// The penalty is a thin plate's, so where there are no samples the surface goes on flat.
std::vector<double> BackgroundField::solve(Equations equations, double stiffness) const {
  const int columns = across_.nodes();
  const int rows = down_.nodes();
  const double for_each_node = equations.total_weight / static_cast<double>(nodes());
  const double weight = stiffness * for_each_node;
  for (int node = 0; node < rows * columns; ++node) {
    const int x = node % columns;
    const int y = node / columns;
    if (x + 2 < columns) equations.add<3>({node, node + 1, node + 2}, {1, -2, 1}, 0, weight);
    if (y + 2 < rows) equations.add<3>({node, node + columns, node + 2 * columns}, {1, -2, 1}, 0, weight);
    if (x + 1 < columns && y + 1 < rows)
      equations.add<4>({node, node + 1, node + columns, node + columns + 1}, {1, -1, -1, 1}, 0, 2 * weight);
    // Samples along one line leave the tilt across it open.
    equations.at(node, node) += 1e-8 * for_each_node;
  }
  return equations.solution();
}

double BackgroundField::value_at(const std::vector<double>& surface, const Point& place) const {
  const Basis x = across_.at(place.x);
  const Basis y = down_.at(place.y);
  double value = 0;
  for (int i = 0; i < 16; ++i)
    value +=
        surface[(y.first + i / 4) * across_.nodes() + x.first + i % 4] * y.weights[i / 4] * x.weights[i % 4];
  return value;
}

std::vector<double> BackgroundField::fit(std::vector<Sample> samples) const {
  constexpr std::size_t kFewestSamples = 8;
  if (samples.size() < kFewestSamples) return std::vector<double>(nodes());
  const auto misfits = [&](const std::vector<double>& surface) {
    std::vector<double> squares;
    squares.reserve(samples.size());
    for (const Sample& sample : samples) {
      const double miss = sample.value - value_at(surface, sample.place);
      squares.push_back(sample.weight * miss * miss);
    }
    return squares;
  };
  const auto total_misfit = [&](const std::vector<double>& surface) {
    double total = 0;
    for (const double square : misfits(surface)) total += square;
    return total;
  };

  // Cauchy's weights take the pull out of what only one of the frames shows, such as an aircraft's lights.
  const std::vector<double> squares = misfits(solve(equations_for(samples), kStiffnesses[3]));
  std::vector<double> reordered = squares;
  const double far = 25 * quantile(reordered, 0.5);
  for (std::size_t i = 0; far > 0 && i < samples.size(); ++i) samples[i].weight /= 1 + squares[i] / far;

  const Equations equations = equations_for(samples);
  // With few samples for each node, only a plane can be told from noise.
  if (samples.size() < 2 * nodes()) return solve(equations, kStiffnesses.front());
  std::vector<double> loosest = solve(equations, kStiffnesses.back());
  // Each node takes up about one sample's share of the noise. A stiffer fit may leave half as much again.
  const double by_chance = 1.5 * static_cast<double>(nodes()) / static_cast<double>(samples.size() - nodes());
  const double allowed = total_misfit(loosest) * (1 + by_chance);
  for (const double stiffness : std::span(kStiffnesses).first(kStiffnesses.size() - 1)) {
    if (std::vector<double> surface = solve(equations, stiffness); total_misfit(surface) <= allowed)
      return surface;
  }
  return loosest;
}

void BackgroundField::add(std::span<const float> surface, const Rect& area, float* samples) const {
  // Within a span, a row of the surface is one cubic in the distance from the span's start.
  const auto per_pixel = static_cast<float>(across_.spans) / static_cast<float>(across_.length);
  const auto start_of = [&](std::int64_t span) {
    return static_cast<int>(span * across_.length / across_.spans);
  };
  for (int row = 0; row < area.height; ++row) {
    const Basis y = down_.at(area.y + row);
    float* const line = samples + std::int64_t{row} * area.width;
    for (int span = 0; span < across_.spans; ++span) {
      const int first = std::max(area.x, start_of(span));
      const int end = std::min(area.right(), start_of(span + 1));
      if (first >= end) continue;
      std::array<float, 4> node{};
      for (int i = 0; i < 16; ++i)
        node[i % 4] += y.weights[i / 4] * surface[(y.first + i / 4) * across_.nodes() + span + i % 4];
      const float constant = (node[0] + 4 * node[1] + node[2]) / 6;
      const float linear = (node[2] - node[0]) / 2;
      const float square = (node[0] - 2 * node[1] + node[2]) / 2;
      const float cube = (node[3] - node[0]) / 6 + (node[1] - node[2]) / 2;
      const float origin = 0.5F * per_pixel - static_cast<float>(span);
      for (int x = first; x < end; ++x) {
        const float t = static_cast<float>(x) * per_pixel + origin;
        line[x - area.x] += ((cube * t + square) * t + linear) * t + constant;
      }
    }
  }
}

}  // namespace cairn
