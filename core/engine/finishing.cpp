#include "core/engine/finishing.hpp"

#include "core/engine/job.hpp"
#include "core/io/written_formats.hpp"
#include "core/ops/tone.hpp"
#include "core/scene/horizon.hpp"
#include "core/scene/scene.hpp"

namespace cairn {
namespace {

bool has_dark_corners(const Image& image) {
  const Levels levels = measure_levels(image);
  const double dark = levels.lowest + 0.15 * (levels.highest - levels.lowest);
  int count = 0;
  for (const std::int64_t y : {std::int64_t{0}, image.height() - 1}) {
    for (const std::int64_t x : {std::int64_t{0}, image.width() - 1})
      count += image.at(x, y, image.channels() / 2) < dark ? 1 : 0;
  }
  return count >= 3;
}

}  // namespace

std::vector<Edit> Sitter::finish(Scene scene, Alignment alignment) const {
  std::vector<Edit> edits = own_finish(subject(scene), shape, metadata);
  // A body that drifts may well lie where few frames reach, and a dark sky shows no edges.
  if (scene == Scene::planet && lone_body) std::erase_if(edits, is_one_of<step::AutoCrop>);
  // A comet's head really is green.
  if (alignment == Alignment::comet) std::erase_if(edits, is_one_of<step::Degreen>);
  return edits;
}

Subject Sitter::subject(Scene scene) const {
  switch (scene) {
    case Scene::night_sky: return toned_landscape ? Subject::landscape_at_night : Subject::deep_sky;
    case Scene::nightscape:
    case Scene::star_trails: return Subject::landscape_at_night;
    case Scene::planet: return Subject::planet;
    case Scene::microscope: return Subject::specimen;
    case Scene::handheld:
    case Scene::moving_subjects:
    case Scene::focus_bracket:
    case Scene::exposure_bracket:
    case Scene::plain: break;
  }
  if (metadata.separate_channels || step::micrometres_per_pixel(metadata)) return Subject::specimen;
  return scene == Scene::plain && faint_sky ? Subject::deep_sky : Subject::photograph;
}

std::optional<Sitter> sitter_of(const Recipe& recipe, std::optional<Scene> scene,
                                const std::stop_token& stop) {
  const auto first = std::ranges::find_if(recipe.inputs, &Input::ticked);
  if (first == recipe.inputs.end()) return std::nullopt;
  try {
    const FileInfo info = open_series(first->path, recipe.series)->info();
    Sitter sitter{developed_shape(info.shape, info.metadata, recipe.debayer),
                  developed_metadata(info.shape, info.metadata, recipe.debayer)};
    const auto frame = [&] {
      return load_from_series(
          {first->path, 0}, recipe.series, recipe.debayer, [](const std::string& /*told_later*/) {}, stop);
    };
    if (scene == Scene::plain && info.shape.type != SampleType::u8) {
      const Levels levels = measure_levels(*frame());
      sitter.faint_sky = levels.faint() && (info.metadata.fits || levels.sky);
    }
    if (scene == Scene::planet) sitter.lone_body = has_dark_corners(*frame());
    if (scene == Scene::night_sky && info.shape.type == SampleType::u8 && !info.metadata.fits) {
      // A mosaic comes back in float.
      const auto picture = frame();
      sitter.toned_landscape = picture->type() == SampleType::u8 && scene::has_horizon(*picture);
    }
    return sitter;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

bool holds_measurements(const Output& output, Subject subject) {
  const std::optional<FileFormat> format = output_format(output.path);
  return is_astronomical(format) || output.depth == SampleType::f32 || output.unit_range ||
         (format == FileFormat::tiff && subject == Subject::specimen);
}

void add_own_finish(const Sitter& sitter, Scene scene, Recipe& recipe, Output& output, const Warn& warn) {
  const std::vector<Edit> own = sitter.finish(scene, recipe.align);
  if (own.empty()) return;
  if (holds_measurements(output, sitter.subject(scene))) {
    return warn(output.path.filename().string() +
                " keeps its measurements, so Cairn's own finish was left out. Save a PNG or JPEG for the "
                "finished picture.");
  }
  std::vector<Edit>& edits = recipe.edits;
  if (!is_one_of<step::Colours>(own.front())) {
    edits.insert(edits.begin(), own.begin(), own.end());
  } else if (std::ranges::none_of(edits, is_one_of<step::Colours>)) {
    edits.insert(std::ranges::find_if(edits.rbegin(), edits.rend(), goes_before_colours).base(), own.front());
  }
  if (sitter.shape.type == SampleType::f32 && !output.depth && output_format(output.path) == FileFormat::tiff)
    output.depth = SampleType::u16;
}

void add_own_finish(Recipe& recipe, Output& output, const JobContext& context, const Warn& warn) {
  const Scene scene = recipe.scene ? *recipe.scene : recognise_scene(recipe, context).scene;
  if (const auto sitter = sitter_of(recipe, scene, context.stop))
    add_own_finish(*sitter, scene, recipe, output, warn);
}

}  // namespace cairn
