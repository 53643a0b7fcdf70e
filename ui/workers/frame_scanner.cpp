#include "ui/workers/frame_scanner.hpp"

#include <QElapsedTimer>

#include "core/engine/job.hpp"
#include "ui/workers/preview_worker.hpp"

namespace cairn::ui {
namespace {

// Twice the size shown, for screens at 200 %.
constexpr int kThumbnailSide = 128;
constexpr int kHeaderBatchMilliseconds = 30;
constexpr std::size_t kMostHeadersInBatch = 250;

}  // namespace

FileHeader read_header(const std::filesystem::path& path) {
  FileHeader header{.path = path, .group = role_of(path), .stamp = FileStamp::of(path)};
  try {
    const auto reader = open_image(path);
    const FileInfo& info = reader->info();
    header.axes = info.axes;
    header.group = role_of(path, info.metadata);
    header.has_recipe = !info.metadata.recipe.empty();
    for (std::int64_t page = 0; page < info.axes.frames(); ++page) {
      header.shapes.push_back(developed_shape(reader->frame_shape(page), info.metadata, Debayer::automatic));
    }
  } catch (const FileError& error) {
    header.problem = display_text(error.cause());
  } catch (const Error& error) {
    header.problem = display_text(error.what());
  } catch (const std::exception&) {
    header.problem = describe_current_exception().chopped(1);
  }
  return header;
}

void FrameScanner::add(const Paths& paths, std::optional<Role> group) {
  if (paths.empty()) return;
  scan([this, paths, group](const std::stop_token& stop) {
    const Paths files = expand(paths, stop);
    FileStamps stamps;
    for (const std::filesystem::path& file : files) stamps[file.native()] = FileStamp::of(file);
    headers_.deliver([this, files, group, stop, stamps = std::move(stamps)] {
      if (stop.stop_requested()) return;
      const int added = frames_.add_files(files, group, stamps);
      emit listed(added, static_cast<int>(files.size()) - added);
    });
    read_headers(files, stop);
  });
}

void FrameScanner::read_missing_headers() {
  // The running scan brings most of them, and each tick meanwhile would have them read once more.
  headers_missing_ = scanning();
  if (headers_missing_) return;
  Paths files;
  for (int row = 0; row < frames_.rowCount(); ++row) {
    const Row& frame = frames_.at(row);
    if (frame.problem.isEmpty() && !frame.shape && frame.id.page == 0) files.push_back(frame.id.path);
  }
  if (!files.empty()) scan([this, files](const std::stop_token& stop) { read_headers(files, stop); });
}

void FrameScanner::scan(Worker::Work work) {
  headers_.post(std::move(work), [this](const Outcome& outcome) {
    if (!outcome.error.isEmpty()) emit failed(outcome.error);
    if (headers_missing_) read_missing_headers();
    emit finished();
  });
}

Paths FrameScanner::expand(const Paths& paths, const std::stop_token& stop) {
  Paths files;
  for (const std::filesystem::path& path : paths) {
    throw_if_cancelled(stop);
    try {
      for (const auto& file : images_in(path))
        files.push_back(std::filesystem::absolute(file).lexically_normal());
    } catch (const Error& error) {
      headers_.deliver([this, text = display_text(error.message())] { emit failed(text); });
    }
  }
  std::sort(files.begin(), files.end(), listed_before);
  return files;
}

void FrameScanner::read_headers(const Paths& files, const std::stop_token& stop) {
  std::vector<FileHeader> batch;
  QElapsedTimer since_delivery;
  since_delivery.start();
  for (const std::filesystem::path& file : files) {
    throw_if_cancelled(stop);
    batch.push_back(read_header(file));
    const bool due =
        batch.size() == kMostHeadersInBatch || since_delivery.hasExpired(kHeaderBatchMilliseconds);
    if (&file != &files.back() && !due) continue;
    headers_.deliver([this, headers = std::exchange(batch, {})] {
      for (const FileHeader& header : headers) frames_.set_header(header);
    });
    since_delivery.restart();
  }
}

void FrameScanner::want_thumbnails(int first_row, int last_row) {
  std::vector<int> rows;
  for (int row = std::max(0, first_row); row <= std::min(last_row, frames_.rowCount() - 1); ++row)
    rows.push_back(row);
  want_thumbnails(rows);
}

void FrameScanner::want_thumbnails(const std::vector<int>& rows) {
  wanted_.clear();
  for (const int row : rows) wanted_.push_back(frames_.at(row).id);
  make_next_thumbnail();
}

void FrameScanner::cancel_all() {
  wanted_.clear();
  headers_.cancel_all();
  thumbnails_.cancel_all();
}

void FrameScanner::make_next_thumbnail() {
  while (thumbnails_.idle() && !wanted_.empty()) {
    const FrameKey id = wanted_.front();
    wanted_.pop_front();
    const int row = frames_.row_of(id);
    if (row < 0 || frames_.at(row).thumbnail) continue;
    const auto image = std::make_shared<QImage>();
    thumbnails_.post(
        [this, id, image](const std::stop_token& stop) {
          // The stack job reads the same frame, and reports its warnings and faults.
          const auto frame = load_frame(
              id.path, id.page, Debayer::automatic, [](const std::string&) {}, stop);
          *image = to_qimage(thumbnail(frame, kThumbnailSide, devices_));
        },
        [this, id, image](const Outcome& outcome) {
          if (!outcome.cancelled) frames_.set_thumbnail(id, *image);
          make_next_thumbnail();
        });
  }
}

}  // namespace cairn::ui
