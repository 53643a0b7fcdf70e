#pragma once

#include <QImage>
#include <QPoint>
#include <optional>

#include "core/engine/preview.hpp"
#include "ui/models/histogram.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

/// A view's picture, ready to paint.
struct Rendering {
  View view;
  QImage pixels;
  /// As in Picture.
  Rect region;
  int reduction = 1;
  bool draft = false;
  std::string device;
  double seconds = 0;
  Histogram histogram = {};
  EditedFacts edited = {};
};

/// Takes over the picture's pixels, in the format that is quickest to paint.
QImage to_qimage(Picture&& picture);

/// Renders views through a one-slot mailbox: a new request replaces the waiting one. The running one is
/// finished and shown, or the picture would freeze during a drag, unless its draft has been shown instead.
class PreviewWorker : public QObject {
  Q_OBJECT

 public:
  explicit PreviewWorker(DevicePool& devices);

  void request(const View& view);
  /// Asks for one pixel's values, once no picture is waiting.
  void probe(const View& view, QPoint pixel);
  /// Drops every request and lets go of the image.
  void clear();
  bool idle() const { return worker_.idle(); }

 signals:
  void rendered(const cairn::ui::Rendering& rendering);
  void probed(QPoint pixel, const std::vector<double>& values);
  void failed(const cairn::View& view, const QString& error);
  void device_failed(const QString& error);

 private:
  struct Probe {
    View view;
    QPoint pixel;
  };

  void start_next();
  void render(const View& view);
  void look_up(const Probe& probe);

  std::optional<View> waiting_view_;
  std::optional<Probe> waiting_probe_;
  std::stop_source running_;
  std::vector<Edit> running_edits_;
  bool running_may_be_dropped_ = false;
  Preview preview_;
  Worker worker_;
};

}  // namespace cairn::ui
