#include "core/cpu/morphology.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/cpu/extremes_hwy.hpp"
#include "core/ops/window_plan.hpp"
#include "core/platform/memory.hpp"

namespace cairn::cpu {
namespace {

/// Row arithmetic for one sample type and extreme, so that the steps need no templates.
class Rows {
 public:
  Rows(SampleType type, Extreme extreme)
      : type_(type), extreme_(extreme), of_(extreme_of_rows(type, extreme)) {}

  std::int64_t bytes(std::int64_t samples) const { return byte_count(samples, type_); }

  void extreme(std::span<const std::byte* const> rows, std::byte* target, std::int64_t samples) const {
    of_(rows.data(), static_cast<int>(rows.size()), target, samples);
  }
  void extreme(const std::byte* a, const std::byte* b, std::byte* target, std::int64_t samples) const {
    extreme(std::array{a, b}, target, samples);
  }
  void fill_neutral(std::byte* target, std::int64_t samples) const {
    with_sample_type(
        type_, [&]<class T>(T) { std::fill_n(reinterpret_cast<T*>(target), samples, neutral<T>(extreme_)); });
  }

 private:
  SampleType type_;
  Extreme extreme_;
  ExtremeOfRows of_;
};

std::byte* address(const Plane& plane, int x, int y) {
  return plane.cropped({x, y, 0, 0}).data;
}

std::int64_t in_cache_lines(std::int64_t bytes) {
  return divide_up<std::int64_t>(bytes, 64) * 64;
}

/// A plane moved by a tap, so that it lines up with the target.
using Source = Plane;

std::vector<Source> sources_of(const GatherStep& step) {
  std::vector<Source> sources;
  sources.reserve(step.first.count + step.second.count);
  for (const TappedPlane& tapped : {step.first, step.second}) {
    for (const Tap& tap : std::span(tapped.taps, tapped.count)) {
      Rect& area = sources.emplace_back(tapped.plane).area;
      area.x -= tap.dx;
      area.y -= tap.dy;
    }
  }
  return sources;
}

/// The extreme of the sources over the target and, with `join`, of what the target holds.
void gather(const Rows& rows, std::span<const Source> sources, const Plane& target, bool join) {
  const Rect& area = target.area;
  Rect inner = area;  // Every source covers it.
  for (const Source& source : sources) inner = inner.clipped(source.area);

  if (!inner.empty()) {
    std::array<const std::byte*, kTapsAtOnce + 1> next{};
    std::array<std::int64_t, kTapsAtOnce + 1> pitches{};
    for (std::size_t i = 0; i <= sources.size(); ++i) {
      const Plane& plane = i < sources.size() ? sources[i] : target;
      next[i] = address(plane, inner.x, inner.y);
      pitches[i] = plane.pitch_bytes();
    }
    for (int y = inner.y; y < inner.bottom(); ++y) {
      rows.extreme(std::span(next).first(sources.size() + (join ? 1 : 0)), address(target, inner.x, y),
                   inner.width);
      for (std::size_t i = 0; i < next.size(); ++i) next[i] += pitches[i];
    }
  }

  if (inner.empty()) inner = {area.x, area.y, 0, 0};
  for (const Rect& edge : {Rect{area.x, area.y, area.width, inner.y - area.y},
                           Rect{area.x, inner.y, inner.x - area.x, inner.height},
                           Rect{inner.right(), inner.y, area.right() - inner.right(), inner.height},
                           Rect{area.x, inner.bottom(), area.width, area.bottom() - inner.bottom()}}) {
    if (edge.empty()) continue;
    for (int y = edge.y; y < edge.bottom() && !join; ++y)
      rows.fill_neutral(address(target, edge.x, y), edge.width);
    for (const Source& source : sources) {
      const Rect both = edge.clipped(source.area);
      for (int y = both.y; y < both.bottom() && both.width > 0; ++y) {
        std::byte* const to = address(target, both.x, y);
        rows.extreme(to, address(source, both.x, y), to, both.width);
      }
    }
  }
}

}  // namespace

void run_part(const RowStep& step, const Rect& part) {
  const Rows rows(step.target.type, step.extreme);
  const WindowPlan plan = plan_window(step.radius);
  const Rect needed = part.grown(step.radius, 0);
  const Rect present = needed.clipped(step.source.area);
  const std::int64_t stride = in_cache_lines(rows.bytes(needed.width));
  std::byte* const padded = platform::thread_scratch(3 * stride);
  rows.fill_neutral(padded, needed.width);

  for (int y = part.y; y < part.bottom(); ++y) {
    const std::byte* from = padded;
    if (present == needed) {
      from = address(step.source, needed.x, y);
    } else if (present.width > 0) {
      std::copy_n(address(step.source, present.x, y), rows.bytes(present.width),
                  padded + rows.bytes(present.x - needed.x));
    }
    int length = needed.width;
    for (int index = 0; index < plan.count; ++index) {
      const WindowPlan::Pass& pass = plan.passes[index];
      std::array<const std::byte*, WindowPlan::kMaxOffsets> shifted{};
      for (int k = 0; k < pass.count; ++k) shifted[k] = from + rows.bytes(pass.offsets[k]);
      length -= pass.offsets[pass.count - 1];
      std::byte* to =
          index + 1 == plan.count ? address(step.target, part.x, y) : padded + (1 + index % 2) * stride;
      rows.extreme(std::span(shifted).first(pass.count), to, length);
      from = to;
    }
  }
}

// Van Herk's method: the windows of up to 2r + 1 neighbouring rows all hold one pivot row, so each is a
// running extreme up from the pivot joined with one down from it.
void run_part(const ColumnStep& step, const Rect& part) {
  const Rows rows(step.target.type, step.extreme);
  const int run = std::min(2 * step.radius + 1, part.height);
  const std::int64_t stride = in_cache_lines(rows.bytes(part.width));
  std::byte* const blank = platform::thread_scratch((run + 2) * stride);
  std::byte* const downward = blank + stride;
  const auto upward = [&](int index) { return blank + (2 + std::min(index, run - 1)) * stride; };
  const auto source = [&](int y) {
    return step.source.area.has_row(y) ? address(step.source, part.x, y) : blank;
  };
  rows.fill_neutral(blank, part.width);

  for (int top = part.y; top < part.bottom(); top += run) {
    const int pivot = top + step.radius;
    const std::byte* so_far = blank;
    for (int index = 2 * step.radius; index >= 0; --index) {
      rows.extreme(so_far, source(top - step.radius + index), upward(index), part.width);
      so_far = upward(index);
    }
    so_far = blank;
    for (int index = 0; index < std::min(run, part.bottom() - top); ++index) {
      rows.extreme(so_far, source(pivot + index), downward, part.width);
      so_far = downward;
      rows.extreme(upward(index), downward, address(step.target, part.x, top + index), part.width);
    }
  }
}

void run_part(const GatherStep& step, const Rect& part) {
  const Rows rows(step.target.type, step.extreme);
  const std::vector<Source> sources = sources_of(step);
  const std::size_t share = divide_up(sources.size(), divide_up(sources.size(), kTapsAtOnce));
  for (std::size_t first = 0; first < sources.size(); first += share) {
    gather(rows, std::span(sources).subspan(first, std::min(share, sources.size() - first)),
           step.target.cropped(part), first > 0);
  }
}

}  // namespace cairn::cpu
