#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/canvas/pass.hpp"
#include "core/ops/tone.hpp"

namespace cairn {

/// An image on a back end, to be edited or shown. Work that does not fit in the back end's memory is done in
/// overlapping tiles, with the same result. One thread may use it at a time.
class Canvas {
 public:
  /// A resident canvas keeps the image, and buffers for any radius, on the device between calls.
  enum class Use { once, resident };

  /// The image must outlive the canvas. With a `scale` above 1 it is a copy that is so many times smaller
  /// than the one that passes are made for.
  Canvas(Backend& backend, const Image& image, Use use, int scale = 1)
      : Canvas(backend.start_processor(), image, use, scale) {}
  Canvas(std::unique_ptr<PlaneProcessor> processor, const Image& image, Use use, int scale = 1);

  /// Takes another image of the same shape, into the buffers that it has.
  void replace_image(const Image& image);

  /// What the passes make of the image.
  Shape shape_after(const Passes& passes) const;

  /// Fills `result`, which has that shape, with the edited samples and alpha.
  void apply(const Passes& passes, Image& result, const std::stop_token& stop = {});
  /// Fills host planes of one area, one for each edited channel. A further one takes the alpha.
  void read(const Passes& passes, std::span<const Plane> host, const std::stop_token& stop = {});

  /// Fills `pixels` with `region` of the edited image, one for each box of `reduction` pixels a side.
  void render(const Passes& passes, const Rect& region, int reduction,
              const std::shared_ptr<const ToneTable>& tone, std::span<std::uint32_t> pixels,
              const std::stop_token& stop = {});

  /// A value for each channel, NaN where missing.
  std::vector<double> values_at(const Passes& passes, int x, int y, const std::stop_token& stop = {});

  /// Whether the last render left these edited pixels ready.
  bool remembers(const Passes& passes, const Rect& region) const;

 private:
  void in_tiles(const Passes& passes, const Rect& region, int unit,
                const std::function<void(const Rect&)>& work);
  Layers source_layers(const Rect& area);
  Layers edited_layers(const Passes& passes, const Rect& area, const std::stop_token& stop,
                       std::span<const Plane> into = {});
  const std::uint8_t* tone_on_device(const std::shared_ptr<const ToneTable>& tone);

  const Image* image_;
  int scale_;
  /// Whether samples may be missing; found out when a pass first asks.
  std::optional<bool> masked_;
  bool resident_;
  bool short_of_memory_ = false;
  std::int64_t largest_tile_ = std::numeric_limits<std::int64_t>::max();
  std::unique_ptr<PlaneProcessor> processor_;
  PlanePool planes_;
  PlanePool screens_;
  Layers source_;
  Passes remembered_passes_;
  Rect remembered_area_;
  Layers remembered_;
  std::shared_ptr<const ToneTable> tone_;
  HeldPlane tone_plane_;
};

}  // namespace cairn
