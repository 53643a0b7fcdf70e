#include "gpu/gpu_developer.hpp"

#include "gpu/device_preparer.hpp"

namespace cairn::gpu {
namespace {

Rect pixels_under(const Rect& squares, int size) {
  return {squares.x * size, squares.y * size, squares.width * size, squares.height * size};
}

/// Threads take turns, as each needs the card for only a small part of its time with a frame.
class GpuDeveloper : public Developer {
 public:
  explicit GpuDeveloper(std::shared_ptr<Queue> queue) : queue_(std::move(queue)), preparer_(*queue_) {}

  void prepare(const Preparation& frame, Image& result, const std::stop_token& stop) override {
    const std::scoped_lock lock(mutex_);
    const Planes all = planes_of(result);
    preparer_.in_pieces(
        all.area(), [&](const Rect& piece) { return frame.developed_for(piece); },
        [&](const Rect& piece) { fetch(preparer_.prepare_alone(frame, piece, stop), all); });
  }

  void reduce(const Undeveloped& frame, float gain, int bin, const Plane& target,
              const std::stop_token& stop) override {
    const std::scoped_lock lock(mutex_);
    const Rect whole = frame.layout().upright();
    const auto read = [&](const Rect& piece) { return pixels_under(piece, bin).grown(1); };
    preparer_.in_pieces(target.area, read, [&](const Rect& piece) {
      const Planes developed = preparer_.develop(frame, read(piece).clipped(whole), stop);
      const Planes light = preparer_.spare(0, read(piece), 1);
      const Planes reduced = preparer_.spare(1, piece, 1);
      preparer_.run(LightStep{developed, whole, gain, light}, light.area(), developed.channels + 1, stop);
      preparer_.run(ReduceStep{light, bin, reduced}, piece, std::int64_t{9} * bin * bin, stop);
      fetch(reduced, {target, 0, 1});
    });
  }

  void measure(const Preparation& frame, const SquareLights& squares, const std::stop_token& stop) override {
    const std::scoped_lock lock(mutex_);
    const int size = squares.size;
    const auto read = [&](const Rect& piece) {
      const Rect own = pixels_under(piece, size);
      return std::ranges::max(own, frame.developed_for(own), {}, &Rect::pixels);
    };
    preparer_.in_pieces(squares.target.area(), read, [&](const Rect& piece) {
      const Planes prepared = preparer_.prepare_alone(frame, pixels_under(piece, size), stop);
      const Planes totals = preparer_.spare(0, piece, squares.target.channels);
      preparer_.run(SquareStep{prepared, size, squares.least, totals}, piece,
                    std::int64_t{size} * size * prepared.channels, stop);
      fetch(totals, squares.target);
    });
  }

 private:
  void fetch(const Planes& device, const Planes& host) {
    for (int channel = 0; channel < device.channels; ++channel)
      queue_->download(device[channel], host[channel].cropped(device.area()));
  }

  std::mutex mutex_;
  std::shared_ptr<Queue> queue_;
  DevicePreparer preparer_;
};

}  // namespace

std::unique_ptr<Developer> make_developer(std::shared_ptr<Queue> queue) {
  return std::make_unique<GpuDeveloper>(std::move(queue));
}

}  // namespace cairn::gpu
