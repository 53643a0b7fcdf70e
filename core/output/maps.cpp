#include "core/output/maps.hpp"

#include "core/io/written_formats.hpp"
#include "core/output/finisher.hpp"
#include "core/platform/paths.hpp"
#include "core/stack/result.hpp"

namespace cairn {

Maps::Maps(StackMethod method, const Output& output) : output_(output) {
  if (of_rejection() && !rejects(method))
    throw UsageError("This method rejects nothing, so it has no rejection map",
                     "Use sigma, winsor or robust.");
  if (!output.depth_map.empty() && about(method).integrator != Integrator::pyramid)
    throw UsageError("Only a focus stack has a depth map", "Use the method focus.");
  if (path().empty()) return;
  saved_depth({path()}, SampleType::u8);
  if (platform::real_path(path()) == platform::real_path(output.path))
    throw UsageError("The map and the result have the same name", "Give each its own.");
}

void Maps::check(const Shape& frames, const Axes& axes) const {
  if (path().empty()) return;
  check_can_save(path(), {frames.width, frames.height, 1, SampleType::u8}, axes, output_.save);
}

void Maps::keep(std::int64_t page, Integrated& stacked) {
  if (path().empty()) return;
  Image map = of_rejection() ? std::move(stacked.map)
                             : depth_map_to_save(stacked.map, std::ssize(stacked.frames), path());
  if (of_rejection() && saved_depth({path()}, map.type()) != map.type()) map = narrowed_shares(map);
  const Metadata& result = stacked.image.metadata;
  map.metadata.history = (of_rejection() ? "rejection map of " : "depth map of ") + result.history;
  map.metadata.pixel_size = result.pixel_size;
  // Programs that ignore ROWORDER then still lay the map over the result.
  if (result.fits) map.metadata.fits = FitsHeader{{}, result.fits->top_down};
  pages_[page] = std::make_shared<const Image>(std::move(map));
}

void Maps::save(const Axes& axes, Runtime& runtime) const {
  const Stopwatch watch(runtime.timings, "save");
  save_frames(
      path(), axes, [&](std::int64_t page) { return pages_.at(page); }, output_.save,
      runtime.diagnostics.warner(Concern::result), runtime.stop());
}

Image picture_of(const Stencil& mask) {
  Image picture({mask.lattice.columns, mask.lattice.rows, 1, SampleType::u8});
  std::ranges::copy(mask.nodes, picture.samples<std::uint8_t>().begin());
  return picture;
}

Image depth_map_to_save(const Image& depth_map, std::int64_t frames, const std::filesystem::path& path) {
  const std::optional<FileFormat> format = output_format(path);
  const bool numbers = format && traits_of(*format).for_measurements;
  const auto last = static_cast<double>(std::max<std::int64_t>(frames - 1, 1));
  const SampleType whole = last <= opaque_value(SampleType::u16) ? SampleType::u16 : SampleType::f32;
  const DepthChange change =
      numbers ? DepthChange{whole, {}, std::nullopt} : depth_change(last, SampleType::u8, false);
  Image map = convert_depth(depth_map, change).image;
  map.metadata.separate_channels = map.channels() > 1;
  return map;
}

}  // namespace cairn
