#include "core/engine/focus_stack.hpp"

#include <algorithm>
#include <utility>

#include "core/engine/depth.hpp"
#include "core/engine/stack/flicker.hpp"
#include "core/ops/focus_merger.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

using Admit = std::function<bool(const FrameRef&, const Image&)>;

/// Of the full scale: JPEG leaves saturated areas a little below it.
constexpr double kSaturated = 0.98;
/// A frame that needs less than this gain has lost highlights that the others kept.
constexpr float kOverexposed = 0.9F;
/// Smaller tiles would be nearly all margin.
constexpr int kSmallestTile = 4 * FocusMerger::kGrid;

struct Exposure {
  /// To the first frame's.
  std::vector<float> gains;
  float ceiling = 0;
  bool saturated = false;
  std::vector<double> means;
};

void copy_part(const Image& tile, const Rect& tile_area, const Rect& part, int first_channel, Image& whole) {
  for (int channel = 0; channel < tile.channels(); ++channel) {
    Plane source = channel_plane(tile, channel);
    source.area = tile_area;
    const Plane target = channel_plane(whole, first_channel + channel);
    for (int y = part.y; y < part.bottom(); ++y)
      std::copy_n(source.at<float>(part.x, y), part.width, target.at<float>(part.x, y));
  }
}

class FocusStack {
 public:
  FocusStack(JobLog& log, FramePreparer& preparer, const StackPlan& plan, Backend& backend,
             bool with_depth_map)
      : log_(log),
        preparer_(preparer),
        plan_(plan),
        backend_(backend),
        with_depth_map_(with_depth_map),
        typical_gains_(plan.shape.channels, 1.0F) {
    // Stains lie at different depths, while a photograph's colours must come from one frame.
    if (!open_image(plan.reference.path)->info().metadata.separate_channels)
      channels_together_ = plan.shape.channels;
    choose_tiles();
  }

  FocusResult run(const Admit& admit) {
    if (!merge_while_measuring(admit)) return {};
    // The first pass took the first frame's exposure for the typical one.
    const std::vector<bool> assumed = overexposed_frames();
    const bool gains_changed = channels_together_ != 3 && drop_gains_of_a_specimen();
    find_typical_gains();
    if (gains_changed || assumed != overexposed_frames()) merge_again(0);
    keep(tiles_.front());
    for (std::size_t tile = 1; tile < tiles_.size(); ++tile) {
      merge_again(tile);
      keep(tiles_[tile]);
    }
    for (int channel = 0; channel < plan_.shape.channels; ++channel) {
      const float gain = typical_gains_[channel];
      if (gain == 1) continue;
      for (float& sample : result_.merged.plane<float>(channel)) sample = settled(sample / gain);
    }
    result_.frames = std::ssize(admitted_);
    return std::move(result_);
  }

 private:
  Rect with_margin(const Rect& tile) const {
    return tile.grown(FocusMerger::kMargin).clipped(bounds(plan_.shape));
  }

  std::int64_t bytes_for(int width, int height) const {
    const Shape& whole = plan_.shape;
    const Shape tile{std::min<std::int64_t>(width + 2 * FocusMerger::kMargin, whole.width),
                     std::min<std::int64_t>(height + 2 * FocusMerger::kMargin, whole.height),
                     channels_together_, SampleType::f32};
    const int mergers = whole.channels / channels_together_;
    const std::int64_t results = whole.samples() + (with_depth_map_ ? mergers * whole.pixels() : 0);
    return mergers * FocusMerger::bytes_for(tile) + tile.bytes() + byte_count(results, SampleType::f32);
  }

  void choose_tiles() {
    const Rect all = bounds(plan_.shape);
    const std::int64_t budget = log_.resources().memory;
    // One frame as it was read, and one as it was prepared.
    const std::int64_t frame_bytes = (plan_.as_stored ? 1 : 2) * plan_.shape.bytes();
    int width = all.width;
    int height = all.height;
    for (int across = 1, down = 1;
         bytes_for(width, height) + frame_bytes > budget && std::max(width, height) > kSmallestTile;) {
      const auto cut = [](int length, int parts) {
        return divide_up(divide_up(length, parts), FocusMerger::kGrid) * FocusMerger::kGrid;
      };
      ++(width > height ? across : down);
      width = cut(all.width, across);
      height = cut(all.height, down);
    }
    spare_bytes_ = budget - bytes_for(width, height);
    if (spare_bytes_ < frame_bytes) {
      log_.warn("Frames of this size need about " + describe_bytes(budget - spare_bytes_ + frame_bytes) +
                " to merge, more than the memory budget of " + describe_bytes(budget) + ".");
    }
    // A tile whose margins reach both sides saves nothing.
    if (width + 2 * FocusMerger::kMargin >= all.width) width = all.width;
    if (height + 2 * FocusMerger::kMargin >= all.height) height = all.height;
    for (int y = 0; y < all.height; y += height) {
      for (int x = 0; x < all.width; x += width) tiles_.push_back(Rect{x, y, width, height}.clipped(all));
    }
  }

  void start(const Rect& tile) {
    const Rect area = with_margin(tile);
    mergers_.clear();
    for (int channel = 0; channel < plan_.shape.channels; channel += channels_together_)
      mergers_.push_back(
          backend_.start_focus({area.width, area.height, channels_together_, plan_.shape.type}));
  }

  void add(const Rect& tile, const Image& image, const Exposure& exposure) {
    FocusInput input{with_margin(tile).x, with_margin(tile).y, 0, exposure.gains};
    if (is_overexposed(exposure)) input.ceiling = exposure.ceiling;
    for (const auto& merger : mergers_) {
      merger->add(image, input, log_.stop());
      input.channel += channels_together_;
    }
  }

  bool merge_while_measuring(const Admit& admit) {
    std::optional<LightGrid> first;
    double scale = 1;
    preparer_.stream(
        plan_, plan_.frames, backend_, spare_bytes_, [&](const FrameRef& frame, const Image& image) {
          if (!admit(frame, image)) return;
          if (!first) {
            scale = full_scale(image);
            start(tiles_.front());
          }
          const auto ceiling = static_cast<float>(kSaturated * scale);
          const LightGrid light(image, ceiling);
          if (!first) first = light;
          admitted_.push_back(frame);
          exposures_.push_back(
              {light.gains_to(*first), ceiling, light.has_saturated_samples(), light.channel_means()});
          add(tiles_.front(), image, exposures_.back());
        });
    return !admitted_.empty();
  }

  void merge_again(std::size_t tile) {
    start(tiles_[tile]);
    std::int64_t done = 0;
    const std::int64_t frames = std::ssize(admitted_);
    preparer_.stream(plan_, admitted_, backend_, spare_bytes_,
                     [&](const FrameRef& frame, const Image& image) {
                       if (frame.entry != admitted_[done].entry) return;
                       add(tiles_[tile], image, exposures_[done++]);
                       log_.progress(Stage::stacking, static_cast<std::int64_t>(tile) * frames + done,
                                     std::ssize(tiles_) * frames);
                     });
    if (done < frames)
      throw FileError(admitted_[done].path, "the file changed while Cairn worked", "Try again.");
  }

  void keep(const Rect& tile) {
    const auto keep_in = [&](Image& whole, int channels, int channel, Image part) {
      const Shape shape{plan_.shape.width, plan_.shape.height, channels, SampleType::f32};
      if (tiles_.size() == 1 && part.shape() == shape) {
        whole = std::move(part);
        return;
      }
      if (whole.shape() != shape) whole = Image(shape);
      copy_part(part, with_margin(tile), tile, channel, whole);
    };
    const auto count = static_cast<int>(mergers_.size());
    for (int i = 0; i < count; ++i) {
      keep_in(result_.merged, plan_.shape.channels, i * channels_together_, mergers_[i]->finish(log_.stop()));
      if (with_depth_map_) keep_in(result_.depth_map, count, i, mergers_[i]->depth_map(log_.stop()));
    }
  }

  /// A fluorescent specimen brightens and fades through its slices, and that is the measurement. Returns
  /// whether any of it had been taken for flicker.
  bool drop_gains_of_a_specimen() {
    bool dropped = false;
    std::vector<double> means(exposures_.size());
    for (std::size_t channel = 0; channel < typical_gains_.size(); ++channel) {
      std::ranges::transform(exposures_, means.begin(),
                             [&](const Exposure& one) { return one.means[channel]; });
      if (!changes_smoothly(means)) continue;
      for (Exposure& exposure : exposures_) dropped |= std::exchange(exposure.gains[channel], 1.0F) != 1;
    }
    return dropped;
  }

  /// The median; of two in the middle, the one nearer to the first frame's.
  void find_typical_gains() {
    std::vector<float> gains(exposures_.size());
    for (std::size_t channel = 0; channel < typical_gains_.size(); ++channel) {
      std::ranges::transform(exposures_, gains.begin(),
                             [&](const Exposure& one) { return one.gains[channel]; });
      std::ranges::sort(gains);
      typical_gains_[channel] = std::clamp(1.0F, gains[(gains.size() - 1) / 2], gains[gains.size() / 2]);
    }
  }

  bool is_overexposed(const Exposure& exposure) const {
    const auto well_above = [](float gain, float typical) { return gain < kOverexposed * typical; };
    return exposure.saturated && std::ranges::equal(exposure.gains, typical_gains_, well_above);
  }

  std::vector<bool> overexposed_frames() const {
    std::vector<bool> flags(exposures_.size());
    for (std::size_t i = 0; i < flags.size(); ++i) flags[i] = is_overexposed(exposures_[i]);
    return flags;
  }

  JobLog& log_;
  FramePreparer& preparer_;
  const StackPlan& plan_;
  Backend& backend_;
  bool with_depth_map_;
  std::vector<float> typical_gains_;
  std::vector<Rect> tiles_;
  std::int64_t spare_bytes_ = 0;
  int channels_together_ = 1;
  std::vector<FrameRef> admitted_;
  std::vector<Exposure> exposures_;
  std::vector<std::unique_ptr<FocusMerger>> mergers_;
  FocusResult result_;
};

}  // namespace

FocusResult focus_stack(JobLog& log, FramePreparer& preparer, const StackPlan& plan, Backend& backend,
                        const Admit& admit, bool with_depth_map) {
  return FocusStack(log, preparer, plan, backend, with_depth_map).run(admit);
}

Image depth_map_to_save(const Image& depth_map, std::int64_t frames, const std::filesystem::path& path) {
  const std::optional<FileFormat> format = output_format(path);
  const bool numbers = format == FileFormat::tiff || format == FileFormat::fits;
  const auto last = static_cast<double>(std::max<std::int64_t>(frames - 1, 1));
  const SampleType whole = last <= opaque_value(SampleType::u16) ? SampleType::u16 : SampleType::f32;
  const DepthChange change =
      numbers ? DepthChange{whole, {}, std::nullopt} : depth_change(last, SampleType::u8, false);
  Image map = convert_depth(depth_map, change).image;
  map.metadata.separate_channels = map.channels() > 1;
  map.metadata.history = "depth map of " + std::to_string(frames) + (frames == 1 ? " frame, " : " frames, ") +
                         (numbers ? "counted from 0" : "from black to white");
  return map;
}

}  // namespace cairn
