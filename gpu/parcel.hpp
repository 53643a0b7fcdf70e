#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gpu/kernels/calls.hpp"

namespace cairn::gpu {

/// Small arrays, placed one after another so that one copy sends them all.
class Parcel {
 public:
  /// Returns their offset.
  template <class Values>
  std::int64_t add(const Values& values) {
    const std::int64_t offset = divide_up<std::int64_t>(std::ssize(bytes_), kVectorBytes) * kVectorBytes;
    const auto bytes = std::as_bytes(std::span(values));
    bytes_.resize(offset + bytes.size());
    std::ranges::copy(bytes, bytes_.begin() + offset);
    return offset;
  }
  const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace cairn::gpu
