#include "core/groups/views.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/align/align.hpp"

namespace cairn {
namespace {

using align::Raster;
using align::Sketch;

constexpr int kViewSide = 400;
/// Files from all through a run that are compared before any change is looked for between them.
constexpr std::size_t kFirstProbes = 5;
constexpr std::size_t kFewestStars = 12;
constexpr std::size_t kMostRunsToJoin = 40;
/// Detail must stand this far above what noise alone would leave.
constexpr double kClearDetail = 4;
/// Unrelated pictures' detail correlates by less than 0.1, and neighbours in a bracket by more than 0.5.
constexpr double kRelated = 0.3;

std::unique_ptr<const Sketch> glance_at(const FileHeader& file, const std::stop_token& stop) {
  try {
    Sketch sketch = align::sketch_frame(open_image(file.path)->read(
                                            file.axes.frames() / 2, [](const std::string&) {}, stop),
                                        stop);
    sketch.levels.erase(sketch.levels.begin(),
                        sketch.levels.begin() + static_cast<std::ptrdiff_t>(sketch.level_within(kViewSide)));
    return std::make_unique<const Sketch>(std::move(sketch));
  } catch (const FileError&) {
    return nullptr;
  }
}

/// The coarsest level's Laplacian, which vignetting and gradients do not reach. Its strength is against the
/// noise's.
struct Detail {
  std::vector<float> values;
  double strength = 0;
};

Detail detail_of(const Sketch& sketch) {
  constexpr int kReach = 3;
  const align::Level& level = sketch.levels.back();
  const Raster& raster = level.raster;
  Detail detail;
  double power = 0;
  for (int y = kReach; y < raster.height - kReach; ++y) {
    for (int x = kReach; x < raster.width - kReach; ++x) {
      const float around = raster.at(x - kReach, y) + raster.at(x + kReach, y) + raster.at(x, y - kReach) +
                           raster.at(x, y + kReach);
      const float value = raster.at(x, y) - around / 4;
      detail.values.push_back(std::isfinite(value) ? value : 0);
      power += detail.values.back() * detail.values.back();
    }
  }
  if (power == 0) return detail;
  for (float& value : detail.values) value /= static_cast<float>(std::sqrt(power));
  detail.strength = std::sqrt(power / static_cast<double>(detail.values.size())) / level.noise;
  return detail;
}

bool is_starry(const Sketch& sketch) {
  return sketch.is_sky() && sketch.stars.size() >= kFewestStars;
}

/// The path without its numbers.
std::string series_of(const FileHeader& file) {
  std::string name = file.path.filename();
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return file.path.parent_path() / name;
}

}  // namespace

void Views::read(const Headers& files) {
  Headers unread;
  std::ranges::copy_if(files, std::back_inserter(unread),
                       [&](const auto& file) { return sketches_.emplace(file.get(), nullptr).second; });
  if (unread.empty()) return;
  runtime_.workers.in_order(unread.size(), runtime_.budget.room_for_matching(unread.front()->stored),
                            [&](std::size_t i) {
                              sketches_.at(unread[i].get()) = glance_at(*unread[i], runtime_.stop());
                              return InTurn();
                            });
}

bool Views::share_stars(const SharedHeader& one, const SharedHeader& other) {
  read({one, other});
  const Sketch* a = sketches_.at(one.get()).get();
  const Sketch* b = sketches_.at(other.get()).get();
  return a != nullptr && b != nullptr && a->is_sky() && b->is_sky() && a->width == b->width &&
         a->height == b->height && align::match_frames(*a, *b, Alignment::stars, runtime_.stop()).transform;
}

Views::Verdict Views::compare(const SharedHeader& one, const SharedHeader& other) {
  if (share_stars(one, other)) return Verdict::same;
  const Sketch* a = sketches_.at(one.get()).get();
  const Sketch* b = sketches_.at(other.get()).get();
  if (a == nullptr || b == nullptr || a->width != b->width || a->height != b->height) return Verdict::unknown;
  const Detail first = detail_of(*a);
  const Detail second = detail_of(*b);
  if (first.values.size() != second.values.size()) return Verdict::unknown;
  if (std::inner_product(first.values.begin(), first.values.end(), second.values.begin(), 0.0) > kRelated &&
      !(is_starry(*a) && is_starry(*b) && first.strength < kClearDetail))
    return Verdict::same;
  // Cloud hides most stars, and what is left may be too few to match.
  if (a->is_sky() && b->is_sky()) {
    const auto [fewer, more] = std::minmax(a->quality.stars, b->quality.stars);
    return is_starry(*a) && is_starry(*b) && 3 * fewer > more ? Verdict::different : Verdict::unknown;
  }
  if (!(std::min(first.strength, second.strength) > kClearDetail)) return Verdict::unknown;
  for (const Alignment method : {Alignment::shift, Alignment::features}) {
    if (align::match_frames(*a, *b, method, runtime_.stop()).transform) return Verdict::same;
  }
  return Verdict::different;
}

/// The places of the files that differ from the one before. Between two files that are the same view, none is
/// looked at; between others, the middle one is.
std::vector<std::size_t> Views::find_changes(const Headers& files) {
  std::set<std::size_t> probes;
  for (std::size_t i = 0; i < kFirstProbes; ++i) probes.insert(i * (files.size() - 1) / (kFirstProbes - 1));
  const auto has_pages = [&](std::size_t place) { return files[place]->axes.frames() > 1; };
  for (std::size_t i = 1; i < files.size(); ++i) {
    if (has_pages(i) || has_pages(i - 1) || series_of(*files[i]) != series_of(*files[i - 1]))
      probes.insert({i - 1, i});
  }
  std::vector<std::pair<std::size_t, std::size_t>> spans;
  for (auto probe = probes.begin(); std::next(probe) != probes.end(); ++probe)
    spans.emplace_back(*probe, *std::next(probe));

  std::vector<std::size_t> changes;
  while (!spans.empty()) {
    Headers wanted;
    for (const auto& [first, last] : spans) wanted.insert(wanted.end(), {files[first], files[last]});
    read(wanted);
    std::vector<Verdict> verdicts(spans.size());
    runtime_.workers.in_parallel(
        spans.size(), [&](std::size_t i) { verdicts[i] = compare(wanted[2 * i], wanted[2 * i + 1]); });
    auto verdict = verdicts.begin();
    for (const auto& [first, last] : std::exchange(spans, {})) {
      const Verdict found = *verdict++;
      // Files of many pages are separate specimens unless they prove to be one.
      if (found == Verdict::same || (found == Verdict::unknown && !(has_pages(first) && has_pages(last))))
        continue;
      if (last == first + 1) {
        changes.push_back(last);
      } else {
        spans.insert(spans.end(), {{first, (first + last) / 2}, {(first + last) / 2, last}});
      }
    }
  }
  std::ranges::sort(changes);
  return changes;
}

std::vector<Headers> Views::split(const Headers& files) {
  if (files.size() < 2) return {files};
  std::vector<Headers> runs;
  std::size_t first = 0;
  std::vector<std::size_t> ends = find_changes(files);
  ends.push_back(files.size());
  for (const std::size_t end : ends) {
    Headers run(files.begin() + static_cast<std::ptrdiff_t>(std::exchange(first, end)),
                files.begin() + static_cast<std::ptrdiff_t>(end));
    auto same =
        runs.size() > kMostRunsToJoin ? runs.end() : std::ranges::find_if(runs, [&](const Headers& earlier) {
          return share_stars(earlier.back(), run.front());
        });
    // One frame that something large passes through interrupts a view, and does not end it.
    if (same == runs.end() && runs.size() >= 2 && runs.back().size() == 1 &&
        runs.back().front()->axes.frames() == 1 &&
        compare(runs[runs.size() - 2].back(), run.front()) == Verdict::same) {
      run.insert(run.begin(), runs.back().front());
      runs.pop_back();
      same = runs.end() - 1;
    }
    std::ranges::move(run, std::back_inserter(same == runs.end() ? runs.emplace_back() : *same));
  }
  return runs;
}

SharedHeader Views::starriest(const Headers& files) {
  Headers central;
  for (const std::size_t tenths : {5, 4, 6}) central.push_back(files[tenths * files.size() / 10]);
  read(central);
  return std::ranges::max(central, {}, [&](const SharedHeader& file) {
    const auto& sketch = sketches_.at(file.get());
    return sketch ? sketch->quality.stars : -1;
  });
}

}  // namespace cairn
