#include "core/stack/focus.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/ops/focus_merger.hpp"
#include "core/ops/host_planes.hpp"
#include "core/stack/exposures.hpp"
#include "core/stack/glints.hpp"

namespace cairn {
namespace {

/// Smaller tiles would be nearly all margin.
constexpr int kSmallestTile = 4 * FocusMerger::kGrid;

void copy_part(const Image& tile, const Rect& tile_area, const Rect& part, int first_channel, Image& whole) {
  for (int channel = 0; channel < tile.channels(); ++channel) {
    Plane source = channel_plane(tile, channel);
    source.area = tile_area;
    copy_samples(source.cropped(part), channel_plane(whole, first_channel + channel).cropped(part));
  }
}

/// The mergers, the results, and a tile of one frame; or, unless it comes `in_parts`, one tile's result.
std::int64_t bytes_for_tiles(const Shape& whole, int width, int height, int channels_together,
                             bool with_depth_map, bool in_parts) {
  const Shape tile{std::min<std::int64_t>(width + 2 * FocusMerger::kMargin, whole.width),
                   std::min<std::int64_t>(height + 2 * FocusMerger::kMargin, whole.height), channels_together,
                   SampleType::f32};
  const int mergers = whole.channels / channels_together;
  const std::int64_t results = whole.samples() + (with_depth_map ? mergers * whole.pixels() : 0);
  return mergers * FocusMerger::bytes_for(tile) + (in_parts ? mergers : 1) * tile.bytes() +
         byte_count(results, SampleType::f32);
}

class FocusStack {
 public:
  FocusStack(const Bracket& bracket, const Plan& plan, bool separate_channels, bool with_depth_map,
             Backend& backend, Runtime& runtime)
      : runtime_(runtime),
        bracket_(bracket),
        plan_(plan),
        backend_(backend),
        with_depth_map_(with_depth_map),
        exposures_(plan.shape.channels),
        channels_together_(separate_channels ? 1 : plan.shape.channels) {
    choose_tiles();
  }

  FocusResult run() {
    if (!merge_while_measuring()) return {};
    if (exposures_.settle(channels_together_ != 3)) merge_again(0);
    keep(tiles_.front());
    for (std::size_t tile = 1; tile < tiles_.size(); ++tile) {
      merge_again(tile);
      keep(tiles_[tile]);
    }
    shrink_glints();
    for (std::size_t frame = 0; frame < admitted_.size(); ++frame)
      result_.gains.push_back(exposures_.gains(frame));
    for (int channel = 0; channel < plan_.shape.channels; ++channel) {
      throw_if_cancelled(runtime_.stop());
      const float gain = exposures_.typical_gain(channel);
      if (gain == 1) continue;
      for (std::vector<float>& gains : result_.gains) gains[channel] /= gain;
      for (float& sample : result_.merged.plane<float>(channel)) sample = settled(sample / gain);
    }
    return std::move(result_);
  }

 private:
  Rect with_margin(const Rect& tile) const {
    return tile.grown(FocusMerger::kMargin).clipped(bounds(plan_.shape));
  }

  std::int64_t bytes_for(int width, int height) const {
    return bytes_for_tiles(plan_.shape, width, height, channels_together_, with_depth_map_,
                           bracket_.part != nullptr);
  }

  void choose_tiles() {
    const Rect all = bounds(plan_.shape);
    const Budget budget = runtime_.budget.less(bracket_.held_bytes);
    // One frame as it was read, and one as it was prepared.
    const std::int64_t frame_bytes = bracket_.part ? 0 : (plan_.as_stored ? 1 : 2) * plan_.shape.bytes();
    int width = all.width;
    int height = all.height;
    for (int across = 1, down = 1;
         !budget.holds(bytes_for(width, height) + frame_bytes) && std::max(width, height) > kSmallestTile;) {
      const auto cut = [](int length, int parts) {
        return divide_up(divide_up(length, parts), FocusMerger::kGrid) * FocusMerger::kGrid;
      };
      ++(width > height ? across : down);
      width = cut(all.width, across);
      height = cut(all.height, down);
    }
    spare_ = budget.less(bytes_for(width, height));
    if (!spare_.holds(frame_bytes)) {
      runtime_.diagnostics.warn(
          {Concern::result, "Frames of this size need about " +
                                describe_bytes(bytes_for(width, height) + frame_bytes + bracket_.held_bytes) +
                                " to merge, more than the memory budget of " +
                                describe_bytes(runtime_.budget.bytes) + "."});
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

  void add(const Rect& tile, const Image& image, std::size_t frame) {
    const Rect place = bracket_.part ? Rect() : with_margin(tile);
    FocusInput input{place.x, place.y, 0, exposures_.gains(frame)};
    if (exposures_.is_overexposed(frame)) input.ceiling = exposures_.ceiling();
    for (const auto& merger : mergers_) {
      merger->add(image, input, runtime_.stop());
      input.channel += channels_together_;
    }
  }

  /// Each image is the whole frame, or only the tile with its margin if frames come in parts.
  void feed(std::span<const Frame> frames, const Rect& tile, const Bracket::Use& use) const {
    if (!bracket_.part) return bracket_.feed(frames, spare_, use);
    for (const Frame& frame : frames) use(frame, bracket_.part(frame, with_margin(tile)));
  }

  void measure(const Frame& frame, const Image* whole) {
    constexpr int kBandRows = 4 * kCellHeight;
    const Rect all = bounds(plan_.shape);
    const Image* band = whole;
    Rect held = whole != nullptr ? all : Rect();
    const LightGrid::Rows rows = [&](std::int64_t y) {
      if (const auto row = static_cast<int>(y); !held.has_row(row))
        band = &bracket_.part(frame,
                              held = Rect{0, row / kBandRows * kBandRows, all.width, kBandRows}.clipped(all));
      return std::pair<const Image*, std::int64_t>(band, held.y);
    };
    exposures_.measure(plan_.shape, rows);
    // A specimen's bright parts are no glints.
    if (channels_together_ == 3) glints_.measure(plan_.shape, rows, full_scale_);
  }

  void set_full_scale(double full_scale) {
    exposures_.set_full_scale(full_scale);
    full_scale_ = static_cast<float>(full_scale);
  }

  void shrink_glints() {
    std::map<std::size_t, std::vector<Rect>> by_frame;
    for (const Glints::Glint& glint : glints_.swollen()) by_frame[glint.frame].push_back(glint.area);
    for (const auto& one : by_frame) {
      const Frame& frame = admitted_[one.first];
      const auto shrink = [&](const Image* whole) {
        for (const Rect& area : one.second) {
          shrink_glint(area, whole != nullptr ? *whole : bracket_.part(frame, area),
                       whole != nullptr ? bounds(plan_.shape) : area, exposures_.gains(one.first),
                       full_scale_, result_.merged);
        }
      };
      bracket_.part ? shrink(nullptr)
                    : bracket_.feed({&frame, 1}, spare_,
                                    [&](const Frame& /*same*/, const Image& image) { shrink(&image); });
    }
  }

  bool merge_while_measuring() {
    const bool measures_apart = bracket_.part && tiles_.size() > 1;
    for (std::size_t i = 0; measures_apart && i < bracket_.frames.size(); ++i) {
      if (i == 0) set_full_scale(bracket_.full_scale(bracket_.frames[i], Image()));
      measure(bracket_.frames[i], nullptr);
    }
    feed(bracket_.frames, tiles_.front(), [&](const Frame& frame, const Image& image) {
      if (!bracket_.admit(frame, image)) return;
      if (admitted_.empty()) {
        start(tiles_.front());
        set_full_scale(bracket_.full_scale(frame, image));
      }
      if (!measures_apart) measure(frame, &image);
      add(tiles_.front(), image, admitted_.size());
      admitted_.push_back(frame);
      if (bracket_.part)
        runtime_.progress(Stage::stacking, std::ssize(admitted_),
                          std::ssize(tiles_) * std::ssize(bracket_.frames));
    });
    return !admitted_.empty();
  }

  void merge_again(std::size_t tile) {
    start(tiles_[tile]);
    std::int64_t done = 0;
    const std::int64_t frames = std::ssize(admitted_);
    feed(admitted_, tiles_[tile], [&](const Frame& frame, const Image& image) {
      if (frame.entry != admitted_[done].entry) return;
      add(tiles_[tile], image, done++);
      runtime_.progress(Stage::stacking, static_cast<std::int64_t>(tile) * frames + done,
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
      keep_in(result_.merged, plan_.shape.channels, i * channels_together_,
              mergers_[i]->finish(runtime_.stop()));
      if (with_depth_map_) keep_in(result_.depth_map, count, i, mergers_[i]->depth_map(runtime_.stop()));
    }
  }

  Runtime& runtime_;
  const Bracket& bracket_;
  const Plan& plan_;
  Backend& backend_;
  bool with_depth_map_;
  Exposures exposures_;
  Glints glints_;
  float full_scale_ = 1;
  std::vector<Rect> tiles_;
  Budget spare_;
  int channels_together_;
  std::vector<Frame> admitted_;
  std::vector<std::unique_ptr<FocusMerger>> mergers_;
  FocusResult result_;
};

}  // namespace

std::int64_t bytes_to_merge(const Shape& shape, bool separate_channels, bool with_depth_map) {
  const Rect all = bounds(shape);
  return bytes_for_tiles(shape, all.width, all.height, separate_channels ? 1 : shape.channels, with_depth_map,
                         true);
}

FocusResult merge_focus(const Bracket& bracket, const Plan& plan, bool separate_channels, bool with_depth_map,
                        Backend& backend, Runtime& runtime) {
  return FocusStack(bracket, plan, separate_channels, with_depth_map, backend, runtime).run();
}

}  // namespace cairn
