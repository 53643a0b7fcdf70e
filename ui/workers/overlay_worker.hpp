#pragma once

#include <QImage>

#include "ui/workers/preview_worker.hpp"

namespace cairn::ui {

/// Tints the visible part of a rejection map, through a one-slot mailbox.
class OverlayWorker : public QObject {
  Q_OBJECT

 public:
  /// The view's image is the map. Without one, the overlay is taken away.
  void request(const View& view);
  bool idle() const { return worker_.idle(); }

 signals:
  /// Its pixels are clear where nothing was rejected, and null for no overlay.
  void rendered(const cairn::ui::Rendering& rendering);
  void failed(const QString& error);

 private:
  void start();

  View wanted_;
  Worker worker_;
};

}  // namespace cairn::ui
