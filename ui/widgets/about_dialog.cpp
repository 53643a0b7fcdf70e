#include "ui/widgets/about_dialog.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/image/version.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {

AboutDialog::AboutDialog(const QString& gpu_support, QWidget* parent) : QDialog(parent) {
  setWindowTitle(tr("About Cairn"));
  QLabel* icon = make_label();
  icon->setPixmap(QApplication::windowIcon().pixmap(QSize(88, 88), devicePixelRatioF()));

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(40, 26, 40, 20);
  layout->setSpacing(8);
  layout->setSizeConstraint(QLayout::SetFixedSize);
  for (QLabel* label : {icon, make_label(tr("Cairn %1").arg(version()), "title"),
                        make_label(tr("Stacks many images into a better one.")),
                        make_label(tr("GPU support: %1").arg(gpu_support), "small"),
                        make_label(tr("Apache License 2.0 · Qt %1").arg(qVersion()), "small")}) {
    layout->addWidget(label, 0, Qt::AlignHCenter);
  }
  layout->addSpacing(10);
  layout->addWidget(make_close_button(this), 0, Qt::AlignHCenter);
}

}  // namespace cairn::ui
