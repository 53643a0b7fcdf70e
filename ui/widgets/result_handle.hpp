#pragma once

#include <QLabel>

#include "core/engine/recipe.hpp"

class QMimeData;

namespace cairn::ui {

class Session;

/// A grip for dragging the result into another program. Pressing it writes the file; the drag starts once
/// that is there.
class ResultHandle : public QLabel {
  Q_OBJECT

 public:
  /// Gives the output for a folder.
  using Describe = std::function<Output(const std::filesystem::path&)>;

  /// Files go under `cache` and stay for a day, since the other program may read them late. Without that
  /// folder the grip is hidden.
  ResultHandle(Session& session, const std::filesystem::path& cache, Describe describe);

  /// What a drag would carry now; null until the file has been written.
  std::unique_ptr<QMimeData> cargo() const;

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  bool is_current() const;
  void write_file();
  void drag_if_ready();
  void refresh();

  Session& session_;
  std::filesystem::path folder_;
  Describe describe_;
  /// The last file asked for, and what it shows.
  Output output_;
  std::weak_ptr<const Image> image_;
  std::vector<Edit> edits_;
  bool writing_ = false;
  std::optional<QPoint> pressed_at_;
  bool pulled_ = false;
};

}  // namespace cairn::ui
