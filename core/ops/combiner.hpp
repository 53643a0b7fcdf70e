#pragma once

namespace cairn {

class Combiner {
 public:
  virtual ~Combiner() = default;
};

}  // namespace cairn
