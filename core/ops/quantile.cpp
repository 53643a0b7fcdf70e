#include "core/ops/quantile.hpp"

namespace cairn {
namespace {

/// Lomuto's partition, without a branch that depends on the values. Returns how many go first.
template <class GoesFirst>
std::size_t partition(std::span<float> values, const GoesFirst& goes_first) {
  std::size_t first = 0;
  for (float& slot : values) {
    const float value = slot;
    slot = values[first];
    values[first] = value;
    first += static_cast<std::size_t>(goes_first(value));
  }
  return first;
}

}  // namespace

void select_nth(std::span<float> values, std::size_t place) {
  // An order that defeats the pivots this often is left to the library.
  constexpr int kMostRounds = 48;
  for (int round = 0; round < kMostRounds && values.size() > 3; ++round) {
    const auto [low, high] = std::minmax(values[values.size() / 4], values[3 * values.size() / 4]);
    const float pivot = std::clamp(values[values.size() / 2], low, high);
    std::size_t before = partition(values, [&](float value) { return value < pivot; });
    if (place < before) {
      values = values.first(before);
      continue;
    }
    if (before == 0) {
      before = partition(values, [&](float value) { return !(pivot < value); });
      if (place < before) return;
    }
    values = values.subspan(before);
    place -= before;
  }
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(place));
}

}  // namespace cairn
