#include "core/engine/live_stack.hpp"

namespace cairn {

struct LiveStack::State {};

LiveStack::LiveStack() = default;
LiveStack::~LiveStack() = default;

LiveResult LiveStack::stack(const Recipe& recipe, const JobContext& context, Report& report,
                            const LiveRequest& /*request*/) {
  return {stack_for_viewing(recipe, context, report), nullptr, std::nullopt};
}

std::optional<PixelStory> LiveStack::explain(int /*x*/, int /*y*/) {
  return std::nullopt;
}

std::shared_ptr<const Image> LiveStack::aligned_frame(const FrameKey& /*frame*/) {
  return nullptr;
}

void LiveStack::release() {
  state_.reset();
}

}  // namespace cairn
