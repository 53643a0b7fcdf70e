#pragma once

#include <optional>

#include "core/engine/device_pool.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

struct DeviceStatus {
  /// What the user picked: "auto" or a device's id.
  std::string picked = "auto";
  /// Empty until the first device has started.
  std::optional<DeviceInfo> in_use;
  DeviceInfo cpu;
  GpuSurvey gpus;
  /// Why the CPU took over from a GPU, if it did.
  QString failure;
};

/// Starts the device that the user picked, off the GUI thread, and keeps its figures current.
class DeviceMonitor : public QObject {
  Q_OBJECT

 public:
  explicit DeviceMonitor(DevicePool& devices) : devices_(devices) {}

  const DeviceStatus& status() const { return status_; }
  /// What to run work on, once a device has started. It names the device, because "auto" would send
  /// small jobs to the CPU to save a start that has been paid for already.
  std::optional<DeviceChoice> choice() const;
  bool idle() const { return worker_.idle(); }

  void pick(const std::string& id);
  /// Reads the free memory again.
  void refresh();
  /// Moves to the CPU until the user picks a device again.
  void report_failure(const QString& error);

 signals:
  void changed();
  void failed(const QString& error);
  /// The GPU ran short of memory, and kept the work.
  void short_of_memory();

 private:
  void start(const std::string& id);

  DevicePool& devices_;
  DeviceStatus status_;
  Worker worker_;
};

}  // namespace cairn::ui
