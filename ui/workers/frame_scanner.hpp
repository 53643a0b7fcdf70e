#pragma once

#include "core/engine/device_pool.hpp"
#include "ui/models/frame_list.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

/// Opens the file. A failure becomes the header's problem.
FileHeader read_header(const std::filesystem::path& path);

/// Fills a frame list from the disk: names at once, then headers, and thumbnails as they are asked for.
class FrameScanner : public QObject {
  Q_OBJECT

 public:
  FrameScanner(FrameList& frames, DevicePool& devices) : frames_(frames), devices_(devices) {}

  /// Adds files, and the images in folders and in their subfolders of lights, darks and so on. Without a
  /// `group`, each file goes where its header or name says.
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
  void finished();
  void failed(const QString& error);

 private:
  void scan(Worker::Work work);
  Paths expand(const Paths& paths, const std::stop_token& stop);
  void read_headers(const Paths& files, const std::stop_token& stop);
  void make_next_thumbnail();

  FrameList& frames_;
  DevicePool& devices_;
  std::deque<FrameKey> wanted_;
  bool headers_missing_ = false;
  Worker headers_;
  Worker thumbnails_;
};

}  // namespace cairn::ui
