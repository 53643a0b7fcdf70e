#include "core/engine/live_stack.hpp"

#include <cmath>
#include <utility>

#include "core/engine/frame_series.hpp"
#include "core/engine/growing_picture.hpp"
#include "core/engine/looking.hpp"
#include "core/engine/saving.hpp"
#include "core/ops/host_planes.hpp"
#include "core/stack/noise_gain.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

/// A whole result that takes less than this is not worth a picture before it.
constexpr double kQuickStackSeconds = 0.06;
/// With no earlier result around it, a part is shown only to shorten a real wait.
constexpr double kLongSeconds = 1;

/// Takes back the results that nobody looks at any more, since fresh pages cost more than a GPU's stack.
class ResultPool {
 public:
  /// An image of this shape. `earlier` is set if it still holds an earlier result.
  Image take(const Shape& shape, bool& earlier) {
    const std::scoped_lock lock(spare_->mutex);
    earlier = spare_->image.shape() == shape;
    return earlier ? std::exchange(spare_->image, {}) : Image(shape);
  }

  std::shared_ptr<const Image> share(Image image) {
    return std::shared_ptr<Image>(new Image(std::move(image)),
                                  [spare = std::weak_ptr(spare_)](Image* unseen) {
                                    const std::unique_ptr<Image> owned(unseen);
                                    const auto kept = spare.lock();
                                    if (!kept) return;
                                    const std::scoped_lock lock(kept->mutex);
                                    std::swap(kept->image, *owned);
                                  });
  }

 private:
  struct Spare {
    std::mutex mutex;
    Image image;
  };

  std::shared_ptr<Spare> spare_ = std::make_shared<Spare>();
};

/// A copy of `earlier` if that has the same shape, else black.
void fill_like(const std::shared_ptr<const Image>& earlier, Image& blank) {
  if (earlier && earlier->shape() == blank.shape()) {
    std::copy_n(earlier->bytes(), blank.shape().bytes(), blank.bytes());
    copy_alpha(*earlier, blank);
  } else {
    std::fill_n(blank.bytes(), blank.shape().bytes(), std::byte{0});
  }
}

void make_opaque(Image& image, const Rect& part) {
  if (!image.has_alpha()) return;
  with_sample_type(image.type(), [&]<class T>(T) {
    for (int y = part.y; y < part.bottom(); ++y)
      std::fill_n(alpha_plane(image).at<T>(part.x, y), part.width,
                  static_cast<T>(opaque_value(image.type())));
  });
}

std::shared_ptr<const Image> ground_of(const Plan& plan) {
  constexpr std::uint8_t kTint = 16;
  const Rect& area = plan.area;
  auto ground = std::make_shared<Image>(Shape{area.width, area.height, 1, SampleType::u8});
  const StencilView sky = plan.sky->view();
  auto sample = ground->samples<std::uint8_t>().begin();
  for (int y = area.y; y < area.bottom(); ++y) {
    for (int x = area.x; x < area.right(); ++x) *sample++ = sky.is_open(x, y) ? 0 : kTint;
  }
  return ground;
}

/// The energy of the middle channel's Laplacian, two pixels wide so that noise counts for little.
double fine_detail(const Image& image) {
  double energy = 0;
  const auto at = [&](int x, int y) { return image.at(x, y, image.channels() / 2); };
  for (int y = 2; y + 2 < image.height(); ++y) {
    for (int x = 2; x + 2 < image.width(); ++x) {
      const double curve = 4 * at(x, y) - at(x - 2, y) - at(x + 2, y) - at(x, y - 2) - at(x, y + 2);
      if (std::isfinite(curve)) energy += curve * curve;
    }
  }
  return energy;
}

}  // namespace

struct LiveStack::State {
  LiveResult stack(Pipeline& pipeline, const LiveRequest& request) {
    const StackMethod method = pipeline.recipe.method;
    if (pipeline.recipe.along == Along::none) return keep_apart(pipeline);
    const auto page = std::min<std::size_t>(request.page, pipeline.sort_frames().stacks.size() - 1);
    Wishes wishes{viewing_depth(pipeline.recipe), request.wants_rejected && rejects(method), true};
    wishes.blank = [&](const Shape& shape) {
      bool reused = false;
      Image blank = pool.take(shape, reused);
      blank.drop_alpha();
      return blank;
    };
    if (request.visible_ready || request.grown_ready) {
      wishes.glimpse = [&](const Forthcoming& whole) {
        if (request.grown_ready && growing) show_grown(whole, request, pipeline);
        if (request.visible_ready) show_visible_part(whole, request, wishes.map);
      };
    }
    if (request.draft_ready && !image) {
      wishes.draft = [&](Image draft, std::int64_t frames) {
        request.draft_ready({std::make_shared<const Image>(std::move(draft)), {}, {}, false, frames});
      };
    }
    pipeline.wants_quality = request.wants_quality;
    Integrated made = pipeline.stack(page, wishes);

    LiveResult result = publish(std::move(made.image), std::move(made.map));
    result.more_pages = pipeline.catalog().stacks.size() > 1;
    result.axes = pipeline.catalog().result_axes;
    const Plan& plan = pipeline.plan(page);
    const double step = pipeline.recipe.drizzle == 0 ? 1 : 1 / pipeline.recipe.drizzle;
    result.to_reference = {step, 0, plan.area.x + (step - 1) / 2, 0, step, plan.area.y + (step - 1) / 2, 0,
                           0,    1};
    growing.reset();
    if (request.grown_ready && !result.more_pages)
      growing.emplace(image, plan.area, made.frames, pipeline.recipe);
    if (plan.sky) result.ground = ground_of(plan);
    // Only the first page's frames are held.
    if (page > 0) made.frames.clear();
    if (!made.combination.frames.empty()) {
      if (!on_cpu) on_cpu = pipeline.runtime.device.pool.cpu().start_combiner();
      result.noise_gain =
          measure_noise_gain(retained.frames->store, made.combination, *on_cpu, pipeline.runtime.stop());
    }
    shown = {{made.frames.begin(), made.frames.end()},
             std::move(made.combination),
             made.full_scale,
             pipeline.recipe.drizzle,
             !pipeline.recipe.retouches.empty() || joins_stacks(pipeline.recipe.align)};
    return result;
  }

  LiveResult keep_apart(Pipeline& pipeline) {
    Runtime& runtime = pipeline.runtime;
    const auto series = std::make_shared<const FrameSeries>(series_of(pipeline));
    const std::int64_t middle = series->axes.slices / 2;
    const Warn warn = runtime.diagnostics.warner(Concern::file, series->frames[middle].path);
    image.reset();
    growing.reset();
    shown = Shown{};
    return {series->read(middle, runtime.device.pool.cpu(), warn, runtime.stop()),
            {},
            {},
            true,
            0,
            series->axes,
            series};
  }

  void show_grown(const Forthcoming& whole, const LiveRequest& request, const Pipeline& pipeline) {
    const std::vector<std::size_t> places = growing->new_among(whole, pipeline.recipe);
    if (places.empty()) return;
    bool reused = false;
    Image grown = pool.take(whole.shape, reused);
    grown.drop_alpha();
    grown.metadata = whole.metadata;
    whole.average(places, grown);
    growing->add_to(grown, whole.area, places.size(), pipeline.runtime.workers);
    grown.drop_alpha();
    const LiveResult result = publish(std::move(grown), {});
    growing.emplace(image, whole.area, whole.frames, pipeline.recipe);
    request.grown_ready(result);
  }

  void show_visible_part(const Forthcoming& whole, const LiveRequest& request, bool with_shares) {
    const Rect visible = request.visible.clipped(bounds(whole.shape));
    if (visible.empty() || 2 * visible.pixels() >= whole.shape.pixels() ||
        whole.seconds <= (image ? kQuickStackSeconds : kLongSeconds))
      return;
    bool reused = false;
    Image part = pool.take(whole.shape, reused);
    part.metadata = whole.metadata;
    if (!reused) fill_like(image, part);
    make_opaque(part, visible);
    Image shares = with_shares ? Image({part.width(), part.height(), 1, SampleType::u16}) : Image();
    if (with_shares) fill_like(rejected, shares);
    whole.fill(visible, part, with_shares ? &shares : nullptr);
    request.visible_ready(publish(std::move(part), std::move(shares)));
  }

  LiveResult publish(Image samples, Image shares) {
    image = pool.share(std::move(samples));
    rejected = shares.width() > 0 ? std::make_shared<const Image>(std::move(shares)) : nullptr;
    return {image, rejected ? std::make_shared<const Image>(narrowed_shares(*rejected)) : nullptr, {}};
  }

  /// Of the files that have gone, one that the last result was made from.
  std::optional<std::filesystem::path> lost_among(const std::vector<std::filesystem::path>& gone) const {
    for (const std::filesystem::path& path : gone) {
      const auto was_bad = [&](const Catalog::Entry& entry) {
        return entry.bad && entry.axes.frames() == 1 && entry.path == path;
      };
      if (std::ranges::none_of(retained.catalog->entries(), was_bad)) return path;
    }
    return std::nullopt;
  }

  /// How the last result was made. The combination has no frames if they are not held.
  struct Shown {
    std::vector<FrameKey> frames;
    Combination combination;
    double full_scale = 1;
    /// As in Recipe, and whether else the result is more than the combination gives.
    double drizzle = 0;
    bool composed = false;
  };

  Retained retained{.lasting = true};
  int threads = 1;
  ResultPool pool;
  std::optional<Shown> shown;
  std::shared_ptr<const Image> image;
  std::shared_ptr<const Image> rejected;
  std::optional<GrowingPicture> growing;
  /// For the few pixels that are looked at closely.
  std::unique_ptr<Combiner> on_cpu;
};

LiveStack::LiveStack() = default;
LiveStack::~LiveStack() = default;

LiveResult LiveStack::stack(const Recipe& recipe, const JobContext& context, Report& report,
                            const LiveRequest& request) {
  if (!state_) state_ = std::make_unique<State>();
  state_->shown.reset();
  Retained& retained = state_->retained;
  state_->threads = context.devices.resources().threads;
  retained.outdate(recipe);
  LiveResult result;
  Pipeline::run(recipe, context, report, retained, [&](Pipeline& pipeline) {
    // Frames that were read before a stop stay held, and will not warn again.
    const auto keep_warnings = [&] {
      if (retained.catalog) retained.said = pipeline.runtime.diagnostics.all();
    };
    try {
      result = state_->stack(pipeline, request);
    } catch (const Cancelled&) {
      keep_warnings();
      throw;
    } catch (...) {
      keep_warnings();
      retained.forget_from(PipelineStage::select);
      throw;
    }
    keep_warnings();
  });
  return result;
}

void LiveStack::look(Recipe& recipe, const JobContext& context,
                     const std::function<void(SceneReading)>& decide) {
  if (!state_) state_ = std::make_unique<State>();
  state_->shown.reset();
  look_at_frames(recipe, context, state_->retained, decide);
}

void LiveStack::save(const Recipe& recipe, const Output& output, const JobContext& context, Report& report) {
  constexpr PipelineStage kStage = PipelineStage::integrate;
  if (!state_ || !state_->shown || state_->retained.half_chosen ||
      state_->retained.keys[kStage] != StageKeys(recipe)[kStage]) {
    Recipe order = recipe;
    if (state_) order.findings = state_->retained.findings;
    return save_stack(order, output, context, report);
  }
  Retained& retained = state_->retained;
  const FileChanges changes = changes_since(retained.findings, recipe, stamps_of(recipe));
  if (!changes.changed.empty())
    throw InputChanged(changes.changed.front(), "it has changed since it was stacked");
  const std::optional<std::filesystem::path> lost = state_->lost_among(changes.gone);
  const bool one_stack = retained.catalog->stacks.size() == 1 && recipe.along != Along::none;

  Pipeline::run(recipe, context, report, retained, [&](Pipeline& pipeline) {
    if (!save_shown(pipeline, output, one_stack ? state_->image : nullptr)) {
      if (lost && !(one_stack && retained.frames && output.aligned_folder.empty())) {
        throw FileError(*lost,
                        "it has gone since it was stacked, and this kind of file needs the frames again",
                        "Put it back or untick it.");
      }
      save_result(pipeline, output);
    }
    if (!lost) return;
    pipeline.runtime.diagnostics.warn(
        {Concern::result, lost->string() + " has gone since it was stacked. The result is the one on screen, "
                                           "but its recipe needs that file."});
  });
}

std::optional<PixelStory> LiveStack::explain(int x, int y) {
  if (!state_ || !state_->shown || !state_->retained.frames) return std::nullopt;
  const State::Shown& shown = *state_->shown;
  Combination combination = shown.combination;
  const Rect area = combination.area;
  const Image& image = *state_->image;
  if (!bounds(image.shape()).contains({x, y, 1, 1})) return std::nullopt;
  const auto on_frames = [&](int at, int size) {
    return shown.drizzle == 0 ? at : std::min(static_cast<int>((at + 0.5) / shown.drizzle), size - 1);
  };
  const bool by_pixel = works_by_pixel(combination.method);
  if (!by_pixel) combination.method = StackMethod::mean;
  PixelStory story =
      tell_story(state_->retained.frames->store, shown.frames, std::move(combination), *state_->on_cpu,
                 area.x + on_frames(x, area.width), area.y + on_frames(y, area.height));
  for (int channel = 0; (!by_pixel || shown.composed || shown.drizzle != 0) && channel < image.channels();
       ++channel)
    story.result[channel] = image.at(x, y, channel) * shown.full_scale / full_scale(image);
  return story;
}

std::shared_ptr<const Image> LiveStack::aligned_frame(const FrameKey& frame) {
  if (!state_ || !state_->shown || !state_->retained.frames ||
      std::ranges::count(state_->shown->frames, frame) == 0)
    return nullptr;
  const HeldFrames& held = *state_->retained.frames;
  const int slot = *held.slot_of(frame);
  const Rect& area = state_->shown->combination.area;
  auto image = std::make_shared<Image>(
      Shape{area.width, area.height, held.store.shape().channels, held.store.shape().type});
  held.read(slot, area, {state_->threads}, *image);
  image->metadata = *held.traits_of(slot).metadata;
  if (image->type() == SampleType::f32) image->metadata.full_scale = state_->shown->full_scale;
  return image;
}

std::optional<FrameKey> LiveStack::sharpest_frame(const Rect& part) {
  if (!state_ || !state_->shown || !state_->retained.frames) return std::nullopt;
  const HeldFrames& held = *state_->retained.frames;
  const Rect area = part.clipped(state_->shown->combination.area);
  if (area.empty()) return std::nullopt;
  Image patch({area.width, area.height, held.store.shape().channels, held.store.shape().type});
  std::optional<FrameKey> sharpest;
  double most = -1;
  for (const FrameKey& frame : state_->shown->frames) {
    held.read(*held.slot_of(frame), area, {state_->threads}, patch);
    if (const double detail = fine_detail(patch); detail > most)
      std::tie(sharpest, most) = std::pair(frame, detail);
  }
  return sharpest;
}

void LiveStack::release() {
  state_.reset();
}

}  // namespace cairn
