#include "core/engine/live_stack.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/engine/live_state.hpp"
#include "core/ops/host_planes.hpp"
#include "core/output/finisher.hpp"
#include "core/runtime/cost.hpp"
#include "core/stack/integrate.hpp"
#include "core/stack/pixel_story.hpp"

namespace cairn {
namespace {

/// A whole result that takes less than this is not worth a picture before it.
constexpr double kQuickStackSeconds = 0.06;
/// With no earlier result around it, a part is shown only to shorten a real wait.
constexpr double kLongSeconds = 1;
constexpr std::int64_t kSamplesForOneOvershoot = 10'000;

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

/// Whether a warning holds for later stacks too. A GPU's failure is news only for the one that met it.
bool outlasts_the_job(const std::string& warning) {
  return warning.find("The CPU took over") == std::string::npos;
}

/// Puts the warning in the report, for whoever saves the result, without calling back.
void report_clipping_quietly(JobLog& log, std::int64_t clipped, SampleType type) {
  const Recipe none;
  const JobContext unheard{log.context().devices};
  Report report;
  JobLog quiet(none, unheard, report);
  warn_of_clipping(quiet, clipped, type);
  std::ranges::copy(report.warnings, std::back_inserter(log.report().warnings));
}

void make_opaque(Image& image, const Rect& part) {
  if (!image.has_alpha()) return;
  with_sample_type(image.type(), [&]<class T>(T) {
    for (int y = part.y; y < part.bottom(); ++y)
      std::fill_n(alpha_plane(image).at<T>(part.x, y), part.width,
                  static_cast<T>(opaque_value(image.type())));
  });
}

}  // namespace

struct LiveStack::State {
  LiveResult stack(JobLog& log, const LiveRequest& request) {
    const LiveState::Selection* selection = known.selection();
    const bool focus = log.recipe().method == StackMethod::focus;
    if (selection != nullptr && !focus) {
      log.report().frames = selection->report.frames;
      for (const std::string& warning : selection->report.warnings) {
        if (outlasts_the_job(warning)) log.warn(warning);
      }
      return restack(log, *selection, request);
    }

    Catalog batch = sort_into_stacks(read_headers(log), log);
    Planner preparer(log, batch);
    guessed_scale.reset();
    if (batch.needs_scale && batch.stacks.size() > 1)
      guessed_scale = preparer.reader().guess_full_scale(batch.all_frames());
    const Plan plan = preparer.plan(batch.stacks.front());
    const bool held = hold_frames(log, batch, preparer, plan);
    if (held && !focus) return restack(log, known.select({batch, plan, log.report()}), request);

    Integrated stacked = make_stack(log, batch, preparer, plan,
                                    {viewing_depth(log.recipe().method, batch.shape.type), guessed_scale});
    if (held) {
      Admission records(log, plan.reference);
      const SampleType type = batch.shape.type;
      shown = {known.held()->arrange(log, plan, records),
               type == SampleType::f32 ? full_scale(stacked.image) : opaque_value(type)};
    }
    return {image = std::make_shared<const Image>(std::move(stacked.image)), nullptr, std::nullopt,
            batch.stacks.size() > 1};
  }

  /// False if there is no room for them, and the method can do without.
  bool hold_frames(JobLog& log, const Catalog& batch, Planner& preparer, const Plan& plan) {
    HeldFrames& held = known.held_for(batch, plan);
    std::vector<std::string>& warnings = known.reading_warnings();
    std::ranges::for_each(warnings, log.warner());
    if (held.use_files(log, plan)) return true;
    // The result on screen, the one being made, and the preview's working planes.
    const std::int64_t results = 3 * byte_count(plan.shape.samples(), SampleType::f32);
    const std::int64_t budget = log.resources().memory;
    const std::size_t warned = log.report().warnings.size();
    const auto keep_warnings = [&] {
      for (const std::string& warning : std::span(log.report().warnings).subspan(warned)) {
        if (outlasts_the_job(warning) && !warning.starts_with("Left out")) warnings.push_back(warning);
      }
    };
    try {
      log.on_device([&](Backend& backend) {
        held.load(log, preparer, plan, backend, std::max(budget / 4, budget - budget / 8 - results));
      });
    } catch (const NoScratchSpace&) {
      known.drop_frames();
      const StackMethod method = log.recipe().method;
      if (method > StackMethod::max && method != StackMethod::focus) throw;
      return false;
    } catch (...) {
      keep_warnings();  // The frames read so far stay held, and will not warn again.
      throw;
    }
    keep_warnings();
    return true;
  }

  LiveResult restack(JobLog& log, const LiveState::Selection& selection, const LiveRequest& request) {
    const StageTimer timer(log, "stack");
    HeldFrames& held = *known.held();
    const StackMethod method = log.recipe().method;
    Admission records(log, selection.plan.reference);
    Combination combination = held.arrange(log, selection.plan, records);
    const StackResult result(log, selection.batch, selection.plan, records,
                             viewing_depth(method, selection.batch.shape.type), guessed_scale);
    combination.rescale = result.change().rescale;

    const Rect& area = combination.area;
    const bool wants_shares = request.wants_rejected && rejects(method);
    const auto blank_shares = [&] { return Image({area.width, area.height, 1, SampleType::u16}); };
    bool reused = false;
    const auto blank_result = [&] {
      Image blank = pool.take(result.shape(), reused);
      blank.metadata = result.metadata();
      return blank;
    };
    const auto publish = [&](Image samples, Image shares) {
      image = pool.share(std::move(samples));
      rejected = wants_shares ? std::make_shared<const Image>(std::move(shares)) : nullptr;
      return LiveResult{
          image, rejected ? std::make_shared<const Image>(narrowed_shares(*rejected)) : nullptr, {}};
    };

    LiveResult live;
    log.on_device([&](Backend& backend) {
      const Rect& seen = request.visible;
      const Rect visible = Rect{seen.x + area.x, seen.y + area.y, seen.width, seen.height}.clipped(area);
      const double seconds = cpu_method_seconds(method, held.store().shape(), std::ssize(combination.frames),
                                                log.resources().threads);
      if (request.visible_ready && !visible.empty() && 2 * visible.pixels() < area.pixels() &&
          seconds > (image ? kQuickStackSeconds : kLongSeconds) &&
          !held.is_on_device(backend, area, log.stop())) {
        Image part = blank_result();
        if (!reused) fill_like(image, part);
        make_opaque(part, {visible.x - area.x, visible.y - area.y, visible.width, visible.height});
        Image shares = wants_shares ? blank_shares() : Image();
        if (wants_shares) fill_like(rejected, shares);
        Combined into{&part, wants_shares ? &shares : nullptr};
        held.combine(log, backend, combination, visible, into);
        request.visible_ready(publish(std::move(part), std::move(shares)));
      }

      Image whole = blank_result();
      whole.drop_alpha();
      Image shares = wants_shares ? blank_shares() : Image();
      Combined into{&whole, wants_shares ? &shares : nullptr};
      if (rejects(method)) into.rejected.resize(combination.frames.size());
      held.combine(log, backend, combination, area, into);
      held.report(log, combination, into);
      // Interpolating or brightening a saturated spot overshoots a little, which is no news on every change.
      if (into.tally.clipped < whole.shape().samples() / kSamplesForOneOvershoot &&
          method != StackMethod::sum)
        report_clipping_quietly(log, std::exchange(into.tally.clipped, 0), whole.type());
      result.warn_of(into.tally);
      live = publish(std::move(whole), std::move(shares));
    });
    live.noise_gain = measure_noise_gain(held.store(), combination, *on_cpu, log.stop());
    live.more_pages = selection.batch.stacks.size() > 1;
    shown = {std::move(combination), result.full_scale()};
    return live;
  }

  /// How the last result was made.
  struct Shown {
    Combination combination;
    double full_scale = 1;
  };

  LiveState known;
  ResultPool pool;
  std::optional<double> guessed_scale;
  std::optional<Shown> shown;
  std::shared_ptr<const Image> image;
  std::shared_ptr<const Image> rejected;
  /// For the few pixels that are looked at closely.
  std::unique_ptr<Combiner> on_cpu;
};

LiveStack::LiveStack() = default;
LiveStack::~LiveStack() = default;

LiveResult LiveStack::stack(const Recipe& recipe, const JobContext& context, Report& report,
                            const LiveRequest& request) {
  if (!state_) state_ = std::make_unique<State>();
  if (!state_->on_cpu) state_->on_cpu = context.devices.cpu().start_combiner();
  state_->shown.reset();
  const Recipe current = state_->known.update(recipe);
  JobLog log(current, context, report);
  const StageTimer timer(log, "total");
  try {
    LiveResult result = state_->stack(log, request);
    state_->known.remember(report.findings);
    return result;
  } catch (...) {
    // The frames that were read before the stop were prepared by these findings.
    state_->known.remember(report.findings);
    throw;
  }
}

std::optional<PixelStory> LiveStack::explain(int x, int y) {
  if (!state_) return std::nullopt;
  const std::optional<State::Shown>& shown = state_->shown;
  if (!shown) return std::nullopt;
  Combination combination = shown->combination;
  const Rect area = combination.area;
  if (combination.frames.empty() || !area.contains({area.x + x, area.y + y, 1, 1})) return std::nullopt;
  const bool focus = combination.method == StackMethod::focus;
  if (focus) combination.method = StackMethod::mean;
  PixelStory story =
      tell_story(*state_->known.held(), std::move(combination), *state_->on_cpu, area.x + x, area.y + y);
  const Image& image = *state_->image;
  for (int channel = 0; focus && channel < image.channels(); ++channel)
    story.result[channel] = image.at(x, y, channel) * shown->full_scale / full_scale(image);
  return story;
}

std::shared_ptr<const Image> LiveStack::aligned_frame(const FrameKey& frame) {
  if (!state_) return nullptr;
  const std::optional<State::Shown>& shown = state_->shown;
  if (!shown) return nullptr;
  const HeldFrames& held = *state_->known.held();
  const std::optional<int> slot = held.slot_of(frame);
  if (!slot || std::ranges::count(shown->combination.frames, *slot) == 0) return nullptr;
  const Rect& area = shown->combination.area;
  const Shape shape = held.store().shape();
  auto image = std::make_shared<Image>(Shape{area.width, area.height, shape.channels, shape.type});
  held.store().read(*slot, area, image->bytes(), area.pixels());
  held.store().require_unchanged(*slot);
  image->metadata = held.metadata_of(*slot);
  if (shape.type == SampleType::f32) image->metadata.full_scale = shown->full_scale;
  return image;
}

void LiveStack::release() {
  state_.reset();
}

}  // namespace cairn
