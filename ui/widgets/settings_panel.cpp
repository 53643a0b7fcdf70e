#include "ui/widgets/settings_panel.hpp"

#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>

#include <QTimer>
#include "ui/widgets/brush_section.hpp"
#include "ui/widgets/finish_page.hpp"
#include "ui/widgets/image_canvas.hpp"
#include "ui/widgets/morphology_section.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/scene_card.hpp"
#include "ui/widgets/stack_section.hpp"

namespace cairn::ui {
namespace {

QScrollArea* scrolling(QWidget* page) {
  auto* scroller = new QScrollArea;
  scroller->setWidget(page);
  scroller->setWidgetResizable(true);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroller->setFocusPolicy(Qt::NoFocus);
  scroller->viewport()->setAutoFillBackground(false);
  page->setAutoFillBackground(false);
  return scroller;
}

}  // namespace

SettingsPanel::SettingsPanel(Session& session, Viewer& viewer, Preferences& preferences, ImageCanvas& canvas)
    : session_(session), viewer_(viewer), pages_(new QStackedWidget) {
  auto* bar = new QWidget;
  set_role(bar, "segments");
  QBoxLayout* segments = make_row(0, bar);
  for (const Page page : {kStack, kFinish}) {
    QPushButton* tab = page == kStack ? make_button(tr("Stack"), "stack_page", "segment")
                                      : make_button(tr("Finish"), "finish_page", "segment");
    tab->setToolTip(page == kStack ? tr("How the frames are combined")
                                   : tr("What is done to the picture afterwards"));
    tab->setCheckable(true);
    tabs_.at(page) = tab;
    connect(tab, &QPushButton::clicked, this, [this, &canvas, page] {
      canvas.drop_tool();
      show_page(page);
    });
    segments->addWidget(tab, 1);
  }
  auto* stack = new StackSection(session, &viewer);
  auto* stack_page = new QWidget;
  stack_page->setObjectName("settings");
  QBoxLayout* column = make_column(12, stack_page);
  column->setContentsMargins(15, 10, 12, 8);
  column->addWidget(new SceneCard(session));
  column->addWidget(stack);
  auto* brush = new BrushSection(session, viewer, canvas);
  column->addWidget(brush);
  column->addStretch();
  QScrollArea* scroller = scrolling(stack_page);
  pages_->addWidget(scroller);
  pages_->addWidget(scrolling(new FinishPage(session, viewer, preferences, canvas)));
  auto* morphology = new MorphologySection(session, viewer);

  QBoxLayout* top = make_row(0);
  top->setContentsMargins(15, 10, 12, 0);
  top->addWidget(bar);
  QBoxLayout* layout = make_column(0, this);
  layout->addLayout(top);
  layout->addWidget(pages_, 1);
  layout->addWidget(morphology);

  connect(morphology, &MorphologySection::footprint_changed, &canvas, &ImageCanvas::set_footprint);
  // Once the layout has made room for them.
  connect(brush, &BrushSection::unfolded, this, [scroller, brush] {
    QTimer::singleShot(50, scroller, [scroller, brush] { scroller->ensureWidgetVisible(brush, 0, 8); });
  });
  connect(stack, &StackSection::calibration_wanted, this, &SettingsPanel::calibration_wanted);
  connect(&session.document(), &Document::changed, this, &SettingsPanel::follow_frames);
  show_page(kStack);
}

void SettingsPanel::show_page(Page page) {
  for (const Page one : {kStack, kFinish}) tabs_.at(one)->setChecked(one == page);
  pages_->setCurrentIndex(page);
  viewer_.compare_steps(page == kFinish);
}

void SettingsPanel::follow_frames() {
  if (!session_.frames().all_sorted()) return;
  const bool single = session_.document().is_single_image();
  tabs_[kStack]->setText(single ? tr("Image") : tr("Stack"));
  if (std::exchange(single_, single) != single) show_page(single ? kFinish : kStack);
}

}  // namespace cairn::ui
