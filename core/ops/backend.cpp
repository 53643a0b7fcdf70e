#include "core/ops/backend.hpp"

#include "core/ops/combiner.hpp"
#include "core/ops/focus_merger.hpp"

namespace cairn {

std::unique_ptr<Combiner> Backend::start_combiner() {
  throw DeviceError(info().name + " cannot combine frames by this method");
}

void Backend::warp(const Image& /*frame*/, const Transform& /*to_result*/, Image& /*result*/,
                   const std::stop_token& /*stop*/) {
  throw DeviceError(info().name + " cannot align frames");
}

std::unique_ptr<FocusMerger> Backend::start_focus(const Shape& /*shape*/) {
  throw DeviceError(info().name + " cannot merge a focus bracket");
}

}  // namespace cairn
