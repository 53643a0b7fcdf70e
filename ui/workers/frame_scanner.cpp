#include "ui/workers/frame_scanner.hpp"

#include <QElapsedTimer>

#include "core/engine/job.hpp"
#include "core/platform/paths.hpp"
#include "ui/workers/preview_worker.hpp"

namespace cairn::ui {
namespace {

// Twice the size shown, for screens at 200 %.
constexpr int kThumbnailSide = 128;
constexpr int kHeaderBatchMilliseconds = 30;
constexpr std::size_t kMostHeadersInBatch = 250;

}  // namespace

QImage make_thumbnail(const FrameKey& frame, DevicePool& devices, const std::stop_token& stop) {
  // The stack job reads the same frame, and reports its warnings and faults.
  const auto image = load_frame(
      frame.path, frame.page, Debayer::automatic, [](const std::string&) {}, stop);
  return to_qimage(thumbnail(image, kThumbnailSide, devices));
}

void FrameScanner::add(const Paths& paths, std::optional<Role> group) {
  if (paths.empty()) return;
  scan([this, paths, group](const std::stop_token& stop) {
    Gathered gathered = expand(paths, stop);
    const Paths& files = gathered.files;
    FileStamps stamps;
    for (const std::filesystem::path& file : files) stamps[platform::spelling(file)] = FileStamp::of(file);
    headers_.deliver([this, files, group, stop, stamps = std::move(stamps)] {
      if (stop.stop_requested()) return;
      const int added = frames_.add_files(files, group, stamps);
      emit listed(added, static_cast<int>(files.size()) - added);
    });
    pass_over(read_headers(files, stop), std::move(gathered.passed_over), stop);
  });
}

void FrameScanner::pass_over(Headers files, std::vector<PassedOver> folders, const std::stop_token& stop) {
  headers_.deliver([this, copies = pass_over_copies(files), all = std::move(folders), stop]() mutable {
    if (stop.stop_requested()) return;
    std::map<std::filesystem::path, std::string> reasons;
    Paths paths;
    for (const PassedOver& copy : copies) reasons[paths.emplace_back(copy.path)] = copy.reason;
    for (const std::filesystem::path& path : frames_.pass_over(paths)) all.push_back({path, reasons[path]});
    QStringList details;
    for (const PassedOver& one : all) details << display_text(one.path.string() + ": " + one.reason);
    if (!all.empty()) emit passed_over(display_text(describe_passed_over(all)), details.join('\n'));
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

Gathered FrameScanner::expand(const Paths& paths, const std::stop_token& stop) {
  Gathered all;
  Paths& files = all.files;
  for (const std::filesystem::path& path : paths) {
    throw_if_cancelled(stop);
    try {
      Gathered found = gather({path}, Search::all_subfolders, stop);
      std::ranges::move(found.passed_over, std::back_inserter(all.passed_over));
      for (const auto& file : found.files) files.push_back(platform::tidy_path(file));
    } catch (const Error& error) {
      headers_.deliver([this, text = display_text(error.message())] { emit failed(text); });
    }
  }
  std::sort(files.begin(), files.end(), listed_before);
  return all;
}

Headers FrameScanner::read_headers(const Paths& files, const std::stop_token& stop) {
  Headers all;
  Headers batch;
  QElapsedTimer since_delivery;
  since_delivery.start();
  for (const std::filesystem::path& file : files) {
    throw_if_cancelled(stop);
    all.push_back(batch.emplace_back(read_header(file)));
    const bool due =
        batch.size() == kMostHeadersInBatch || since_delivery.hasExpired(kHeaderBatchMilliseconds);
    if (&file != &files.back() && !due) continue;
    headers_.deliver([this, headers = std::exchange(batch, {})] {
      for (const SharedHeader& header : headers) frames_.set_header(header);
    });
    since_delivery.restart();
  }
  return all;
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
        [this, id, image](const std::stop_token& stop) { *image = make_thumbnail(id, devices_, stop); },
        [this, id, image](const Outcome& outcome) {
          if (!outcome.cancelled) frames_.set_thumbnail(id, *image);
          make_next_thumbnail();
        });
  }
}

}  // namespace cairn::ui
