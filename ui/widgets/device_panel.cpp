#include "ui/widgets/device_panel.hpp"

#include <QBoxLayout>
#include <QDialog>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

#include "ui/session/report_text.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

constexpr int kMemoryRefreshMilliseconds = 2000;

void add_limits(QGridLayout* form, const DeviceInfo& device) {
  form->addWidget(make_label(display_text(device.name), "heading"), form->rowCount(), 0, 1, 2);
  for (const LimitLine& limit : describe_limits(device)) {
    add_row(form, display_text(limit.label), make_label(display_text(limit.value)));
  }
  form->setRowMinimumHeight(form->rowCount(), 8);
}

}  // namespace

DevicePanel::DevicePanel(DeviceMonitor& monitor)
    : monitor_(monitor),
      dot_(make_label({}, "dot-idle")),
      name_(make_label(tr("Looking for a GPU…"), "heading")),
      state_(make_label({}, "small")),
      menu_(new QMenu(this)),
      memory_bar_(new QProgressBar),
      memory_(make_label({}, "small")),
      limits_(make_label({}, "small")),
      all_limits_(make_button(tr("All limits"), "all_limits", "link")),
      no_gpu_(make_paragraph()) {
  setFixedWidth(446);
  dot_->setFixedSize(10, 10);
  name_->setObjectName("device_name");
  name_->setMinimumWidth(1);
  state_->setObjectName("device_state");
  menu_->setObjectName("device_menu");
  limits_->setObjectName("device_limits");
  limits_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  no_gpu_->setObjectName("no_gpu");
  no_gpu_->hide();
  all_limits_->setEnabled(false);
  memory_bar_->setAccessibleName(tr("Memory in use"));
  memory_bar_->setTextVisible(false);
  memory_bar_->setFixedWidth(150);
  QPushButton* change = make_button(tr("Change"), "change_device", "link");
  change->setAccessibleName(tr("Change the device"));
  change->setToolTip(tr("Pick the device that does the work. The result is the same on each."));
  all_limits_->setToolTip(tr("Show every limit of the CPU and the GPUs"));
  change->setMenu(menu_);

  auto* identity = new QHBoxLayout;
  identity->addWidget(dot_);
  identity->addWidget(name_);
  identity->addWidget(state_, 1);
  identity->addWidget(change);
  auto* memory = new QHBoxLayout;
  memory->addWidget(make_label(tr("Memory"), "small"));
  memory->addWidget(memory_bar_);
  memory->addWidget(memory_, 1);
  auto* limits = new QHBoxLayout;
  limits->addWidget(limits_, 1);
  limits->addWidget(no_gpu_, 1);
  limits->addWidget(all_limits_, 0, Qt::AlignTop);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(6);
  for (QHBoxLayout* row : {identity, memory, limits}) {
    row->setSpacing(9);
    layout->addLayout(row);
  }
  layout->addStretch();

  connect(&monitor, &DeviceMonitor::changed, this, &DevicePanel::refresh);
  connect(menu_, &QMenu::aboutToShow, this, &DevicePanel::fill_menu);
  connect(all_limits_, &QPushButton::clicked, this, &DevicePanel::show_limits);
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, &monitor, &DeviceMonitor::refresh);
  timer->start(kMemoryRefreshMilliseconds);
}

void DevicePanel::refresh() {
  const DeviceStatus& status = monitor_.status();
  if (!status.in_use) return;
  const DeviceInfo& device = *status.in_use;
  const bool failed = !status.failure.isEmpty() && !device.gpu;
  set_role(dot_, failed ? "dot-bad" : "dot-good");
  name_->setText(device.gpu ? display_text(device.name) : tr("CPU"));
  name_->setToolTip(plain_tooltip(display_text(device.name)));
  set_role(state_, failed ? "error" : "small");
  state_->setText(device.gpu                    ? tr("self-test passed")
                  : failed                      ? tr("the GPU failed")
                  : status.gpus.devices.empty() ? tr("no usable GPU")
                                                : tr("your choice"));
  const std::int64_t used = device.total_memory - device.free_memory;
  memory_bar_->setValue(static_cast<int>(used * 100 / std::max<std::int64_t>(1, device.total_memory)));
  memory_->setText(
      tr("%1 of %2 in use")
          .arg(display_text(describe_bytes(used)), display_text(describe_bytes(device.total_memory))));
  limits_->setText(headline_limits(device));
  all_limits_->setEnabled(true);
  // A failure is among the messages already.
  no_gpu_->setVisible(status.gpus.devices.empty() && !failed);
  limits_->setVisible(no_gpu_->isHidden());
  no_gpu_->setText(status.gpus.devices.empty() ? explain_missing_gpu(status.gpus) : QString());
}

QString DevicePanel::headline_limits(const DeviceInfo& device) {
  if (!device.gpu) {
    const QString threads = device.threads == 1 ? tr("1 thread") : tr("%1 threads").arg(device.threads);
    return threads + " · " + display_text(device.simd);
  }
  return tr("%1 threads per block · %2 shared memory · driver %3")
      .arg(display_text(with_commas(device.gpu->threads_per_block)),
           display_text(describe_bytes(device.gpu->shared_memory_per_block)),
           display_text(device.gpu->driver).section(' ', 0, 0).section('.', 0, 0));
}

void DevicePanel::fill_menu() {
  const DeviceStatus& status = monitor_.status();
  menu_->clear();
  const auto offer = [&](const QString& text, const std::string& id) {
    QAction* action = menu_->addAction(text, this, [this, id] { monitor_.pick(id); });
    action->setObjectName(display_text(id));
    action->setCheckable(true);
    action->setChecked(id == status.picked);
  };
  offer(tr("Automatic"), "auto");
  for (const DeviceInfo& gpu : status.gpus.devices)
    offer(plain_menu_text(display_text(gpu.name + " (" + gpu.id + ")")), gpu.id);
  offer(tr("CPU"), "cpu");
}

void DevicePanel::show_limits() {
  const DeviceStatus& status = monitor_.status();
  auto* dialog = new QDialog(this);
  dialog->setObjectName("limits_dialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Device limits"));
  QGridLayout* form = make_form();
  form->setContentsMargins(22, 16, 22, 18);
  form->setHorizontalSpacing(24);
  form->setSizeConstraint(QLayout::SetFixedSize);
  dialog->setLayout(form);
  for (const DeviceInfo& gpu : status.gpus.devices) {
    add_limits(form, status.in_use && status.in_use->id == gpu.id ? *status.in_use : gpu);
  }
  add_limits(form, status.cpu);
  form->addWidget(make_close_button(dialog), form->rowCount(), 1, Qt::AlignRight);
  dialog->open();
}

}  // namespace cairn::ui
