#include "core/engine/frames/frame_stream.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/engine/calibration/calibrator.hpp"
#include "core/engine/stack/frame_records.hpp"

namespace cairn {
namespace {

struct Decoded {
  const FrameRef* frame = nullptr;
  Image image;
  std::vector<std::string> warnings;
  std::optional<FileError> error;
};

Image developed(Image image, Debayer debayer, const std::optional<Metadata>& reference) {
  const Metadata like = reference.value_or(image.metadata);
  return develop(std::move(image), debayer, like);
}

std::unique_ptr<ImageReader> open_page(const std::filesystem::path& path, std::int64_t page) {
  auto reader = open_image(path);
  if (page >= reader->info().axes.frames()) throw FileError(path, "the file has changed and lost pages");
  return reader;
}

}  // namespace

void FrameReader::develop_like(const FrameRef& reference) {
  try {
    reference_ = open_image(reference.path)->info().metadata;
  } catch (const FileError& error) {
    throw FileError(error.path(), "the file changed while Cairn worked (" + error.cause() + ")",
                    "Try again.");
  }
}

void FrameReader::calibrate(const Batch& batch) {
  if (calibrator_ || log_.recipe().calibration.empty()) return;
  const std::vector<FrameRef> lights = batch.all_frames();
  auto calibrator = std::make_shared<const Calibrator>(log_, lights);
  // Guessed before calibration, which moves the numbers.
  if (batch.needs_scale) guessed_scale_ = guess_full_scale(lights);
  calibrator_ = std::move(calibrator);
}

std::int64_t FrameReader::master_bytes() const {
  return calibrator_ ? calibrator_->bytes() : 0;
}

Image FrameReader::read(const FrameRef& frame, const Warn& warn) {
  std::unique_ptr<ImageReader> reader;
  if (const std::scoped_lock lock(mutex_); kept_path_ == frame.path && !kept_.empty()) {
    reader = std::move(kept_.back());
    kept_.pop_back();
  }
  if (!reader) reader = open_page(frame.path, frame.page);
  Image image = reader->read(frame.page, warn, log_.stop());
  const SampleType stored = image.type();
  if (calibrator_) {
    if (stored == SampleType::f32 && !image.metadata.full_scale) image.metadata.full_scale = guessed_scale_;
    image = calibrator_->apply(image, frame.path);
  }
  image = developed(std::move(image), log_.recipe().debayer, reference_);
  if (const Shape shape{image.width(), image.height(), image.channels(), stored}; shape != frame.shape)
    throw FileError(frame.path, "the file changed while Cairn worked, to " + describe(shape), "Try again.");
  if (reader->info().axes.frames() > 1) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(kept_path_, frame.path) != frame.path) kept_.clear();
    kept_.push_back(std::move(reader));
  }
  return image;
}

void FrameReader::stream(std::span<const FrameRef> frames, std::int64_t spare_bytes,
                         const std::function<void(const FrameRef&, Image&)>& use) {
  std::vector<const FrameRef*> good;
  std::int64_t largest = 1;
  for (const FrameRef& frame : frames) {
    if (!log_.report().frames[frame.entry].reason) good.push_back(&frame);
    const std::int64_t calibrated = calibrator_ ? byte_count(frame.shape.samples(), SampleType::f32) : 0;
    largest = std::max(largest, frame.shape.bytes() + calibrated);
  }
  spare_bytes -= master_bytes();
  using Item = std::shared_ptr<Decoded>;
  std::size_t next = 0;
  const auto start = [&](tbb::flow_control& flow) -> Item {
    throw_if_cancelled(log_.stop());
    if (next < good.size()) return std::make_shared<Decoded>(Decoded{good[next++], {}, {}, {}});
    flow.stop();
    return nullptr;
  };
  const auto decode = [&](Item item) {
    try {
      item->image =
          read(*item->frame, [&](const std::string& warning) { item->warnings.push_back(warning); });
    } catch (const FileError& error) {
      item->error = error;
    }
    return item;
  };
  const auto hand_over = [&](const Item& item) {
    Decoded decoded = std::move(*item);
    for (const std::string& warning : decoded.warnings) log_.warn(warning);
    if (!decoded.error) return use(*decoded.frame, decoded.image);
    log_.set_aside(decoded.frame->entry, *decoded.error);
    log_.stop_if_any_is_bad();
  };

  const int threads = log_.resources().threads;
  const auto at_once =
      static_cast<std::size_t>(std::clamp<std::int64_t>(spare_bytes / largest, 1, threads + 1));
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(at_once,
                           tbb::make_filter<void, Item>(tbb::filter_mode::serial_in_order, start) &
                               tbb::make_filter<Item, Item>(tbb::filter_mode::parallel, decode) &
                               tbb::make_filter<Item, void>(tbb::filter_mode::serial_in_order, hand_over));
  });
}

double FrameReader::guess_full_scale(std::span<const FrameRef> frames) {
  ScaleSurvey scales;
  stream(frames, log_.resources().memory,
         [&](const FrameRef& frame, const Image& image) { scales.add(frame, image); });
  return scales.guess(log_);
}

std::shared_ptr<const Image> load_frame(const std::filesystem::path& path, std::int64_t page, Debayer debayer,
                                        const Warn& warn, const std::stop_token& stop) {
  auto image = std::make_shared<Image>(
      developed(open_page(path, page)->read(page, warn, stop), debayer, std::nullopt));
  if (image->type() == SampleType::f32) image->metadata.full_scale = full_scale(*image);
  return image;
}

}  // namespace cairn
