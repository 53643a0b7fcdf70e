// Included once for each instruction set, within its namespace.

/// Calls work(x) for each x below `count`, in whole vectors: the last overlaps the one before, which spares
/// short rows a slow scalar end. So `work` must not read what it writes.
template <class Work>
HWY_INLINE void in_whole_vectors(int count, const Work& work) {
  constexpr int kVector = 16;
  const int whole = count / kVector * kVector;
  const auto run = [&](int first, int vectors) {
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 1
#endif
    for (int x = 0; x < vectors * kVector; ++x) work(first + x);
  };
  run(0, whole / kVector);
  if (whole == count) return;
  if (whole > 0) return run(count - kVector, 1);
  for (int x = 0; x < count; ++x) work(x);
}
