#pragma once

#include "core/engine/device_pool.hpp"
#include "core/groups/gather.hpp"
#include "ui/models/frame_list.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

/// It reads the frame, so call it on a worker. Throws as a job does.
QImage make_thumbnail(const FrameKey& frame, DevicePool& devices, const std::stop_token& stop);

/// Fills a frame list from the disk: names at once, then headers, and thumbnails as they are asked for.
class FrameScanner : public QObject {
  Q_OBJECT

 public:
  FrameScanner(FrameList& frames, DevicePool& devices) : frames_(frames), devices_(devices) {}

  /// Adds files, and the images in folders to any depth, except previews and the like. Without a `group`,
  /// each file goes where its header or name says.
  void add(const Paths& paths, std::optional<Role> group = {});
  /// Reads the headers of files that are being given another try, or whose scan was cancelled.
  void read_missing_headers();
  /// Makes the thumbnails that these rows lack, instead of those asked for earlier.
  void want_thumbnails(int first_row, int last_row);
  void want_thumbnails(const std::vector<int>& rows);
  void cancel_all();
  /// Whether names or headers are still to come.
  bool scanning() const { return !headers_.idle(); }

 signals:
  /// `repeated` files were in the list already.
  void listed(int added, int repeated);
  void passed_over(const QString& summary, const QString& details);
  void finished();
  void failed(const QString& error);

 private:
  void scan(Worker::Work work);
  Gathered expand(const Paths& paths, const std::stop_token& stop);
  void pass_over(Headers files, std::vector<PassedOver> folders, const std::stop_token& stop);
  Headers read_headers(const Paths& files, const std::stop_token& stop);
  void make_next_thumbnail();

  FrameList& frames_;
  DevicePool& devices_;
  std::deque<FrameKey> wanted_;
  bool headers_missing_ = false;
  Worker headers_;
  Worker thumbnails_;
};

}  // namespace cairn::ui
