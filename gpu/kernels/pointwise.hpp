#pragma once

#include "gpu/kernels/vector.hpp"

namespace cairn::gpu {

/// Fills the target's vectors with make(read), where read(plane) gives that plane's samples at the same
/// place.
template <class T, class Block, class Make>
CAIRN_KERNEL void for_each_vector(const Block& block, const Plane& target, const Make& make) {
  block.each([&](int thread) {
    const int x = vector_start(target.area.x, kSampleTypeOf<T>) +
                  (block.x * block.threads + thread) * Samples<T>::kSize;
    const int y = target.area.y + block.y;
    if (x >= target.area.right()) return;
    const auto read = [&](const Plane& plane) {
      return same_bits<Samples<T>>(Vector(vector_at<T>(plane, x, y)));
    };
    vector_at<T>(target, x, y) = same_bits<Vector>(make(read));
  });
}

template <class T>
struct GreyKernel {
  using Call = GreyCall;

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    for_each_vector<T>(block, call.step.target, [&](const auto& read) {
      const Samples<T> red = read(call.step.red);
      const Samples<T> green = read(call.step.green);
      const Samples<T> blue = read(call.step.blue);
      Samples<T> grey{};
      CAIRN_UNROLL()
      for (int i = 0; i < Samples<T>::kSize; ++i)
        grey.values[i] = grey_of(red.values[i], green.values[i], blue.values[i]);
      return grey;
    });
  }
};

template <class T>
struct DifferenceKernel {
  using Call = DifferenceCall;

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    const DifferenceStep& step = call.step;
    for_each_vector<T>(block, step.target, [&](const auto& read) {
      Samples<T> ones{};  // Stands in for an absent plane.
      for (T& one : ones.values) one = 1;
      Samples<T> value = read(step.value);
      const Samples<T> subtract = step.subtract ? read(step.subtract) : ones;
      const Samples<T> original = step.original ? read(step.original) : ones;
      const Samples<T> alpha = step.alpha ? read(step.alpha) : ones;
      CAIRN_UNROLL()
      for (int i = 0; i < Samples<T>::kSize; ++i) {
        value.values[i] =
            difference_sample(step, value.values[i], subtract.values[i], original.values[i], alpha.values[i]);
      }
      return value;
    });
  }
};

template <class T>
struct RenderKernel {
  using Call = RenderCall;

  static CAIRN_KERNEL BoxTotal total(const Plane& plane, const Rect& box) {
    BoxTotal all;
    for (int x = box.x; x < box.right(); ++x) {
      BoxTotal column;
      const T* sample = plane.at<T>(x, box.y);
      for (int row = 0; row < box.height; ++row, sample += plane.pitch) {
        column.sum += is_nan(*sample) ? 0.0F : static_cast<float>(*sample);
        column.count += is_nan(*sample) ? 0.0F : 1.0F;
      }
      all.sum += column.sum;
      all.count += column.count;
    }
    if (!std::is_floating_point_v<T>) all.count = static_cast<float>(box.pixels());
    return all;
  }

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    const RenderStep& step = call.step;
    block.each([&](int thread) {
      const int column = block.x * block.threads + thread;
      if (column >= step.target.area.width) return;
      const int side = step.reduction;
      const Rect box =
          Rect{step.region.x + column * side, step.region.y + block.y * side, side, side}.clipped(
              step.region);
      const bool grey = step.red.data == step.green.data;
      const BoxTotal red = total(step.red, box);
      const BoxTotal green = grey ? red : total(step.green, box);
      const BoxTotal blue = grey ? red : total(step.blue, box);
      const float opacity = step.alpha ? opacity_of<T>(total(step.alpha, box)) : 1;
      *step.target.at<std::uint32_t>(step.target.area.x + column, step.target.area.y + block.y) =
          rendered_pixel(step, red, green, blue, opacity);
    });
  }
};

}  // namespace cairn::gpu
