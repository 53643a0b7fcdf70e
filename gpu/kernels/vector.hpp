#pragma once

#include "gpu/kernels/calls.hpp"

// Kernels are written against a Block, so that a test device can run the same source on the host:
//   block.x, block.y, block.threads   its place among all of the work's blocks, and its size
//   block.shared                      its shared memory
//   block.each(phase)                 runs phase(thread) for every thread
//   block.sync()                      between phases that share memory
//   block.locals<T>()                 a T for each thread that lasts from phase to phase
//   block.add(counter, amount)        atomically
//   block.next(counter)               adds 1 atomically, and returns what was there
#ifdef __CUDACC__
#define CAIRN_KERNEL __device__ __forceinline__
#define CAIRN_PRAGMA(text) _Pragma(#text)
#define CAIRN_UNROLL(...) CAIRN_PRAGMA(unroll __VA_ARGS__)
#else
#define CAIRN_KERNEL inline
#define CAIRN_UNROLL(...)
#endif

namespace cairn::gpu {

struct alignas(kVectorBytes) Vector {
  std::uint32_t words[4];
};

template <class T, int kCount = kVectorBytes / sizeof(T)>
struct alignas(smaller<int>(kVectorBytes, kCount * sizeof(T))) Samples {
  static constexpr int kSize = kCount;
  T values[kCount];
};

/// Reads memory that the kernel does not write.
CAIRN_KERNEL Vector load(const void* address) {
#ifdef __CUDA_ARCH__
  const uint4 words = __ldg(static_cast<const uint4*>(address));
  return {{words.x, words.y, words.z, words.w}};
#else
  return *static_cast<const Vector*>(address);
#endif
}

template <class T>
CAIRN_KERNEL Vector& vector_at(const Plane& plane, int x, int y) {
  return *reinterpret_cast<Vector*>(plane.at<T>(x, y));
}

/// The 32 bits that start `bits` bits into `low`.
CAIRN_KERNEL std::uint32_t funnel(std::uint32_t low, std::uint32_t high, int bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_rc(low, high, bits);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> bits);
#endif
}

/// The vector that starts up to 32 bits into these five words.
CAIRN_KERNEL Vector funnel(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d,
                           std::uint32_t e, int bits) {
  return {{funnel(a, b, bits), funnel(b, c, bits), funnel(c, d, bits), funnel(d, e, bits)}};
}

/// Minima or maxima of packed samples.
template <class T, Extreme kExtreme>
struct Extremes {
  using Sample = T;
  static constexpr int kSamples = Samples<T>::kSize;

  static CAIRN_KERNEL Vector blank() {
    const std::uint32_t word = std::is_floating_point_v<T>
                                   ? same_bits<std::uint32_t>(neutral<float>(kExtreme))
                                   : neutral<std::uint32_t>(kExtreme);
    return {{word, word, word, word}};
  }

  static CAIRN_KERNEL std::uint32_t pick(std::uint32_t a, std::uint32_t b) {
    constexpr bool kMin = kExtreme == Extreme::min;
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 1) return kMin ? __vminu4(a, b) : __vmaxu4(a, b);
    if constexpr (sizeof(T) == 2) return kMin ? __vminu2(a, b) : __vmaxu2(a, b);
    const float x = __uint_as_float(a);
    const float y = __uint_as_float(b);
    return __float_as_uint(kMin ? fminf(x, y) : fmaxf(x, y));
#else
    using Word = Samples<T, sizeof a / sizeof(T)>;
    auto x = same_bits<Word>(a);
    const auto y = same_bits<Word>(b);
    for (int i = 0; i < Word::kSize; ++i) {
      x.values[i] = kMin ? smaller(x.values[i], y.values[i]) : larger(x.values[i], y.values[i]);
    }
    return same_bits<std::uint32_t>(x);
#endif
  }

  static CAIRN_KERNEL Vector pick(const Vector& a, const Vector& b) {
    return {{pick(a.words[0], b.words[0]), pick(a.words[1], b.words[1]), pick(a.words[2], b.words[2]),
             pick(a.words[3], b.words[3])}};
  }

  /// The vector at an aligned x, with the neutral value for whatever lies outside the plane.
  static CAIRN_KERNEL Vector read(const Plane& plane, int x, int y) {
    const Rect& area = plane.area;
    if (!area.has_row(y) || x + kSamples <= area.x || x >= area.right()) return blank();
    const Vector vector = load(plane.at<T>(x, y));
    if (x >= area.x && x + kSamples <= area.right()) return vector;
    auto samples = same_bits<Samples<T>>(vector);
    CAIRN_UNROLL()
    for (int i = 0; i < kSamples; ++i) {
      if (x + i < area.x || x + i >= area.right()) samples.values[i] = neutral<T>(kExtreme);
    }
    return same_bits<Vector>(samples);
  }
};

}  // namespace cairn::gpu
