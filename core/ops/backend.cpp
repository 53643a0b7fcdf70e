#include "core/ops/backend.hpp"

#include "core/ops/combiner.hpp"
#include "core/ops/focus_merger.hpp"
#include "core/ops/preparation.hpp"

namespace cairn {

std::unique_ptr<Combiner> Backend::start_combiner() {
  throw DeviceError(info().name + " cannot combine frames by this method");
}

std::unique_ptr<Developer> Backend::start_developer() {
  throw DeviceError(info().name + " cannot prepare frames");
}

void Backend::warp(const Image& frame, const Transform& to_result, Image& result,
                   const std::stop_token& stop) {
  warp_by(frame, WarpPlan(frame.shape(), to_result), result, stop);
}

void Backend::warp_by(const Image& frame, const WarpPlan& plan, Image& result, const std::stop_token& stop) {
  if (result.type() != SampleType::f32 || result.channels() != frame.channels())
    throw std::logic_error("a warp's result must be float, with the frame's channels");
  start_developer()->prepare({std::make_shared<const Undeveloped>(Undeveloped::plain(borrowed(frame))), plan},
                             result, stop);
}

std::unique_ptr<FocusMerger> Backend::start_focus(const FocusShape& /*shape*/) {
  throw DeviceError(info().name + " cannot merge a focus bracket");
}

}  // namespace cairn
