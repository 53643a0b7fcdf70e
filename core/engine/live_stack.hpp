#pragma once

#include "core/engine/job.hpp"
#include "core/scene/scene.hpp"
#include "core/stack/pixel_story.hpp"

namespace cairn {

struct FrameSeries;

/// A stack for the screen.
struct LiveResult {
  /// As stack_for_viewing() gives it.
  std::shared_ptr<const Image> image;
  /// One 8-bit channel: the share of frames rejected at each pixel, 255 for all, and at least 1 for any. Null
  /// unless it was asked for and the method rejects.
  std::shared_ptr<const Image> rejected;
  /// One frame's noise over the result's, once the result is whole and both can be measured.
  std::optional<double> noise_gain;
  /// Set if the frames have two axes, so that the saved result has pages beyond this one.
  bool more_pages = false;
  /// For a draft, the few frames that it is made of; else 0.
  std::int64_t draft_frames = 0;
  /// Of the saved result.
  Axes axes = {};
  /// Set for Along::none. The image is then the middle slice of the first time point.
  std::shared_ptr<const FrameSeries> series = {};
  /// From its pixels to the reference's.
  Transform to_reference = {};
  /// For a nightscape, one 8-bit channel that is above 0 on the ground.
  std::shared_ptr<const Image> ground = {};
};

/// What the user is looking at, to be stacked before the rest.
struct LiveRequest {
  Rect visible;
  bool wants_rejected = false;
  /// Called on the job's thread with a result that is exact within `visible` and shows the previous one
  /// elsewhere. It is not called if the whole result takes no longer.
  std::function<void(const LiveResult&)> visible_ready = {};
  /// As Recipe::measure_quality, but no part of the result's recipe.
  bool wants_quality = false;
  /// Called on the job's thread with a draft, if a first result will take long.
  std::function<void(const LiveResult&)> draft_ready = {};
  /// Of a result with several pages, the one to make.
  std::int64_t page = 0;
  /// Called on the job's thread if only a few frames have joined since the last picture, with those averaged
  /// into it. That takes no longer after many frames.
  std::function<void(const LiveResult&)> grown_ready = {};
};

/// A file that a result rests on has changed, so that the result is no longer the frames'.
class InputChanged : public FileError {
 public:
  using FileError::FileError;
};

/// Keeps a batch's frames and all that was found out about them, so that another method, threshold or set of
/// ticks decodes and measures none again. Calls block and throw as jobs do. One thread may use it at a time,
/// and the devices must outlive it.
class LiveStack {
 public:
  LiveStack();
  ~LiveStack();

  /// As look_at_frames(), but the next stack reads and measures no frame again. It may throw DeviceError.
  void look(Recipe& recipe, const JobContext& context, const std::function<void(SceneReading)>& decide);

  /// Reads only the frames that it does not hold. It carries its own findings from call to call while they
  /// hold, and puts them in the report: a recipe with those findings saves exactly this result.
  LiveResult stack(const Recipe& recipe, const JobContext& context, Report& report,
                   const LiveRequest& request = {});

  /// As save_stack(), but from the last result or the held frames, if the recipe differs from the last one
  /// only in its steps. That also works once a file has gone. Throws InputChanged.
  void save(const Recipe& recipe, const Output& output, const JobContext& context, Report& report);

  /// These two describe the last result, in its coordinates. Nothing if there is none, or the frame or the
  /// pixel is not part of it.
  std::optional<PixelStory> explain(int x, int y);
  std::shared_ptr<const Image> aligned_frame(const FrameKey& frame);
  /// Of the last result's frames, the one with the most fine detail in that part of the reference.
  std::optional<FrameKey> sharpest_frame(const Rect& part);

  /// Lets go of every frame.
  void release();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cairn
