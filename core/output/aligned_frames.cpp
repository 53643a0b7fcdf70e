#include "core/output/aligned_frames.hpp"

#include "core/io/capture.hpp"
#include "core/io/carry_over.hpp"
#include "core/ops/host_planes.hpp"
#include "core/output/finisher.hpp"
#include "core/platform/paths.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// Names that would be the same are numbered.
std::map<std::size_t, fs::path> name_files(const Catalog& catalog, const fs::path& folder) {
  std::map<std::size_t, fs::path> paths;
  std::set<fs::path> taken;
  for (const Frame& frame : catalog.all_frames()) {
    const bool fits = output_format(frame.path) == FileFormat::fits || frame.path.extension() == ".fz";
    std::string stem = frame.path.stem().string();
    if (catalog.entries()[frame.entry].numbered_page()) stem += "-" + std::to_string(frame.page + 1);
    const auto named = [&](const std::string& name) { return folder / (name + (fits ? ".fits" : ".tif")); };
    fs::path path = named(stem);
    for (int copy = 2; !taken.insert(path).second; ++copy)
      path = named(stem + " (" + std::to_string(copy) + ")");
    paths[frame.entry] = path;
  }
  return paths;
}

void check_destinations(const Recipe& recipe, const Output& output,
                        const std::map<std::size_t, fs::path>& paths, const Shape& shape) {
  std::vector<fs::path> all;
  all.reserve(paths.size());
  for (const auto& [entry, path] : paths) all.push_back(path);
  protect_inputs(recipe, all);
  make_folder(output.aligned_folder);
  const fs::path folder = platform::real_path(output.aligned_folder);
  for (const fs::path& path : all) {
    check_can_save(path, shape, {}, output.save);
    for (const fs::path& result : {output.path, output.rejection_map, output.depth_map}) {
      if (result.filename() == path.filename() && platform::real_path(result).parent_path() == folder)
        throw FileError(path, "an aligned frame and a result would both have this name",
                        "Choose another folder.");
    }
  }
}

Image cropped(Image image, const Rect& area) {
  if (area == bounds(image.shape())) return image;
  Image part = cut_out(image, area);
  if (image.has_alpha()) {
    part.add_alpha();
    copy_samples(alpha_plane(image).cropped(area), alpha_plane(part));
  }
  part.metadata = image.metadata;
  crop_metadata(part.metadata, image.shape(), {area.x, area.y, area.width, area.height});
  return part;
}

}  // namespace

AlignedFrames::AlignedFrames(const Catalog& catalog, const Recipe& recipe, const Output& output)
    : paths_(name_files(catalog, output.aligned_folder)), options_{.overwrite = output.save.overwrite} {
  check_destinations(recipe, output, paths_, catalog.shape);
}

void AlignedFrames::save(const Plan& plan, Loader& loader, Runtime& runtime, std::vector<fs::path>& saved) {
  const Stopwatch watch(runtime.timings, "save aligned");
  const auto save_frame = [&](const Frame& frame, Image& prepared) {
    const fs::path& path = paths_.at(frame.entry);
    Image image = cropped(std::move(prepared), plan.area);
    // A frame's own place on the sky is no longer true once it has moved.
    if (frame.movement) replace_sky_coordinates(image.metadata, {});
    image.metadata.recipe.clear();
    // Calibration leaves negative numbers, which only floats can hold.
    const bool whole = frame.shape.type != SampleType::f32 && !loader.masters && path.extension() != ".fits";
    if (whole && image.type() == SampleType::f32)
      image =
          convert_depth(image, depth_change(full_scale(image), SampleType::u16, false), runtime.stop()).image;
    save_image(path, image, options_, runtime.diagnostics.warner(Concern::result), runtime.stop());
    saved.push_back(path);
    runtime.progress(Stage::saving, ++done_, std::ssize(paths_));
  };
  // On the CPU, whose warp gives the same bits, no device can fail halfway through the files.
  loader.stream(plan, plan.frames, runtime.device.pool.cpu(), runtime.budget.less(2 * plan.shape.bytes()),
                save_frame);
}

}  // namespace cairn
