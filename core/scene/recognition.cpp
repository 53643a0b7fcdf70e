#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "core/catalog/slice_names.hpp"
#include "core/scene/focus_trial.hpp"
#include "core/scene/likeness.hpp"
#include "core/scene/readings.hpp"
#include "core/scene/sampler.hpp"
#include "core/scene/thumbnails.hpp"

namespace cairn::scene {
namespace {

constexpr std::size_t kFewestFrames = 2;
constexpr std::size_t kSampled = 6;
constexpr std::int64_t kMostSearched = 32;
/// Frames with a shorter side than this show too little to tell.
constexpr int kShortestSide = 32;
/// Seconds from frame to frame.
constexpr double kVideoInterval = 0.25;

/// The ends, the quarters and the two in the middle; then their neighbours, to stand in for bad frames.
std::vector<std::size_t> places_to_look(std::size_t count) {
  const std::size_t middle = (count - 1) / 2;
  std::vector<std::size_t> places;
  for (std::size_t offset = 0; offset < 4; ++offset) {
    for (const std::size_t place : {middle - offset, middle + 1 + offset, offset, count - 1 - offset,
                                    count / 4 + offset, 3 * count / 4 - offset}) {
      if (place < count && std::ranges::find(places, place) == places.end()) places.push_back(place);
    }
  }
  return places;
}

/// An RGB file among mosaics has their size once developed, but its sketch has not.
void drop_odd_sketches(std::vector<Specimen>& frames) {
  const auto layout = [](const Specimen& frame) {
    const align::Raster& raster = frame.sketch.levels.front().raster;
    return std::tuple(raster.width, raster.height, frame.sketch.levels.size());
  };
  std::vector<std::tuple<int, int, std::size_t>> layouts(frames.size());
  std::ranges::transform(frames, layouts.begin(), layout);
  std::erase_if(frames, [&](const Specimen& frame) { return layout(frame) != most_common(layouts); });
}

/// Without frames that cannot be read or repeat another.
Sample take_sample(Sampler& sampler, std::span<const Frame> stack) {
  Sample sample{{}, 0, std::ssize(stack), sampler.catalog().shape, sampler.workers().stop};
  const std::vector<std::size_t> places = places_to_look(stack.size());
  std::set<std::size_t> digests;
  for (std::size_t next = 0; next < places.size() && sample.frames.size() < kSampled;) {
    std::vector<Frame> frames(std::min(kSampled - sample.frames.size(), places.size() - next));
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = stack[places[next + i]];
    sampler.visit(frames, [&](const Frame& frame, Image& image) {
      const std::size_t digest = digest_of(image, 1, sample.stop);
      Header header(image.metadata);
      const auto seen =
          std::make_shared<Specimen>(Specimen{sampler.sketch_of(std::move(image)), std::move(header)});
      align::Sketch& sketch = seen->sketch;
      seen->detail = finest_detail(sketch);
      seen->body = align::find_body(sketch.levels.front());
      seen->body_scale = sketch.levels.front().scale;
      seen->open_sky = has_open_sky(sketch);
      seen->place = static_cast<std::int64_t>(places[next + (&frame - frames.data())]);
      sketch.levels.erase(sketch.levels.begin(),
                          sketch.levels.begin() + (&working_level(sketch) - sketch.levels.data()));
      return [&, digest, seen] {
        if (digests.insert(digest).second) sample.frames.push_back(std::move(*seen));
      };
    });
    next += frames.size();
  }
  drop_odd_sketches(sample.frames);
  std::ranges::sort(sample.frames, {}, &Specimen::place);
  return sample;
}

bool holds_for_another(const std::function<bool(const align::Sketch&)>& test, const Sample& sample,
                       Sampler& sampler, std::span<const Frame> stack) {
  std::vector<Frame> frames;
  for (std::int64_t place = 0; place < sample.count; place += 1 + sample.count / kMostSearched) {
    if (std::ranges::find(sample.frames, place, &Specimen::place) == sample.frames.end())
      frames.push_back(stack[place]);
  }
  std::atomic<bool> found = false;
  sampler.visit(frames, [&](const Frame& /*frame*/, Image& image) {
    if (!found && test(sampler.sketch_of(std::move(image)))) found = true;
    return InTurn();
  });
  return found;
}

/// The frame nearest to the middle, unless cloud hides its stars.
std::size_t pick_middle(const Sample& sample) {
  const std::vector<Specimen>& frames = sample.frames;
  std::size_t most_stars = 0;
  for (const Specimen& frame : frames) {
    if (frame.sketch.is_sky()) most_stars = std::max(most_stars, frame.sketch.stars.size());
  }
  const auto cost = [&](std::size_t i) {
    return std::pair(2 * frames[i].sketch.stars.size() < most_stars,
                     std::abs(frames[i].place - (sample.count - 1) / 2));
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i + 1 < frames.size(); ++i) best = cost(i) < cost(best) ? i : best;
  return best;
}

/// What a file's format and header say of all of its frames.
struct Source {
  bool microscope = false;
  bool video = false;
  /// In a format of planetary capture programs, and if in single pictures, then very many.
  bool captured = false;
  /// The files are numbered as a volume's slices.
  bool sliced = false;
};

Source source_of(std::span<const Frame> frames) {
  constexpr std::size_t kFewestCaptured = 40;
  try {
    const FileInfo info = open_image(frames.front().path)->info();
    const bool pages = info.axes.frames() > 1 && info.format.ends_with("TIFF");
    // Any program may write ImageJ's description; a size in the specimen, or stains, come from a microscope.
    const bool microscope = info.metadata.pixel_size || info.metadata.separate_channels ||
                            info.format == "OME-TIFF" || info.format == "MetaMorph STK" ||
                            (pages && info.format != "TIFF" && info.shape.channels == 1);
    const bool captured = info.format == "SER" || info.format == "AVI video" ||
                          (info.format == "FITS" && frames.size() >= kFewestCaptured);
    const bool sliced =
        info.metadata.camera.empty() && info.axes.frames() == 1 && name_one_volume(files_of(frames));
    return {microscope || sliced,
            info.video || info.metadata.frame_interval_seconds.value_or(1) < kVideoInterval, captured,
            sliced};
  } catch (const FileError&) {
    return {};
  }
}

SceneReading read_specimen(const Sample& sample, bool has_axes, bool through_time) {
  if (has_axes && through_time) return read_time_series(sample);
  if (auto series = read_drift(sample)) return *series;
  SceneReading slices = read_slices(sample);
  if (has_axes) return slices;
  // Separate files do not say whether they are slices or times.
  const bool in_depth = slices.settings.method == StackMethod::focus || looks_like_slices(sample);
  SceneReading series = read_time_series(sample);
  return in_depth && series.settings.align == Alignment::none ? slices : series;
}

/// The most telling evidence comes first.
SceneReading read_view(const Sample& sample, const Source& source) {
  const bool tagged = is_tagged_as_bracket(sample);
  if (auto bracket = tagged ? read_exposure_bracket(sample) : std::nullopt) return *bracket;
  if (auto planet = read_planet(sample)) return *planet;
  if (auto sky = read_sky(sample)) return *sky;
  if (auto bracket = read_exposure_bracket(sample)) return *bracket;
  // Only a view that lasts, since such a file may also hold darks or flats.
  if (source.captured && mostly_aligned(sample, overlay(sample, Alignment::shift)))
    return read_surface(sample);
  return read_photographs(sample);
}

/// Fits a reading to the number of frames, and draws its candidates if the evidence is split.
SceneReading completed(SceneReading reading, const Sample& sample) {
  if (sample.count == 2) {
    // Of two samples, neither is the outlier.
    if (reading.other && !reading.other_settings) reading.other_settings = usual_settings(*reading.other);
    if (rejects(reading.settings.method)) reading.settings.method = StackMethod::mean;
    if (reading.other && rejects(reading.other_settings->method))
      reading.other_settings->method = StackMethod::mean;
  }
  if (reading.split) reading.thumbnails = draw_candidates(sample, reading);
  return reading;
}

SceneReading read_scene(Along along, Sampler& sampler) {
  const Catalog& catalog = sampler.catalog();
  // Where a surviving axis makes several stacks, the middle one speaks for all.
  const auto stack =
      catalog.stacks.empty() ? std::span<const Frame>() : catalog.stacks[catalog.stacks.size() / 2];
  if (stack.size() < kFewestFrames) return reading_of(Scene::plain, "there are fewer than two frames");
  const Catalog::Entry& first = catalog.entries()[stack.front().entry];
  const Source source = source_of(stack);
  const bool through_time =
      along == Along::t ? first.axes.times > 1 : first.axes.slices == 1 && first.axes.times > 1;
  const auto unseen = [&](const char* why) {
    if (!source.microscope) return reading_of(Scene::plain, why);
    return SceneReading{
        Scene::microscope, "its header says so", {}, {through_time ? StackMethod::mean : StackMethod::max}};
  };
  if (std::min(catalog.shape.width, catalog.shape.height) < kShortestSide)
    return unseen("the frames are too small to tell");
  Sample sample = take_sample(sampler, stack);
  if (sample.frames.size() < kFewestFrames) return unseen("fewer than two frames are sound and differ");
  sample.middle = pick_middle(sample);
  sample.any_other = [&](const auto& test) { return holds_for_another(test, sample, sampler, stack); };
  sample.is_video = source.video;
  return completed(source.microscope
                       ? read_specimen(sample, first.axes.frames() > 1 || source.sliced, through_time)
                       : read_view(sample, source),
                   sample);
}

}  // namespace

SceneReading recognise(const Recipe& recipe, Sampler& sampler) {
  return tbb::task_arena(sampler.workers().threads).execute([&] {
    return read_scene(recipe.along, sampler);
  });
}

}  // namespace cairn::scene
