#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/ops/tone.hpp"
#include "core/steps/edit_runner.hpp"

namespace cairn {

/// An image on a back end, to be edited or shown. Work that does not fit in the back end's memory is done in
/// overlapping tiles, with the same result. One thread may use it at a time.
class Canvas {
 public:
  /// A resident canvas keeps the image, and buffers for any radius, on the device between calls.
  enum class Use { once, resident };

  /// The image must outlive the canvas.
  Canvas(Backend& backend, const Image& image, Use use);

  /// Takes another image of the same shape, into the buffers that it has.
  void replace_image(const Image& image);

  /// Fills `result`, which has the edited shape, with the edited samples and the image's alpha.
  void apply(std::span<const Edit> edits, Image& result, const std::stop_token& stop = {});

  /// Fills `pixels` with `region` of the edited image, one for each box of `reduction` pixels a side.
  void render(std::span<const Edit> edits, const Rect& region, int reduction,
              const std::shared_ptr<const ToneTable>& tone, std::span<std::uint32_t> pixels,
              const std::stop_token& stop = {});

  /// A value for each channel, NaN where missing.
  std::vector<double> values_at(std::span<const Edit> edits, int x, int y, const std::stop_token& stop = {});

  /// Whether the last render left these edited pixels ready.
  bool remembers(std::span<const Edit> edits, const Rect& region) const;

 private:
  void in_tiles(const Rect& region, int unit, int overlap, const std::function<void(const Rect&)>& work);
  Layers source_layers(const Rect& area);
  Layers edited_layers(std::span<const Edit> edits, const Rect& area, const std::stop_token& stop,
                       std::span<const Plane> into = {});
  const std::uint8_t* tone_on_device(const std::shared_ptr<const ToneTable>& tone);

  const Image* image_;
  bool masked_;
  bool resident_;
  std::int64_t largest_tile_;
  std::unique_ptr<PlaneProcessor> processor_;
  PlanePool planes_;
  PlanePool screens_;
  Layers source_;
  std::vector<Edit> remembered_edits_;
  Rect remembered_area_;
  Layers remembered_;
  std::shared_ptr<const ToneTable> tone_;
  HeldPlane tone_plane_;
};

/// The stretch for an image with these levels, once it has been through the edits.
ToneCurve stretch_after(std::span<const Edit> edits, const Levels& levels);

/// The edited image, with the same metadata.
Image apply_edits(Backend& backend, const Image& image, std::span<const Edit> edits,
                  const std::stop_token& stop = {});

}  // namespace cairn
