#pragma once

#include "gpu/kernels/vector.hpp"

namespace cairn::gpu {

template <class T>
struct WarpKernel {
  using Call = WarpCall;

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    const Rect& area = call.target.area;
    block.each([&](int thread) {
      const WarpCell cell = call.cells[std::int64_t{block.y} * call.cells_across + block.x];
      for (int pixel = thread; pixel < kCellWidth * kCellHeight; pixel += block.threads) {
        const int column = pixel % kCellWidth;
        const int row = pixel / kCellWidth;
        const int x = area.x + block.x * kCellWidth + column;
        const int y = area.y + block.y * kCellHeight + row;
        if (x < area.right() && y < area.bottom())
          *call.target.at<float>(x, y) = warped_sample<T>(call.source, cell.locate(column, row));
      }
    });
  }
};

}  // namespace cairn::gpu
