#include "core/stack/focus.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "core/ops/focus_merger.hpp"
#include "core/ops/host_planes.hpp"
#include "core/stack/exposures.hpp"
#include "core/stack/focus_tiles.hpp"
#include "core/stack/glints.hpp"

namespace cairn {
namespace {

void copy_core(const Image& merged, const FocusTile& tile, int first_channel, Image& whole) {
  for (int channel = 0; channel < merged.channels(); ++channel) {
    Plane source = channel_plane(merged, channel);
    source.area = tile.window;
    copy_samples(source.cropped(tile.core), channel_plane(whole, first_channel + channel).cropped(tile.core));
  }
}

Rect in_outline(const Rect& area) {
  constexpr int kGrid = FocusMerger::kOutlineGrid;
  return {area.x / kGrid, area.y / kGrid, divide_up(area.width, kGrid), divide_up(area.height, kGrid)};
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
    const bool measures_apart = bracket_.part && tiles_.size() > 1;
    if (measures_apart) measure_in_bands();
    admit(!measures_apart);
    if (admitted_.empty()) return {};
    if (!measures_apart && settle_exposures()) repeat_pass(0);
    if (!outlined_) keep(tiles_.front());
    for (std::size_t pass = 1; pass < passes(); ++pass) {
      repeat_pass(pass);
      keep(tile_of(pass));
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
  /// Each goes through all frames: the first for their outlines, if any are needed, and then one for each
  /// tile.
  std::size_t passes() const { return tiles_.size() + (outlined_ ? 1 : 0); }
  bool takes_outlines(std::size_t pass) const { return outlined_ && pass == 0; }
  const FocusTile& tile_of(std::size_t pass) const { return tiles_[outlined_ && pass > 0 ? pass - 1 : pass]; }

  void choose_tiles() {
    const Budget budget = runtime_.budget.less(bracket_.held_bytes);
    // One frame as it was read, and one as it was prepared.
    const std::int64_t frame_bytes = bracket_.part ? 0 : (plan_.as_stored ? 1 : 2) * plan_.shape.bytes();
    FocusTiling tiling = choose_focus_tiles({plan_.shape, channels_together_, with_depth_map_,
                                             bracket_.part != nullptr, std::ssize(bracket_.frames)},
                                            budget.bytes - frame_bytes);
    tiles_ = std::move(tiling.tiles);
    outlined_ = tiling.outlined;
    spare_ = budget.less(tiling.bytes);
    if (spare_.holds(frame_bytes)) return;
    runtime_.diagnostics.warn(
        {Concern::result, "Frames of this size need about " +
                              describe_bytes(tiling.bytes + frame_bytes + bracket_.held_bytes) +
                              " to merge, more than the memory budget of " +
                              describe_bytes(runtime_.budget.bytes) + "."});
  }

  void start(std::size_t pass) {
    const Rect& window = tile_of(pass).window;
    FocusShape shape{{window.width, window.height, channels_together_, plan_.shape.type},
                     bounds(plan_.shape)};
    shape.whole.x = -window.x;
    shape.whole.y = -window.y;
    if (!outlined_ || takes_outlines(pass)) shape.whole = bounds(shape.own);
    if (pass == 0) outlines_.clear();
    mergers_.clear();
    for (int channel = 0; channel < plan_.shape.channels; channel += channels_together_)
      mergers_.push_back(backend_.start_focus(shape));
  }

  FocusInput input_for(const FocusTile& tile, std::size_t frame, std::size_t merger) const {
    const Rect place = bracket_.part ? Rect() : tile.window;
    FocusInput input{place.x, place.y, static_cast<int>(merger) * channels_together_,
                     exposures_.gains(frame)};
    if (exposures_.is_overexposed(frame)) input.ceiling = exposures_.ceiling();
    return input;
  }

  void take_outlines(const Image& fed, std::size_t frame) {
    std::vector<Image>& outlines = outlines_.emplace_back();
    const Shape together{plan_.shape.width, plan_.shape.height, channels_together_, plan_.shape.type};
    while (outlines.size() < mergers_.size()) outlines.emplace_back(FocusMerger::outline_shape(together));
    for (const FocusTile& tile : tiles_) {
      const bool is_fed = !bracket_.part || &tile == &tiles_.front();
      const Image& image = is_fed ? fed : bracket_.part(admitted_[frame], tile.window);
      for (std::size_t i = 0; i < mergers_.size(); ++i) {
        copy_core(mergers_[i]->outline(image, input_for(tile, frame, i), runtime_.stop()),
                  {in_outline(tile.window), in_outline(tile.core)}, 0, outlines[i]);
      }
    }
  }

  void take(std::size_t pass, const Image& image, std::size_t frame) {
    if (takes_outlines(pass)) return take_outlines(image, frame);
    for (std::size_t i = 0; i < mergers_.size(); ++i) {
      FocusInput input = input_for(tile_of(pass), frame, i);
      if (outlined_) input.outline = &outlines_[frame][i];
      mergers_[i]->add(image, input, runtime_.stop());
    }
  }

  /// Each image is the whole frame, or only the pass's window if frames come in parts.
  void feed(std::span<const Frame> frames, std::size_t pass, const Bracket::Use& use) const {
    if (!bracket_.part) return bracket_.feed(frames, spare_, use);
    for (const Frame& frame : frames) use(frame, bracket_.part(frame, tile_of(pass).window));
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

  bool settle_exposures() { return exposures_.settle(channels_together_ != 3); }

  void measure_in_bands() {
    if (bracket_.frames.empty()) return;
    set_full_scale(bracket_.full_scale(bracket_.frames.front(), Image()));
    for (const Frame& frame : bracket_.frames) measure(frame, nullptr);
    settle_exposures();
  }

  /// The first pass.
  void admit(bool measuring) {
    feed(bracket_.frames, 0, [&](const Frame& frame, const Image& image) {
      if (!bracket_.admit(frame, image)) return;
      if (admitted_.empty()) {
        start(0);
        set_full_scale(bracket_.full_scale(frame, image));
      }
      if (measuring) measure(frame, &image);
      admitted_.push_back(frame);
      take(0, image, admitted_.size() - 1);
      if (bracket_.part)
        runtime_.progress(Stage::stacking, std::ssize(admitted_),
                          static_cast<std::int64_t>(passes() * bracket_.frames.size()));
    });
  }

  void repeat_pass(std::size_t pass) {
    start(pass);
    std::int64_t done = 0;
    const std::int64_t frames = std::ssize(admitted_);
    feed(admitted_, pass, [&](const Frame& frame, const Image& image) {
      if (frame.entry != admitted_[done].entry) return;
      take(pass, image, done++);
      runtime_.progress(Stage::stacking, static_cast<std::int64_t>(pass) * frames + done,
                        static_cast<std::int64_t>(passes()) * frames);
    });
    if (done < frames)
      throw FileError(admitted_[done].path, "the file changed while Cairn worked", "Try again.");
  }

  void keep(const FocusTile& tile) {
    const auto keep_in = [&](Image& whole, int channels, int channel, Image part) {
      const Shape shape{plan_.shape.width, plan_.shape.height, channels, SampleType::f32};
      if (tiles_.size() == 1 && part.shape() == shape) {
        whole = std::move(part);
        return;
      }
      if (whole.shape() != shape) whole = Image(shape);
      copy_core(part, tile, channel, whole);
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
  std::vector<FocusTile> tiles_;
  bool outlined_ = false;
  /// For each admitted frame and each merger.
  std::vector<std::vector<Image>> outlines_;
  Budget spare_;
  int channels_together_;
  std::vector<Frame> admitted_;
  std::vector<std::unique_ptr<FocusMerger>> mergers_;
  FocusResult result_;
};

}  // namespace

std::int64_t bytes_to_merge(const Shape& shape, bool separate_channels, bool with_depth_map) {
  return choose_focus_tiles({shape, separate_channels ? 1 : shape.channels, with_depth_map},
                            std::numeric_limits<std::int64_t>::max())
      .bytes;
}

FocusResult merge_focus(const Bracket& bracket, const Plan& plan, bool separate_channels, bool with_depth_map,
                        Backend& backend, Runtime& runtime) {
  return FocusStack(bracket, plan, separate_channels, with_depth_map, backend, runtime).run();
}

}  // namespace cairn
