#pragma once

#include "core/ops/preparation.hpp"
#include "gpu/device_samples.hpp"
#include "gpu/parcel.hpp"

namespace cairn::gpu {

/// Develops, warps and levels parts of frames on the card. One thread may use it at a time.
class DevicePreparer {
 public:
  /// A frame, and the planes in device memory that it is to fill.
  using Order = std::pair<const Preparation*, Planes>;

  explicit DevicePreparer(Queue& queue) : queue_(queue), samples_(queue) {}

  /// Evening out noise takes doubles for each pixel, and is left to the host.
  static bool can_prepare(const Preparation& frame);
  /// All orders are for one area.
  void prepare(const std::vector<Order>& orders, const std::stop_token& stop);

  /// Calls work(piece) for pieces that cover `area`, none with more than a few million `pixels_read`. Where
  /// memory runs out they are halved, and `work` starts again.
  void in_pieces(const Rect& area, const std::function<Rect(const Rect&)>& pixels_read,
                 const std::function<void(const Rect&)>& work);
  // These two are for such a piece. The planes last until the next call.
  Planes develop(const Undeveloped& frame, const Rect& area, const std::stop_token& stop);
  Planes prepare_alone(const Preparation& frame, const Rect& area, const std::stop_token& stop);
  /// Room for what a caller makes of them.
  Planes spare(int which, const Rect& area, int channels) {
    return rooms_.spare.at(which).over(queue_, area, channels);
  }

  /// `taps` is about how many samples an item reads.
  void run(const decltype(PrepareCall::step)& step, const Rect& items, std::int64_t taps,
           const std::stop_token& stop);
  /// Lets go of its device memory.
  void release();

 private:
  using Lights = std::map<const Preparation*, Plane>;

  struct Rooms {
    Workspace stored;
    Workspace dark;
    Workspace flat;
    Workspace tables;
    Workspace calibrated;
    Workspace balanced;
    Workspace greens;
    Workspace developed;
    Workspace prepared;
    std::array<Workspace, 2> spare;
  };

  std::byte* upload(const Parcel& parcel);
  Planes calibrate(const Undeveloped& frame, const Rect& stored, const std::stop_token& stop);
  /// Without `lights`, nothing gives way.
  void sample(const Preparation& frame, const Planes& target, const Lights* lights,
              const std::stop_token& stop);

  Queue& queue_;
  DeviceSamples samples_;
  Rooms rooms_;
  Workspace lights_room_;
  std::int64_t most_pixels_ = 0;
};

}  // namespace cairn::gpu
