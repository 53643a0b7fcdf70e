#include "core/ops/focus_pyramid.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "core/ops/host_planes.hpp"

// Each frame is split into a Laplacian pyramid, and each level is a weighted mean over the frames.
//
// Weighing a level by its own detail gives halos: beside a bright edge, only the blurred frames have any. So
// every level is weighed by the frame's fine detail, pooled over that level's reach, with a share of the
// wider pools. Near an edge all levels then come from the frame in which the edge is sharp; and where no
// frame stands out they are averaged, which lowers the noise.

namespace cairn {
namespace focus {
namespace {

constexpr int kTop = 6;
static_assert(FocusMerger::kGrid == 1 << kTop);
/// The level that an outline holds. It and those above cover the whole frames, and those below only the tile.
constexpr int kOutlined = 4;
static_assert(FocusMerger::kOutlineGrid == 1 << kOutlined);
/// How much the detail of the finest levels counts in the score.
constexpr std::array kDetailWeights{1.0F, 0.4F, 0.1F};
/// The share of a level's score that comes from the wider pools. A lone sample's detail is mostly noise, and
/// choosing by it would keep the noisiest; so the finest levels lean on them most.
constexpr std::array<float, kTop> kWideShares{1, 0.5F, 0.33F, 0.33F, 0.33F, 0.33F};
/// A partly covered sample is a mean of one side only, which errs more the wider the level.
constexpr std::array<float, kTop + 1> kStrictness{3, 10, 30, 100, 100, 100, 100};
constexpr int kRowAlignment = 16;

struct Level {
  Rect area;
  // Of the frame in hand.
  std::vector<Plane> details;
  Plane coverage;
  Plane score;
  // Of all frames so far.
  std::vector<Plane> means;
  Plane best;
  Plane total;
};

Rect halved(const Rect& area) {
  return {0, 0, divide_up(area.width, 2), divide_up(area.height, 2)};
}

/// All planes of a merge, laid out in one buffer; without one it only counts their bytes.
struct Planes {
  Planes(const FocusShape& shape, std::byte* memory) {
    Rect area = bounds(shape.own);
    const auto plane = [&] {
      const std::int64_t pitch = divide_up(area.width, kRowAlignment) * kRowAlignment;
      const Plane next{memory == nullptr ? nullptr : memory + bytes, pitch, area, SampleType::f32};
      bytes += byte_count(pitch * area.height, SampleType::f32);
      return next;
    };
    const auto channels = [&] {
      std::vector<Plane> each(shape.own.channels);
      std::ranges::generate(each, plane);
      return each;
    };
    lows = channels();
    highs = channels();
    depth = plane();
    Rect whole = shape.whole;
    for (int index = 0; index <= kTop; ++index, area = halved(area), whole = halved(whole)) {
      if (index == kOutlined) area = whole;
      levels.at(index) = {area, channels(), plane(), plane(), channels(), plane(), plane()};
    }
  }

  std::int64_t bytes = 0;
  std::vector<Plane> lows;
  std::vector<Plane> highs;
  Plane depth;
  std::array<Level, kTop + 1> levels;
};

class PyramidMerger : public FocusMerger {
 public:
  PyramidMerger(std::unique_ptr<StepRunner> runner, const FocusShape& shape)
      : runner_(std::move(runner)),
        shape_{shape.own.width, shape.own.height, shape.own.channels, SampleType::f32},
        whole_(shape.whole),
        memory_(runner_->allocate(bytes_for(shape))),
        planes_(shape, memory_.get()) {}

  void add(const Image& frame, const FocusInput& input, const std::stop_token& stop) override {
    if ((input.outline == nullptr) != (whole_ == level(0).area))
      throw std::logic_error("only a tile of a larger whole takes outlines, and it needs them");
    stop_ = stop;
    if (frames_ == 0) clear();
    with_sample_type(frame.type(), [&]<class T>(T) { load<T>(frame, input); });
    for (int index = 0; index < kTop; ++index) {
      if (input.outline != nullptr && index + 1 == kOutlined) {
        each_outlined(*input.outline,
                      [&](const Plane& own, const Plane& host) { runner_->upload(host, own); });
        leave_detail(index);
      } else {
        split(index);
      }
    }
    blend();
    ++frames_;
  }

  Image outline(const Image& frame, const FocusInput& input, const std::stop_token& stop) override {
    if (frames_ > 0 || whole_ != level(0).area) throw std::logic_error("outlines need a merger of their own");
    stop_ = stop;
    // Loading reads the bounds, though an outline has no use for them.
    if (!std::exchange(has_outlined_, true)) clear();
    with_sample_type(frame.type(), [&]<class T>(T) { load<T>(frame, input); });
    for (int index = 0; index < kOutlined; ++index) split(index);
    Image result(outline_shape(shape_));
    each_outlined(result, [&](const Plane& own, const Plane& host) { runner_->download(own, host); });
    return result;
  }

  Image finish(const std::stop_token& stop) override {
    start_result(stop);
    Image result(shape_);
    for (int channel = 0; channel < shape_.channels; ++channel) {
      const Plane host = channel_plane(result, channel);
      Plane sum = level(kTop).means[channel];
      for (int index = kTop - 1; index >= 0; --index) {
        const Plane target =
            index == 0 && runner_->works_in_host_memory() ? host : level(index).details[channel];
        queue_above(Mix{seen_from(index, sum), level(index).means[channel], target}, index);
        run_queued();
        sum = target;
      }
      run(Clamp{planes_.lows[channel], planes_.highs[channel], sum}, 0);
      if (!runner_->works_in_host_memory()) runner_->download(sum, host);
    }
    return result;
  }

  Image depth_map(const std::stop_token& stop) override {
    start_result(stop);
    Image map({shape_.width, shape_.height, 1, SampleType::f32});
    runner_->download(planes_.depth, channel_plane(map, 0));
    return map;
  }

 private:
  const Level& level(int index) const { return planes_.levels.at(index); }
  void queue(const AnyStep& step, int index) { queued_.push_back({step, level(index).area}); }
  /// For a step between a level and the next.
  void queue_above(const AnyStep& step, int index) { queued_.push_back({step, halved(level(index).area)}); }
  void run_queued() { runner_->run(std::exchange(queued_, {}), stop_); }
  void run(const AnyStep& step, int index) {
    queue(step, index);
    run_queued();
  }
  Rect part_of(const FocusInput& input) const {
    return {input.x, input.y, level(0).area.width, level(0).area.height};
  }

  /// A plane of the next level, with this level's first sample as its origin.
  Plane seen_from(int index, Plane above) const {
    if (index + 1 != kOutlined) return above;
    above.area.x = whole_.x / kOutlineGrid;
    above.area.y = whole_.y / kOutlineGrid;
    return above;
  }

  template <class Copy>
  void each_outlined(const Image& outline, const Copy& copy) const {
    const Level& own = level(kOutlined);
    for (int channel = 0; channel < shape_.channels; ++channel)
      copy(own.details[channel], channel_plane(outline, channel));
    copy(own.coverage, channel_plane(outline, shape_.channels));
    copy(own.score, channel_plane(outline, shape_.channels + 1));
  }

  void start_result(const std::stop_token& stop) {
    if (frames_ == 0) throw std::logic_error("a focus merge has no frames");
    stop_ = stop;
  }

  void clear() {
    for (const Plane& low : planes_.lows) queue(Fill{low, neutral<float>(Extreme::min)}, 0);
    for (const Plane& high : planes_.highs) queue(Fill{high, neutral<float>(Extreme::max)}, 0);
    queue(Fill{planes_.depth, missing_float()}, 0);
    for (int index = 0; index <= kTop; ++index) {
      for (const Plane& mean : level(index).means) queue(Fill{mean}, index);
      queue(Fill{level(index).best}, index);
      run(Fill{level(index).total}, index);
    }
  }

  /// Where steps can read a plane of the frame. The finest score is free until the frame is loaded.
  Plane brought(const Plane& whole, const FocusInput& input) {
    Plane host = whole.cropped(part_of(input));
    host.area = level(0).area;
    if (runner_->works_in_host_memory()) return host;
    run_queued();
    Plane copy = level(0).score;
    copy.type = host.type;
    runner_->upload(host, copy);
    return copy;
  }

  template <class T>
  void load(const Image& frame, const FocusInput& input) {
    if (!bounds(frame.shape()).contains(part_of(input)) || input.channel + shape_.channels > frame.channels())
      throw std::logic_error("a frame does not hold the part that is being merged");
    const Level& finest = level(0);
    if (frame.has_alpha()) {
      queue(Cover<T>{brought(alpha_plane(frame), input), finest.coverage}, 0);
    } else {
      queue(Fill{finest.coverage, 1}, 0);
    }
    for (int channel = 0; channel < shape_.channels; ++channel) {
      const int source = input.channel + channel;
      queue(Load<T>{brought(channel_plane(frame, source), input), finest.details[channel], finest.coverage,
                    input.gains.empty() ? 1 : input.gains.at(source), input.ceiling},
            0);
    }
    for (int channel = 0; channel < shape_.channels; ++channel)
      queue(Bound{finest.details[channel], finest.coverage, planes_.lows[channel], planes_.highs[channel]},
            0);
    run_queued();
  }

  /// Makes the next level, leaves on this one what that lacks, and pools the score upwards.
  void split(int index) {
    const Level& fine = level(index);
    const Level& coarse = level(index + 1);
    queue(Reduce{fine.coverage, coarse.coverage}, index + 1);
    for (int channel = 0; channel < shape_.channels; ++channel) {
      const Plane& detail = fine.details[channel];
      if (index == 0) {
        queue(ReduceCovered<true>{detail, {}, coarse.details[channel], coarse.coverage}, index + 1);
      } else {
        queue(ReduceCovered<false>{detail, fine.coverage, coarse.details[channel], coarse.coverage},
              index + 1);
      }
    }
    run_queued();
    leave_detail(index);
    run(Reduce{fine.score, coarse.score}, index + 1);
  }

  void leave_detail(int index) {
    const Level& fine = level(index);
    if (index == 0) queue(Fill{fine.score}, 0);
    for (int channel = 0; channel < shape_.channels; ++channel) {
      const Plane& detail = fine.details[channel];
      queue_above(Mix{seen_from(index, level(index + 1).details[channel]), detail, detail, 1, -1}, index);
      if (index < std::ssize(kDetailWeights))
        queue(Measure{detail, fine.coverage, fine.score, kDetailWeights.at(index)}, index);
    }
    run_queued();
  }

  void blend() {
    for (int index = kTop - 1; index >= 0; --index) {
      const float wide = kWideShares.at(index);
      run_queued();
      const Plane& score = level(index).score;
      queue_above(Mix{seen_from(index, level(index + 1).score), score, score, 1 - wide, wide}, index);
    }
    const auto frame = static_cast<float>(frames_);
    for (int index = 0; index <= kTop; ++index) {
      const Level& own = level(index);
      if (index < kTop)
        queue_above(Inherit{seen_from(index, level(index + 1).coverage), own.coverage}, index);
      if (index == 0) {
        queue(Weigh<true>{own.score, own.coverage, own.best, own.total, planes_.depth, frame, kStrictness[0]},
              0);
      } else {
        queue(Weigh<false>{own.score, own.coverage, own.best, own.total, {}, frame, kStrictness.at(index)},
              index);
      }
      for (int channel = 0; channel < shape_.channels; ++channel)
        queue(Blend{own.details[channel], own.score, own.means[channel]}, index);
      run_queued();
    }
  }

  std::unique_ptr<StepRunner> runner_;
  Shape shape_;
  Rect whole_;
  Buffer memory_;
  Planes planes_;
  std::vector<PlacedStep> queued_;
  std::stop_token stop_;
  std::int64_t frames_ = 0;
  bool has_outlined_ = false;
};

}  // namespace

Buffer StepRunner::allocate(std::int64_t bytes) {
  return {platform::allocate_bytes(bytes).release(), platform::FreeBytes()};
}

void StepRunner::upload(const Plane& host, const Plane& target) {
  copy_samples(host, target);
}

void StepRunner::download(const Plane& source, const Plane& host) {
  copy_samples(source, host);
}

std::unique_ptr<FocusMerger> make_merger(std::unique_ptr<StepRunner> runner, const FocusShape& shape) {
  return std::make_unique<PyramidMerger>(std::move(runner), shape);
}

}  // namespace focus

std::int64_t FocusMerger::bytes_for(const FocusShape& shape) {
  return focus::Planes(shape, nullptr).bytes;
}

Shape FocusMerger::outline_shape(const Shape& frame) {
  // Beside the channels are the coverage and the score.
  return {divide_up<std::int64_t>(frame.width, kOutlineGrid),
          divide_up<std::int64_t>(frame.height, kOutlineGrid), frame.channels + 2, SampleType::f32};
}

}  // namespace cairn
