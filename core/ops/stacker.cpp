#include "core/ops/stacker.hpp"

#include <stdexcept>

#include "core/ops/host_planes.hpp"

namespace cairn {

void Stacker::add(const Image& frame) {
  if (frame.shape() != shape_) throw std::logic_error("a frame does not match its stack");
  if (frame.has_alpha() && has_missing_samples(frame)) {
    add_checked(transparent_as_nan(frame));
  } else {
    add_checked(frame);
  }
  ++frames_;
}

Tally<std::int64_t> Stacker::finish(StackMethod method, const Rescale& rescale, Image& result) {
  if (frames_ == 0 || result.shape() != Shape{shape_.width, shape_.height, shape_.channels, result.type()}) {
    throw std::logic_error("a stack has no frames, or its result has the wrong size");
  }
  result.drop_alpha();
  return finish_checked({method == StackMethod::mean, frames_, rescale}, result);
}

}  // namespace cairn
