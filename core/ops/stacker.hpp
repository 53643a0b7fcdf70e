#pragma once

#include "core/image/image.hpp"
#include "core/ops/methods.hpp"
#include "core/ops/pixel_maths.hpp"

namespace cairn {

/// Adds up frames as they arrive, in memory that does not grow with their number.
class Stacker {
 public:
  explicit Stacker(const Shape& shape) : shape_(shape) {}
  virtual ~Stacker() = default;

  const Shape& shape() const { return shape_; }

  /// The frame has the stack's shape. Its missing samples take no part.
  void add(const Image& frame);
  /// Fills `result`, which may be of any type. An integer result gets alpha if samples are missing.
  Tally<std::int64_t> finish(StackMethod method, const Rescale& rescale, Image& result);

 private:
  /// The frame has the stack's type or is float, and only NaN is missing.
  virtual void add_checked(const Image& frame) = 0;
  virtual Tally<std::int64_t> finish_checked(const StackFinish& finish, Image& result) = 0;

  Shape shape_;
  std::uint32_t frames_ = 0;
};

}  // namespace cairn
