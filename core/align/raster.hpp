#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/platform/memory.hpp"

namespace cairn::align {

/// Takes memory as images do: in huge pages, and within the process's budget.
template <class T>
struct ImageAllocator {
  using value_type = T;

  T* allocate(std::size_t count) {
    return reinterpret_cast<T*>(
        platform::allocate_bytes(static_cast<std::int64_t>(count * sizeof(T))).release());
  }
  void deallocate(T* values, std::size_t /*count*/) {
    platform::FreeBytes()(reinterpret_cast<std::byte*>(values));
  }
  bool operator==(const ImageAllocator&) const = default;
};

/// One plane of floats. NaN is missing.
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<float, ImageAllocator<float>> values;

  Raster() = default;
  Raster(int columns, int rows) : width(columns), height(rows), values(std::int64_t{columns} * rows) {}

  float* row(int y) { return values.data() + std::int64_t{y} * width; }
  const float* row(int y) const { return values.data() + std::int64_t{y} * width; }
  float at(int x, int y) const { return row(y)[x]; }
};

/// Blurs by 1, 2, 1 in both directions.
void soften(Raster& raster);

/// Half the size, each pixel centred on the four that it replaces.
Raster halved(const Raster& raster);

/// Gives each missing pixel the mean of its neighbours, if it has any, so that small holes do not spread.
void close_holes(Raster& raster);

/// The value with this share of the others below it; 0 if there are none. It reorders them.
float quantile(std::span<float> values, double share);

}  // namespace cairn::align
