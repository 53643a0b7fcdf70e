#include "core/steps/edit_runner.hpp"

namespace cairn {

Layers EditRunner::run(Layers source, std::span<const Edit> edits, const Rect& wanted,
                       std::span<const Plane> into) const {
  for (std::size_t i = 0; i < edits.size(); ++i) {
    const EditWork work{*this, source, wanted.grown(reach(edits.subspan(i + 1))).clipped(image),
                        i + 1 == edits.size() ? into : std::span<const Plane>()};
    std::visit([&](const auto& step) { step.run(work); }, edits[i]);
  }
  return source;
}

}  // namespace cairn
