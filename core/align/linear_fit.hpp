#pragma once

#include <span>
#include <vector>

namespace cairn::align {

/// The x that brings rows × x closest to `wanted`, by least squares. `rows` holds `unknowns` numbers for each
/// wanted value. An unknown that they do not determine stays near 0.
std::vector<double> fit_linear(std::span<const double> rows, std::span<const double> wanted, int unknowns);

}  // namespace cairn::align
