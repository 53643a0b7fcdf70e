#pragma once

#include <memory>
#include <mutex>

#include "core/image/image.hpp"
#include "core/ops/develop_maths.hpp"

namespace cairn {

Planes planes_of(const Image& image);
/// Does not keep the image alive.
inline std::shared_ptr<const Image> borrowed(const Image& image) {
  return {&image, [](const Image* /*not_owned*/) {}};
}

/// Samples at their own depth and without alpha, wherever they lie. Any number of threads may read them.
class StoredSamples {
 public:
  /// What a GPU keeps of them, for as long as they live. The GPU must outlive it.
  struct DeviceCopy {
    std::mutex mutex;
    /// The one that has been asked, whether or not it had room.
    const void* device = nullptr;
    std::shared_ptr<std::byte> memory;
  };

  /// While anyone holds `image`, reading takes the samples from it.
  StoredSamples(const Shape& shape, std::weak_ptr<const Image> image)
      : shape_(shape), image_(std::move(image)) {}
  virtual ~StoredSamples() = default;

  const Shape& shape() const { return shape_; }
  /// Null unless someone holds them there.
  std::shared_ptr<const Image> in_memory() const;
  /// Null unless they hold themselves there.
  virtual const Image* held_image() const { return nullptr; }
  /// Reads all of them, unless they are in memory.
  std::shared_ptr<const Image> load() const;
  /// The target has their type and channels, and no padding after its rows.
  void read(const Planes& target) const;

  /// The area, or all of its rows if that is little more: those come in one read, and parts of rows each in
  /// their own.
  Rect worth_reading(const Rect& area) const {
    return 3 * area.width > 2 * shape_.width ? Rect{0, area.y, static_cast<int>(shape_.width), area.height}
                                             : area;
  }

  /// Whether they will be read again, so that a GPU should keep them.
  virtual bool lasting() const { return true; }
  /// Whether reading is quicker from the bottom row up.
  virtual bool reads_upward() const { return false; }
  /// Throws FileError if they lie in a file that has changed.
  virtual void require_unchanged() const {}

  mutable DeviceCopy on_device;

 private:
  virtual void read_from_disk(const Planes& target) const = 0;

  Shape shape_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const Image> image_;
};

/// Any alpha is passed over.
std::shared_ptr<const StoredSamples> hold_in_memory(std::shared_ptr<const Image> image, bool lasting);

/// A part of some samples in host memory. Its buffer serves again for the next.
class StoredWindow {
 public:
  /// Reads nothing if it has that part already. The samples must outlive its use.
  const Planes& fetch(const StoredSamples& samples, const Rect& area);
  bool has(const StoredSamples& samples, const Rect& area) const {
    return samples_ == &samples && planes_.area().contains(area);
  }
  const Planes& planes() const { return planes_; }

 private:
  const StoredSamples* samples_ = nullptr;
  std::shared_ptr<const Image> whole_;
  platform::Bytes room_;
  std::int64_t room_bytes_ = 0;
  Planes planes_;
};

}  // namespace cairn
