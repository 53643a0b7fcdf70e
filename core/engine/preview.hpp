#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/engine/device_pool.hpp"
#include "core/ops/transform.hpp"
#include "core/steps/edit.hpp"

namespace cairn {

class Canvas;
struct FrameSeries;

/// What the user is looking at.
struct View {
  std::shared_ptr<const Image> image;
  std::vector<Edit> edits;
  /// The part to show, in pixels of the edited image. It is clipped to that.
  Rect region;
  /// Image pixels per picture pixel, along a side.
  int reduction = 1;
  /// Lift faint data with the automatic stretch.
  bool stretch = false;
  DeviceChoice device;
  /// Another image of the same scene, whose stretch is used if it suits, so that the two compare fairly.
  std::shared_ptr<const Image> stretch_like = {};
  /// If set, this page of it is shown in place of the image.
  std::shared_ptr<const FrameSeries> series = {};
  std::int64_t page = 0;

  bool operator==(const View&) const = default;
};

/// What the edits make of an image.
struct EditedFacts {
  Shape shape;
  double full_scale = 1;
  /// Takes the unedited image's pixels to the edited one's.
  Transform from_source = {};
  std::optional<double> micrometres_per_pixel = {};
  /// It is fit to look at, so the automatic stretch has no effect.
  bool toned = false;
  /// What the step colours came to.
  step::Tints tints = {};
  /// The unedited image's highest sample, and its longer side.
  double brightest = 1;
  int source_side = 1;
  /// If there is a step levels: how many samples it finds at each of 256 levels.
  std::vector<int> histogram_before_levels = {};

  bool operator==(const EditedFacts&) const = default;
};

/// Screen pixels: 0xAARRGGBB in sRGB, not premultiplied, rows without padding.
struct Picture {
  /// The image pixels shown: the view's region, widened to whole picture pixels.
  Rect region;
  /// Picture pixel (i, j) shows the box at (region.x + i × reduction, region.y + j × reduction). The last
  /// column and row may stand for smaller boxes.
  int reduction = 1;
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;
  /// An approximation from a reduced copy of the image.
  bool draft = false;
  std::string device;
  double seconds = 0;
  EditedFacts edited = {};
};

/// Renders views, keeping the last image resident on its device. Calls block; one thread may use it at a
/// time.
class Preview {
 public:
  Preview(DevicePool& devices, DeviceFailed failed);
  ~Preview();

  /// A quick approximation, if the exact picture is likely to take longer than a drag can wait.
  std::optional<Picture> draft(const View& view, const std::stop_token& stop = {});
  /// Throws Error if the edits do not suit the image, and Cancelled.
  Picture exact(const View& view, const std::stop_token& stop = {});
  /// The edited image's samples at one pixel, a value for each channel, NaN where missing.
  std::vector<double> values_at(const View& view, int x, int y, const std::stop_token& stop = {});
  /// Lets go of the image and its device memory.
  void release();

 private:
  struct Resident;
  Resident& hold(const View& view);
  void stage(Resident& held, const View& view, const std::stop_token& stop);
  std::string on_canvas(Resident& held, const std::function<void(Canvas&)>& work);

  DevicePool& devices_;
  DeviceFailed failed_;
  std::unique_ptr<Resident> resident_;
};

/// Whether the image would look nearly black without the stretch.
bool is_faint(const Image& image);

/// The whole image within `side` pixels, stretched if it is faint.
Picture thumbnail(const std::shared_ptr<const Image>& image, int side, DevicePool& devices);

}  // namespace cairn
