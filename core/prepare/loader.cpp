#include "core/prepare/loader.hpp"

#include "core/calibrate/saturation.hpp"
#include "core/cpu/tile_developer.hpp"
#include "core/platform/counters.hpp"
#include "core/prepare/borders.hpp"

namespace cairn {
namespace {

/// More sketches than a focus bracket has are rarely asked for twice.
constexpr std::int64_t kMostSketchBytes = 512 << 20;

}  // namespace

Loader::Opened Loader::load(const Frame& frame, Keep keep, bool with_saturation) {
  std::optional<Decoded> taken = cache.take_decoded(frame);
  Decoded decoded = taken ? std::move(*taken) : decoder_.decode(frame, keep != Keep::no, runtime_.stop());
  const auto image = std::make_shared<Image>(std::move(decoded.image));
  const Shape stored = image->shape();
  Loaded loaded{nullptr, {}, {}, std::move(decoded.warnings)};
  const bool develops = image->metadata.raw || mosaic_of(stored, image->metadata, debayer);
  if (masters || develops || with_saturation) loaded.saturation = saturation_of(*image);
  if (masters || develops) image->metadata.saturation = loaded.saturation;
  if (!develops && has_black_borders(*image)) {
    if (ignores_borders) hide_black_borders(*image);
    if (ignores_borders) decoded.place.reset();
    image->metadata.black_borders = !ignores_borders;
  }
  Metadata metadata = image->metadata;
  Undeveloped undeveloped = masters
                                ? masters->of(frame).calibrate(image, metadata, frame.path, runtime_.stop())
                                : Undeveloped::plain(image);
  plan_colours(metadata, debayer, leader, undeveloped);
  Shape shape = undeveloped.shape();
  shape.type = stored.type;
  if (shape != frame.shape)
    throw FileError(frame.path, "the file changed while Cairn worked, to " + describe(shape), "Try again.");
  if (stored.type == SampleType::f32 && !metadata.full_scale) loaded.traits.guess.emplace().add(*image);
  loaded.traits.metadata = std::make_shared<const Metadata>(
      develops ? developed_metadata(stored, std::move(metadata), debayer) : std::move(metadata));

  const std::shared_ptr<const Image> samples = undeveloped.samples->load();
  std::shared_ptr<const StoredSamples> kept;
  if (keep != Keep::no) {
    kept = decoded.place && samples == image ? cache.shelf.leave_in_file(*decoded.place, samples)
                                             : cache.shelf.put(samples, keep == Keep::always || holds_all_);
  }
  if (kept) undeveloped.samples = kept;
  loaded.frame = std::make_shared<const Undeveloped>(std::move(undeveloped));
  Opened opened{std::make_shared<const Loaded>(std::move(loaded)), samples, kept ? nullptr : image};
  if (kept) cache.keep(frame, opened.loaded);
  return opened;
}

Loader::Opened Loader::open(const Frame& frame, const Warn& warn, Keep keep, bool with_saturation) {
  Opened opened{cache.loaded(frame)};
  if (!opened.loaded) opened = load(frame, keep, with_saturation);
  if (with_saturation && !opened.loaded->saturation) {
    Loaded more = *opened.loaded;
    opened.stored = more.frame->samples->load();
    more.saturation = more.frame->samples->shape().type == frame.shape.type
                          ? saturation_of(*opened.stored)
                          : saturation_of(decoder_.decode(frame, Warn(), runtime_.stop()));
    cache.keep(frame, opened.loaded = std::make_shared<const Loaded>(std::move(more)));
  }
  std::ranges::for_each(opened.loaded->warnings, warn);
  return opened;
}

Image Loader::read(const Frame& frame, const Warn& warn) {
  Opened opened = open(frame, warn, Keep::no, false);
  // Only the decoded frame has its alpha.
  if (!opened.decoded && !masters && opened.loaded->frame->samples->shape().type != frame.shape.type)
    opened = load(frame, Keep::no, false);
  if (opened.decoded && !masters)
    return develop(std::move(*opened.decoded), debayer, leader, runtime_.stop());
  Image image = cpu::develop_whole(*opened.loaded->frame, runtime_.stop());
  image.metadata = *opened.loaded->traits.metadata;
  return image;
}

Image Loader::read_moved(const Frame& frame, const Warn& warn, Developer& on) {
  const Opened opened = open(frame, warn, Keep::no, true);
  const Loaded& loaded = *opened.loaded;
  Image image({frame.shape.width, frame.shape.height, frame.shape.channels, SampleType::f32});
  on.prepare(preparation_of(loaded.frame, frame), image, runtime_.stop());
  image.metadata = *loaded.traits.metadata;
  if (frame.movement) image.metadata.covered.reset();
  if (!image.metadata.saturation) image.metadata.saturation = loaded.saturation;
  if (loaded.frame->colour.top > 0) image.metadata.full_scale = loaded.frame->colour.top;
  return image;
}

std::shared_ptr<const align::Sketch> Loader::sketch(const Frame& frame, Alignment use) {
  const bool needs_levels = use == Alignment::shift || use == Alignment::features;
  const Warn warn = runtime_.diagnostics.warner(Concern::file, frame.path);
  if (auto kept = cache.sketch(frame); kept && !(needs_levels && kept->levels.empty())) return kept;
  return sketch(frame, open(frame, warn, Keep::if_there_is_room, true), use);
}

std::shared_ptr<const align::Sketch> Loader::sketch(const Frame& frame, const Opened& opened, Alignment use) {
  const Metadata& metadata = *opened.loaded->traits.metadata;
  if (metadata.mosaic && use != Alignment::none)
    throw Error("Aligning " + frame.path.string() + " as a mosaic would mix its colours", Advice::demosaic);
  platform::add_to(platform::counters().sketches);
  align::Sketch made = align::sketch_frame(*opened.loaded->frame, metadata, &developer, runtime_.stop());
  // A sky is matched by its stars alone.
  if (use == Alignment::stars || (use == Alignment::automatic && made.is_sky())) made.levels = {};
  auto sketch = std::make_shared<const align::Sketch>(std::move(made));
  if (use != Alignment::none)
    cache.keep(frame, sketch, {std::min(kMostSketchBytes, runtime_.budget.for_sketches().bytes)});
  return sketch;
}

align::Level Loader::luminance(const Frame& frame, const Warn& warn) {
  return align::luminance_level(*open(frame, warn, Keep::if_there_is_room, true).loaded->frame, false,
                                &developer, runtime_.stop());
}

align::Raster Loader::full_luminance(const Frame& frame, const Warn& warn) {
  return align::luminance_level(*open(frame, warn, Keep::if_there_is_room, true).loaded->frame, true,
                                &developer, runtime_.stop())
      .raster;
}

const Loader::Storage& Loader::storage() {
  if (storage_) return *storage_;
  storage_ = {catalog_.shape.bytes(), false};
  try {
    const Frame& first = catalog_.stacks.front().front();
    const auto reader = open_frame(first);
    storage_ = {reader->frame_shape(first.page).bytes(),
                io::StoredFrame::locate(*reader, first.page).has_value()};
  } catch (const FileError&) {
    // It is dealt with when its turn comes.
    return *storage_;
  }
  return *storage_;
}

bool Loader::can_hold(std::span<const Frame> frames, const Budget& budget) {
  return storage().in_file ||
         budget.holds(storage().bytes * std::ssize(frames) + (masters ? masters->bytes() : 0));
}

void Loader::make_room(std::span<const Frame> frames, std::int64_t count, const Budget& budget) {
  const auto [each, in_file] = storage();
  holds_all_ = false;
  const std::int64_t lacking = std::min<std::int64_t>(
      count, std::ranges::count_if(frames, [&](const Frame& frame) { return !cache.loaded(frame); }));
  const Budget own = budget.less(masters ? masters->bytes() : 0);
  const std::int64_t held = cache.shelf.bytes_in_memory();
  // A decoded frame that is itself what is kept needs no room of its own.
  const bool all_fit = own.holds(held + lacking * each);
  const std::int64_t limit = own.less(all_fit ? 0 : own.for_decoding(each).bytes).bytes;
  cache.shelf.set_limit(limit);
  const std::int64_t beyond = lacking - std::max<std::int64_t>(0, limit - held) / each;
  if (!in_file && beyond > 0) cache.shelf.claim_scratch(beyond * each);
  holds_all_ = count == std::ssize(frames);
}

std::int64_t Loader::room_for_opening(std::int64_t beside) {
  const auto [each, in_file] = storage();
  const std::int64_t shelved =
      in_file ? 0 : std::min(cache.shelf.limit(), each * std::ssize(catalog_.entries()));
  const Budget left =
      runtime_.budget.less(std::max(shelved, cache.shelf.bytes_in_memory()) +
                           (masters ? masters->bytes() : 0) + runtime_.budget.for_sketches().bytes);
  // A decoder needs about as much again.
  return left.room_for((in_file ? 1 : 2) * each + beside);
}

void Loader::stream(const Plan& plan, std::span<const Frame> frames, Backend& backend, const Budget& budget,
                    const Use& use) {
  const std::int64_t room =
      left_of(budget).room_for(catalog_.shape.bytes() + (plan.as_stored ? 0 : plan.shape.bytes()));
  const std::unique_ptr<Developer> on = plan.as_stored ? nullptr : backend.start_developer();
  catalog_.for_each(frames, runtime_, room, [&](const Frame& frame, const Warn& warn) {
    auto image = std::make_shared<Image>(on ? read_moved(frame, warn, *on) : read(frame, warn));
    return [&, image] {
      // Moved out, so that it is freed before the next frame's turn.
      Image handed = std::move(*image);
      use(frame, handed);
    };
  });
}

std::optional<WarpPlan> warp_of(const Frame& frame) {
  if (!frame.movement && frame.bending == Bending()) return std::nullopt;
  return WarpPlan(frame.shape, frame.movement.value_or(Transform()), frame.bending);
}

Preparation preparation_of(std::shared_ptr<const Undeveloped> undeveloped, const Frame& frame) {
  return {std::move(undeveloped), warp_of(frame)};
}

double guess_full_scale(std::span<const Frame> frames, Catalog& catalog, Loader& loader, Runtime& runtime) {
  ScaleSurvey scales;
  const Frame& largest =
      *std::ranges::max_element(frames, {}, [](const Frame& one) { return one.shape.bytes(); });
  catalog.for_each(frames, runtime, runtime.budget.room_for(largest.shape.bytes()),
                   [&](const Frame& frame, const Warn& warn) {
                     return [&, traits = traits_of(loader.read(frame, warn))] { scales.add(frame, traits); };
                   });
  return scales.guess(runtime.diagnostics, Concern::file);
}

}  // namespace cairn
