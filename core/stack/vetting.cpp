#include "core/stack/vetting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ops/quantile.hpp"
#include "core/stack/light_meter.hpp"
#include "core/stack/lights.hpp"

namespace cairn {
namespace {

/// Of a frame's samples. A bracket's longest exposure stays under it.
constexpr double kBurntShare = 0.95;
/// A frame with less than this share of the usual noise would win nearly three times the usual weight.
constexpr double kSuspiciouslyQuiet = 0.6;

bool is_constant(const Cells& cells) {
  return std::ranges::all_of(cells.layers, [](const Cells::Layer& layer) {
    const auto there = std::ranges::find_if_not(layer.means, is_nan<float>);
    return std::ranges::all_of(layer.means, [&](float mean) { return is_nan(mean) || mean == *there; });
  });
}

std::size_t place_of_middle_level(const std::vector<Glance>& glances, std::vector<std::size_t> places) {
  std::ranges::stable_sort(places, {}, [&](std::size_t place) { return glances[place].level; });
  return places[places.size() / 2];
}

/// All of the frame is read, since a glance may miss its few stars or a small planet.
std::string why_blank(const HeldFrames& held, int slot, const Glance& glance, bool others_show_light,
                      const std::stop_token& stop) {
  const Cells cells(held, slot, stop);
  if (std::ranges::all_of(cells.grey().means, is_nan<float>)) return "";
  if (is_constant(cells) && glance.level == 0) return "it is black all over";
  return others_show_light && find_lights(cells).empty() ? kShowsNothing : "";
}

bool has_no_samples(const Store& store, int slot) {
  const Shape shape = store.shape();
  std::vector<float> row(shape.width * shape.channels);
  for (int y = 0; y < shape.height; ++y) {
    store.read_floats(slot, {0, y, static_cast<int>(shape.width), 1}, row.data(), shape.width, false);
    if (!std::ranges::all_of(row, is_nan<float>)) return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> find_blank_frames(HeldFrames& held, std::span<const int> slots,
                                           const Workers& workers) {
  const std::vector<Glance> glances = held.glances(slots, workers);
  std::vector<std::string> reasons(slots.size());
  std::vector<std::size_t> sound;
  std::vector<double> noises;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (glances[i].flat || glances[i].burnt_share > kBurntShare) continue;
    sound.push_back(i);
    noises.push_back(glances[i].noise);
  }
  // A planet on a black sky may lie between the rows that were glanced at.
  if (sound.empty()) return reasons;
  std::ranges::sort(noises);
  const double usual_noise = noises[noises.size() / 2];
  const auto is_quiet = [&](std::size_t i) {
    return glances[i].flat || glances[i].noise < kSuspiciouslyQuiet * usual_noise;
  };
  std::erase_if(sound, is_quiet);
  const std::size_t typical = place_of_middle_level(glances, sound);

  std::vector<std::size_t> suspects;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (glances[i].missing) {
      if (has_no_samples(held.store, slots[i])) reasons[i] = "all of its samples are missing";
    } else if (glances[i].burnt_share > kBurntShare) {
      if (glances[typical].burnt_share < 0.5) reasons[i] = "it is saturated all over";
    } else if (is_quiet(i)) {
      suspects.push_back(i);
    }
  }
  if (suspects.empty()) return reasons;
  const bool others_show_light = held.show_light(std::array{slots[typical]}, workers).front();
  if (!others_show_light) std::erase_if(suspects, [&](std::size_t i) { return !glances[i].flat; });
  std::vector<int> suspect_slots(suspects.size());
  std::ranges::transform(suspects, suspect_slots.begin(), [&](std::size_t i) { return slots[i]; });
  const std::vector<bool> cleared = held.show_light(suspect_slots, workers);
  workers.in_parallel(suspects.size(), [&](std::size_t suspect) {
    const std::size_t i = suspects[suspect];
    if (!cleared[suspect])
      reasons[i] = why_blank(held, slots[i], glances[i], others_show_light, workers.stop);
  });
  return reasons;
}

int most_typical_frame(HeldFrames& held, std::span<const int> slots, const Workers& workers) {
  std::vector<std::size_t> places(slots.size());
  std::iota(places.begin(), places.end(), 0);
  return slots[place_of_middle_level(held.glances(slots, workers), std::move(places))];
}

bool is_lit_up(HeldFrames& held, int slot, std::span<const int> slots, const Workers& workers) {
  if (slots.size() < 3) return false;
  const int typical = most_typical_frame(held, slots, workers);
  const std::vector<Glance> pair = held.glances(std::array{slot, typical}, workers);
  std::vector<double> distances;
  for (const Glance& one : held.glances(slots, workers))
    distances.push_back(std::abs(one.level - pair[1].level));
  // A sky that brightens steadily through the night has no frame that stands out so far.
  const double far = std::max({10 * quantile(distances, 0.5), std::abs(pair[1].level), 10 * pair[1].noise});
  if (pair[0].level - pair[1].level <= far) return false;
  const LightMeter meter(held, typical, workers.stop);
  if (!meter.sees_light()) return false;
  const LightMatch match = meter.match(slot, false);
  return match.empty || pair[0].level * std::ranges::max(match.gains) - pair[1].level > far;
}

}  // namespace cairn
