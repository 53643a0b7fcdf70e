#include "core/engine/finishing.hpp"

#include "core/engine/job.hpp"
#include "core/io/written_formats.hpp"
#include "core/ops/tone.hpp"
#include "core/scene/horizon.hpp"
#include "core/scene/scene.hpp"

namespace cairn {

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

void add_own_finish(const Sitter& sitter, Scene scene, std::vector<Edit>& edits, Output& output,
                    const Warn& warn) {
  const std::vector<Edit> own = sitter.finish(scene);
  if (own.empty()) return;
  if (holds_measurements(output, sitter.subject(scene))) {
    return warn(output.path.filename().string() +
                " keeps its measurements, so Cairn's own finish was left out. Save a PNG or JPEG for the "
                "finished picture.");
  }
  edits.insert(edits.begin(), own.begin(), own.end());
  if (sitter.shape.type == SampleType::f32 && !output.depth && output_format(output.path) == FileFormat::tiff)
    output.depth = SampleType::u16;
}

void add_own_finish(Recipe& recipe, Output& output, const JobContext& context, const Warn& warn) {
  const Scene scene = recipe.scene ? *recipe.scene : recognise_scene(recipe, context).scene;
  if (const auto sitter = sitter_of(recipe, scene, context.stop))
    add_own_finish(*sitter, scene, recipe.edits, output, warn);
}

}  // namespace cairn
