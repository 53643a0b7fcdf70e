#include "core/stack/held_frames.hpp"

#include "core/prepare/borders.hpp"
#include "core/stack/levels.hpp"
#include "core/stack/light_meter.hpp"
#include "core/stack/plain_frames.hpp"

namespace cairn {
namespace {

/// A combination is cut into slabs of about this many bytes of frames, so that it can show its progress.
constexpr std::int64_t kSlabBytes = std::int64_t{1} << 30;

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

std::optional<double> HeldFrames::full_scale_of(int slot) const {
  const SampleType type = store.type_of(slot);
  return type == SampleType::f32 ? traits_of(slot).metadata->full_scale : opaque_value(type);
}

bool HeldFrames::has_black_borders(int slot) const {
  if (!store.is_in_its_file(slot)) return traits_of(slot).metadata->black_borders;
  const Shape shape = store.shape();
  return cairn::has_black_borders(shape, [&](int y, std::span<float> row) {
    store.read_floats(slot, {0, y, static_cast<int>(shape.width), 1}, row.data(), shape.width, false);
  });
}

std::vector<Glance> HeldFrames::glances(std::span<const int> slots, const Workers& workers) {
  return found_once(glances_, slots, workers, [&](int slot) { return glance_at(*this, slot); });
}

std::vector<bool> HeldFrames::show_light(std::span<const int> slots, const Workers& workers) {
  const auto look = [&](int slot) { return LightMeter(*this, slot, workers.stop).sees_light() ? 1 : 0; };
  const std::vector<int> shown = found_once(shows_light_, slots, workers, look);
  return {shown.begin(), shown.end()};
}

Image HeldFrames::read(int slot, const Rect& area) const {
  Image image({area.width, area.height, store.shape().channels, store.shape().type});
  store.read(slot, area, image.bytes(), area.pixels());
  store.require_unchanged(slot);
  return image;
}

void HeldFrames::note(const Frame& frame, int slot, Traits traits) {
  // The pages of a file share its metadata, which may be far larger than they are.
  if (frame.path == last_path_) {
    const std::shared_ptr<const Metadata>& last = traits_.back().metadata;
    if (last->saturation == traits.metadata->saturation &&
        last->black_borders == traits.metadata->black_borders)
      traits.metadata = last;
  }
  last_path_ = frame.path;
  slots_[frame] = slot;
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
  for (std::size_t i = 0; located && i < frames.size(); ++i)
    note(frames[i], store.add((*located)[i].stored), (*located)[i].traits);
  return located.has_value();
}

void HeldFrames::load(const Integration& work, Backend& backend, const Budget& budget) {
  const std::vector<Frame> frames = lacking(work);
  if (frames.empty()) return;
  Runtime& runtime = work.runtime;
  const Plan& plan = work.plan;
  const Stopwatch watch(runtime.timings, "read");
  const std::int64_t count = std::ssize(frames);
  const Budget free = budget.less(store.bytes_in_memory());
  // A decoded frame that is itself what is kept needs no room of its own.
  const bool all_fit = plan.as_stored && free.holds(count * plan.shape.bytes());
  const Budget preparing = all_fit ? free : free.for_preparing(plan.shape);
  store.reserve(count, plan.shape.bytes(), budget.less(all_fit ? 0 : preparing.bytes).bytes);

  // Sending each frame now hides the transfer behind the decoding, unless normalising is yet to change it.
  bool sends = work.settings.normalize == Normalize::none && works_by_pixel(work.settings.method);
  const int capacity = store.size() + static_cast<int>(count);
  std::int64_t done = 0;
  runtime.progress(Stage::reading, done, count);
  work.loader.stream(plan, frames, backend, preparing, [&](const Frame& frame, Image& image) {
    Traits traits = cairn::traits_of(image);
    note(frame, store.add(std::move(image)), std::move(traits));
    if (sends)
      on_combiner(backend,
                  [&](Combiner& on) { sends = on.hold(store, plan.area, capacity, runtime.stop()); });
    runtime.progress(Stage::reading, ++done, count);
  });
  sent_while_decoding_ = sends;
}

const StackNoise& HeldFrames::noise(const Combination& combination, bool whole) {
  if (const std::tuple now(store.revision(), combination.frames, combination.area); now != noise_of_) {
    noise_ = measure_stack_noise(store, combination, whole);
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
  const Shape shape = store.shape();
  const std::int64_t bytes =
      byte_count(part.pixels() * shape.channels, shape.type) * std::ssize(combination.frames);
  const int most = std::max(1, part.height / (16 + 16 * combination.rejection.grow));
  const auto slabs = is_on_device(backend, combination.area, runtime.stop())
                         ? 1
                         : static_cast<int>(std::min<std::int64_t>(divide_up(bytes, kSlabBytes), most));
  const auto top = [&](std::int64_t slab) { return part.y + static_cast<int>(slab * part.height / slabs); };
  runtime.progress(Stage::stacking, 0, slabs);
  for (int done = 0; done < slabs; ++done) {
    const int slab = store.reads_upward() ? slabs - 1 - done : done;
    on_combiner(backend, [&](Combiner& combiner) {
      combiner.combine(store, combination, {part.x, top(slab), part.width, top(slab + 1) - top(slab)}, into,
                       runtime.stop());
    });
    runtime.progress(Stage::stacking, done + 1, slabs);
  }
  for (const int frame : combination.frames) store.require_unchanged(frame);
}

}  // namespace cairn
