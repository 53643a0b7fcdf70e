#include "core/stack/plain_frames.hpp"

#include <atomic>

#include "core/catalog/decoder.hpp"
#include "core/io/carry_over.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kSurveyPixels = 1 << 16;

FullScaleGuess guess_scale(const io::StoredFrame& frame, const std::stop_token& stop) {
  const Shape& shape = frame.shape();
  const io::SourceFile file = frame.open();
  const auto rows = static_cast<int>(std::max<std::int64_t>(1, kSurveyPixels / shape.width));
  FullScaleGuess guess;
  for (int y = 0; y < shape.height; y += rows) {
    throw_if_cancelled(stop);
    const Rect area = Rect{0, y, static_cast<int>(shape.width), rows}.clipped(bounds(shape));
    Image piece({area.width, area.height, shape.channels, shape.type});
    frame.read(file, area, piece.bytes(), area.pixels());
    guess.add(piece);
  }
  return guess;
}

/// False unless all of these pages of one file are plain.
bool locate_pages(std::span<const Frame> pages, Debayer debayer, std::vector<PlainFrame>& into) {
  try {
    const auto reader = open_frame(pages.front());
    std::shared_ptr<const Metadata> shared;
    for (const Frame& page : pages) {
      const std::optional<io::StoredFrame> stored = io::StoredFrame::locate(*reader, page.page);
      if (!stored || stored->shape() != page.shape) return false;
      if (!shared) {
        Metadata metadata = reader->info().metadata;
        fit_metadata(metadata, page.shape);
        shared =
            std::make_shared<const Metadata>(developed_metadata(page.shape, std::move(metadata), debayer));
      }
      into.push_back({*stored, {shared}});
    }
    return true;
  } catch (const FileError&) {
    return false;  // Decoding will find the cause again, and knows what to do about it.
  }
}

}  // namespace

std::optional<std::vector<PlainFrame>> locate_plain_frames(std::span<const Frame> frames, Debayer debayer,
                                                           const Workers& workers) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (i == 0 || frames[i].path != frames[i - 1].path) starts.push_back(i);
  }
  std::vector<std::vector<PlainFrame>> files(starts.size());
  starts.push_back(frames.size());
  std::atomic<bool> all_plain = true;
  workers.in_parallel(files.size(), [&](std::size_t file) {
    const auto pages = frames.subspan(starts[file], starts[file + 1] - starts[file]);
    if (all_plain && !locate_pages(pages, debayer, files[file])) all_plain = false;
  });
  if (!all_plain) return std::nullopt;

  std::vector<PlainFrame> located;
  for (std::vector<PlainFrame>& pages : files) std::ranges::move(pages, std::back_inserter(located));
  workers.in_parallel(located.size(), [&](std::size_t i) {
    PlainFrame& frame = located[i];
    if (frame.stored.shape().type == SampleType::f32 && !frame.traits.metadata->full_scale)
      frame.traits.guess = guess_scale(frame.stored, workers.stop);
  });
  return located;
}

}  // namespace cairn
