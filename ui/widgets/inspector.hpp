#pragma once

#include <QWidget>

#include "core/steps/levels.hpp"

class QLabel;
class QPushButton;

namespace cairn::ui {

class DotPlot;
class HistogramView;
class Session;
class Viewer;

/// Shows why the result is as it is: one pixel's samples, the histogram and the noise gain.
class Inspector : public QWidget {
  Q_OBJECT

 public:
  Inspector(Session& session, Viewer& viewer);

 private:
  void set_levels(const step::Levels& levels);
  void plot_story();
  void ring_current_frame();
  void show_gain();

  Session& session_;
  Viewer& viewer_;
  QLabel* pixel_;
  QPushButton* channel_button_;
  QLabel* rejected_;
  DotPlot* plot_;
  QLabel* gain_;
  HistogramView* histogram_;
  /// The user's choice; otherwise the channel that strays most is shown.
  std::optional<int> chosen_channel_;
  int channel_ = 0;
};

}  // namespace cairn::ui
