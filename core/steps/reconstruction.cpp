#include "core/steps/reconstruction.hpp"

#include <queue>

#include "core/steps/series.hpp"
#include "core/steps/voxels.hpp"

namespace cairn::step {
namespace {

/// Dilates the marker under the mask until nothing changes: Vincent's hybrid algorithm, two scans and then a
/// queue. Both have a border of −∞, in rows of `pitch` samples.
void reconstruct(std::span<float> marker, std::span<const float> mask, std::int64_t pitch,
                 const std::stop_token& stop) {
  const std::array<std::int64_t, 4> before{-pitch - 1, -pitch, -pitch + 1, -1};
  const std::int64_t first = pitch + 1;
  const std::int64_t last = std::ssize(marker) - first - 1;
  const auto raise = [&](std::int64_t at, int direction) {
    float highest = marker[at];
    for (const std::int64_t offset : before) highest = std::max(highest, marker[at + direction * offset]);
    marker[at] = std::min(highest, mask[at]);
  };
  const auto can_raise = [&](std::int64_t from, std::int64_t to) {
    return marker[to] < marker[from] && marker[to] < mask[to];
  };

  for (std::int64_t at = first; at <= last; ++at) raise(at, 1);
  throw_if_cancelled(stop);
  std::queue<std::int64_t> waiting;
  for (std::int64_t at = last; at >= first; --at) {
    raise(at, -1);
    if (std::ranges::any_of(before, [&](std::int64_t offset) { return can_raise(at, at - offset); }))
      waiting.push(at);
  }
  for (; !waiting.empty(); waiting.pop()) {
    throw_if_cancelled(stop);
    const std::int64_t at = waiting.front();
    for (const std::int64_t offset : before) {
      for (const std::int64_t next : {at + offset, at - offset}) {
        if (!can_raise(at, next)) continue;
        marker[next] = std::min(marker[at], mask[next]);
        waiting.push(next);
      }
    }
  }
}

}  // namespace

void Reconstruction::apply(Volume& volume) const {
  const std::array shrink{Edit(Morph{closes ? MorphOp::dilate : MorphOp::erode, Footprint::disc, radius})};
  const Image shrunk = apply_edits(volume.backend, *volume.slices.front(), shrink, volume.stop);
  // Closing is the opening of the negative.
  const float sign = closes ? -1 : 1;
  change_voxels(volume, [&](Voxels& voxels) {
    const std::int64_t pitch = voxels.width + 2;
    Image bordered({pitch, voxels.height + 2, 2, SampleType::f32});
    std::ranges::fill(bordered.samples<float>(), neutral<float>(Extreme::max));
    const std::span<float> marker = bordered.plane<float>(0);
    const std::span<float> mask = bordered.plane<float>(1);
    const auto for_present = [&](const auto& act) {
      for (std::int64_t y = 0, i = 0; y < voxels.height; ++y) {
        for (std::int64_t x = 0; x < voxels.width; ++x, ++i) {
          if (!is_nan(voxels.values[i])) act(i, (y + 1) * pitch + x + 1);
        }
      }
    };
    with_sample_type(shrunk.type(), [&]<class T>(T) {
      const std::span<const T> seeds = shrunk.plane<T>(voxels.channel);
      for_present([&](std::int64_t i, std::int64_t at) {
        marker[at] = sign * static_cast<float>(seeds[i]);
        mask[at] = sign * voxels.values[i];
      });
    });
    reconstruct(marker, mask, pitch, volume.stop);
    for_present([&](std::int64_t i, std::int64_t at) { voxels.values[i] = sign * marker[at]; });
  });
}

}  // namespace cairn::step
