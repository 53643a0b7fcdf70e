#include "core/output/maps.hpp"

#include "core/output/finisher.hpp"
#include "core/stack/focus.hpp"

namespace cairn {

SideResults::SideResults(JobLog& log, const Output& output) : log_(log), output_(output) {
  const StackMethod method = log.recipe().method;
  if (wants_shares() && !rejects(method))
    throw UsageError("This method rejects nothing, so it has no rejection map",
                     "Use sigma, winsor or robust.");
  if (wants_depth_map() && method != StackMethod::focus)
    throw UsageError("Only a focus stack has a depth map", "Use the method focus.");
  if (path().empty()) return;
  saved_depth({path()}, SampleType::u8);
  std::error_code absent;
  const auto resolved = [&](const std::filesystem::path& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(name), absent);
  };
  if (resolved(path()) == resolved(output.path))
    throw UsageError("The map and the result have the same name", "Give each its own.");
  protect_inputs(log.recipe(), std::span(&path(), 1));
}

void SideResults::check(const Catalog& batch) const {
  if (path().empty()) return;
  check_can_save(path(), {batch.shape.width, batch.shape.height, 1, SampleType::u8}, batch.result_axes,
                 output_.save);
}

void SideResults::keep(std::int64_t page, Integrated& stacked) {
  if (path().empty()) return;
  Image map = wants_shares() ? std::move(stacked.shares)
                             : depth_map_to_save(stacked.depth_map, stacked.frames, path());
  if (wants_shares() && saved_depth({path()}, map.type()) != map.type()) map = narrowed_shares(map);
  const Metadata& result = stacked.image.metadata;
  map.metadata.history = (wants_shares() ? "rejection map of " : "depth map of ") + result.history;
  map.metadata.pixel_size = result.pixel_size;
  // Programs that ignore ROWORDER then still lay the map over the result.
  if (result.fits) map.metadata.fits = FitsHeader{{}, result.fits->top_down};
  pages_[page] = std::make_shared<const Image>(std::move(map));
}

void SideResults::save(const Axes& axes) {
  if (path().empty()) return;
  const StageTimer timer(log_, "save");
  save_frames(
      path(), axes, [&](std::int64_t page) { return pages_.at(page); }, output_.save, log_.warner(),
      log_.stop());
  log_.report().saved.push_back(path());
}

}  // namespace cairn
