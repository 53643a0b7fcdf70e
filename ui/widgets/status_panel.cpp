#include "ui/widgets/status_panel.hpp"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QListView>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

#include "ui/session/report_text.hpp"
#include "ui/widgets/device_panel.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {

StatusPanel::StatusPanel(Session& session, Viewer& viewer, const QString& gpu_support)
    : session_(session), problems_(make_label({}, "warning")) {
  setMinimumHeight(100);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
  auto* middle = new QVBoxLayout;
  middle->setSpacing(2);
  middle->addWidget(make_progress_row());
  middle->addWidget(make_message_list(), 1);

  QPushButton* copy = make_button(tr("Copy report"), "copy_report");
  copy->setToolTip(tr("Copy the device's limits, the timings and all messages"));
  QLabel* timing = make_label({}, "small");
  timing->setObjectName("preview_timing");
  problems_->setObjectName("problems");
  auto* right = new QVBoxLayout;
  right->setSpacing(4);
  right->addWidget(copy, 0, Qt::AlignRight);
  right->addStretch();
  for (QLabel* label : {problems_, timing}) {
    // A fixed size spares laying out the window again for every picture.
    label->setFixedSize(190, 16);
    label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    right->addWidget(label);
  }

  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(14, 10, 12, 10);
  layout->setSpacing(14);
  layout->addWidget(new DevicePanel(session.monitor()));
  layout->addWidget(make_rule(Qt::Vertical));
  layout->addLayout(middle, 1);
  layout->addLayout(right);

  connect(copy, &QPushButton::clicked, this, [this, gpu_support] {
    QGuiApplication::clipboard()->setText(report_text(session_, gpu_support));
    session_.log().add(Severity::note, tr("Copied the report"));
  });
  connect(&session.log(), &MessageLog::changed, this, &StatusPanel::count_problems);
  connect(&viewer, &Viewer::rendered, timing, [timing](const Rendering& rendering) {
    if (rendering.draft) return;
    timing->setText(
        tr("Preview: %1 on %2").arg(describe_seconds(rendering.seconds), describe_device(rendering.device)));
  });
  connect(&viewer, &Viewer::changed, timing, [timing, &viewer] {
    if (!viewer.source().image) timing->clear();
  });
}

QWidget* StatusPanel::make_progress_row() {
  auto* row = new QWidget;
  row->setObjectName("progress");
  QLabel* title = make_label();
  title->setMinimumWidth(150);
  auto* bar = new QProgressBar;
  bar->setAccessibleName(tr("Progress"));
  bar->setTextVisible(false);
  bar->setMaximumWidth(260);
  QPushButton* cancel = make_button(tr("Cancel"), "cancel", "link");
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(3, 0, 0, 0);
  layout->setSpacing(10);
  layout->addWidget(title);
  layout->addWidget(bar, 1);
  layout->addWidget(cancel);
  layout->addStretch();
  row->hide();

  connect(cancel, &QPushButton::clicked, &session_.scheduler(), &Scheduler::cancel);
  // Jobs that end at once, as a slider makes many of, would only flicker.
  auto* delay = new QTimer(row);
  delay->setSingleShot(true);
  delay->setInterval(250);
  connect(delay, &QTimer::timeout, row, &QWidget::show);
  connect(&session_.jobs(), &JobRunner::became_idle, row, [row, delay] {
    delay->stop();
    row->hide();
  });
  connect(
      &session_.jobs(), &JobRunner::progressed, row, [=](const QString& stage, qint64 done, qint64 total) {
        title->setText(total > 1 ? tr("%1: %2 of %3").arg(stage).arg(done).arg(total) : tr("%1…").arg(stage));
        bar->setRange(0, total > 1 ? 100 : 0);
        if (total > 1) bar->setValue(static_cast<int>(done * 100 / total));
        if (row->isHidden() && !delay->isActive()) delay->start();
      });
  return row;
}

QWidget* StatusPanel::make_message_list() {
  auto* list = new QListView;
  set_role(list, "plain");
  list->setObjectName("messages");
  list->setAccessibleName(tr("Messages"));
  list->setModel(&session_.log());
  list->setWordWrap(true);
  list->setTextElideMode(Qt::ElideNone);
  list->setResizeMode(QListView::Adjust);
  list->setLayoutMode(QListView::Batched);
  list->setSelectionMode(QAbstractItemView::NoSelection);
  list->setFocusPolicy(Qt::TabFocus);
  list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
  connect(&session_.log(), &MessageLog::changed, list, &QListView::scrollToTop);
  return list;
}

void StatusPanel::count_problems() {
  const int errors = session_.log().count(Severity::error);
  const int warnings = session_.log().count(Severity::warning);
  QStringList counts;
  if (errors > 0) counts << (errors == 1 ? tr("1 error") : tr("%1 errors").arg(errors));
  if (warnings > 0) counts << (warnings == 1 ? tr("1 warning") : tr("%1 warnings").arg(warnings));
  set_role(problems_, errors > 0 ? "error" : "warning");
  problems_->setText(counts.join(" · "));
}

}  // namespace cairn::ui
