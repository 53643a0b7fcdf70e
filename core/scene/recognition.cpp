#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "core/catalog/catalog.hpp"
#include "core/scene/census.hpp"
#include "core/scene/likeness.hpp"
#include "core/scene/readings.hpp"

namespace cairn {
namespace {

using scene::Entry;
using scene::Sample;

constexpr std::size_t kFewestFrames = 3;
constexpr std::size_t kSampled = 6;
constexpr std::int64_t kMostSearched = 32;
/// Frames with a shorter side than this show too little to tell.
constexpr int kShortestSide = 32;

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
void drop_odd_sketches(std::vector<scene::Specimen>& frames) {
  const auto layout = [](const scene::Specimen& frame) {
    const align::Raster& raster = frame.sketch.levels.front().raster;
    return std::tuple(raster.width, raster.height, frame.sketch.levels.size());
  };
  std::vector<std::tuple<int, int, std::size_t>> layouts(frames.size());
  std::ranges::transform(frames, layouts.begin(), layout);
  std::erase_if(frames, [&](const scene::Specimen& frame) { return layout(frame) != most_common(layouts); });
}

/// Without frames that cannot be read or repeat another.
Sample take_sample(const Recipe& recipe, const scene::Census& census, const JobContext& context) {
  const std::vector<Entry>& stack = census.one_stack;
  Sample sample{{}, 0, std::ssize(stack), census.shape, context.stop};
  const std::vector<std::size_t> places = places_to_look(stack.size());
  std::set<std::size_t> digests;
  for (std::size_t next = 0; next < places.size() && sample.frames.size() < kSampled;) {
    std::vector<Entry> frames(std::min(kSampled - sample.frames.size(), places.size() - next));
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i] = stack[places[next + i]];
    std::vector<std::pair<std::size_t, scene::Specimen>> seen(frames.size());
    scene::visit_frames(recipe, frames, census.shape, context, [&](std::size_t i, Image& image) {
      seen[i].first = scene::digest_of(image, context.stop);
      align::Sketch sketch = scene::sketch_of(std::move(image), recipe.debayer, context.stop);
      const bool open_sky = scene::has_open_sky(sketch);
      sketch.levels.erase(sketch.levels.begin(),
                          sketch.levels.begin() + (&scene::working_level(sketch) - sketch.levels.data()));
      seen[i].second = {std::move(sketch), open_sky, static_cast<std::int64_t>(places[next + i])};
    });
    next += frames.size();
    for (auto& [digest, frame] : seen) {
      if (!frame.sketch.levels.empty() && digests.insert(digest).second)
        sample.frames.push_back(std::move(frame));
    }
  }
  drop_odd_sketches(sample.frames);
  std::ranges::sort(sample.frames, {}, &scene::Specimen::place);
  return sample;
}

bool holds_for_another(const std::function<bool(const align::Sketch&)>& test, const Sample& sample,
                       const Recipe& recipe, const scene::Census& census, const JobContext& context) {
  std::vector<Entry> frames;
  for (std::int64_t place = 0; place < sample.count; place += 1 + sample.count / kMostSearched) {
    if (std::ranges::find(sample.frames, place, &scene::Specimen::place) == sample.frames.end())
      frames.push_back(census.one_stack[place]);
  }
  std::atomic<bool> found = false;
  scene::visit_frames(recipe, frames, census.shape, context, [&](std::size_t /*place*/, Image& image) {
    if (!found && test(scene::sketch_of(std::move(image), recipe.debayer, context.stop))) found = true;
  });
  return found;
}

/// The frame nearest to the middle, unless cloud hides its stars.
std::size_t pick_middle(const Sample& sample) {
  const std::vector<scene::Specimen>& frames = sample.frames;
  std::size_t most_stars = 0;
  for (const scene::Specimen& frame : frames) {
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

bool comes_from_a_microscope(const std::filesystem::path& path) {
  try {
    const FileInfo info = open_image(path)->info();
    const bool pages = info.axes.frames() > 1 && info.format.ends_with("TIFF");
    // Any program may write ImageJ's description; a size in the specimen, or stains, come from a microscope.
    return info.metadata.pixel_size || info.metadata.separate_channels || info.format == "OME-TIFF" ||
           (pages && info.format != "TIFF" && info.shape.channels == 1);
  } catch (const FileError&) {
    return false;
  }
}

SceneReading recognise(const Recipe& recipe, const JobContext& context) {
  using scene::reading_of;
  const scene::Census census = scene::take_census(recipe, context);
  if (census.one_stack.size() < kFewestFrames)
    return reading_of(Scene::plain, "there are fewer than three frames");
  const Entry& first = census.one_stack.front();
  const bool microscope = comes_from_a_microscope(recipe.inputs[first.input].path);
  const bool through_time =
      recipe.along == Along::t ? first.axes.times > 1 : first.axes.slices == 1 && first.axes.times > 1;
  const auto unseen = [&](const char* why) {
    if (!microscope) return reading_of(Scene::plain, why);
    return SceneReading{
        Scene::microscope, "its header says so", {}, {through_time ? StackMethod::mean : StackMethod::max}};
  };
  if (std::min(census.shape.width, census.shape.height) < kShortestSide)
    return unseen("the frames are too small to tell");
  Sample sample = take_sample(recipe, census, context);
  if (sample.frames.size() < kFewestFrames) return unseen("fewer than three frames are sound and differ");
  sample.middle = pick_middle(sample);
  sample.any_other = [&](const auto& test) {
    return holds_for_another(test, sample, recipe, census, context);
  };

  if (microscope && first.axes.frames() > 1)
    return through_time ? scene::read_time_series(sample) : scene::read_slices(sample);
  // Separate files do not say whether they are slices or times.
  if (microscope) {
    SceneReading slices = scene::read_slices(sample);
    const bool in_depth = slices.settings.method == StackMethod::focus || scene::looks_like_slices(sample);
    SceneReading series = scene::read_time_series(sample);
    return in_depth && series.settings.align == Alignment::none ? slices : series;
  }
  if (auto sky = scene::read_sky(sample)) return *sky;
  return scene::read_photographs(sample);
}

}  // namespace

SceneReading recognise_scene(const Recipe& recipe, const JobContext& context) {
  return tbb::task_arena(context.devices.resources().threads).execute([&] {
    return recognise(recipe, context);
  });
}

}  // namespace cairn
