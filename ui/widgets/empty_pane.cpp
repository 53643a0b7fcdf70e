#include "ui/widgets/empty_pane.hpp"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/widgets/parts.hpp"

namespace cairn::ui {

EmptyPane::EmptyPane(QAction* add_images, QAction* try_sample) : recent_(make_column(4)) {
  set_role(this, "well");
  QLabel* icon = make_label();
  icon->setPixmap(QApplication::windowIcon().pixmap(QSize(104, 104), devicePixelRatioF()));
  auto* buttons = new QHBoxLayout;
  buttons->addStretch();
  buttons->addWidget(make_button(add_images, "primary"));
  buttons->addWidget(make_button(try_sample));
  buttons->addStretch();

  auto* zone = new QWidget;
  set_role(zone, "drop-zone");
  auto* column = new QVBoxLayout(zone);
  column->setSpacing(10);
  column->addStretch();
  column->addWidget(icon, 0, Qt::AlignHCenter);
  column->addSpacing(6);
  column->addWidget(make_label(tr("Drop images or a folder here"), "title"), 0, Qt::AlignHCenter);
  column->addWidget(
      make_label(tr("Night sky, a burst, a focus bracket or a microscope stack: Cairn picks the settings."),
                 "muted"),
      0, Qt::AlignHCenter);
  column->addWidget(make_label(tr("Your files are never changed."), "muted"), 0, Qt::AlignHCenter);
  column->addSpacing(14);
  column->addLayout(buttons);
  column->addSpacing(14);
  column->addLayout(recent_);
  column->addStretch();

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(28, 28, 28, 28);
  layout->addWidget(zone);
}

void EmptyPane::show_recent(const QList<QAction*>& recent) {
  constexpr int kMostShown = 4;
  while (const std::unique_ptr<QLayoutItem> item{recent_->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->deleteLater();
  }
  if (!recent.isEmpty()) recent_->addWidget(make_label(tr("Recent"), "small"), 0, Qt::AlignHCenter);
  for (QAction* action : recent.mid(0, kMostShown)) {
    QPushButton* link =
        make_button(fontMetrics().elidedText(action->text(), Qt::ElideMiddle, 520, Qt::TextShowMnemonic),
                    "recent_link", "link");
    link->setToolTip(action->toolTip());
    connect(link, &QPushButton::clicked, action, &QAction::trigger);
    recent_->addWidget(link, 0, Qt::AlignHCenter);
  }
}

}  // namespace cairn::ui
