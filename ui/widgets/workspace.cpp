#include "ui/widgets/workspace.hpp"

#include <QAbstractButton>
#include <QBoxLayout>

#include "ui/session/preferences.hpp"
#include "ui/widgets/frame_panel.hpp"
#include "ui/widgets/group_panel.hpp"
#include "ui/widgets/inspector.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/preview_pane.hpp"
#include "ui/widgets/quality_panel.hpp"
#include "ui/widgets/settings_panel.hpp"

namespace cairn::ui {
namespace {

constexpr int kFramesWidth = 272;
constexpr int kSettingsWidth = 316;
constexpr int kQualityHeight = 280;

}  // namespace

Workspace::Workspace(Session& session, Viewer& viewer, Preferences& preferences)
    : groups_(new GroupPanel(session)),
      frames_(new FramePanel(session, viewer)),
      middle_(new QSplitter(Qt::Vertical)),
      preview_(new PreviewPane(session, viewer)),
      quality_(new QualityPanel(session, viewer)),
      settings_(new SettingsPanel(session, viewer, preferences, preview_->canvas())) {
  setObjectName("columns");
  auto* side = new QWidget;
  side->setMinimumWidth(kSettingsWidth - 10);
  QBoxLayout* column = make_column(0, side);
  column->addWidget(settings_, 1);
  column->addWidget(new Inspector(session, viewer));

  middle_->addWidget(preview_);
  middle_->addWidget(quality_);
  middle_->setStretchFactor(0, 1);
  quality_->hide();
  auto* lists = new QWidget;
  QBoxLayout* left = make_column(0, lists);
  left->addWidget(groups_);
  left->addWidget(frames_, 1);
  addWidget(lists);
  addWidget(middle_);
  addWidget(side);
  setStretchFactor(1, 1);
  for (QSplitter* splitter : {middle_, static_cast<QSplitter*>(this)}) {
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
  }
  reset_layout();
}

void Workspace::reset_layout() {
  setSizes({kFramesWidth, std::max(240, width() - kFramesWidth - kSettingsWidth - 2), kSettingsWidth});
  middle_->setSizes({std::max(190, height() - kQualityHeight - 1), kQualityHeight});
}

void Workspace::restore_layout(const Preferences& preferences) {
  restoreState(preferences.bytes("columns"));
  middle_->restoreState(preferences.bytes("rows"));
  settings_->findChild<QAbstractButton*>("more")->setChecked(preferences.value("more_settings").toBool());
}

void Workspace::remember_layout(Preferences& preferences) const {
  preferences.set_bytes("columns", saveState());
  preferences.set_bytes("rows", middle_->saveState());
  preferences.set("more_settings", settings_->findChild<QAbstractButton*>("more")->isChecked());
}

}  // namespace cairn::ui
