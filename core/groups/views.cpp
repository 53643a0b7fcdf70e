#include "core/groups/views.hpp"

#include <algorithm>
#include <cmath>

#include "core/align/align.hpp"

namespace cairn {
namespace {

using align::Raster;
using align::Sketch;

constexpr int kViewSide = 400;
/// Files from all through a run that are compared before any change is looked for between them.
constexpr std::size_t kFirstProbes = 5;
constexpr std::size_t kFewestStars = 12;
constexpr int kMostTriesToJoin = 200;
/// Detail must stand this far above what noise alone would leave.
constexpr double kClearDetail = 4;
/// Unrelated fields of cells reached 0.19 at their best transform, and a burst with strong parallax 0.43.
constexpr double kRelated = 0.3;
/// So few large shapes agree by chance more often than fine detail does.
constexpr int kShapesSide = 48;
constexpr double kSameShapes = 0.5;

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

/// A level's Laplacian, which vignetting and gradients do not reach. Its strength is against the noise's.
struct Detail {
  /// Their squares add up to 1.
  Raster values;
  Transform to_frame;
  double strength = 0;
};

Detail detail_of(const align::Level& level) {
  constexpr int kReach = 3;
  const Raster& raster = level.raster;
  Detail detail{Raster(raster.width, raster.height), level.to_frame()};
  std::ranges::fill(detail.values.values, 0.0F);
  double power = 0;
  for (int y = kReach; y < raster.height - kReach; ++y) {
    for (int x = kReach; x < raster.width - kReach; ++x) {
      const float around = raster.at(x - kReach, y) + raster.at(x + kReach, y) + raster.at(x, y - kReach) +
                           raster.at(x, y + kReach);
      const float value = raster.at(x, y) - around / 4;
      if (std::isfinite(value)) power += (detail.values.row(y)[x] = value) * value;
    }
  }
  if (power == 0) return detail;
  for (float& value : detail.values.values) value /= static_cast<float>(std::sqrt(power));
  detail.strength = std::sqrt(power / static_cast<double>(raster.values.size())) / level.noise;
  return detail;
}

Detail detail_of(const Sketch& sketch) {
  return detail_of(sketch.levels.back());
}

/// Only the large shapes, which are what neighbouring slices of a specimen share.
Detail shapes_of(const Sketch& sketch) {
  align::Level level = sketch.levels.back();
  while (std::min(level.raster.width, level.raster.height) > kShapesSide) {
    level.raster = align::halved(level.raster);
    level.scale *= 2;
  }
  align::soften(level.raster);
  return detail_of(level);
}

/// Over the whole pictures, so that what a transform takes out of sight counts against it.
double correlation_of(const Detail& reference, const Detail& frame, const Transform& to_reference) {
  const Transform onto = reference.to_frame.inverse().after(to_reference.after(frame.to_frame));
  double total = 0;
  for (int y = 0; y < frame.values.height; ++y) {
    for (int x = 0; x < frame.values.width; ++x) {
      const Point at = onto({1.0 * x, 1.0 * y});
      if (at.x >= 0 && at.y >= 0 && at.x < reference.values.width - 1 && at.y < reference.values.height - 1)
        total += frame.values.at(x, y) * reference.values.at(static_cast<int>(std::lround(at.x)),
                                                             static_cast<int>(std::lround(at.y)));
    }
  }
  return total;
}

bool is_starry(const Sketch& sketch) {
  return sketch.is_sky() && sketch.stars.size() >= kFewestStars;
}

/// The path without its numbers.
std::string series_of(const FileHeader& file) {
  std::string name = file.path.filename().string();
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return (file.path.parent_path() / name).string();
}

}  // namespace

void Views::read(const Headers& files) {
  Headers unread;
  std::ranges::copy_if(files, std::back_inserter(unread),
                       [&](const auto& file) { return sketches_.emplace(file.get(), nullptr).second; });
  if (unread.empty()) return;
  const Shape& shape = unread.front()->stored;
  runtime_.workers.in_order(unread.size(),
                            runtime_.budget.room_for(2 * shape.bytes() + Budget::to_sketch(shape)),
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
  if (correlation_of(first, second, {}) > kRelated) return Verdict::same;
  const bool may_be_slices = one->stored.channels == 1 && series_of(*one) == series_of(*other) &&
                             one->axes.frames() == 1 && !(is_starry(*a) && is_starry(*b));
  if (may_be_slices && correlation_of(shapes_of(*a), shapes_of(*b), {}) > kSameShapes) return Verdict::same;
  // Cuts through one body share no detail, and differ in size.
  if (may_be_slices && a->lone_body && b->lone_body) return Verdict::unknown;
  if (a->is_sky() && b->is_sky()) {
    // Cloud hides most stars, and what is left may be too few to match.
    const auto [fewer, more] = std::minmax(a->quality.stars, b->quality.stars);
    if ((is_starry(*a) || is_starry(*b)) && 3 * fewer <= more) return Verdict::unknown;
    if (is_starry(*a) && is_starry(*b)) return Verdict::different;
  }
  if (!(std::min(first.strength, second.strength) > kClearDetail)) return Verdict::unknown;
  for (const Alignment method : {Alignment::shift, Alignment::features}) {
    const align::Match match = align::match_frames(*a, *b, method, runtime_.stop());
    // A few round things can be laid on a few others by chance.
    if (match.transform && correlation_of(first, second, *match.transform) > kRelated) return Verdict::same;
  }
  return Verdict::different;
}

bool Views::tells_something(const FileHeader& file) const {
  const Sketch* sketch = sketches_.at(&file).get();
  return file.axes.frames() > 1 ||
         (sketch != nullptr && (is_starry(*sketch) || detail_of(*sketch).strength > kClearDetail));
}

/// The places of the files with which another view begins. Between two files that show the same, none is
/// read. Between others, the one in the middle of the widest gap is, until they are neighbours.
std::vector<std::size_t> Views::find_changes(const Headers& files) {
  std::set<std::size_t> wanted;
  for (std::size_t i = 0; i < kFirstProbes; ++i) wanted.insert(i * (files.size() - 1) / (kFirstProbes - 1));
  const auto has_pages = [&](std::size_t place) { return files[place]->axes.frames() > 1; };
  for (std::size_t i = 1; i < files.size(); ++i) {
    if (has_pages(i) || has_pages(i - 1) || series_of(*files[i]) != series_of(*files[i - 1]))
      wanted.insert({i - 1, i});
  }
  using Span = std::pair<std::size_t, std::size_t>;
  std::set<std::size_t> seen;
  std::set<std::size_t> telling;
  std::map<Span, bool> differs;
  const auto look_between = [&](std::size_t first, std::size_t last) {
    Span widest{0, 1};
    for (auto at = seen.find(first); *at != last; ++at) {
      if (*std::next(at) - *at > widest.second - widest.first) widest = {*at, *std::next(at)};
    }
    if (widest.second - widest.first > 1) wanted.insert((widest.first + widest.second) / 2);
  };
  std::vector<std::size_t> changes;
  while (!wanted.empty()) {
    Headers unread;
    for (const std::size_t place : wanted) unread.push_back(files[place]);
    read(unread);
    std::ranges::copy_if(wanted, std::inserter(telling, telling.end()),
                         [&](std::size_t place) { return tells_something(*files[place]); });
    seen.merge(std::exchange(wanted, {}));
    if (telling.empty()) break;
    std::vector<Span> spans;
    std::vector<Span> fresh;
    for (auto at = telling.begin(); std::next(at) != telling.end(); ++at) {
      if (differs.emplace(spans.emplace_back(*at, *std::next(at)), false).second)
        fresh.push_back(spans.back());
    }
    runtime_.workers.in_parallel(fresh.size(), [&](std::size_t i) {
      const auto [first, last] = fresh[i];
      const Verdict verdict = compare(files[first], files[last]);
      // Files of many pages are separate specimens unless they prove to be one.
      differs.at(fresh[i]) =
          has_pages(first) && has_pages(last) ? verdict != Verdict::same : verdict == Verdict::different;
    });
    changes.clear();
    for (const Span& span : spans) {
      if (!differs.at(span)) continue;
      changes.push_back(span.second);
      look_between(span.first, span.second);
    }
    if (changes.empty()) continue;
    look_between(0, *telling.begin());
    look_between(*telling.rbegin(), files.size() - 1);
  }
  return changes;
}

std::vector<Headers> Views::split(const Headers& files) {
  if (files.size() < 2) return {files};
  std::vector<Headers> runs;
  std::size_t first = 0;
  int tries_left = kMostTriesToJoin;
  std::vector<std::size_t> ends = find_changes(files);
  ends.push_back(files.size());
  for (const std::size_t end : ends) {
    Headers run(files.begin() + static_cast<std::ptrdiff_t>(std::exchange(first, end)),
                files.begin() + static_cast<std::ptrdiff_t>(end));
    auto same = std::ranges::find_if(runs, [&](const Headers& earlier) {
      return earlier.size() + run.size() > 2 && tries_left-- > 0 &&
             share_stars(earlier[earlier.size() / 2], run[run.size() / 2]);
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
