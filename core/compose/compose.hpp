#pragma once

#include "core/compose/composition.hpp"

namespace cairn {

/// A live stack's result before it was retouched, so that a stroke stacks nothing again.
struct Unretouched {
  std::uint64_t key = 0;
  std::uint64_t revision = 0;
  std::optional<Integrated> result;
};

/// Whether the result is more than the method's one pass over the frames.
bool needs_composing(const Recipe& recipe, const Plan& plan, const Findings& findings);

/// At the depth that is wished for. `kept` may be null.
Integrated compose(const Composition& frames, Unretouched* kept);

}  // namespace cairn
