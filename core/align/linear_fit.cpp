#include "core/align/linear_fit.hpp"

#include "core/align/opencv.hpp"

namespace cairn::align {

std::vector<double> fit_linear(std::span<const double> rows, std::span<const double> wanted, int unknowns) {
  constexpr double kRidge = 1e-9;
  std::vector<double> matrix(static_cast<std::size_t>(unknowns) * unknowns);
  std::vector<double> right(unknowns);
  for (std::size_t row = 0; row < wanted.size(); ++row) {
    const double* const terms = &rows[row * unknowns];
    for (int i = 0; i < unknowns; ++i) {
      right[i] += terms[i] * wanted[row];
      for (int j = 0; j <= i; ++j) matrix[i * unknowns + j] += terms[i] * terms[j];
    }
  }
  for (int i = 0; i < unknowns; ++i) matrix[i * unknowns + i] += kRidge;
  const bool solved = with_opencv([&] {
    return cv::Cholesky(matrix.data(), unknowns * sizeof(double), unknowns, right.data(), sizeof(double), 1);
  });
  return solved ? right : std::vector<double>(unknowns);
}

}  // namespace cairn::align
