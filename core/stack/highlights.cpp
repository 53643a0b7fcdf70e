#include "core/stack/highlights.hpp"

#include <algorithm>
#include <numeric>

#include "core/stack/cells.hpp"

namespace cairn {
namespace {

/// Further ones are asked where the first do not cover a pixel.
constexpr std::size_t kMostWitnesses = 4;
/// Frames whose reach differs by less are as good as each other, and keep each other's noise down.
constexpr double kHigherReach = 1.05;

}  // namespace

void choose_witnesses(std::span<const int> slots, std::span<const LightMatch* const> matches,
                      std::map<int, Levelling>& levellings) {
  std::vector<double> reaches(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    for (std::size_t channel = 0; channel < matches[i]->gains.size(); ++channel)
      reaches[i] += matches[i]->ceiling * matches[i]->gains[channel] + matches[i]->offsets[channel];
  }
  std::vector<std::size_t> highest(slots.size());
  std::iota(highest.begin(), highest.end(), 0);
  std::ranges::stable_sort(highest, std::greater(), [&](std::size_t i) { return reaches[i]; });
  highest.resize(std::min(highest.size(), kMostWitnesses));
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (!matches[i]->burnt || reaches[i] <= 0) continue;
    Levelling& levelling = levellings[slots[i]];
    levelling.witnesses.clear();
    for (const std::size_t other : highest) {
      if (reaches[other] > kHigherReach * reaches[i]) levelling.witnesses.push_back(slots[other]);
    }
    if (!levelling.witnesses.empty())
      levelling.ceiling = static_cast<float>(kNearlySaturated * matches[i]->ceiling);
  }
}

}  // namespace cairn
