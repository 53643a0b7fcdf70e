#include "core/output/aligned_frames.hpp"

#include "core/io/carry_over.hpp"
#include "core/ops/host_planes.hpp"
#include "core/output/finisher.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// By place in the report. Names that would be the same are numbered.
std::map<std::size_t, fs::path> name_files(JobLog& log, const Catalog& batch, const fs::path& folder) {
  std::map<std::size_t, fs::path> paths;
  std::set<fs::path> taken;
  for (const Frame& frame : batch.all_frames()) {
    const bool fits = output_format(frame.path) == FileFormat::fits || frame.path.extension() == ".fz";
    std::string stem = frame.path.stem().string();
    if (log.report().frames[frame.entry].page) stem += "-" + std::to_string(frame.page + 1);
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
  std::error_code absent;
  const fs::path folder = fs::weakly_canonical(output.aligned_folder, absent);
  for (const fs::path& path : all) {
    check_can_save(path, shape, {}, output.save);
    for (const fs::path& result : {output.path, output.rejection_map, output.depth_map}) {
      if (result.filename() == path.filename() &&
          fs::weakly_canonical(fs::absolute(result), absent).parent_path() == folder)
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

/// A frame's own place on the sky is no longer true once it has moved.
void drop_sky_coordinates(Metadata& metadata) {
  if (!metadata.fits) return;
  static constexpr std::array kPrefixes{"CRPIX", "CRVAL", "CTYPE", "CUNIT", "CDELT",  "CROTA",
                                        "CD1_",  "CD2_",  "PC1_",  "PC2_",  "PV1_",   "PV2_",
                                        "A_",    "B_",    "AP_",   "BP_",   "WCSAXES"};
  std::erase_if(metadata.fits->cards, [](const std::string& card) {
    return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return card.starts_with(prefix); });
  });
}

void save_frame(JobLog& log, const Frame& frame, Image image, const fs::path& path,
                const SaveOptions& options) {
  const std::optional<Transform>& transform = log.report().frames[frame.entry].transform;
  if (transform && !transform->is_identity()) drop_sky_coordinates(image.metadata);
  image.metadata.recipe.clear();
  // Calibration leaves negative numbers, which only floats can hold.
  const bool whole =
      frame.shape.type != SampleType::f32 && log.recipe().calibration.empty() && path.extension() != ".fits";
  if (whole && image.type() == SampleType::f32)
    image = convert_depth(image, depth_change(full_scale(image), SampleType::u16, false), log.stop()).image;
  save_image(path, image, options, log.warner(), log.stop());
  log.report().saved.push_back(path);
}

}  // namespace

void save_aligned_frames(JobLog& log, const Catalog& batch, Planner& preparer, const Output& output) {
  if (output.aligned_folder.empty()) return;
  const std::map<std::size_t, fs::path> paths = name_files(log, batch, output.aligned_folder);
  check_destinations(log.recipe(), output, paths, batch.shape);
  std::int64_t done = 0;
  for (const auto& stack : batch.stacks) {
    const Plan plan = preparer.plan(stack);
    const StageTimer timer(log, "save aligned");
    // On the CPU, whose warp gives the same bits, no device can fail halfway through the files.
    preparer.stream(plan, plan.frames, log.context().devices.cpu(),
                    log.resources().memory - 2 * plan.shape.bytes(), [&](const Frame& frame, Image& image) {
                      save_frame(log, frame, cropped(std::move(image), plan.area), paths.at(frame.entry),
                                 {.overwrite = output.save.overwrite});
                      log.progress(Stage::saving, ++done, std::ssize(paths));
                    });
  }
}

}  // namespace cairn
