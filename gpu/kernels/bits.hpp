#pragma once

#include "gpu/kernels/combine_calls.hpp"
#include "gpu/kernels/vector.hpp"

namespace cairn::gpu {

struct BitsKernel {
  using Call = BitsCall;

  static CAIRN_KERNEL void grow(const CombineTile& tile, const GrowStep& step, std::int64_t pixel) {
    const auto x = static_cast<int>(pixel % tile.width);
    const auto y = static_cast<int>(pixel / tile.width);
    for (int plane = 0; plane < step.planes; ++plane) {
      const std::int64_t index = plane * tile.pitch + pixel;
      std::uint32_t bits = 0;
      if (step.gathered != nullptr) {
        bits = step.gathered[index];
        if (x > 0) bits |= step.gathered[index - 1];
        if (x + 1 < tile.width) bits |= step.gathered[index + 1];
      }
      for (int distance = step.near; distance <= step.far; ++distance) {
        const std::int64_t offset = std::int64_t{distance} * tile.width;
        if (y - distance >= 0) bits |= step.source[index - offset];
        if (y + distance < tile.height) bits |= step.source[index + offset];
      }
      step.target[index] = bits;
    }
  }

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    block.each([&](int thread) {
      const CombineTile& tile = call.tile;
      const std::int64_t pixel = std::int64_t{block.x} * block.threads + thread;
      if (pixel >= tile.pixels()) return;
      if (call.stage == Call::Stage::join) {
        for (int word = 0; word < tile.words(); ++word)
          call.widened[tile.plane(0, word) + pixel] = rejected_in_any_channel(tile, word, pixel);
      } else if (call.stage == Call::Stage::grow) {
        grow(tile, call.grow, pixel);
      } else {
        for (int channel = 0; call.widened != nullptr && channel < tile.channels; ++channel)
          settle_rejection(tile, call.widened, channel, pixel);
        if (tile.shares != nullptr) tile.shares[pixel] = rejected_share(tile, pixel);
      }
    });
  }
};

struct CountKernel {
  using Call = CountCall;

  template <class Block>
  static CAIRN_KERNEL void run(const Call& call, const Block& block) {
    const CombineTile& tile = call.tile;
    auto* const counts = reinterpret_cast<std::uint32_t*>(block.shared);
    block.each([&](int thread) {
      // Eight words of four byte-wide counters take one add for four bits.
      std::uint32_t packed[8] = {};
      CAIRN_UNROLL(8)
      for (int i = 0; i < Call::kPixels; ++i) {
        const std::int64_t pixel = (std::int64_t{block.x} * Call::kPixels + i) * block.threads + thread;
        const std::uint32_t bits = tile.is_inner(pixel) ? tile.rejected[block.y * tile.pitch + pixel] : 0;
        CAIRN_UNROLL()
        for (int shift = 0; shift < 8; ++shift) packed[shift] += bits >> shift & 0x01010101U;
      }
      CAIRN_UNROLL()
      for (int bit = 0; bit < kMaskBits; ++bit)
        counts[thread * Call::kRowWords + bit] = packed[bit % 8] >> (bit / 8 * 8) & 0xFFU;
    });
    block.sync();
    block.each([&](int thread) {
      if (thread >= kMaskBits) return;
      std::uint32_t count = 0;
      for (int other = 0; other < block.threads; ++other) count += counts[other * Call::kRowWords + thread];
      if (count != 0) block.add(call.counts[block.y % tile.words() * kMaskBits + thread], count);
    });
  }
};

}  // namespace cairn::gpu
