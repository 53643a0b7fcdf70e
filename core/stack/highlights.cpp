#include "core/stack/highlights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ops/host_planes.hpp"
#include "core/stack/cells.hpp"

namespace cairn {
namespace {

/// Further ones are asked where the first do not cover a pixel.
constexpr std::size_t kMostWitnesses = 4;
/// Frames whose reach differs by less are as good as each other, and keep each other's noise down.
constexpr double kHigherReach = 1.05;
constexpr float kAboutAsBright = 0.85F;
/// Saturated pixels this near in a row are looked up together.
constexpr int kLongestGap = 64;

/// The channels of an area, without padding.
struct Patch {
  Patch(const Rect& part, int count) : area(part), channels(count), samples(part.pixels() * count) {}

  std::span<const float> row(int y, int channel) const {
    return std::span(samples).subspan(channel * area.pixels() + std::int64_t{y - area.y} * area.width,
                                      area.width);
  }
  float at(int x, int y, int channel) const { return row(y, channel)[x - area.x]; }
  float total(int x, int y) const {
    float sum = 0;
    for (int channel = 0; channel < channels; ++channel) sum += at(x, y, channel);
    return sum;
  }

  Rect area;
  int channels;
  std::vector<float> samples;
};

std::vector<int> saturated_columns(const Patch& stored, int y, float ceiling) {
  // Most rows have none, which a plain count shows soonest.
  int count = 0;
  for (int channel = 0; channel < stored.channels; ++channel) {
    for (const float sample : stored.row(y, channel)) count += static_cast<int>(sample >= ceiling);
  }
  if (count == 0) return {};
  std::vector<int> columns;
  for (int x = stored.area.x; x < stored.area.right(); ++x) {
    bool saturated = false;
    for (int channel = 0; channel < stored.channels; ++channel)
      saturated |= stored.at(x, y, channel) >= ceiling;
    if (saturated) columns.push_back(x);
  }
  return columns;
}

}  // namespace

void choose_witnesses(std::span<const int> slots, std::span<const LightMatch* const> matches,
                      std::vector<Refinement>& refinements) {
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
    Refinement& refinement = refinements[slots[i]];
    refinement.witnesses.clear();
    for (const std::size_t other : highest) {
      if (reaches[other] > kHigherReach * reaches[i]) refinement.witnesses.push_back(slots[other]);
    }
    if (!refinement.witnesses.empty())
      refinement.ceiling = static_cast<float>(kNearlySaturated * matches[i]->ceiling);
  }
}

std::vector<bool> outshone_pixels(const Store& store, int frame, const Refinement& refinement,
                                  const Rect& area, const LevelledReader& read) {
  const Rect whole = bounds(store.shape());
  const int channels = store.shape().channels;
  // Demosaicing and warping spread a clipped sample to its neighbours.
  Patch stored(area.grown(1).clipped(whole), channels);
  store.read_floats(frame, stored.area, stored.samples.data(), stored.area.pixels(), false);
  std::vector<bool> outshone;

  const auto ask_witnesses = [&](std::vector<int> open, int y) {
    const Rect around = Rect{open.front(), y, open.back() - open.front() + 1, 1}.grown(1).clipped(whole);
    Patch own(around, channels);
    Patch seen(around, channels);
    read(frame, around, own.samples.data());
    for (std::size_t i = 0; i < refinement.witnesses.size() && !open.empty(); ++i) {
      read(refinement.witnesses[i], around, seen.samples.data());
      std::erase_if(open, [&](int x) {
        if (!(seen.total(x, y) >= kAboutAsBright * own.total(x, y))) return false;
        outshone.resize(area.pixels());
        const Rect near = Rect{x, y, 1, 1}.grown(1).clipped(area);
        for (int row = near.y; row < near.bottom(); ++row) {
          for (int column = near.x; column < near.right(); ++column) {
            const float beside = own.total(column, row);
            if (seen.total(column, row) >= beside - std::abs(beside) / 2)
              outshone[std::int64_t{row - area.y} * area.width + column - area.x] = true;
          }
        }
        return true;
      });
    }
  };
  for (int y = stored.area.y; y < stored.area.bottom(); ++y) {
    const std::vector<int> columns = saturated_columns(stored, y, refinement.ceiling);
    for (auto first = columns.begin(); first != columns.end();) {
      auto end =
          std::adjacent_find(first, columns.end(), [](int x, int next) { return next - x > kLongestGap; });
      if (end != columns.end()) ++end;
      ask_witnesses({first, end}, y);
      first = end;
    }
  }
  return outshone;
}

}  // namespace cairn
