#include "core/analysis/selection.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/align/align.hpp"
#include "core/align/common_area.hpp"
#include "core/analysis/ranking.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

const FrameFindings& found_of(const Frame& frame, const Findings& findings) {
  static const FrameFindings kNothing;
  const auto found = findings.frames.find(frame);
  return found == findings.frames.end() ? kNothing : found->second;
}

std::vector<std::size_t> in_order(std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<std::size_t> order_of_merit(std::span<const Frame> frames, const Findings& findings) {
  std::vector<FrameQuality> qualities(frames.size());
  std::ranges::transform(frames, qualities.begin(), [&](const Frame& frame) {
    return found_of(frame, findings).quality.value_or(FrameQuality());
  });
  const std::vector<double> merits = frame_merits(qualities);
  std::vector<std::size_t> order = in_order(frames.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return merits[i]; });
  return order;
}

}  // namespace

std::vector<Frame> by_merit(std::span<const Frame> frames, const Findings& findings) {
  std::vector<Frame> ranked;
  ranked.reserve(frames.size());
  for (const std::size_t i : order_of_merit(frames, findings)) ranked.push_back(frames[i]);
  return ranked;
}

Frame reference_in(std::span<const Frame> stack, const FrameKey& key, const Catalog& catalog) {
  Frame reference = catalog.find(key);
  for (const auto& other : catalog.stacks) {
    const auto at = std::ranges::find(other, reference.entry, &Frame::entry);
    if (at != other.end()) return stack[std::min<std::size_t>(at - other.begin(), stack.size() - 1)];
  }
  return reference;
}

std::vector<std::optional<FrameQuality>> qualities_of(std::span<const Frame> frames,
                                                      const Findings& findings) {
  std::vector<std::optional<FrameQuality>> qualities;
  std::vector<FrameQuality> known;
  for (const Frame& frame : frames) {
    if (qualities.emplace_back(found_of(frame, findings).quality)) known.push_back(*qualities.back());
  }
  compare_sharpness(known);
  auto next = known.begin();
  for (std::optional<FrameQuality>& quality : qualities) {
    if (quality) quality = *next++;
  }
  return qualities;
}

std::optional<Transform> movement_of(const Frame& frame, const Findings& findings) {
  const std::optional<Transform>& transform = found_of(frame, findings).transform;
  const Rect size = bounds(frame.shape);
  return transform && align::largest_movement(*transform, size.width, size.height) > align::kCloseEnough
             ? transform
             : std::nullopt;
}

std::vector<Frame> keep_usable(std::vector<Frame> frames, const Findings& findings, double percent,
                               bool aligned, Catalog& catalog, Diagnostics& diagnostics) {
  const auto is_out = [&](const Frame& frame) { return catalog.is_out(frame); };
  std::erase_if(frames, is_out);
  const std::vector<std::size_t> order =
      percent < 100 ? order_of_merit(frames, findings) : in_order(frames.size());
  std::size_t places = count_best(frames.size(), percent);
  for (const std::size_t i : order) {
    Frame& frame = frames[i];
    const FrameFindings& found = found_of(frame, findings);
    if (places == 0) {
      catalog.leave_out(frame, fmt::format("it is not among the best {:g} %", percent));
    } else if (aligned && !found.transform) {
      catalog.set_aside(frame.entry, {frame.path, "it cannot be aligned: " + found.unaligned}, diagnostics);
    } else {
      --places;
      if (aligned) frame.movement = movement_of(frame, findings);
      if (frame.movement) frame.bending.mesh = found.mesh;
    }
  }
  catalog.stop_if_any_is_bad();
  std::erase_if(frames, is_out);
  if (frames.empty()) catalog.throw_no_frames();
  return frames;
}

const Frame& best_of(std::span<const Frame> frames, const Findings& findings) {
  std::vector<FrameQuality> qualities;
  for (const Frame& frame : frames) {
    const std::optional<FrameQuality>& quality = found_of(frame, findings).quality;
    if (!quality) return frames[(frames.size() - 1) / 2];
    qualities.push_back(*quality);
  }
  const std::vector<double> merits = frame_merits(std::move(qualities));
  return frames[std::ranges::max_element(merits) - merits.begin()];
}

Rect cropped_area(std::span<const Frame> frames, bool asked_for, Diagnostics& diagnostics,
                  const std::stop_token& stop) {
  std::vector<Transform> transforms;
  for (const Frame& frame : frames) {
    if (frame.movement) transforms.push_back(*frame.movement);
  }
  const Rect size = bounds(frames.front().shape);
  const Rect area = align::common_area(transforms, size.width, size.height, stop);
  if (2 * area.pixels() >= size.pixels()) return area;
  const std::int64_t kept = 100 * area.pixels() / size.pixels();
  if (!asked_for) {
    diagnostics.warn({Concern::result, fmt::format("Only {} % of the picture is in every frame, so it was "
                                                   "not cropped. The rest comes from fewer frames.",
                                                   kept)});
    return size;
  }
  if (area.empty()) throw Error("No part of the scene is in every frame", "Stack them without cropping.");
  diagnostics.warn(
      {Concern::result,
       fmt::format("Cropping takes away {} % of the picture, since the frames overlap so little.",
                   100 - kept),
       {},
       Advice::keep_whole_picture});
  return area;
}

}  // namespace cairn
