#include "core/stack/background_field.hpp"

#include <algorithm>
#include <cmath>

#include <array>
#include <span>
#include "core/ops/host_planes.hpp"
#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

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

BackgroundField::BackgroundField(const Shape& shape) : grid_(FieldGrid::over(bounds(shape))) {}

BackgroundField::Equations BackgroundField::equations_for(const std::vector<Sample>& samples) const {
  Equations equations(nodes());
  for (const Sample& sample : samples) {
    const FieldAxis::Basis x = grid_.across.at(static_cast<float>(sample.place.x));
    const FieldAxis::Basis y = grid_.down.at(static_cast<float>(sample.place.y));
    std::array<int, 16> touched{};
    std::array<double, 16> factors{};
    for (int i = 0; i < 16; ++i) {
      touched[i] = (y.first + i / 4) * grid_.across.nodes() + x.first + i % 4;
      factors[i] = double{y.weights[i / 4]} * x.weights[i % 4];
    }
    equations.add(touched, factors, sample.value, sample.weight);
    equations.total_weight += sample.weight;
  }
  return equations;
}

/// The penalty is a thin plate's, so where there are no samples the surface goes on flat.
std::vector<double> BackgroundField::solve(Equations equations, double stiffness) const {
  const int columns = grid_.across.nodes();
  const int rows = grid_.down.nodes();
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
  const FieldAxis::Basis x = grid_.across.at(static_cast<float>(place.x));
  const FieldAxis::Basis y = grid_.down.at(static_cast<float>(place.y));
  double value = 0;
  for (int i = 0; i < 16; ++i)
    value += surface[(y.first + i / 4) * grid_.across.nodes() + x.first + i % 4] * y.weights[i / 4] *
             x.weights[i % 4];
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

}  // namespace cairn
