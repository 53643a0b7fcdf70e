#include "core/ops/stored_samples.hpp"

#include <stdexcept>

#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

class SamplesInMemory : public StoredSamples {
 public:
  SamplesInMemory(std::shared_ptr<const Image> image, bool lasting)
      : StoredSamples(image->shape(), image), held_(std::move(image)), lasting_(lasting) {}

  const Image* held_image() const override { return held_.get(); }
  bool lasting() const override { return lasting_; }

 private:
  void read_from_disk(const Planes& /*target*/) const override {
    throw std::logic_error("samples in memory were looked for on the disk");
  }

  std::shared_ptr<const Image> held_;
  bool lasting_;
};

}  // namespace

Planes planes_of(const Image& image) {
  return {channel_plane(image, 0), image.shape().pixels(), image.channels()};
}

std::shared_ptr<const Image> StoredSamples::in_memory() const {
  const std::scoped_lock lock(mutex_);
  return image_.lock();
}

std::shared_ptr<const Image> StoredSamples::load() const {
  if (auto image = in_memory()) return image;
  auto image = std::make_shared<const Image>(shape_);
  read_from_disk(planes_of(*image));
  const std::scoped_lock lock(mutex_);
  image_ = image;
  return image;
}

void StoredSamples::read(const Planes& target) const {
  const std::shared_ptr<const Image> image = in_memory();
  if (!image) return read_from_disk(target);
  for (int channel = 0; channel < target.channels; ++channel)
    copy_samples(channel_plane(*image, channel).cropped(target.area()), target[channel]);
}

std::shared_ptr<const StoredSamples> hold_in_memory(std::shared_ptr<const Image> image, bool lasting) {
  return std::make_shared<const SamplesInMemory>(std::move(image), lasting);
}

const Planes& StoredWindow::fetch(const StoredSamples& samples, const Rect& area) {
  if (has(samples, area)) return planes_;
  samples_ = nullptr;
  whole_ = samples.in_memory();
  if (whole_) {
    planes_ = planes_of(*whole_);
  } else {
    const Shape& shape = samples.shape();
    const Rect read = samples.worth_reading(area);
    if (const std::int64_t bytes = byte_count(read.pixels() * shape.channels, shape.type);
        bytes > room_bytes_) {
      room_.reset();
      room_bytes_ = 0;
      room_ = platform::allocate_bytes(bytes + bytes / 8);
      room_bytes_ = bytes + bytes / 8;
    }
    planes_ = Planes::packed(room_.get(), read, shape.channels, shape.type);
    samples.read(planes_);
  }
  samples_ = &samples;
  return planes_;
}

}  // namespace cairn
