#include "ui/workers/device_monitor.hpp"

#include "ui/base/text.hpp"

namespace cairn::ui {

std::optional<DeviceChoice> DeviceMonitor::choice() const {
  if (!status_.in_use) return std::nullopt;
  return DeviceChoice{status_.in_use->id, true};
}

void DeviceMonitor::pick(const std::string& id) {
  status_.picked = id;
  status_.failure.clear();
  start(id);
}

void DeviceMonitor::refresh() {
  if (status_.in_use && worker_.idle()) start(status_.in_use->id);
}

void DeviceMonitor::report_failure(const QString& error) {
  status_.failure = error;
  emit failed(error);
  start("cpu");
}

void DeviceMonitor::start(const std::string& id) {
  const auto found = std::make_shared<DeviceStatus>();
  worker_.post(
      [this, id, found](const std::stop_token&) {
        found->cpu = devices_.cpu().info();
        const auto note = [&](const Error& error) { found->failure = display_text(error.message()); };
        devices_.run({id, true}, note, [&](Backend& backend) { found->in_use = backend.info(); });
        found->gpus = devices_.gpus();
      },
      [this, found](const Outcome& outcome) {
        status_.cpu = found->cpu;
        status_.gpus = found->gpus;
        const auto earlier = std::exchange(status_.in_use, found->in_use.value_or(found->cpu));
        if (earlier && earlier->id == status_.in_use->id &&
            earlier->memory_refusals < status_.in_use->memory_refusals)
          emit short_of_memory();
        const QString error = outcome.succeeded() ? found->failure : outcome.error;
        if (!error.isEmpty()) {
          status_.failure = error;
          emit failed(error);
        }
        emit changed();
      });
}

}  // namespace cairn::ui
