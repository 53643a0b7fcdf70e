#include "core/stack/held_frames.hpp"

#include "core/cpu/tile_preparer.hpp"
#include "core/prepare/borders.hpp"
#include "core/stack/levels.hpp"
#include "core/stack/light_meter.hpp"
#include "core/stack/plain_frames.hpp"

namespace cairn {
namespace {

template <class Value, class Find>
std::vector<Value> found_once(std::map<int, Value>& known, std::span<const int> slots, const Workers& workers,
                              const Find& find) {
  std::vector<Value> all(slots.size());
  workers.in_parallel(slots.size(), [&](std::size_t i) {
    all[i] = known.contains(slots[i]) ? known.at(slots[i]) : find(slots[i]);
  });
  for (std::size_t i = 0; i < slots.size(); ++i) known[slots[i]] = all[i];
  return all;
}

bool lies_in_black_borders(const PlainFrame& frame) {
  const io::SourceFile file = frame.stored.open();
  const Shape& shape = frame.stored.shape();
  Image stored({shape.width, 1, shape.channels, shape.type});
  return has_black_borders(shape, [&](int y, std::span<float> row) {
    frame.stored.read(file, {0, y, static_cast<int>(shape.width), 1}, stored.bytes(), shape.width);
    with_sample_type(shape.type, [&]<class T>(T) { std::ranges::copy(stored.samples<T>(), row.begin()); });
  });
}

}  // namespace

std::optional<int> HeldFrames::slot_of(const FrameKey& frame) const {
  const auto found = slots_.find(frame);
  return found == slots_.end() ? std::nullopt : std::optional(found->second);
}

bool HeldFrames::bends_as(const Plan& plan) const {
  return std::ranges::all_of(plan.frames, [&](const Frame& frame) {
    const std::optional<int> slot = slot_of(frame);
    return !slot ||
           (store.frame(*slot).warp ? store.frame(*slot).warp->bending() : Bending()) == frame.bending;
  });
}

std::optional<double> HeldFrames::full_scale_of(int slot) const {
  const SampleType type = store.frame(slot).frame->shape().type;
  return type == SampleType::f32 ? traits_of(slot).metadata->full_scale : opaque_value(type);
}

bool HeldFrames::has_black_borders(int slot) const {
  if (!unread_[slot]) return traits_of(slot).metadata->black_borders;
  const Shape shape = store.shape();
  return cairn::has_black_borders(shape, [&](int y, std::span<float> row) {
    store.read_unmoved(slot, {0, y, static_cast<int>(shape.width), 1}, row.data(), shape.width);
  });
}

Glance HeldFrames::glance(int slot) const {
  const auto known = glances_.find(slot);
  return known != glances_.end() ? known->second : glance_at(*this, slot);
}

std::vector<Glance> HeldFrames::glances(std::span<const int> slots, const Workers& workers) {
  return found_once(glances_, slots, workers, [&](int slot) { return glance_at(*this, slot); });
}

std::vector<bool> HeldFrames::show_light(std::span<const int> slots, const Workers& workers) {
  const auto look = [&](int slot) { return LightMeter(*this, slot, workers.stop).sees_light() ? 1 : 0; };
  const std::vector<int> shown = found_once(shows_light_, slots, workers, look);
  return {shown.begin(), shown.end()};
}

void HeldFrames::read(int slot, const Rect& area, const Workers& workers, Image& image) const {
  const Rect cells = WarpPlan::cells_under(area);
  Preparation whole = store.frame(slot);
  const bool partial = whole.part || (whole.warp && whole.warp->bending().usable);
  whole.part = {};
  if (partial && whole.warp) whole.warp = whole.warp->with_all_usable();
  workers.in_parallel(cells.height, [&](std::size_t row) {
    const Rect band =
        Rect{area.x, (cells.y + static_cast<int>(row)) * kCellHeight, area.width, kCellHeight}.clipped(area);
    if (partial)
      return cpu::TilePreparer().prepare(whole,
                                         Planes::packed(image.bytes(), area, image.channels()).cropped(band));
    store.read(slot, band,
               image.bytes() + byte_count(std::int64_t{band.y - area.y} * area.width, image.type()),
               area.pixels());
  });
  store.frame(slot).frame->samples->require_unchanged();
}

void HeldFrames::add(const Frame& frame, std::shared_ptr<const Undeveloped> undeveloped, Traits traits,
                     std::shared_ptr<const SamplesInFile> unread) {
  // The pages of a file share its metadata, which may be far larger than they are.
  if (frame.path == last_path_) {
    const std::shared_ptr<const Metadata>& last = traits_.back().metadata;
    if (last->saturation == traits.metadata->saturation &&
        last->black_borders == traits.metadata->black_borders)
      traits.metadata = last;
  }
  last_path_ = frame.path;
  slots_[frame] = store.add(preparation_of(std::move(undeveloped), frame));
  unread_.push_back(std::move(unread));
  traits_.push_back(std::move(traits));
}

std::vector<Frame> HeldFrames::lacking(const Integration& work) const {
  std::vector<Frame> frames;
  std::set<FrameKey> listed;
  const auto want = [&](const Frame& frame) {
    if (!slots_.contains(frame) && !work.catalog.is_out(frame) && listed.insert(frame).second)
      frames.push_back(frame);
  };
  std::ranges::for_each(work.plan.frames, want);
  // A reference that is not among the best still sets the level.
  Frame reference = work.plan.reference;
  if (std::ranges::count(work.plan.frames, reference.entry, &Frame::entry) == 0) reference.entry = kUnlisted;
  if (work.settings.normalize != Normalize::none) want(reference);
  return frames;
}

bool HeldFrames::use_files(const Integration& work) {
  if (!work.plan.as_stored) return false;
  const Stopwatch watch(work.runtime.timings, "read");
  const std::vector<Frame> frames = lacking(work);
  const auto located = locate_plain_frames(frames, work.loader.debayer, work.runtime.workers);
  if (located && work.loader.ignores_borders && std::ranges::any_of(*located, lies_in_black_borders))
    return false;
  for (std::size_t i = 0; located && i < frames.size(); ++i) {
    const auto samples = work.loader.cache.shelf.leave_in_file((*located)[i].stored);
    add(frames[i], std::make_shared<const Undeveloped>(Undeveloped::plain(samples)), (*located)[i].traits,
        samples);
  }
  return located.has_value();
}

void HeldFrames::load(const Integration& work, Backend& backend, const Budget& budget) {
  const std::vector<Frame> frames = lacking(work);
  if (frames.empty()) return;
  Runtime& runtime = work.runtime;
  const Plan& plan = work.plan;
  const Stopwatch watch(runtime.timings, "read");
  const std::int64_t count = std::ssize(frames);
  work.loader.make_room(frames, count, budget);

  // Sending each frame now hides the transfer behind the decoding, unless it is yet to be changed.
  bool sends = plan.as_stored && work.settings.normalize == Normalize::none &&
               works_by_pixel(work.settings.method) && &backend != &runtime.device.pool.cpu();
  const int capacity = store.size() + static_cast<int>(count);
  std::int64_t done = 0;
  runtime.progress(Stage::reading, done, count);
  work.catalog.for_each(
      frames, runtime, work.loader.room_for_opening(0), [&](const Frame& frame, const Warn& warn) {
        return [&, loaded = work.loader.open(frame, warn, Loader::Keep::always, !plan.as_stored).loaded] {
          Traits traits = loaded->traits;
          if (!plan.as_stored && !traits.metadata->saturation) {
            Metadata noted = *traits.metadata;
            noted.saturation = loaded->saturation;
            traits.metadata = std::make_shared<const Metadata>(std::move(noted));
          }
          add(frame, loaded->frame, std::move(traits));
          if (sends)
            on_combiner(backend,
                        [&](Combiner& on) { sends = on.hold(store, plan.area, capacity, runtime.stop()); });
          runtime.progress(Stage::reading, ++done, count);
        };
      });
  sent_while_decoding_ = sends;
}

const StackNoise& HeldFrames::noise(const Combination& combination, bool whole, const Workers& workers) {
  if (const std::tuple now(store.revision(), combination.frames, combination.area); now != noise_of_) {
    noise_ = measure_stack_noise(store, combination, whole, workers);
    noise_of_ = now;
  }
  return noise_;
}

void HeldFrames::on_combiner(Backend& backend, const std::function<void(Combiner&)>& work) {
  try {
    if (backend_ != &backend) {
      combiner_.reset();
      combiner_ = backend.start_combiner();
      backend_ = &backend;
    }
    work(*combiner_);
  } catch (const Error&) {
    combiner_.reset();
    backend_ = nullptr;
    throw;
  }
}

bool HeldFrames::is_on_device(Backend& backend, const Rect& area, const std::stop_token& stop) {
  bool held = false;
  if (lasting_ || sent_while_decoding_)
    on_combiner(backend, [&](Combiner& combiner) { held = combiner.hold(store, area, store.size(), stop); });
  return held;
}

void HeldFrames::combine(Runtime& runtime, Backend& backend, const Combination& combination, const Rect& part,
                         Combined& into) {
  constexpr std::int64_t kSteps = 100;
  is_on_device(backend, combination.area, runtime.stop());
  runtime.progress(Stage::stacking, 0, kSteps);
  into.progress = [&](double share) {
    runtime.progress(Stage::stacking, std::min<std::int64_t>(share * kSteps, kSteps - 1), kSteps);
  };
  on_combiner(backend,
              [&](Combiner& combiner) { combiner.combine(store, combination, part, into, runtime.stop()); });
  runtime.progress(Stage::stacking, kSteps, kSteps);
  for (const int frame : combination.frames) store.frame(frame).frame->samples->require_unchanged();
}

}  // namespace cairn
