#pragma once

#include <QWidget>

#include "ui/models/histogram.hpp"

namespace cairn::ui {

/// Draws the levels of the picture on screen, from black to white.
class HistogramView : public QWidget {
  Q_OBJECT

 public:
  HistogramView();

  const Histogram& histogram() const { return histogram_; }
  void set_histogram(const Histogram& histogram);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Histogram histogram_{};
};

}  // namespace cairn::ui
