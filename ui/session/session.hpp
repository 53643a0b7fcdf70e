#pragma once

#include "ui/session/exporter.hpp"

namespace cairn::ui {

/// The window's parts that need no widget, joined together.
class Session : public QObject {
  Q_OBJECT

 public:
  /// `sample_folder` is where the generated sample batch may be written.
  Session(DevicePool& devices, std::filesystem::path sample_folder);

  DevicePool& devices() { return devices_; }
  MessageLog& log() { return log_; }
  Document& document() { return document_; }
  DeviceMonitor& monitor() { return monitor_; }
  FrameScanner& scanner() { return scanner_; }
  JobRunner& jobs() { return jobs_; }
  Scheduler& scheduler() { return scheduler_; }
  Exporter& exporter() { return exporter_; }

  FrameList& frames() { return document_.frames(); }
  const Recipe& settings() const { return document_.settings(); }
  const Source& result() const { return scheduler_.result(); }
  bool idle() const { return scheduler_.idle() && !scanner_.scanning() && jobs_.idle() && monitor_.idle(); }

  void add_sample();
  /// Starts afresh.
  void clear();

 private:
  void announce_listing(int added, int repeated);

  DevicePool& devices_;
  MessageLog log_;
  Document document_;
  DeviceMonitor monitor_;
  FrameScanner scanner_;
  JobRunner jobs_;
  Scheduler scheduler_;
  Exporter exporter_;
};

}  // namespace cairn::ui
