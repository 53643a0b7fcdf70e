#include "core/steps/voxels.hpp"

#include <numeric>

#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

bool is_object(float value) {
  return value != 0 && !is_nan(value);
}

/// The runs of each row, and which are joined.
class RunForest {
 public:
  explicit RunForest(std::vector<VoxelRun>& runs) : runs_(runs), parents_(runs.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::size_t root(std::size_t run) {
    while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
    return run;
  }

  /// Of two rows' runs, whose voxels lie `apart` in memory. With `slack`, corners count.
  void join_rows(std::size_t one, std::size_t one_end, std::size_t other, std::size_t other_end,
                 std::int64_t apart, int slack) {
    while (one < one_end && other < other_end) {
      const std::int64_t start = runs_[other].first + apart;
      const std::int64_t end = start + runs_[other].length;
      const std::int64_t own_end = runs_[one].first + runs_[one].length;
      if (runs_[one].first < end + slack && start < own_end + slack) join(root(one), root(other));
      ++(own_end < end ? one : other);
    }
  }

 private:
  void join(std::size_t one, std::size_t other) {
    if (one == other) return;
    if (runs_[one].size < runs_[other].size) std::swap(one, other);
    parents_[other] = one;
    runs_[one].size += runs_[other].size;
    runs_[one].touches_border |= runs_[other].touches_border;
  }

  std::vector<VoxelRun>& runs_;
  std::vector<std::size_t> parents_;
};

}  // namespace

void change_voxels(Volume& volume, const std::function<void(Voxels&)>& change) {
  const Shape shape = volume.slices.front()->shape();
  const std::int64_t depth = std::ssize(volume.slices);
  std::vector<std::shared_ptr<Image>> changed;
  for (const auto& slice : volume.slices) {
    Image& copy = *changed.emplace_back(std::make_shared<Image>(shape));
    copy_alpha(*slice, copy);
    copy.metadata = slice->metadata;
    if (shape.type == SampleType::f32) copy.metadata.full_scale = full_scale(*volume.slices.front());
    for (ChannelLook& look : copy.metadata.channels) look.range.reset();
  }
  Image floats({shape.pixels(), depth, 1, SampleType::f32});
  for (int channel = 0; channel < shape.channels; ++channel) {
    Voxels voxels{shape.width, shape.height, depth, channel, floats.samples<float>()};
    with_sample_type(shape.type, [&]<class T>(T) {
      float* next = voxels.values.data();
      for (const auto& slice : volume.slices) {
        const std::span<const T> samples = slice->plane<T>(channel);
        const std::span<const T> alpha = slice->alpha<T>();
        for (std::size_t i = 0; i < samples.size(); ++i)
          *next++ = !alpha.empty() && alpha[i] == 0 ? missing_float() : samples[i];
      }
      throw_if_cancelled(volume.stop);
      change(voxels);
      next = voxels.values.data();
      for (std::int64_t z = 0; z < depth; ++z) {
        const T* original = volume.slices[z]->plane<T>(channel).data();
        for (T& sample : changed[z]->plane<T>(channel)) {
          sample = is_nan(*next) ? *original : static_cast<T>(*next + 0.0F);
          ++next, ++original;
        }
      }
    });
  }
  volume.slices.assign(changed.begin(), changed.end());
}

float object_value(const Voxels& voxels) {
  const std::span<const float> values = voxels.values;
  const auto first = std::ranges::find_if(values, is_object);
  const float object = first == values.end() ? 0 : *first;
  if (std::ranges::any_of(values, [&](float value) { return is_object(value) && value != object; }))
    throw Error("it needs a thresholded image, and this one has grey values",
                "Put the step threshold before it.");
  return object;
}

std::vector<VoxelRun> connected_runs(const Voxels& voxels, bool holes, const std::stop_token& stop) {
  const auto& [width, height, depth, channel, values] = voxels;
  std::vector<VoxelRun> runs;
  std::vector<std::size_t> starts;
  for (std::int64_t row = 0; row < height * depth; ++row) {
    throw_if_cancelled(stop);
    starts.push_back(runs.size());
    const bool outer = row % height == 0 || row % height == height - 1 ||
                       (depth > 1 && (row < height || row >= height * (depth - 1)));
    for (std::int64_t x = 0; x < width; ++x) {
      const std::int64_t left = x;
      bool open = false;
      for (; x < width && is_object(values[row * width + x]) != holes; ++x)
        open |= is_nan(values[row * width + x]);
      if (x > left)
        runs.push_back({row * width + left, static_cast<int>(x - left), x - left,
                        outer || open || left == 0 || x == width});
    }
  }
  starts.push_back(runs.size());

  RunForest forest(runs);
  for (std::int64_t row = 0; row < height * depth; ++row) {
    throw_if_cancelled(stop);
    for (const auto& [dy, dz] : {std::pair(-1, 0), std::pair(0, -1), std::pair(-1, -1), std::pair(1, -1)}) {
      const std::int64_t y = row % height + dy;
      const std::int64_t other = row + dz * height + dy;
      if (y < 0 || y >= height || row / height + dz < 0 || (holes && dy * dz != 0)) continue;
      forest.join_rows(starts[row], starts[row + 1], starts[other], starts[other + 1], (row - other) * width,
                       holes ? 0 : 1);
    }
  }
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const VoxelRun& whole = runs[forest.root(run)];
    std::tie(runs[run].size, runs[run].touches_border) = std::pair(whole.size, whole.touches_border);
  }
  return runs;
}

}  // namespace cairn
