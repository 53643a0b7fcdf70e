#pragma once

#include "ui/session/session.hpp"
#include "ui/workers/overlay_worker.hpp"
#include "ui/workers/preview_worker.hpp"

namespace cairn::ui {

/// Decides what the preview shows, without widgets: which images, with which edits, on which device.
class Viewer : public QObject {
  Q_OBJECT

 public:
  /// `compare` is the result with the frame beside it.
  enum class Mode { frame, result, compare };

  explicit Viewer(Session& session);

  Mode mode() const { return mode_; }
  const Source& source() const { return mode_ == Mode::frame ? frame_ : session_.result(); }
  /// What a view shows: "Result", "Before" or a frame's name.
  QString title_of(const View& view) const;
  /// Frames, and what is laid over or beside the stack, are shown without its finish.
  bool shows_all_steps() const;
  /// Of the last picture that had all steps.
  const EditedFacts& facts() const { return facts_; }
  /// Whether the picture has the source's own pixels.
  bool keeps_geometry() const { return std::ranges::none_of(shown_edits(), moves_pixels); }
  std::int64_t page() const { return page_; }
  /// Follows the image's faintness until the user has set it.
  bool stretch() const;
  bool shows_rejected() const { return shows_rejected_; }
  /// The frame's row in the list; -1 for none.
  int current_row() const { return current_ ? session_.frames().row_of(*current_) : -1; }
  /// Why there is no frame beside the result, if one was asked for and cannot be shown.
  QString why_no_comparison() const;
  /// The last view asked for.
  const View& view() const { return requested_; }
  /// Whether the exact picture of the last request has been handed over.
  bool idle() const { return loader_.idle() && previews_.idle() && beside_.idle() && overlay_.idle(); }

  /// A place on the picture, among the reference's pixels, and among those of the shown frame's file.
  Point on_reference(QPointF place) const;
  Point in_own_pixels(QPointF place) const;

  /// The pixel whose samples are plotted, and those samples once they are known.
  std::optional<QPoint> inspected() const { return inspected_; }
  const std::optional<PixelStory>& story() const { return story_; }

  void set_mode(Mode mode);
  /// The frame to show in frame mode; -1 for none.
  void set_current_row(int row);
  /// Makes it the current frame, and leaves result mode for it.
  void show_frame(int row);
  /// Shows the next frame in use, or the previous one, round the ends. From the result, the current frame.
  void step(int direction);
  /// Whether Compare shows the picture before its steps, in place of a frame.
  void compare_steps(bool wanted);
  /// Of a result with several.
  void set_page(std::int64_t page);
  void set_stretch(bool stretch);
  void show_rejected(bool shown);
  /// Tints a nightscape's ground.
  void show_ground(bool shown);
  void set_region(const Rect& region, int reduction);
  /// The pixel whose values are wanted, if any.
  void point_at(std::optional<QPoint> pixel);
  void inspect(std::optional<QPoint> pixel);

 signals:
  /// The mode, the source or the stretch changed.
  void changed();
  void facts_changed();
  void current_changed();
  void story_changed();
  void requested();
  void rendered(const cairn::ui::Rendering& rendering);
  /// These two have no pixels when there is nothing to show.
  void rendered_beside(const cairn::ui::Rendering& rendering);
  void rendered_overlay(const cairn::ui::Rendering& rendering);
  /// The source cannot be shown with these edits.
  void render_failed(const QString& error);
  void probed(QPoint pixel, const std::vector<double>& values);

 private:
  bool compares_steps() const {
    return mode_ == Mode::compare && (compare_steps_ || session_.document().is_single_image());
  }
  std::vector<Edit> shown_edits() const;
  QPoint in_source(QPoint pixel) const;
  /// Null if nothing is laid over the result.
  std::shared_ptr<const Image> overlay() const;
  void follow_result();
  void follow_rows();
  void load_current_frame();
  void read_current_file();
  void take_frame(const Source& frame, bool from_stack);
  bool frame_fits_result() const;
  void source_changed();
  void render();
  void render_layers();
  void accept(const Rendering& rendering);
  void take_facts(const EditedFacts& facts);

  Session& session_;
  Mode mode_ = Mode::result;
  std::optional<FrameKey> current_;
  /// Counts requests for a frame, so that a late answer is dropped.
  std::int64_t frame_request_ = 0;
  Source frame_;
  /// Which frame `frame_` is, and whether it lies as it does in the stack.
  std::optional<FrameKey> loaded_;
  bool frame_in_place_ = false;
  QString frame_name_;
  std::optional<bool> stretch_set_by_user_;
  bool shows_rejected_ = false;
  bool shows_ground_ = false;
  bool compare_steps_ = false;
  std::int64_t page_ = 0;
  EditedFacts facts_;
  std::optional<EditedFacts> facts_of_requested_;
  /// Set once the preview has caught up with the result, after which each of its pictures is of a result.
  bool on_result_ = false;
  Rect region_;
  int reduction_ = 1;
  std::optional<QPoint> pointed_at_;
  std::optional<QPoint> inspected_;
  std::optional<PixelStory> story_;
  View requested_;
  View requested_beside_;
  PreviewWorker previews_;
  PreviewWorker beside_;
  OverlayWorker overlay_;
  Worker loader_;
};

}  // namespace cairn::ui
